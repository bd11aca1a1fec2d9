"""The analysis, from Python. Exported scripts import these names, so they stay as they are."""

from mlr_app.analysis.design import build_design
from mlr_app.analysis.result import fit
from mlr_app.analysis.spec import Spec
from mlr_app.analysis.statistics import coefficient_table
from mlr_app.errors import InputError
from mlr_app.reading import ReadOptions, read_table

__all__ = [
    "InputError",
    "ReadOptions",
    "Spec",
    "build_design",
    "coefficient_table",
    "fit",
    "read_table",
]
