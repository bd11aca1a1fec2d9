"""Model + new rows -> predictions, with intervals, and a note on each row that needs one."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mlr_app import phrases
from mlr_app.analysis.design.features import (
    BLANK_LEVEL,
    POOLED_LEVEL,
    Feature,
    Positions,
    labels_of,
)
from mlr_app.analysis.design.matrix import refuse_open_questions
from mlr_app.analysis.wording.notes import LOGGED_PREDICTIONS, clamped_target
from mlr_app.errors import InputError
from mlr_app.reading import (
    ALL_ROWS,
    Kind,
    ReadOptions,
    Table,
    names,
    read_new_rows,
    table_from_frame,
)
from mlr_core import Matrix, Vector

if TYPE_CHECKING:
    from mlr_app.analysis.prediction.model import Model

# `lower` and `upper` bound one new observation; `mean_lower` and `mean_upper` bound the mean.
NUMBERS = ["prediction", "lower", "upper", "mean_lower", "mean_upper"]
BLOCK_NUMBERS = 2**20
REMARKS_A_ROW = 3


class _Notes:
    """A few remarks on each row, and a count of the rest."""

    def __init__(self, rows: int) -> None:
        self.texts = np.full(rows, "", dtype=object)
        self.counts = np.zeros(rows, dtype=np.int32)

    def add(self, rows: np.ndarray, remark: str | np.ndarray) -> None:
        """Give the masked rows one remark, or each row its own."""
        shown = np.flatnonzero(rows & (self.counts < REMARKS_A_ROW))
        self.texts[shown] += " " + (remark if isinstance(remark, str) else remark[shown])
        self.counts += rows

    def written(self) -> pd.Series[str]:
        texts, crowded = self.texts.copy(), self.counts > REMARKS_A_ROW
        rest = self.counts[crowded] - REMARKS_A_ROW
        texts[crowded] += np.array([f" And {more} more." for more in rest.tolist()], dtype=object)
        return pd.Series(texts, dtype="str").str.lstrip()


def read_rows(model: Model, data: bytes | Path | pd.DataFrame, options: ReadOptions) -> Table:
    """The model's markers hold too, unless `options` say otherwise."""
    expected = model.encoding.inputs
    answered = options.missing + options.not_missing
    missing = (*options.missing, *(code for code in model.missing if code not in answered))
    real = (*options.not_missing, *(code for code in model.not_missing if code not in answered))
    options = replace(options, missing=missing, not_missing=real)
    if isinstance(data, pd.DataFrame):
        return table_from_frame(data, options, expected)
    return read_new_rows(data, expected, options)


def predict(model: Model, table: Table, rows: Positions = ALL_ROWS) -> pd.DataFrame:
    """One row for each row given, by line number: `NUMBERS`, then a note."""
    found = _match_columns(model, table)
    refuse_open_questions(table, tuple(found.values()))
    lines = table.frame.index[rows]
    notes, cautions = _Notes(len(lines)), []

    def faulty(faults: dict[int, str]) -> np.ndarray:
        if (mask := lines.isin(list(faults))).any():
            notes.add(mask, lines.map(faults).to_numpy(dtype=object))
        return mask

    damaged = faulty(table.row_faults)
    unread = {name: faulty(table.cell_faults.get(column, {})) for name, column in found.items()}
    columns, told = {}, set()
    for feature in model.encoding.features:
        name, column = feature.column, found[feature.column]
        values = columns[feature.name] = feature.values(table, column)[rows]
        blank = table.frame[column].isna().to_numpy()[rows]
        if name not in told and (gaps := blank & ~damaged & ~unread[name]).any():
            gap = f"No {feature.written.kind} for {name}"
            if feature.fill is None:
                notes.add(gaps, f"{gap}.")
            elif not feature.levels:
                cautions.append((gaps, f"{gap}, so its median was used."))
        told.add(name)
        if feature.pooled and (usual := feature.show(feature.catch_all)) != POOLED_LEVEL:
            new = np.isnan(replace(feature, pooled=False).values(table, column)[rows]) & ~blank
            new |= blank & (BLANK_LEVEL not in feature.levels)
            cautions.append((new, f'No fitted row has this {feature.name}, so "{usual}" was used.'))
        if (unseen := np.isnan(values) & ~blank).any():
            codes, labels = labels_of(table, column, feature.part)
            remarks = [f'No fitted row has {feature.name} "{label}".' for label in labels]
            notes.add(unseen, np.array(remarks, dtype=object)[codes[rows]])
    return _predict(model, columns, _weights(model, table)[rows], notes, cautions).set_axis(lines)


def predict_values(model: Model, rows: list[dict[str, float]]) -> pd.DataFrame:
    """The same for a few complete rows, given as each feature's `values`."""
    columns = {name: np.array([row[name] for row in rows], dtype=float) for name in rows[0]}
    return _predict(model, columns, np.ones(len(rows)), _Notes(len(rows)), [])


def blank_target_rows(model: Model, table: Table) -> np.ndarray:
    """The positions of the rows that have no value for the model's target."""
    found = names.matches(list(table.kinds), model.encoding.target.name)
    return np.flatnonzero(table.frame[found[0]].isna() if found else [])


def prediction_notes(model: Model) -> list[str]:
    """How this model's predictions are to be read."""
    notes = [LOGGED_PREDICTIONS] if model.encoding.target.logged else []
    if model.encoding.target.clamped:
        notes.append(clamped_target(model.encoding.target))
    if model.why_no_inference:
        return [*notes, model.why_no_inference]
    if model.weights:
        notes.append(
            f'Prediction intervals use each row\'s "{model.weights.column}", '
            "or the average weight if it has none."
        )
    if model.errors:
        notes.append(
            f"Intervals for the mean are {model.errors}. "
            "Those for one row still take the scatter to be the same everywhere."
        )
    return notes


def scoring_notes(model: Model, table: Table) -> list[str]:
    """What the reader did to a file of new rows, and to the columns that the model uses."""
    found = _match_columns(model, table).values()
    notes = [note.text for note in table.receipt.notes if note.column in (None, *found)]
    if table.receipt.options.header_line == 0:
        notes.append(f"With no header, columns are matched by position: {phrases.quoted(found)}.")
    return notes


def _match_columns(model: Model, table: Table) -> dict[str, str]:
    """Each feature's column, by name. Features "a" and "A" never share one."""
    wanted, present = list(model.encoding.inputs), list(table.kinds)
    unclaimed = [name for name in present if name not in wanted]
    found: dict[str, str] = {}
    for name in wanted:
        if name in present:
            found[name] = name
        elif names.matches(unclaimed, name):
            found[name] = names.find(unclaimed, name)
            unclaimed.remove(found[name])
    if absent := [name for name in wanted if name not in found]:
        if table.receipt.options.header_line == 0:
            raise InputError(
                f"The rows have {phrases.count(len(present), 'value')} and no header, but the "
                f"model needs {phrases.quoted(wanted)}. Add a header, or give just those, in order."
            )
        raise InputError(
            f"The model needs {phrases.quoted(absent)}, and the rows have "
            f"{phrases.quoted(present)}. Add or rename columns to match."
        )
    return found


def _weights(model: Model, table: Table) -> Vector:
    """As multiples of the average weight, which stands in where a row has no positive one."""
    numeric = [name for name, kind in table.kinds.items() if kind is Kind.NUMBER]
    if not model.weights or not (found := names.matches(numeric, model.weights.column)):
        return np.ones(len(table.frame))
    weights = table.numbers(found[0])
    with np.errstate(over="ignore"):
        return np.where(weights > 0, weights / model.weights.mean, 1.0)


def _predict(
    model: Model,
    columns: dict[str, Vector],
    weights: Vector,
    notes: _Notes,
    cautions: list[tuple[np.ndarray, str]],
) -> pd.DataFrame:
    """Rows that already have a note stay blank. `cautions` are for rows that do not."""
    quantities = [feature for feature in model.encoding.features if not feature.levels]
    for feature in quantities:
        if feature.logged and not feature.clamped:
            remark = f"{feature.name} must be positive, as the model takes its logarithm."
            notes.add(columns[feature.name] <= 0, remark)
    usable = notes.counts == 0
    for rows, caution in cautions:
        notes.add(rows & usable, caution)
    for feature in quantities:
        values = columns[feature.name]
        notes.add(usable & ((values < feature.low) | (values > feature.high)), _beyond(feature))

    numbers = np.full((len(NUMBERS), len(usable)), np.nan)
    outside = np.zeros(len(usable), dtype=bool)
    height = BLOCK_NUMBERS // len(model.parameters)
    with np.errstate(all="ignore"):  # unusable rows are computed with the rest, and blanked below
        for start in range(0, len(usable), height):
            block = slice(start, start + height)
            X = model.encoding.matrix({name: values[block] for name, values in columns.items()})
            numbers[:, block] = _intervals(model, X, weights[block])
            outside[block] = model.region.excludes(X)
    unusual = outside & (notes.counts == 0)
    notes.add(unusual, "Extrapolation: no fitted row has a combination of values like this.")

    overflowed = usable & ~np.isfinite(numbers[0])
    notes.add(overflowed, "The prediction is too large to compute.")
    numbers[np.isinf(numbers) | overflowed | ~usable] = np.nan
    return pd.DataFrame(numbers.T, columns=NUMBERS, copy=False).assign(note=notes.written())


def _beyond(feature: Feature) -> str:
    low, high = feature.show(feature.low), feature.show(feature.high)
    held = ", so the nearest end was used" * feature.clamped
    return f"Extrapolation: {feature.name} was fitted from {low} to {high}{held}."


def _intervals(model: Model, X: Matrix, weights: Vector) -> Matrix:
    """One row for each of `NUMBERS`, in the target's own units."""
    centre = model.encoding.clamp(X @ model.parameters[1:] + model.parameters[0])
    of_mean, of_one = (
        model.uncertainty.margins(X, weights) if model.uncertainty else (np.nan, np.nan)
    )
    ends = np.array([centre, centre - of_one, centre + of_one, centre - of_mean, centre + of_mean])
    return np.exp(ends) if model.encoding.target.logged else ends
