"""`mlr-lab fit`."""

from pathlib import Path
from typing import Any

import click

from mlr_app import limits
from mlr_app.analysis.advice import advise
from mlr_app.analysis.design import build_design
from mlr_app.analysis.model import Model
from mlr_app.analysis.notes import fit_notes, reading_notes
from mlr_app.analysis.result import fit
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
from mlr_app.export.model_file import dump_model
from mlr_app.export.summary import as_json, as_text, summarise
from mlr_app.reading import read_table
from mlr_core import Status


@click.command("fit", params=[*MODEL_OPTIONS, *SOLVER_OPTIONS, *READ_OPTIONS])
@click.argument("file", type=FILE)
@click.option("--save", type=FILE, metavar="MODEL.json", help="Save the model, for predict.")
@click.option("--json", "for_programs", is_flag=True, help="Print one object, at full precision.")
def fit_command(file: Path, save: Path | None, for_programs: bool, **given: Any) -> None:
    """Fit a model to FILE, a CSV or Excel table. COL is a name, or a position from 1.

    Exit status: 0 fitted, 1 diverged, 2 input refused.
    """
    with refusals(given), Progress("Reading") as progress:
        refuse_overwriting([file], [save])
        solver = solver_from(given)
        table = read_table(read_file(file, limits.FILE_BYTES), read_options_from(given))
        progress.step = "Fitting"
        spec, choices = spec_from(given, table)
        result = fit(build_design(table, spec), solver)
        progress.step = "Checking"
        notes = [*reading_notes(result.design), *choices, *fit_notes(result)]
        if advice := advise(result):
            notes.insert(0, advice.text)
        summary = summarise(result, notes)
        if save:
            write_file(save, dump_model(Model.of(result)))
    say(as_json(summary) if for_programs else as_text(summary))
    if result.solution.status is Status.DIVERGED:
        raise SystemExit(1)
