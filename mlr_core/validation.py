"""Cross-validated error of any solver."""

import numpy as np

from mlr_core.direct import Exact
from mlr_core.folds import Folds, take
from mlr_core.inputs import FitError, Vector
from mlr_core.metrics import mean_squared_error
from mlr_core.penalized import Penalised
from mlr_core.problem import CANCELLATION_LIMIT, Problem, Solver

EXACT = Exact()


def cross_validated_error(
    problem: Problem, solver: Solver = EXACT, folds: int = 10, seed: int = 0
) -> float:
    """The weighted mean squared error of each row under a fit to the other folds."""
    split = problem.cached(Folds.of, folds, seed)
    errors = []
    for fold, summary in enumerate(split.summaries):
        parameters = _train(problem, solver, split, fold)
        error, size = summary.mean_squared_error(parameters)
        if not error > CANCELLATION_LIMIT * size:
            X, y, weights = take(problem, np.flatnonzero(split.labels == fold))
            error = np.array(mean_squared_error(y, parameters[0] + X @ parameters[1:], weights))
        errors.append(error)
    return float(split.shares @ errors)


def _train(problem: Problem, solver: Solver, split: Folds, fold: int) -> Vector:
    """Fit to the other folds: from their summary if the solver can, and else from their rows."""
    used = problem.estimable | isinstance(solver, Penalised)
    columns, intercept = np.flatnonzero(used), problem.fit_intercept
    try:
        fit = solver.solve(Problem(split.training(fold).select(columns), fit_intercept=intercept))
    except FitError:
        X, y, weights = take(problem, np.flatnonzero(split.labels != fold))
        fit = solver.solve(Problem(X[:, columns], y, weights, fit_intercept=intercept))
    parameters = np.zeros(len(used) + 1)
    parameters[np.append(True, used)] = fit.parameters
    return parameters
