"""What a remedy would do to the cross-validated error, before it is applied."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mlr_app.analysis.checks.trial import SAMPLE_ROWS, SAMPLE_ROWS_PER_TERM
from mlr_app.analysis.design.matrix import Design, build_design, sample_positions
from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.inference.fitting import Result, fit
from mlr_app.analysis.inference.statistics import FOLDS
from mlr_app.errors import InputError
from mlr_app.memo import remembered
from mlr_app.reading import Table
from mlr_core import FitError, Summary, Vector
from mlr_core.folds import Folds, deal
from mlr_core.sparse import Rows
from mlr_core.validation import fits_by_fold

NOTICEABLE = 0.01  # a smaller change in the error is a tie
HARMFUL = 0.05
RIDGE = 1e-11


@dataclass(frozen=True)
class ErrorChange:
    """The RMSE in the target's own units, on the same rows and folds. NaN if it cannot be told."""

    before: float = math.nan
    after: float = math.nan
    changes_predictions: bool = True

    @property
    def is_harmful(self) -> bool:
        return self.after > (1 + HARMFUL) * self.before

    def __str__(self) -> str:
        if not self.changes_predictions:
            return "predictions unchanged"
        if not self.before > 0 or math.isnan(self.after):
            return "effect on the error unknown"
        share = self.after / self.before - 1
        if abs(share) < NOTICEABLE:
            return "error about the same"
        if share > 9:
            return "error over 10 times as large"
        return f"error {abs(max(share, -0.99)):.0%} {'higher' if share > 0 else 'lower'}"


@remembered(16)
def error_change(result: Result, remedied: Spec) -> ErrorChange:
    """Both models are scored on the present one's rows, so newly excluded ones still count."""
    spec, (rows, terms) = result.design.spec, result.design.training.X.shape
    if remedied.with_errors() == spec.with_errors():
        return ErrorChange(changes_predictions=False)
    share = min((SAMPLE_ROWS + SAMPLE_ROWS_PER_TERM * terms) / rows, 1.0)
    if remedied.excluded_lines != spec.excluded_lines:
        share = 1.0  # a sample would miss the few rows in question
    try:
        table, folds, old = _present(result, share)
        new = _predictions(build_design(table, _on(table, remedied)), result, folds)
    except (InputError, FitError):
        return ErrorChange()
    y = table.frame[spec.target].loc[folds.index].to_numpy(float)
    weights = table.frame[spec.weights].loc[folds.index] if spec.weights else None
    with np.errstate(over="ignore"):
        squares = (np.array([old, new]) - y) ** 2
    return ErrorChange(*np.sqrt(np.average(squares, axis=1, weights=weights)).tolist())


@remembered(2)
def _present(result: Result, share: float) -> tuple[Table, "pd.Series[int]", Vector]:
    """A share of the table, each line's fold, and the present model's unseen predictions."""
    design, table = result.design, result.design.table
    if share < 1 or design.held_out:
        frame = table.frame.iloc[sample_positions(len(table.frame), int(share * len(table.frame)))]
        frame = frame[~frame.index.isin(design.held_out.lines)] if design.held_out else frame
        table = replace(table, frame=frame)
        design = build_design(table, _on(table, design.spec))
    lines = design.training.lines
    folds = pd.Series(deal(len(lines), FOLDS, design.spec.seed), lines)
    return table, folds, _predictions(design, result, folds)


def _on(table: Table, spec: Spec) -> Spec:
    """For a table that has no held-out rows left, and may lack some lines and labels.

    No fold is clamped to the others' range, so neither may the excluded rows be.
    """
    excluded = table.frame.index.intersection(list(spec.excluded_lines))
    plain = replace(spec.with_errors(), references=(), clamped=(), hold_out=0.0)
    return replace(plain, excluded_lines=tuple(excluded))


def _predictions(design: Design, like: Result, folds: "pd.Series[int]") -> Vector:
    """For each line of `folds`, in the target's own units, by a fit to the other folds."""
    lines, count = design.training.lines, int(folds.max()) + 1
    labels = np.array(folds.reindex(lines).fillna(pd.Series(lines % count, lines)), np.intp)
    if len(np.unique(labels)) < count:
        raise FitError("A fold has no rows left.")
    split = Folds.labelled(design.problem, labels)
    if like.is_least_squares:
        fits = np.array([_least_squares(split.training(at), design.spec) for at in range(count)])
    else:
        fits = fits_by_fold(design.problem, fit(design, like.solver).fixed_solver, split)

    def predict(X: Rows, lines: np.ndarray, labels: np.ndarray) -> "pd.Series[float]":
        return pd.Series((X @ fits.T[1:] + fits.T[0])[np.arange(len(X)), labels], lines)

    parts = [predict(design.training.X, lines, labels)]
    if len(excluded := folds[~folds.index.isin(lines)]):
        rows = replace(design.table, frame=design.table.frame.loc[excluded.index])
        columns = design.encoding.values(rows)
        X = design.encoding.matrix(columns)
        parts.append(predict(X, excluded.index.to_numpy(), excluded.to_numpy()))
    predictions = np.array(pd.concat(parts).loc[folds.index], float)
    with np.errstate(over="ignore"):
        return np.exp(predictions) if design.spec.logs_target else predictions


def _least_squares(rows: Summary, spec: Spec) -> Vector:
    """Rare labels make a fold's columns dependent. A tiny ridge is far quicker than their rank."""
    centre, scale, gram = rows.standardised(spec.intercept)
    slopes = np.linalg.solve(gram[:-1, :-1] + RIDGE * np.eye(len(gram) - 1), gram[:-1, -1])
    slopes *= scale[-1] / scale[:-1]
    return np.append(centre[-1] - slopes @ centre[:-1], slopes)
