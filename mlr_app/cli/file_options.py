"""The options that write a fit to files."""

from pathlib import Path
from typing import Any

import click

from mlr_app.analysis.model import Model
from mlr_app.analysis.result import Result
from mlr_app.cli.terminal import FILE
from mlr_app.export.formula import formula_guide, spreadsheet_formula
from mlr_app.export.model_file import dump_model
from mlr_app.export.script import python_script
from mlr_app.export.tables import residuals_csv

FILE_OPTIONS = [
    click.Option(["--save"], type=FILE, metavar="MODEL.json", help="The model, for predict."),
    click.Option(["--report"], type=FILE, metavar="REPORT.html", help="A report, with charts."),
    click.Option(["--residuals"], type=FILE, metavar="FILE.csv", help="Each row's residual."),
    click.Option(["--formula"], type=FILE, metavar="FILE.txt", help="A spreadsheet formula."),
    click.Option(["--script"], type=FILE, metavar="FILE.py", help="A script that repeats the fit."),
]


def paths_from(given: dict[str, Any]) -> dict[str, Path]:
    return {option.name: given[option.name] for option in FILE_OPTIONS if given[option.name]}


def content_of(option: str, result: Result, source: Path, notes: list[str]) -> bytes:
    match option:
        case "save":
            return dump_model(Model.of(result))
        case "residuals":
            return residuals_csv(result)
        case "formula":
            model = Model.of(result)
            return f"{spreadsheet_formula(model)}\n\n{formula_guide(model)}\n".encode()
        case "script":
            return python_script(result, source.name).encode()
    from mlr_app.export.report import report_html  # Plotly is slow to import

    return report_html(result, source.name, notes)
