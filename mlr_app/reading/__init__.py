"""A file in; a table of typed columns out, with a receipt that accounts for every line."""

from mlr_app.reading.options import ColumnFormat, Kind, ReadOptions
from mlr_app.reading.reader import read_new_rows, read_table, table_from_frame
from mlr_app.reading.receipt import Answer, Note, Question, Receipt, Skipped
from mlr_app.reading.table import ALL_ROWS, Table

__all__ = [
    "ALL_ROWS",
    "Answer",
    "ColumnFormat",
    "Kind",
    "Note",
    "Question",
    "ReadOptions",
    "Receipt",
    "Skipped",
    "Table",
    "read_new_rows",
    "read_table",
    "table_from_frame",
]
