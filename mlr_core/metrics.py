"""Scores of predictions, with scikit-learn's names."""

import numpy as np
from numpy.typing import ArrayLike

from mlr_core.inputs import Vector, as_vector, as_weights, counted_rows, require_finite
from mlr_core.summary import power_of_two


def mean_squared_error(
    y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike | None = None
) -> float:
    """The mean of the squared errors.

    Parameters
    ----------
    y_true, y_pred : array_like of shape (n,)
    sample_weight : array_like of shape (n,), optional

    Returns
    -------
    float
    """
    root = root_mean_squared_error(y_true, y_pred, sample_weight)
    return root * root


def root_mean_squared_error(
    y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike | None = None
) -> float:
    """The square root of `mean_squared_error`, with the same arguments."""
    actual, predicted, weights = _checked(y_true, y_pred, sample_weight)
    return _root_mean_square(actual - predicted, weights)


def mean_absolute_error(
    y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike | None = None
) -> float:
    """The mean of the absolute errors, with the arguments of `mean_squared_error`."""
    actual, predicted, weights = _checked(y_true, y_pred, sample_weight)
    return float(np.average(np.abs(actual - predicted), weights=weights))


def r2_score(y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
    """The share of variance explained. For a constant target: 1 if it is hit exactly, else 0."""
    actual, predicted, weights = _checked(y_true, y_pred, sample_weight)
    shifted = actual - actual[0]  # so that a constant has no variance at all
    spread = _root_mean_square(shifted - np.average(shifted, weights=weights), weights)
    error = _root_mean_square(actual - predicted, weights)
    return 1 - (error / spread) * (error / spread) if spread else float(error == 0)


def _checked(
    y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike | None
) -> tuple[Vector, Vector, Vector | None]:
    actual = as_vector(y_true, "y_true")
    predicted = as_vector(y_pred, "y_pred", len(actual))
    require_finite(actual, "y_true")
    require_finite(predicted, "y_pred")
    return counted_rows(actual, predicted, as_weights(sample_weight, len(actual)))


def _root_mean_square(values: Vector, weights: Vector | None) -> float:
    unit = power_of_two(max(values.max(), -values.min()))  # squares must not overflow
    return float(unit * np.sqrt(np.average((values / unit) ** 2, weights=weights)))
