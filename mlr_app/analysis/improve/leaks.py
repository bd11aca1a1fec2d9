"""Columns that give the target away, which a search must not add however much they would help."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from mlr_app.analysis.improve.projection import Projection
from mlr_app.reading import Kind, Table
from mlr_core import Vector

SAME_ORDER = 0.99  # a rank correlation
UNEXPLAINED = 1e-4  # the share of the variance that rounding may leave of a sum or a product
NEEDED = 10  # times the error without a column, for it to be one of the parts
CHANCE_TO_EXCEED = 0.05  # for a column in another row to exceed the target, if it is a part of it
SPARE_ROWS = 10


def leaking_columns(
    table: Table, target: str, chosen: Collection[str], others: Collection[str]
) -> list[str]:
    """Those of `others` that restate the target, are a part of it, or add or multiply up to it."""
    y = table.numbers(target)
    numbers = [name for name in (*chosen, *others) if table.kinds[name] is Kind.NUMBER]
    found = {name for name in others if _restates(table.frame[name], y)}
    found |= {name for name in others if name in numbers and _is_part(table.numbers(name), y)}
    if set(numbers) & set(others):
        frame = table.frame[[*numbers, target]].astype(float)
        frame = frame.loc[:, frame.notna().mean() > 0.9].dropna()
        logs = frame.loc[:, frame.min() > 0].apply(np.log)
        found |= _summands(frame, target) | _summands(logs, target)
    return [name for name in others if name in found]


def _restates(column: pd.Series, y: Vector) -> bool:
    """It is in the target's order, or its values are bands of the target."""
    known = column.notna().to_numpy()
    codes, y = pd.factorize(column[known], sort=True)[0], y[known]
    if len(y) < SPARE_ROWS or y.min() == y.max() or not codes.any():
        return False
    bands = pd.Series(y).groupby(codes).agg(["min", "max"]).sort_values(["min", "max"]).to_numpy()
    if len(bands) <= len(y) / SPARE_ROWS and (bands[:-1, 1] < bands[1:, 0]).all():
        return True
    return bool(abs(pd.Series(y).rank().corr(pd.Series(codes).rank())) > SAME_ORDER)


def _is_part(x: Vector, y: Vector) -> bool:
    """It never exceeds the target in its own row, though it is of a size that could."""
    x, y = x[known := ~np.isnan(x)], y[known]
    if len(x) < 3 * SPARE_ROWS or not ((x >= 0) & (x <= y)).all():
        return False
    return bool(np.searchsorted(np.sort(y), x).mean() / len(y) > CHANCE_TO_EXCEED)


def _summands(frame: pd.DataFrame, target: str) -> set[str]:
    if target not in frame or not 1 < frame.shape[1] <= len(frame) - SPARE_ROWS:
        return set()
    centred = frame - frame.mean()
    centred /= centred.abs().max().replace(0, 1)
    y = centred.pop(target).to_numpy()
    fit = Projection.of(centred.to_numpy().T, y)
    error = max(fit.residuals.values @ fit.residuals.values, 1e-12 * (y @ y))
    if error > UNEXPLAINED * (y @ y) * (1 - frame.shape[1] / len(frame)):
        return set()
    losses = (fit.coordinates @ fit.whitener) ** 2 / np.sum(fit.whitener**2, axis=0)
    return set(centred.columns[losses > NEEDED * error])
