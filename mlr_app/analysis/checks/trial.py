"""A least-squares fit to a sample of the rows, on which checks can try other models cheaply."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mlr_app.analysis.checks.column_space import ColumnSpace
from mlr_app.analysis.design.matrix import Design, sample_positions
from mlr_app.analysis.design.spec import Remedy
from mlr_app.analysis.inference.fitting import FULL_LEVERAGE, Result, is_rounding
from mlr_app.analysis.inference.uncertainty import Whitening, leverage
from mlr_app.analysis.wording.sentences import perfect_fit
from mlr_app.memo import lazy, remembered
from mlr_app.reading import ALL_ROWS
from mlr_core import Problem, Vector
from mlr_core.sparse import Rows, take_rows

# A fault large enough to matter is unmistakable in this many rows.
SAMPLE_ROWS, SAMPLE_ROWS_PER_TERM = 5_000, 5
FEWEST_RESIDUAL_DF = 4
# Shares of the target's spread: the most that rounding is blamed for, and what it always is.
FORMULA_NOISE, SIX_DIGITS = 0.02, 1e-5
TOO_FEW_ROWS = "There are too few rows for this many terms to tell."


def why_no_residuals(result: Result) -> str:
    """Why the residuals can tell nothing. Empty if they can."""
    if not result.design.has_enough_rows or not result.residual_df:
        return TOO_FEW_ROWS
    if not result.rank:
        return "No term can be estimated, so there is no fit to check."
    if result.is_perfect:
        return f"{perfect_fit(result.least_squares)} There are no residuals to check."
    if result.residual_df < FEWEST_RESIDUAL_DF:
        return TOO_FEW_ROWS
    if _misses_only_by_rounding(result.least_squares):
        return (
            f"{perfect_fit(result.least_squares, rounded=True)} "
            "Check that no feature is computed from the target, or the target from them."
        )
    return ""


@remembered()
def _misses_only_by_rounding(result: Result) -> bool:
    """Whether the error is within the target's last decimal place, as a rounded sum's is."""
    part, spec = result.design.training, result.design.spec
    noise, y = result.sigma / result.mean_weight**0.5, part.y[part.plotted]
    spread = np.ptp(np.quantile(y, [0.25, 0.75]))  # which one far row cannot stretch
    if noise > FORMULA_NOISE * spread:
        return False
    written = np.exp(y) if spec.logs_target else y
    places = (each for each in range(12) if np.allclose(written.round(each), written, 1e-13, 0))
    step = 10.0 ** -next(places, np.inf) / (np.median(written) if spec.logs_target else 1)
    return bool(noise <= max(step, SIX_DIGITS * spread))


@dataclass(frozen=True, eq=False)
class Trial:
    """Rows are multiplied by the roots of their weights, which makes the algebra unweighted."""

    shown: Result  # the fit that the user sees
    rows: np.ndarray | slice  # positions among the training rows
    X: Rows
    y: Vector
    roots: Vector

    @classmethod
    def of(cls, shown: Result) -> Self:
        part = shown.design.training
        most = SAMPLE_ROWS + SAMPLE_ROWS_PER_TERM * part.X.shape[1]
        rows: np.ndarray | slice = ALL_ROWS
        X = part.X
        if len(part) > most:
            rows = sample_positions(len(part), most)
            X = take_rows(X, rows)
        y = part.y[rows]
        roots = np.ones(len(y)) if part.weights is None else np.sqrt(part.weights[rows])
        return cls(shown, rows, X, y, roots)

    @property
    def result(self) -> Result:
        """Checks judge the terms, so a penalty's deliberate misfit is not held against them."""
        return self.shown.least_squares

    @property
    def design(self) -> Design:
        return self.shown.design

    def why_no_residuals(self) -> str:
        return why_no_residuals(self.result)

    def why_no_noise(self) -> str:
        """Why the sample's residuals can tell nothing. Empty if they can."""
        return self.why_no_residuals() or "All but a few rows fit perfectly." * self.is_perfect

    @lazy
    def span(self) -> ColumnSpace:
        X = np.asarray(self.X)
        if self.X is self.design.training.X:
            return ColumnSpace(X, self.roots, self.result.whitening, self.result.leverage)
        problem = Problem(self.X, self.y, self.roots**2, fit_intercept=self.design.spec.intercept)
        whitening = Whitening.of(problem)
        return ColumnSpace(X, self.roots, whitening, leverage(problem, whitening))

    @property
    def residual_df(self) -> int:
        return len(self.y) - self.span.rank

    def unexplained(self, values: Vector) -> Vector:
        """What the terms leave of `values`, weighted."""
        level = values.mean() * self.design.spec.intercept  # a large one would swamp the rest
        return self.span.remainder(self.roots * (values - level))

    @lazy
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
        return is_rounding(self.sum_of_squares, variation, float(np.linalg.norm(weighted)))

    @property
    def fitted(self) -> Vector:
        return self.y - self.residuals / self.roots

    @property
    def leverage(self) -> Vector:
        return self.span.leverage

    @lazy
    def free(self) -> np.ndarray:
        """False for each row that the fit must pass through, whose residual tells nothing."""
        return self.leverage < FULL_LEVERAGE

    @lazy
    def standardised(self) -> Vector:
        """The standardised residuals of the `free` rows."""
        variance = self.sum_of_squares / self.residual_df
        variances = variance * (1 - self.leverage[self.free])
        return np.asarray(self.residuals[self.free] / np.sqrt(variances))

    def can_log(self, name: str) -> bool:
        design = self.design
        if name in design.spec.logged:
            return False
        parts = filter(None, [design.training, design.held_out])
        return all(part.columns.get(name, part.y).min() > 0 for part in parts)

    @lazy
    def logged(self) -> Self | None:
        """The same trial for the target's logarithm, if that is the likelier model."""
        if not self.can_log(self.design.spec.target):
            return None
        logged = replace(self, y=np.log(self.y))
        vars(logged)["span"] = self.span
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
