"""The options that write a fit to files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from mlr_app.analysis.analysis import Analysis
from mlr_app.cli.terminal import FILE
from mlr_app.errors import InputError
from mlr_app.export.descent_script import descent_script
from mlr_app.export.formula import formula_guide, spreadsheet_formula
from mlr_app.export.model_file import dump_model
from mlr_app.export.report import report_html
from mlr_app.export.script import python_script
from mlr_app.export.tables import history_csv, residuals_csv
from mlr_app.export.workbook import workbook_xlsx


def _formula(analysis: Analysis) -> bytes:
    return f"{spreadsheet_formula(analysis.model)}\n\n{formula_guide(analysis.model)}\n".encode()


# option -> an example of its file's name, its help, and what it writes
FILES: dict[str, tuple[str, str, Callable[[Analysis], bytes]]] = {
    "save": ("MODEL.json", "The model, for predict.", lambda fit: dump_model(fit.model)),
    "report": ("REPORT.html", "A report, with charts.", report_html),
    "residuals": ("FILE.csv", "Each row's residual.", lambda fit: residuals_csv(fit.result)),
    "workbook": ("FILE.xlsx", "The tables, and a sheet that predicts.", workbook_xlsx),
    "formula": ("FILE.txt", "A spreadsheet formula.", _formula),
    "script": ("FILE.py", "The fit as a script.", lambda fit: python_script(fit, fit.source)),
    "history": ("FILE.csv", "Each step of a descent.", lambda fit: history_csv(fit.result)),
    "descent_script": ("FILE.py", "A descent in NumPy.", lambda fit: descent_script(fit.result)),
}
OF_ANY_RUN = {"report", "history", "descent_script"}  # these are of use even if it did not finish
FILE_OPTIONS = [
    click.Option(["--" + name.replace("_", "-")], type=FILE, metavar=example, help=purpose)
    for name, (example, purpose, _) in FILES.items()
]


def paths_from(given: dict[str, Any]) -> dict[str, Path]:
    return {name: given[name] for name in FILES if given[name]}


def contents_of(paths: dict[str, Path], analysis: Analysis) -> dict[Path, bytes]:
    if paths.keys() - OF_ANY_RUN and analysis.advice:
        raise InputError(f"An unfinished fit is not saved. {analysis.advice.text}")
    return {path: FILES[name][-1](analysis) for name, path in paths.items()}
