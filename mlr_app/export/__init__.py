"""Results as files: the model, the report, tables, a formula and a script."""
