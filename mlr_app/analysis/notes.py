"""All that a person should be told about a fit."""

from mlr_app import phrases
from mlr_app.analysis.design import Design
from mlr_app.analysis.result import Result
from mlr_app.analysis.sentences import dependency
from mlr_core import Penalised

LOGGED_PREDICTIONS = (
    "Predictions are in the original units, and estimate the median (the geometric mean), "
    "which lies below the mean."
)


def reading_notes(design: Design) -> list[str]:
    """What the reader did to the file, and to the columns that the model uses."""
    relevant = (None, *design.spec.columns)
    return [note.text for note in design.table.receipt.notes if note.column in relevant]


def left_out_note(left_out: dict[str, str]) -> list[str]:
    reasons = "; ".join(f'"{name}", as {reason}' for name, reason in left_out.items())
    return [f"Not used as features: {reasons}."] if left_out else []


def fit_notes(result: Result) -> list[str]:
    """The rows and terms that were left out, and how the numbers are to be read."""
    spec = result.design.spec
    notes = list(result.design.notes)
    if not result.is_penalised:
        notes += [dependency(result, index) for index in result.design.problem.dependencies]
    if isinstance(result.solver, Penalised) and result.solver.alpha is None:
        alpha = phrases.number(result.solution.alpha or 0)
        notes.append(f"Cross-validation chose the penalty, alpha = {alpha}.")
    if not spec.intercept:
        notes.append("Without an intercept, R² is the uncentred one.")
    if spec.logs_target:
        notes.append(f"Coefficients and scores are for log({spec.target}). {LOGGED_PREDICTIONS}")
    if result.withheld:
        notes.append(result.withheld)
    elif spec.robust:
        notes.append("Standard errors, tests and intervals are robust (HC3).")
    return notes
