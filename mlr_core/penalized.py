"""Ridge, lasso and elastic net, solved exactly from the summary."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from mlr_core.direct import Exact
from mlr_core.folds import Folds
from mlr_core.inputs import Matrix, Vector, as_vector, require_number
from mlr_core.lasso import solve_path
from mlr_core.problem import Problem
from mlr_core.solution import LEAST_SQUARES, Objective, PenaltyPath, Solution, Status
from mlr_core.summary import Standardised, Summary
from mlr_core.threads import map_folds

PENALTIES = 100
FOLDS = 10
TOLERANCE = 1e-13  # how far the optimality conditions may be missed, in standardised units
PATH_TOLERANCE = 1e-11  # the same, for the thousand fits that only choose a penalty
FAINT_RIDGE = 1e-6  # a smaller penalty cannot be relied on to mask the cross-products' rounding


@dataclass(frozen=True)
class Penalised:
    """Minimise `MSE / 2 + alpha * (l1_ratio * |b|_1 + (1 - l1_ratio) / 2 * |b|^2)`.

    The slopes b are those of features scaled to unit population deviation, with the target in its
    own units and the intercept free.

    Parameters
    ----------
    alpha : float, optional
        By default it is chosen by cross-validation.
    l1_ratio : float, default 0.5
        From 0 for ridge to 1 for the lasso.

    Notes
    -----
    After a `StandardScaler`, scikit-learn's `Lasso` and `ElasticNet` take the same `alpha`, and
    its `Ridge` takes `alpha` times the number of rows, or the sum of the weights. For glmnet, with
    s the target's population deviation, `lambda = alpha * (l1_ratio + s * (1 - l1_ratio))`, and
    its own `alpha` is `alpha * l1_ratio / lambda`.
    """

    alpha: float | None = None
    l1_ratio: float = 0.5

    def __post_init__(self) -> None:
        if self.alpha is not None:
            require_number(self.alpha, "The penalty alpha", "[0, inf)")
        require_number(self.l1_ratio, "The L1 ratio", "[0, 1]")

    def solve(self, problem: Problem) -> Solution:
        """Fit at `alpha`, or at the best penalty of `path`."""
        if self.alpha == 0:
            return replace(Exact().solve(problem), objective=self.objective(0.0))
        path, alpha = None, self.alpha
        if alpha is None:
            path = self.path(problem)
            alpha = path.best_alpha
        (fit,), converged = self._fits(problem, np.array([alpha], np.float64))
        status = Status.OK if converged else Status.NOT_CONVERGED
        return Solution(fit, problem.estimates(fit), self.objective(alpha), status, path=path)

    def penalties(self, problem: Problem) -> Vector:
        """100 penalties, falling from one that flattens the fit to one that hardly matters."""
        return _grid(_scaled(problem.summary, problem.fit_intercept), self.l1_ratio)

    def deviations(self, problem: Problem) -> Vector:
        """A slope times its column's deviation is the b that the penalty weighs."""
        return _scaled(problem.summary, problem.fit_intercept).scale[:-1]

    def fits(self, problem: Problem, alphas: ArrayLike) -> Matrix:
        """A row of parameters for each positive penalty, in any order, without cross-validation."""
        alphas = as_vector(alphas, "The list of penalties")
        for alpha in alphas.tolist():
            require_number(alpha, "The penalty alpha", "(0, inf)")
        return self._fits(problem, alphas)[0]

    def _fits(self, problem: Problem, alphas: Vector) -> tuple[Matrix, bool]:
        standardised = _scaled(problem.summary, problem.fit_intercept)
        if self.l1_ratio == 0 and alphas.min() < FAINT_RIDGE:
            return _faint_ridge(problem, standardised, alphas), True
        # Each fit starts from the one before. The lasso's pivots are quickest in small steps.
        grid = _grid(standardised, self.l1_ratio)[:: 1 if self.l1_ratio == 1 else 10]
        rising = np.union1d(grid[grid > alphas.min()], alphas)
        fits, converged = _path_fits(standardised, rising[::-1], self.l1_ratio, TOLERANCE)
        return fits[::-1][rising.searchsorted(alphas)], converged

    def objective(self, alpha: float) -> Objective:
        """What is minimised at this penalty."""
        l1, l2 = self.l1_ratio, 1 - self.l1_ratio
        if alpha == 0:
            return replace(LEAST_SQUARES, alpha=alpha, l1_ratio=l1)
        name, penalty = {0.0: ("ridge", "sum(b^2) / 2"), 1.0: ("lasso", "sum(|b|)")}.get(
            l1, ("elastic net", f"({l1:g} * sum(|b|) + {l2:g} * sum(b^2) / 2)")
        )
        formula = f"MSE / 2 + {alpha:g} * {penalty}, for the slopes b of standardised features"
        return Objective(name, formula, is_least_squares=False, alpha=alpha, l1_ratio=l1)

    def path(self, problem: Problem) -> PenaltyPath:
        """Fits at 100 penalties, each scored by 10-fold cross-validation."""
        return problem.cached(_path, self.l1_ratio)


@dataclass(frozen=True)
class Ridge(Penalised):
    """Shrinks every slope, and most where columns are collinear. See `Penalised` for `alpha`."""

    l1_ratio: float = field(default=0.0, init=False, repr=False)


@dataclass(frozen=True)
class Lasso(Penalised):
    """Sets weak slopes to exactly zero. See `Penalised` for `alpha`."""

    l1_ratio: float = field(default=1.0, init=False, repr=False)


@dataclass(frozen=True)
class ElasticNet(Penalised):
    """A blend of lasso and ridge. See `Penalised` for `alpha` and `l1_ratio`."""


def _path(problem: Problem, l1_ratio: float) -> PenaltyPath:
    standardised = _scaled(problem.summary, problem.fit_intercept)
    alphas, unit = _grid(standardised, l1_ratio), float(standardised.scale[-1])
    folds = problem.cached(Folds.of, FOLDS, 0)

    def errors_of(fold: int) -> Vector:
        fits, _ = _path_fits(_scaled(folds.training(fold), problem.fit_intercept), alphas, l1_ratio)
        return folds.summaries[fold].mean_squared_error(fits, unit)[0]

    errors = np.array(map_folds(errors_of, range(len(folds.summaries)), len(problem.centre)))
    error = folds.shares @ errors
    spread = np.sqrt(folds.shares @ (errors - error) ** 2 / (len(errors) - 1))
    fits, _ = _path_fits(standardised, alphas, l1_ratio)
    best = float(alphas[error.argmin()])
    with np.errstate(over="ignore"):
        return PenaltyPath(alphas, fits, error * unit * unit, spread * unit * unit, best)


def _scaled(summary: Summary, centred: bool) -> Standardised:
    """`[X y]` with the features at unit deviation, even when they are not centred."""
    centre, scale, gram = summary.standardised(centred)
    deviation = np.append(summary.deviation[:-1], scale[-1])
    ratio = scale / np.where(deviation > 1e-7 * scale, deviation, scale)
    return Standardised(centre, scale / ratio, ratio * gram * ratio[:, None])


def _grid(standardised: Standardised, l1_ratio: float) -> Vector:
    """Penalties from one that flattens the fit down to one that hardly matters."""
    strongest = (np.abs(standardised.gram[-1, :-1]).max(initial=0) or 1) * standardised.scale[-1]
    ends = []
    if l1_ratio > 0:
        ends.append(np.array([1, 1e-4]) * strongest / l1_ratio)
    if l1_ratio < 1:  # unlike the L1 part, this part's effect does not depend on the target's units
        ends.append(np.array([1e3, 1e-6]) / (1 - l1_ratio))
    largest, smallest = np.min(ends, axis=0)
    return np.geomspace(largest, smallest, PENALTIES)


def _path_fits(
    standardised: Standardised, alphas: Vector, l1_ratio: float, tolerance: float = PATH_TOLERANCE
) -> tuple[Matrix, bool]:
    """Parameters at each penalty, and whether the last is optimal."""
    gram, correlations = standardised.gram[:-1, :-1], standardised.gram[-1, :-1]
    if l1_ratio == 0:
        values, vectors = np.linalg.eigh(gram)
        real = values > 1e-15 * values.max(initial=0)
        shrunk = real * (correlations @ vectors) / (np.abs(values) + alphas[:, None])
        return standardised.unstandardise(shrunk @ vectors.T * (gram.diagonal() > 0)), True
    if l1_ratio == 1:  # any split between identical columns is optimal: give all to the first
        sizes = np.sqrt(gram.diagonal())
        repeats = np.triu(np.abs(gram) > np.outer((1 - 1e-14) * sizes, sizes), 1).any(axis=0)
        gram, correlations = gram.copy(), correlations * ~repeats
        gram[repeats] = gram[:, repeats] = 0
    with np.errstate(over="ignore"):
        thresholds = np.minimum(alphas * l1_ratio / standardised.scale[-1], 1e300)
    ridges = alphas * (1 - l1_ratio)
    slopes, converged = solve_path(gram, correlations, thresholds, ridges, tolerance)
    return standardised.unstandardise(slopes), converged


def _faint_ridge(problem: Problem, standardised: Standardised, alphas: Vector) -> Matrix:
    """Ridge from the triangular factor, which does not square the condition number."""
    root = problem.factor.root * (problem.standardised.scale / standardised.scale)[:-1]
    left, values, right = np.linalg.svd(root, full_matrices=False)
    slopes = problem.factor.target @ left * values / (values**2 + alphas[:, None]) @ right
    return standardised.unstandardise(slopes * root.any(axis=0))
