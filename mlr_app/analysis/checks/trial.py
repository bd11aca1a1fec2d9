"""A least-squares fit to a sample of the rows, on which checks can try other models cheaply."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from mlr_app.analysis.checks.check import Remedy
from mlr_app.analysis.design import Design, sample_positions
from mlr_app.analysis.result import FULL_LEVERAGE, PERFECT_SHARE, ROUNDING, Result, fit
from mlr_app.analysis.uncertainty import Whitening
from mlr_core import Matrix, Problem, Vector

# A fault large enough to matter is unmistakable in this many rows.
SAMPLE_ROWS, SAMPLE_ROWS_PER_TERM = 5_000, 5
FEWEST_SPARE_ROWS = 4


def least_squares(result: Result) -> Result:
    """The checks judge the terms, so a penalty's deliberate misfit is not held against them."""
    return fit(result.design) if result.is_penalised else result.settled


def why_no_residuals(result: Result) -> str:
    """Why the residuals can tell nothing. Empty if they can."""
    if not result.design.problem.has_enough_rows or result.degrees_of_freedom < FEWEST_SPARE_ROWS:
        return "There are too few rows for this many terms to tell."
    if not result.rank:
        return "No term can be estimated, so there is no fit to check."
    return "The fit is perfect, so there are no residuals to check." if result.is_perfect else ""


def standardised_residuals(result: Result) -> Vector:
    """Each residual in units of its own standard deviation. NaN where the leverage is 1."""
    weights, leverage = result.design.training.weights, result.leverage
    variance = result.design.problem.residual_sum_of_squares / result.degrees_of_freedom
    variances = variance * np.where(leverage > FULL_LEVERAGE, np.nan, 1 - leverage)
    return result.residuals / np.sqrt(variances if weights is None else variances / weights)


@dataclass(frozen=True, eq=False)
class Trial:
    """Rows are multiplied by the roots of their weights, which makes the algebra unweighted."""

    result: Result  # the least-squares fit to all the rows
    is_penalised: bool  # whether the fit that the user sees is
    rows: np.ndarray  # positions among the training rows
    X: Matrix
    y: Vector
    roots: Vector
    span: Matrix  # orthonormal columns that span the terms

    @classmethod
    def of(cls, result: Result) -> Self:
        design, part = result.design, result.design.training
        rows = sample_positions(len(part), SAMPLE_ROWS + SAMPLE_ROWS_PER_TERM * result.rank)
        X, y = part.X[rows], part.y[rows]
        roots = np.ones(len(rows)) if part.weights is None else np.sqrt(part.weights[rows])
        span = _span(X, y, roots, design.spec.intercept)
        return cls(least_squares(result), result.is_penalised, rows, X, y, roots, span)

    def with_terms(self, X: Matrix) -> Self:
        return replace(self, X=X, span=_span(X, self.y, self.roots, self.design.spec.intercept))

    @property
    def design(self) -> Design:
        return self.result.design

    @property
    def degrees_of_freedom(self) -> int:
        return len(self.span) - len(self.span.T)

    def unexplained(self, values: Vector) -> Vector:
        """What the terms leave of `values`, weighted."""
        weighted = self.roots * values
        for _ in range(2):  # the second pass removes what rounding left of a large offset
            weighted = weighted - self.span @ (weighted @ self.span)
        return weighted

    @cached_property
    def residuals(self) -> Vector:
        return self.unexplained(self.y)

    @property
    def sum_of_squares(self) -> float:
        return float(self.residuals @ self.residuals)

    @property
    def is_perfect(self) -> bool:
        """Whether the residuals are only rounding, as they can be in a sample or in logarithms."""
        weighted = self.roots * self.y
        variation = np.sum((weighted - self.roots * self.y.mean()) ** 2)
        return bool(
            self.sum_of_squares <= PERFECT_SHARE * variation + ROUNDING**2 * (weighted @ weighted)
        )

    @property
    def fitted(self) -> Vector:
        return self.y - self.residuals / self.roots

    @cached_property
    def leverage(self) -> Vector:
        return np.asarray(np.einsum("ij,ij->i", self.span, self.span))

    @cached_property
    def free(self) -> np.ndarray:
        """False for each row that the fit must pass through, whose residual tells nothing."""
        return self.leverage < FULL_LEVERAGE

    @cached_property
    def standardised(self) -> Vector:
        """The standardised residuals of the `free` rows."""
        variance = self.sum_of_squares / self.degrees_of_freedom
        variances = variance * (1 - self.leverage[self.free])
        return np.asarray(self.residuals[self.free] / np.sqrt(variances))

    def can_log(self, name: str) -> bool:
        design = self.design
        if name in design.spec.logged:
            return False
        parts = filter(None, [design.training, design.held_out])
        return all(part.columns.get(name, part.y).min() > 0 for part in parts)

    @cached_property
    def logged(self) -> Self | None:
        """The same trial for the target's logarithm, if that is the likelier model."""
        if not self.can_log(self.design.spec.target):
            return None
        logged = replace(self, y=np.log(self.y))
        # Box and Cox: the geometric mean puts errors in logarithms on the original scale.
        rescaled = np.sqrt(logged.sum_of_squares) * np.exp(logged.y.mean())
        return logged if rescaled < np.sqrt(self.sum_of_squares) else None

    def log_remedy(self, size_of_fault: Callable[[Self], float]) -> tuple[Remedy, ...]:
        """Logging the target, if that at least halves the fault."""
        logged, spec = self.logged, self.design.spec
        if logged is None:
            return ()
        if not logged.is_perfect and size_of_fault(logged) > size_of_fault(self) / 2:
            return ()
        remedied = replace(spec, logged=(*spec.logged, spec.target))
        return (Remedy(f"Use the logarithm of {spec.target}", remedied),)


def _span(X: Matrix, y: Vector, roots: Vector, intercept: bool) -> Matrix:
    whitening = Whitening.of(Problem(X, y, roots**2, fit_intercept=intercept))
    if not whitening.matrix.size:  # no intercept, and the sample has missed every non-zero value
        return np.empty((len(y), 0))
    return np.vstack([block * roots[rows, None] for rows, block in whitening.blocks(X)])
