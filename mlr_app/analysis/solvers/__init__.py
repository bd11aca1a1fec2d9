"""One record for each solver and setting. Options, keywords, widgets and links come from them."""
