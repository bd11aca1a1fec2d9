"""The records that solvers return."""

from dataclasses import dataclass
from enum import StrEnum

from mlr_core.inputs import Indices, Matrix, Vector


class Status(StrEnum):
    OK = "ok"
    NOT_CONVERGED = "not_converged"
    DIVERGED = "diverged"


@dataclass(frozen=True, eq=False)
class History:
    """A descent, one entry per step, from the start. `passes` counts passes over the data."""

    loss: Vector
    parameters: Matrix
    passes: Vector


@dataclass(frozen=True, eq=False)
class Sweep:
    """One descent at many learning rates: `loss[rate, record]` is the loss at `steps[record]`.

    A run stops at its entry of `lengths`, and later records repeat its last state.
    """

    rates: Vector
    steps: Indices
    loss: Matrix
    parameters: Matrix
    lengths: Indices
    statuses: tuple[Status, ...]


@dataclass(frozen=True, eq=False)
class PenaltyPath:
    """Fits at falling penalties, their cross-validated MSE, and its standard error over folds."""

    alphas: Vector
    parameters: Matrix
    cv_error: Vector
    cv_spread: Vector
    best_alpha: float


@dataclass(frozen=True)
class Objective:
    """What a solver minimised. Only least squares earns least-squares inference."""

    name: str
    formula: str
    is_least_squares: bool
    alpha: float | None = None
    l1_ratio: float | None = None


LEAST_SQUARES = Objective("least squares", "MSE / 2", is_least_squares=True)


@dataclass(frozen=True, eq=False)
class Solution:
    """What every solver returns. Both vectors are in the user's units, intercept first.

    `parameters` multiply the columns of X as given, and `estimates` the raw powers and products.
    A dependent column gets 0, except under a penalty, which gives every column its own share.
    """

    parameters: Vector
    estimates: Vector
    objective: Objective
    status: Status = Status.OK
    history: History | None = None
    learning_rate: float | None = None
    path: PenaltyPath | None = None

    @property
    def alpha(self) -> float | None:
        """The penalty that was used; None for a solver that has none."""
        return self.objective.alpha
