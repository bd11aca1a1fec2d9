"""From a table to all that is known about a fit. `analysis.py` puts the folders together."""
