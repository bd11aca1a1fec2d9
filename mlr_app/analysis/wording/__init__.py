"""A fit in words: its equation, a sentence for each coefficient, and the notes."""
