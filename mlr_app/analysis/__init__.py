"""Table + Spec -> Design -> Result, and all that is derived from a result."""
