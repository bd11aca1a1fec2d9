"""Design + Solver -> Result: a fit, with its residuals, scores and uncertainty."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlr_app.analysis.design.matrix import Design, Part
from mlr_app.analysis.inference.uncertainty import Uncertainty, Whitening, leverage
from mlr_app.memo import lazy
from mlr_app.phrases import name_lines
from mlr_core import Descent, Exact, Matrix, Problem, Solution, Solver, Status, Vector

ROUNDING = 4 * np.finfo(float).eps
PERFECT_SHARE = 1e-24  # of the variance left unexplained: twelve digits of the target
FULL_LEVERAGE = 1 - 1e-9


@dataclass(frozen=True)
class Scores:
    mse: float
    rmse: float
    mae: float
    r2: float


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Each quantity is computed when first asked for, on the scale of `design.training.y`."""

    design: Design
    solver: Solver
    solution: Solution

    def __repr__(self) -> str:
        return f"<Result of {self.solver} on {self.design}: {self.solution.status}>"

    @property
    def is_finished(self) -> bool:
        return self.solution.status is Status.OK

    @property
    def is_least_squares(self) -> bool:
        return self.solution.objective.is_least_squares

    @property
    def descent(self) -> Descent | None:
        return self.solver if isinstance(self.solver, Descent) else None

    @property
    def steps(self) -> int | None:
        return len(self.solution.history.loss) - 1 if self.solution.history else None

    @property
    def fixed_solver(self) -> Solver:
        """The solver, with the penalty that cross-validation chose for it written in."""
        solver: Any = self.solver
        return replace(solver, alpha=self.solution.alpha) if self.solution.path else self.solver

    @property
    def least_squares(self) -> "Result":
        """The exact, unpenalised fit of the same terms."""
        return self if self.is_least_squares and not self.descent else self._refitted

    @lazy
    def _refitted(self) -> "Result":
        return Result(self.design, Exact(), self.design.problem.optimum)

    @lazy
    def estimates(self) -> Vector:
        """The coefficients of `encoding.names`, with NaN for those that cannot be estimated."""
        if not self.is_least_squares or not self.design.has_enough_rows:
            return self.solution.estimates  # such a fit shares an effect among dependent terms
        return np.where([True, *self.design.estimable], self.solution.estimates, np.nan)

    @property
    def standardised_slopes(self) -> Vector:
        return self.design.standardise(self.solution.parameters[1:])

    @property
    def rank(self) -> int:
        return int(self.design.estimable.sum()) + self.design.spec.intercept

    @property
    def residual_df(self) -> int:
        return len(self.design.training) - self.rank

    @property
    def rss(self) -> float:
        """The weighted residual sum of squares of least squares."""
        return self.design.problem.residual_sum_of_squares

    @property
    def tss(self) -> float:
        """The weighted total sum of squares: about the mean, or about zero with no intercept."""
        return self.design.problem.total_sum_of_squares

    @property
    def ess(self) -> float:
        """The sum of squares that least squares explains."""
        return max(self.tss - self.rss, 0)

    @property
    def sigma(self) -> float:
        """The residual standard error, for a row of weight 1."""
        return float(np.sqrt(self.rss / self.residual_df))

    @property
    def mean_weight(self) -> float:
        return self.design.problem.total_weight / len(self.design.training)

    @lazy
    def vif(self) -> Vector:
        """The diagonal of the inverse of the terms' correlation matrix."""
        inverse = self.design.problem.factor.inverse
        return np.where(self.design.estimable, np.sum(inverse**2, axis=1), np.nan)

    def fitted_on(self, part: Part) -> Vector:
        intercept, slopes = self.solution.parameters[0], self.solution.parameters[1:]
        return np.asarray(part.X @ slopes + intercept)

    @lazy
    def fitted(self) -> Vector:
        return self.fitted_on(self.design.training)

    @lazy
    def residuals(self) -> Vector:
        return self.design.training.y - self.fitted

    @property
    def weighted_residuals(self) -> Vector:
        weights = self.design.training.weights
        return self.residuals if weights is None else self.residuals * np.sqrt(weights)

    @lazy
    def standardised_residuals(self) -> Vector:
        """Each in units of its own standard deviation. NaN where the leverage is 1."""
        freedom = np.where(self.leverage > FULL_LEVERAGE, np.nan, 1 - self.leverage)
        return np.asarray(self.weighted_residuals / (self.sigma * np.sqrt(freedom)))

    @lazy
    def whitening(self) -> Whitening:
        return Whitening.of(self.design.problem)

    @lazy
    def leverage(self) -> Vector:
        return leverage(self.design.problem, self.whitening)

    @lazy
    def scores(self) -> Scores:
        return self._score(self.design.problem, self.residuals)

    @lazy
    def held_out_scores(self) -> Scores | None:
        part, problem = self.design.held_out, self.design.held_out_problem
        if part is None or problem is None:
            return None
        return self._score(problem, part.y - self.fitted_on(part))

    @lazy
    def is_perfect(self) -> bool:
        """Whether least squares leaves nothing but rounding."""
        problem = self.design.problem
        parameters = problem.optimum.parameters
        size = abs(parameters[0]) + np.abs(parameters[1:]) @ np.abs(problem.centre)
        length = size * np.sqrt(problem.total_weight)
        return self.residual_df == 0 or is_rounding(self.rss, self.tss, length)

    @lazy
    def why_no_inference(self) -> str:
        """Why this fit has no standard errors, p-values or intervals. Empty if it has them."""
        if not self.is_finished:
            why = "the solver did not reach the optimum"
        elif not self.is_least_squares:
            objective = self.solution.objective
            other = "a penalty, which biases it on purpose" if objective.alpha else objective.name
            why = f"they hold for least squares, and this fit uses {other}"
        elif self.residual_df == 0:
            why = "with as many terms as rows the fit is perfect, whatever the data"
        elif self.is_perfect:
            why = "the fit is perfect. Check that no feature is computed from the target"
        elif (clusters := self.design.training.clusters) is not None and not clusters.any():
            why = "all the rows are in one cluster. Cluster by a column that varies"
        elif (self.design.spec.newey_west or 0) >= len(self.design.training):
            why = "there are as many lags as rows. Choose fewer lags"
        elif self.design.spec.robust and (pinned := self.leverage > FULL_LEVERAGE).any():
            lines = name_lines(self.design.training.lines[pinned])
            why = (
                f"robust (HC3) errors are undefined at leverage 1, as at {lines}. "
                "Use classical errors, or pool the rare labels"
            )
        else:
            return ""
        return f"There are no p-values or intervals, because {why}."

    @lazy
    def uncertainty(self) -> Uncertainty | None:
        if self.why_no_inference:
            return None
        root, df = self._covariance_root()
        return Uncertainty(self.whitening.times(root), self.sigma / self.mean_weight**0.5, df)

    def _covariance_root(self) -> tuple[Matrix | float, int]:
        """In whitened coordinates, with the degrees of freedom of t. Corrections are Stata's."""
        spec, rows, df = self.design.spec, self.design.training, self.residual_df
        if not spec.errors:
            return self.sigma, df
        n, X, whitening = len(rows), rows.X, self.whitening
        scores = self.least_squares.residuals * (1.0 if rows.weights is None else rows.weights)
        if rows.clusters is not None:
            groups = int(rows.clusters.max()) + 1
            correction = groups / (groups - 1) * (n - 1) / df
            return whitening.cluster_root(X, scores, rows.clusters) * correction**0.5, groups - 1
        if spec.newey_west is not None:
            return whitening.sandwich_root(X, scores, spec.newey_west) * (n / df) ** 0.5, df
        return whitening.sandwich_root(X, scores / (1 - self.leverage)), df

    def _score(self, problem: Problem, residuals: Vector) -> Scores:
        mse = 2 * float(problem.loss(self.solution.parameters))
        variance = problem.total_sum_of_squares / problem.total_weight
        mae = float(np.average(np.abs(residuals), weights=problem.weights))
        return Scores(mse, mse**0.5, mae, 1 - mse / variance if variance else np.nan)


def fit(design: Design, solver: Solver | None = None) -> Result:
    """Run a solver.

    Parameters
    ----------
    design : Design
    solver : a solver of `mlr_core`, optional
        By default, exact least squares.

    Returns
    -------
    Result
        With `scores`, `held_out_scores`, `estimates`, `fitted` and `residuals`.
    """
    solver = solver or Exact()
    return Result(design, solver, solver.solve(design.problem))


def is_rounding(rss: float, tss: float, length: float) -> bool:
    """Whether residuals are only the rounding of values whose vector has this length."""
    return bool(rss <= max(PERFECT_SHARE * tss, (ROUNDING * length) ** 2))
