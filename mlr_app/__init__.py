"""The dashboard and the command: tables in, explained models out."""

__version__ = "0.1.0"
