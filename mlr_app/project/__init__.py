"""A table with all that a user has chosen about it: to undo, share, save and open again."""
