"""`LinearRegression`, with scikit-learn's conventions."""

import warnings
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from mlr_core.basis import Basis
from mlr_core.direct import Exact
from mlr_core.inputs import (
    FitError,
    Matrix,
    Vector,
    as_floats,
    as_matrix,
    as_rows,
    counted_rows,
    require_finite,
    require_whole,
)
from mlr_core.metrics import r2_score
from mlr_core.problem import Problem, Solver
from mlr_core.solution import Status
from mlr_core.summary import Summary

UNFINISHED = {
    Status.NOT_CONVERGED: "The solver stopped short of the optimum. Allow more iterations.",
    Status.DIVERGED: "The descent diverged. Lower the learning rate.",
}
COLUMN_TARGET = "A column-vector y was passed when a 1d array was expected. Predictions will be 1d."


class ConvergenceWarning(UserWarning):
    """The coefficients are not those of the optimum."""


class DataConversionWarning(UserWarning):
    """The input was reshaped."""


class NotFittedError(FitError, AttributeError):
    """The model was used before `fit`."""


@dataclass(eq=False)
class LinearRegression:
    """Multiple linear regression by any solver.

    Parameters
    ----------
    solver : {"auto", "normal", "qr", "svd"} or Solver, default "auto"
        A solver object is one such as `GradientDescent()` or `Ridge(0.1)`.
    fit_intercept : bool, default True
    degree : int, default 1
        Above 1, `coef_` covers the features, then their squares, and so on.

    Attributes
    ----------
    intercept_, coef_
        The coefficients, in the user's units.
    status_, objective_, history_, learning_rate_, alpha_, path_
        As in `Solution`.
    dependencies_ : dict
        For each column that adds nothing and so got 0: its multiples of the intercept and the rest.
    n_features_in_, feature_names_in_
        The names are there only if X had them.
    """

    solver: Solver | str = "auto"
    fit_intercept: bool = True
    degree: int = 1

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model, and return it.

        Parameters
        ----------
        X : array_like or sparse matrix of shape (n, p)
            A sparse matrix is made dense.
        y : array_like of shape (n,)
        sample_weight : array_like of shape (n,), optional
            Precisions, not counts: a row of weight 2 has half the variance, and is still one row.

        Raises
        ------
        FitError
            If the input cannot be fitted. It says what to change.
        """
        require_whole(self.degree, "The degree", 1)
        names, basis = _column_names(X), None
        if y is not None and as_floats(y, "y").shape[1:] == (1,):
            warnings.warn(COLUMN_TARGET, DataConversionWarning, stacklevel=2)
        if self.degree > 1:
            X, y, sample_weight = counted_rows(*as_rows(X, y, sample_weight))
            require_finite(X, "X")
            count = X.shape[1]
            powers = [(j,) * power for power in range(1, self.degree + 1) for j in range(count)]
            basis = Basis.around(X.T, powers, [self.fit_intercept] * count)
            X = basis.expand(X.T)
            if not np.isfinite(X).all():
                raise FitError("The powers are too large. Lower the degree or use larger units.")
        problem = Problem(X, y, sample_weight, fit_intercept=self.fit_intercept, basis=basis)
        if not problem.X.size:
            raise FitError(
                f"X has 0 feature(s) (shape={problem.X.shape}) while a minimum of 1 is required. "
                "Add a column."
            )
        return self._fit(problem, names)

    def fit_summary(self, summary: Summary) -> Self:
        """Fit from a summary alone, such as the sum of the summaries of many chunks."""
        if self.degree != 1:
            raise FitError("A summary holds no powers. Add them to each chunk and use degree 1.")
        return self._fit(Problem(summary, fit_intercept=self.fit_intercept), None)

    def predict(self, X: ArrayLike) -> Vector:
        """One prediction for each row. A DataFrame's columns are found by name, in any order."""
        if not hasattr(self, "coef_"):
            raise NotFittedError("This model is not fitted yet. Call fit first.")
        matrix = self._features(X)
        columns = matrix if self._basis is None else self._basis.expand(matrix.T)
        predictions: Vector = columns @ self._parameters[1:] + self._parameters[0]
        return predictions

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R² about the mean of y."""
        return r2_score(y, self.predict(X), sample_weight)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings; with `deep`, also the solver's, named like `solver__alpha`."""
        params = {each.name: getattr(self, each.name) for each in fields(self)}
        if deep and is_dataclass(self.solver):
            settings = (each.name for each in fields(self.solver) if each.init)
            params |= {f"solver__{name}": getattr(self.solver, name) for name in settings}
        return params

    def set_params(self, **params: Any) -> Self:
        """Change settings, named as in `get_params`, and return the model."""
        for key in sorted(params):  # so a new solver is in place before its settings
            if key not in self.get_params():
                raise FitError(f"Unknown setting {key!r}. Choose from {list(self.get_params())}.")
            name, _, setting = key.partition("__")
            value = (
                replace(getattr(self, name), **{setting: params[key]}) if setting else params[key]
            )
            setattr(self, name, value)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, RegressorTags, Tags, TargetTags

        target, inputs = TargetTags(required=True), InputTags(sparse=True)
        return Tags("regressor", target, regressor_tags=RegressorTags(), input_tags=inputs)

    def _fit(self, problem: Problem, names: list[str] | None) -> Self:
        solver = Exact(self.solver) if isinstance(self.solver, str) else self.solver
        if isinstance(solver, type) or not hasattr(solver, "solve"):
            raise FitError(f"{solver!r} is not a solver. Pass one such as 'auto' or Ridge().")
        solution = solver.solve(problem)
        self._basis, self._parameters = problem.basis, solution.parameters
        self.intercept_, self.coef_ = float(solution.estimates[0]), solution.estimates[1:]
        self.status_, self.history_ = solution.status, solution.history
        self.learning_rate_, self.alpha_ = solution.learning_rate, solution.alpha
        self.path_, self.objective_ = solution.path, solution.objective
        drops_columns = solution.objective.is_least_squares and problem.has_enough_rows
        self.dependencies_ = problem.dependencies if drops_columns else {}
        self.n_features_in_ = len(self.coef_) // self.degree
        vars(self).pop("feature_names_in_", None)
        if names is not None:
            self.feature_names_in_ = np.array(names, dtype=object)
        if solution.status is not Status.OK:
            warnings.warn(UNFINISHED[solution.status], ConvergenceWarning, stacklevel=3)
        return self

    def _features(self, X: Any) -> Matrix:
        """The columns that the model was fitted to: by name where both sides have names."""
        names = _column_names(X)
        if names is not None and hasattr(self, "feature_names_in_"):
            wanted = self.feature_names_in_.tolist()
            if missing := [name for name in wanted if name not in names]:
                raise FitError(f"X lacks the columns {missing}, which the model needs. Add them.")
            X = X if names == wanted else X[wanted]
        matrix = as_matrix(X)
        if matrix.shape[1] != self.n_features_in_:
            raise FitError(
                f"X has {matrix.shape[1]} features, but LinearRegression is expecting "
                f"{self.n_features_in_} features as input. Pass the columns it was fitted to."
            )
        require_finite(matrix, "X")
        return matrix


def _column_names(X: object) -> list[str] | None:
    names = list(getattr(X, "columns", ()))
    return names if names and all(isinstance(name, str) for name in names) else None
