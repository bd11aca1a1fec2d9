"""What a remedy would do to the cross-validated error, before it is applied."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mlr_app.analysis.checks.trial import SAMPLE_ROWS, SAMPLE_ROWS_PER_TERM
from mlr_app.analysis.design.matrix import build_design, sample_positions
from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.inference.fitting import Result, fit
from mlr_app.analysis.inference.statistics import FOLDS
from mlr_app.errors import InputError
from mlr_app.memo import remembered
from mlr_app.reading import Table
from mlr_core import FitError, Vector
from mlr_core.folds import deal
from mlr_core.validation import predictions_by_fold

NOTICEABLE = 0.01  # a smaller change in the error is a tie
HARMFUL = 0.05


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
    spec = result.design.spec
    if remedied.with_errors() == spec.with_errors():
        return ErrorChange(changes_predictions=False)
    # A few excluded rows would be missing from a sample.
    is_sampled = remedied.excluded_lines == spec.excluded_lines
    try:
        table, folds, old = _present(result, is_sampled)
        after = fit(build_design(table, _on(table, remedied)), result.solver)
        new = _predictions(after, folds)
    except (InputError, FitError):
        return ErrorChange()
    y = table.frame[spec.target].loc[folds.index].to_numpy(float)
    weights = table.frame[spec.weights].loc[folds.index] if spec.weights else None
    with np.errstate(over="ignore"):
        squares = (np.array([old, new]) - y) ** 2
    return ErrorChange(*np.sqrt(np.average(squares, axis=1, weights=weights)).tolist())


@remembered(2)
def _present(result: Result, is_sampled: bool) -> tuple[Table, "pd.Series[int]", Vector]:
    """The table (or a sample of a long one), each line's fold, and its unseen predictions."""
    design, table = result.design, result.design.table
    most = SAMPLE_ROWS + SAMPLE_ROWS_PER_TERM * design.training.X.shape[1]
    share = most / len(design.training) if is_sampled else 1.0
    if share < 1 or design.held_out:
        frame = table.frame.iloc[sample_positions(len(table.frame), int(share * len(table.frame)))]
        frame = frame[~frame.index.isin(design.held_out.lines)] if design.held_out else frame
        table = replace(table, frame=frame)
        result = fit(build_design(table, _on(table, design.spec)), result.solver)
    lines = result.design.training.lines
    folds = pd.Series(deal(len(lines), FOLDS, design.spec.seed), lines)
    return table, folds, _predictions(result, folds)


def _on(table: Table, spec: Spec) -> Spec:
    """For a table that has no held-out rows left, and may lack some lines and labels."""
    excluded = table.frame.index.intersection(list(spec.excluded_lines))
    return replace(spec.with_errors(), excluded_lines=tuple(excluded), references=(), hold_out=0.0)


def _predictions(result: Result, folds: "pd.Series[int]") -> Vector:
    """For each line of `folds`, in the target's own units, by a fit that lacks that line."""
    design, lines = result.design, result.design.training.lines
    labels = np.array(folds.reindex(lines).fillna(pd.Series(lines % FOLDS, lines)), np.intp)
    unseen = predictions_by_fold(design.problem, result.fixed_solver, labels)
    predictions = np.array(pd.Series(unseen, lines).reindex(folds.index), float)
    if (excluded := ~folds.index.isin(lines)).any():
        rows = replace(design.table, frame=design.table.frame.loc[folds.index[excluded]])
        columns = {each.name: each.values(rows, each.column) for each in design.encoding.features}
        intercept, *slopes = result.solution.parameters
        predictions[excluded] = intercept + design.encoding.matrix(columns) @ slopes
    with np.errstate(over="ignore"):
        return np.exp(predictions) if design.spec.logs_target else predictions
