"""The browser keeps each tab's work, and hands it to a new session after a reload or a restart."""
