"""`mlr-lab predict`."""

from pathlib import Path
from typing import Any

import click

from mlr_app.analysis.prediction.scoring import predict, prediction_notes, read_rows, scoring_notes
from mlr_app.api import load_model
from mlr_app.cli.read_options import READ_OPTIONS, read_options_from
from mlr_app.cli.terminal import FILE, Progress, refusals, say
from mlr_app.export.tables import predictions_csv


@click.command("predict", params=[*READ_OPTIONS])
@click.argument("model_file", metavar="MODEL.json", type=FILE)
@click.argument("file", type=FILE)
@click.option("--detail", is_flag=True, help="Add line numbers and intervals for the mean.")
def predict_command(model_file: Path, file: Path, detail: bool, **given: Any) -> None:
    """Score the rows of FILE with a saved model.

    Prints CSV: FILE's columns, the prediction, its 95% prediction interval, and a note.
    """
    with refusals(given), Progress("Reading") as progress:
        model = load_model(model_file)
        table = read_rows(model, file, read_options_from(given))
        progress.step = "Predicting"
        content = predictions_csv(table, predict(model, table), detail=detail)
    for note in scoring_notes(model, table) + prediction_notes(model):
        say(note, aside=True)
    click.echo(content, nl=False)
