"""Multiple linear regression in NumPy: arrays in, numbers out."""

from mlr_core import metrics
from mlr_core.basis import Basis
from mlr_core.coordinates import Coordinates, Cost
from mlr_core.descent import Descent
from mlr_core.direct import Exact
from mlr_core.estimator import (
    ConvergenceWarning,
    DataConversionWarning,
    LinearRegression,
    NotFittedError,
)
from mlr_core.folds import hold_out
from mlr_core.inputs import FitError, Matrix, Vector
from mlr_core.optimizers import SGD, Adam, GradientDescent, Momentum
from mlr_core.penalized import ElasticNet, Lasso, Penalised, Ridge
from mlr_core.problem import Problem, Solver
from mlr_core.scaling import Scaling
from mlr_core.solution import History, Objective, PenaltyPath, Solution, Status, Sweep
from mlr_core.summary import Summary
from mlr_core.validation import cross_validated_error, out_of_fold_predictions

__all__ = [
    "SGD",
    "Adam",
    "Basis",
    "ConvergenceWarning",
    "Coordinates",
    "Cost",
    "DataConversionWarning",
    "Descent",
    "ElasticNet",
    "Exact",
    "FitError",
    "GradientDescent",
    "History",
    "Lasso",
    "LinearRegression",
    "Matrix",
    "Momentum",
    "NotFittedError",
    "Objective",
    "Penalised",
    "PenaltyPath",
    "Problem",
    "Ridge",
    "Scaling",
    "Solution",
    "Solver",
    "Status",
    "Summary",
    "Sweep",
    "Vector",
    "cross_validated_error",
    "hold_out",
    "metrics",
    "out_of_fold_predictions",
]
