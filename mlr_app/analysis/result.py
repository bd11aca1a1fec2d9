"""Design + Solver -> Result: a fit, with its residuals, scores and uncertainty."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mlr_app.analysis.design import Design, Part
from mlr_app.analysis.uncertainty import Uncertainty, Whitening
from mlr_app.phrases import name_lines
from mlr_core import Descent, Exact, Penalised, Problem, Solution, Solver, Status, Vector

ROUNDING = 4 * np.finfo(float).eps
PERFECT_SHARE = 1e-24  # of the variance left unexplained: twelve digits of the target
FULL_LEVERAGE = 1 - 1e-9


@dataclass(frozen=True)
class Scores:
    mse: float
    rmse: float
    mae: float
    r2: float


@dataclass(frozen=True, eq=False)
class Result:
    """Each quantity is computed when first asked for, on the scale of `design.training.y`."""

    design: Design
    solver: Solver
    solution: Solution

    @property
    def is_finished(self) -> bool:
        return self.solution.status is Status.OK

    @property
    def fixed_solver(self) -> Solver:
        """The solver, with the penalty that cross-validation chose for it written in."""
        if isinstance(self.solver, Penalised):
            return replace(self.solver, alpha=self.solution.alpha)
        return self.solver

    @property
    def is_penalised(self) -> bool:
        return isinstance(self.solver, Penalised) and bool(self.solution.alpha)

    @cached_property
    def estimates(self) -> Vector:
        """The coefficients of `encoding.names`, with NaN for those that cannot be estimated."""
        if self.is_penalised:  # a penalty shares an effect out among dependent terms
            return self.solution.estimates
        return np.where([True, *self.design.problem.estimable], self.solution.estimates, np.nan)

    @property
    def rank(self) -> int:
        return int(self.design.problem.estimable.sum()) + self.design.spec.intercept

    @property
    def degrees_of_freedom(self) -> int:
        return len(self.design.training) - self.rank

    def fitted_on(self, part: Part) -> Vector:
        intercept, slopes = self.solution.parameters[0], self.solution.parameters[1:]
        return np.asarray(part.X @ slopes + intercept)

    @cached_property
    def fitted(self) -> Vector:
        return self.fitted_on(self.design.training)

    @cached_property
    def residuals(self) -> Vector:
        return self.design.training.y - self.fitted

    @cached_property
    def leverage(self) -> Vector:
        rows = self.design.training
        lengths = Whitening.of(self.design.problem).squared_lengths(rows.X)
        return lengths if rows.weights is None else lengths * rows.weights

    @cached_property
    def scores(self) -> Scores:
        return self._score(self.design.problem, self.residuals)

    @cached_property
    def held_out_scores(self) -> Scores | None:
        part, problem = self.design.held_out, self.design.held_out_problem
        if part is None or problem is None:
            return None
        return self._score(problem, part.y - self.fitted_on(part))

    @cached_property
    def is_perfect(self) -> bool:
        """Whether the optimum's residuals are nothing but rounding."""
        problem = self.design.problem
        parameters = problem.optimum.parameters
        size = abs(parameters[0]) + np.abs(parameters[1:]) @ np.abs(problem.centre)
        rounding = (ROUNDING * size) ** 2 * problem.total_weight
        floor = max(rounding, PERFECT_SHARE * problem.total_sum_of_squares)
        return self.degrees_of_freedom == 0 or problem.residual_sum_of_squares <= floor

    @cached_property
    def withheld(self) -> str:
        """Why this fit has no standard errors, p-values or intervals. Empty if it has them."""
        if not self.is_finished:
            why = "the solver did not reach the optimum"
        elif self.is_penalised:
            why = "a penalty biases the estimates on purpose"
        elif self.degrees_of_freedom == 0:
            why = "with as many terms as rows the fit is perfect, whatever the data"
        elif self.is_perfect:
            why = "the fit is perfect. Check that no feature is computed from the target"
        elif self.design.spec.robust and (pinned := self.leverage > FULL_LEVERAGE).any():
            lines = name_lines(self.design.training.lines[pinned])
            why = (
                f"robust (HC3) errors are undefined at leverage 1, as at {lines}. "
                "Use classical errors, or exclude those rows"
            )
        else:
            return ""
        return f"There are no p-values or intervals, because {why}."

    @cached_property
    def uncertainty(self) -> Uncertainty | None:
        if self.withheld:
            return None
        problem, rows = self.design.problem, self.design.training
        sigma = np.sqrt(problem.residual_sum_of_squares / self.degrees_of_freedom)
        whitening = Whitening.of(problem)
        if self.design.spec.robust:
            weights = 1.0 if rows.weights is None else rows.weights
            scores = weights * self.settled.residuals / (1 - self.leverage)
            root = whitening.sandwich_root(rows.X, scores)
        else:
            root = sigma * np.eye(self.rank)
        noise = float(sigma / np.sqrt(problem.total_weight / len(rows)))
        return Uncertainty(whitening.times(root), noise, self.degrees_of_freedom)

    @property
    def settled(self) -> "Result":
        """The fit to believe: for a descent, finished or not, the optimum that it was seeking."""
        return self._at_optimum if isinstance(self.solver, Descent) else self

    @cached_property
    def _at_optimum(self) -> "Result":
        return fit(self.design)

    def _score(self, problem: Problem, residuals: Vector) -> Scores:
        mse = 2 * float(problem.loss(self.solution.parameters))
        variance = problem.total_sum_of_squares / problem.total_weight
        mae = float(np.average(np.abs(residuals), weights=problem.weights))
        return Scores(mse, mse**0.5, mae, 1 - mse / variance if variance else np.nan)


def fit(design: Design, solver: Solver | None = None) -> Result:
    solver = solver or Exact()
    return Result(design, solver, solver.solve(design.problem))
