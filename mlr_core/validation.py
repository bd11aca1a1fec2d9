"""Cross-validated error of any solver."""

from functools import partial

import numpy as np

from mlr_core.blocks import shifted_blocks
from mlr_core.direct import Exact
from mlr_core.factor import triangular
from mlr_core.folds import Folds
from mlr_core.inputs import FitError, Matrix, Vector
from mlr_core.metrics import mean_squared_error
from mlr_core.problem import CANCELLATION_LIMIT, Problem, Solver
from mlr_core.threads import map_folds

EXACT = Exact()


def cross_validated_error(
    problem: Problem, solver: Solver = EXACT, folds: int = 10, seed: int = 0
) -> float:
    """The weighted mean squared error of each row under a fit to the other folds.

    Parameters
    ----------
    problem : Problem
    solver : Solver, default Exact()
    folds : int, default 10
        With as many folds as rows, or more, one row is left out at a time.
    seed : int, default 0
        For dealing the rows into folds.

    Returns
    -------
    float
    """
    split = problem.cached(Folds.of, folds, seed)
    errors = []
    for fold, parameters in enumerate(fits_by_fold(problem, solver, split)):
        error, size = split.summaries[fold].mean_squared_error(parameters)
        if not error > CANCELLATION_LIMIT * size:
            X, y, weights = problem.take(np.flatnonzero(split.labels == fold))
            error = np.array(mean_squared_error(y, parameters[0] + X @ parameters[1:], weights))
        errors.append(error)
    return float(split.shares @ errors)


def out_of_fold_predictions(problem: Problem, solver: Solver, folds: int, seed: int) -> Vector:
    """Each row's prediction from a fit to the other folds, dealt as in `cross_validated_error`."""
    split = problem.cached(Folds.of, folds, seed)
    predictions = np.empty(len(split.labels))
    for fold, parameters in enumerate(fits_by_fold(problem, solver, split)):
        rows = np.flatnonzero(split.labels == fold)
        predictions[rows] = parameters[0] + problem.take(rows)[0] @ parameters[1:]
    return predictions


def fits_by_fold(problem: Problem, solver: Solver, split: Folds) -> Matrix:
    """For each fold, the parameters of a fit to the others."""
    train = partial(_train, problem, solver, split)
    return np.array(map_folds(train, range(len(split.summaries)), len(problem.centre)))


def _train(problem: Problem, solver: Solver, split: Folds, fold: int) -> Vector:
    """Fit to the other folds: from their summary if the solver can, and else from their rows."""
    exact, intercept = isinstance(solver, Exact), problem.fit_intercept
    columns = np.flatnonzero(problem.estimable) if exact else np.arange(len(problem.centre))
    parameters, places = np.zeros(len(problem.centre) + 1), np.append(0, columns + 1)
    try:
        training = Problem(split.training(fold).select(columns), fit_intercept=intercept)
        parameters[places] = solver.solve(training).parameters
    except FitError:
        if exact:
            triangles = problem.cached(_triangles, split)
            rows = np.vstack(triangles[:fold] + triangles[fold + 1 :])
            places = places[not intercept :]
            training = Problem(rows[:, places], rows[:, -1], fit_intercept=False)
            parameters[places] = solver.solve(training).parameters[1:]
            parameters[0] += problem.standardised.centre[-1] - parameters[1:] @ problem.centre
        else:
            X, y, weights = problem.take(np.flatnonzero(split.labels != fold))
            training = Problem(X, y, weights, fit_intercept=intercept)
            parameters = solver.solve(training).parameters
    return parameters


def _triangles(problem: Problem, split: Folds) -> list[Matrix]:
    """Each fold's centred `[1 X y]`, cut by QR to a few rows that least squares treats alike."""
    triangles = []
    for fold in range(len(split.summaries)):
        X, y, weights = problem.take(np.flatnonzero(split.labels == fold))
        _, block = next(shifted_blocks(X, y, problem.standardised.centre, len(y)))
        triangles.append(triangular((block if weights is None else block * np.sqrt(weights)).T))
    return triangles
