"""The records that solvers return."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike

from mlr_core.inputs import Indices, Matrix, Vector
from mlr_core.lazy import lazy
from mlr_core.scaling import Scaler
from mlr_core.short_repr import ShortRepr


class Status(StrEnum):
    """How a solver ended: at the optimum, short of it, or ever further from it."""

    OK = "ok"
    NOT_CONVERGED = "not_converged"
    DIVERGED = "diverged"


@dataclass(frozen=True, eq=False, repr=False)
class History(ShortRepr):
    """A descent, with one entry per step from the start.

    Attributes
    ----------
    positions, cost : ndarray
        The coefficients and the cost as the update rule sees them, in its scaling.
    parameters, loss : ndarray
        The same in the user's units.
    passes : ndarray
        How many passes over the rows the steps so far stand for.
    scaler : Scaler
        Its `free` says which parameter each column of `positions` is, with 0 for the intercept.
    """

    positions: Matrix
    cost: Vector
    loss: Vector
    passes: Vector
    scaler: Scaler = field(repr=False)

    @lazy
    def parameters(self) -> Matrix:
        """Every step in the user's units. On a long run, `parameters_at` saves this second copy."""
        return self.scaler.to_parameters(self.positions)

    def parameters_at(self, steps: ArrayLike) -> Matrix:
        """Only these steps in the user's units."""
        return self.scaler.to_parameters(self.positions[np.asarray(steps, np.intp)])


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(ShortRepr):
    """One descent at many learning rates, or from many starts.

    Attributes
    ----------
    rates, lengths, statuses
        For each run: its rate, the step at which it stopped, and how it ended.
    steps : ndarray of int
        The steps that were recorded.
    positions, cost, parameters, loss : ndarray
        As in `History`, indexed by run and then record. An ended run repeats its last state.
    """

    rates: Vector
    steps: Indices
    positions: Matrix
    cost: Matrix
    loss: Matrix
    lengths: Indices
    statuses: tuple[Status, ...]
    scaler: Scaler = field(repr=False)

    @lazy
    def parameters(self) -> Matrix:
        """The positions in the user's units."""
        return self.scaler.to_parameters(self.positions)


@dataclass(frozen=True, eq=False, repr=False)
class PenaltyPath(ShortRepr):
    """Fits at falling penalties, scored by cross-validation.

    Attributes
    ----------
    alphas, parameters : ndarray
        The penalties, and a row of parameters for each.
    cv_error, cv_spread : ndarray
        The cross-validated MSE, and its standard error over the folds.
    best_alpha : float
        The penalty with the lowest error.
    """

    alphas: Vector
    parameters: Matrix
    cv_error: Vector
    cv_spread: Vector
    best_alpha: float


@dataclass(frozen=True)
class Objective:
    """What a solver minimised.

    Attributes
    ----------
    name, formula : str
        Plain text, to print with a fit.
    is_least_squares : bool
        Only then do the standard errors and tests of least squares hold.
    alpha, l1_ratio : float or None
        The penalty that was used; None for a solver that has none.
    """

    name: str
    formula: str
    is_least_squares: bool
    alpha: float | None = None
    l1_ratio: float | None = None


LEAST_SQUARES = Objective("least squares", "MSE / 2", is_least_squares=True)


@dataclass(frozen=True, eq=False, repr=False)
class Solution(ShortRepr):
    """What every solver returns.

    Attributes
    ----------
    parameters, estimates : ndarray
        In the user's units, intercept first. The first multiply the columns of X as given, and the
        second the raw powers and products. A dependent column gets 0, except under a penalty or
        in a descent with too few rows, which give every column its own share.
    objective : Objective
    status : Status
    history, learning_rate
        For a descent: every step, and the rate that was used.
    path : PenaltyPath or None
        If cross-validation chose the penalty.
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
