"""Check my run: which convention, and which slips, explain the numbers that a student pasted."""
