"""Model + new rows -> predictions, with intervals, and a note on each row that needs one."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mlr_app.analysis.design import refuse_open_questions
from mlr_app.analysis.features import Feature, Rows
from mlr_app.analysis.model import Model
from mlr_app.analysis.notes import LOGGED_PREDICTIONS
from mlr_app.errors import InputError
from mlr_app.reading import Kind, ReadOptions, Table, read_new_rows
from mlr_core import Vector

NUMBERS = ["prediction", "lower", "upper", "mean_lower", "mean_upper"]


def read_rows(model: Model, data: bytes, options: ReadOptions) -> Table:
    expected = {feature.name: feature.kind for feature in model.encoding.features}
    return read_new_rows(data, expected, replace(options, missing=model.missing + options.missing))


def predict(model: Model, table: Table, rows: Rows = slice(None)) -> pd.DataFrame:
    """One row for each row given, by line number: `NUMBERS`, then a note.

    `lower` and `upper` bound one new observation; `mean_lower` and `mean_upper` bound the mean.
    """
    features = model.encoding.features
    names = {feature.name: _column_for(feature, table) for feature in features}
    refuse_open_questions(table, tuple(names.values()))
    columns = {each.name: each.values(table, names[each.name])[rows] for each in features}
    lines = table.frame.index[rows]
    notes = np.full(len(lines), "", dtype=object)

    for feature in features:
        cells = table.frame[names[feature.name]].iloc[rows]
        _note_unusable(notes, feature, columns[feature.name], cells)
    usable = notes == ""
    for feature in features:
        if not feature.levels:
            values = columns[feature.name]
            span = f"{feature.show(feature.low)} to {feature.show(feature.high)}"
            outside = usable & ((values < feature.low) | (values > feature.high))
            notes[outside] += f"Extrapolation: {feature.name} was fitted from {span}. "

    numbers = np.full((len(lines), len(NUMBERS)), np.nan)
    with np.errstate(over="ignore", invalid="ignore"):
        X = model.encoding.matrix({name: values[usable] for name, values in columns.items()})
        numbers[usable] = _intervals(model, X)
        unusual = np.flatnonzero(usable)[model.region.excludes(X) & (notes[usable] == "")]
    notes[unusual] = "Extrapolation: no fitted row has a combination of values like this."
    overflowed = usable & ~np.isfinite(numbers[:, 0])
    notes[overflowed] += "The prediction is too large to compute."
    numbers[np.isinf(numbers)] = np.nan
    predictions = pd.DataFrame(numbers, index=lines, columns=NUMBERS)
    return predictions.assign(note=pd.Series(notes, index=lines, dtype="str").str.rstrip())


def prediction_notes(model: Model) -> list[str]:
    """How this model's predictions are to be read."""
    notes = [LOGGED_PREDICTIONS] if model.spec.logs_target else []
    if model.withheld:
        notes.append(model.withheld)
    elif model.spec.weights:
        notes.append("Prediction intervals are for a row of average weight.")
    return notes


def _column_for(feature: Feature, table: Table) -> str:
    """The feature's column by name. `find` alone would take a name like "2" for a position."""
    wanted = feature.name.casefold()
    if not any(name.casefold() == wanted for name in table.kinds):
        raise InputError(
            f'The rows have no column "{feature.name}", which the model needs. '
            "Add it, or give a file without a header and with just the model's features in order."
        )
    return table.find(feature.name)


def _note_unusable(notes: np.ndarray, feature: Feature, values: Vector, cells: pd.Series) -> None:
    blank = cells.isna().to_numpy()
    wanted = "label" if feature.kind is Kind.LABEL else feature.kind
    notes[blank] += f"No {wanted} for {feature.name}. "
    unseen = np.isnan(values) & ~blank
    labels = cells[unseen].astype("str").to_numpy(dtype=object)
    notes[unseen] += f'No fitted row has {feature.name} "' + labels + '". '
    if feature.logged:
        notes[values <= 0] += f"{feature.name} must be positive, as the model takes its log. "


def _intervals(model: Model, X: np.ndarray) -> np.ndarray:
    centre = X @ model.parameters[1:] + model.parameters[0]
    of_mean, of_one = model.uncertainty.margins(X) if model.uncertainty else (np.nan, np.nan)
    ends = [centre, centre - of_one, centre + of_one, centre - of_mean, centre + of_mean]
    return np.exp(ends).T if model.spec.logs_target else np.transpose(ends)
