"""`mlr-lab fit`."""

from pathlib import Path
from typing import Any

import click
from click.shell_completion import split_arg_string

from mlr_app import limits
from mlr_app.analysis.comparison import Comparison, compare
from mlr_app.analysis.design import build_design
from mlr_app.analysis.lab.advice import advise
from mlr_app.analysis.notes import fit_notes, reading_notes
from mlr_app.analysis.result import Result, fit
from mlr_app.cli.file_options import FILE_OPTIONS, content_of, paths_from
from mlr_app.cli.model_options import MODEL_OPTIONS, spec_from
from mlr_app.cli.read_options import READ_OPTIONS, read_options_from
from mlr_app.cli.solver_options import SOLVER_OPTIONS, solver_from
from mlr_app.cli.terminal import (
    FILE,
    Progress,
    read_file,
    refusals,
    refuse_overwriting,
    say,
    write_file,
)
from mlr_app.errors import InputError
from mlr_app.export.summary import as_json, as_text, summarise
from mlr_app.reading import read_table
from mlr_core import Status


@click.command("fit", params=[*MODEL_OPTIONS, *SOLVER_OPTIONS, *READ_OPTIONS, *FILE_OPTIONS])
@click.argument("file", type=FILE)
@click.option("--compare-with", metavar="OPTIONS", help="Another model's options, in quotes.")
@click.option("--json", "for_programs", is_flag=True, help="Print one object, at full precision.")
def fit_command(file: Path, compare_with: str | None, for_programs: bool, **given: Any) -> None:
    """Fit a model to FILE, a CSV or Excel table. COL is a name, or a position from 1.

    Exit status: 0 fitted, 1 diverged, 2 input refused.
    """
    with refusals(given), Progress("Reading") as progress:
        solver, paths = solver_from(given), paths_from(given)
        refuse_overwriting(file, list(paths.values()))
        table = read_table(read_file(file, limits.FILE_BYTES), read_options_from(given))

        progress.step = "Fitting"
        spec, choices = spec_from(given, table)
        result = fit(build_design(table, spec), solver)
        notes = [*reading_notes(result.design), *choices, *fit_notes(result)]
        if advice := advise(result):
            if paths:
                raise InputError(f"An unfinished fit is not saved. {advice.text}")
            notes.insert(0, advice.text)

        progress.step = "Checking"
        comparison = None if compare_with is None else _compare(compare_with, result)
        summary = summarise(result, notes, comparison)

        progress.step = "Writing"
        contents = {path: content_of(name, result, file, notes) for name, path in paths.items()}
        for path, content in contents.items():
            write_file(path, content)
    say(as_json(summary) if for_programs else as_text(summary))
    if result.solution.status is Status.DIVERGED:
        raise SystemExit(1)


def _compare(options: str, result: Result) -> Comparison:
    """Compare with the model that other options describe, which by default has the same target."""
    table, spec = result.design.table, result.design.spec
    other = click.Command("fit", params=[*MODEL_OPTIONS, *SOLVER_OPTIONS])
    given = other.make_context("--compare-with", split_arg_string(options)).params
    other_spec, _ = spec_from(given | {"target": given["target"] or spec.target}, table)
    return compare(table, other_spec, solver_from(given), spec, result.solver)
