"""The dashboard and the command: tables in, explained models out."""
