"""Array types, the one error, and the checks that all input goes through."""

import math
from numbers import Integral, Real
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vector: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]

EPSILON = float(np.finfo(np.float64).eps)


class FitError(ValueError):
    """A refusal, in plain words and with a remedy."""


class NotNumbersError(FitError, TypeError):
    """The values are not real numbers."""


def as_floats(values: ArrayLike, name: str) -> Vector:
    """Convert to float64, without a copy where possible. A sparse matrix is made dense."""
    try:
        if np.ma.is_masked(values):
            raise ValueError("some are masked")
        array = np.asarray(values.toarray() if hasattr(values, "toarray") else values)
        if array.dtype.kind in "cmM":
            kind = "Complex" if array.dtype.kind == "c" else "Date and time"
            raise TypeError(f"{kind} data not supported")
        return array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise NotNumbersError(
            f"{name} must be an array of real numbers ({error}). "
            "Encode text and dates as numbers, and remove or fill missing values."
        ) from error
    except MemoryError as error:
        raise FitError(
            f"{name} is too large to hold as a dense array. Summarise it in chunks of rows."
        ) from error


def as_matrix(values: ArrayLike, name: str = "X") -> Matrix:
    matrix = as_floats(values, name)
    if matrix.ndim != 2:
        raise FitError(
            f"{name} must be 2-D, rows by features, but its shape is {matrix.shape}. "
            f"Reshape your data: for a single feature use {name}.reshape(-1, 1)."
        )
    return matrix


def as_vector(values: ArrayLike, name: str, length: int | None = None) -> Vector:
    vector = as_floats(values, name)
    if vector.ndim == 2 and vector.shape[1] == 1:
        vector = vector[:, 0]
    if vector.ndim != 1:
        raise FitError(f"{name} must be one value per row, but its shape is {vector.shape}.")
    if length is not None and len(vector) != length:
        raise FitError(f"{name} has {len(vector):,} values for {length:,} rows. Give one per row.")
    if not len(vector):
        raise FitError("There are no rows. Give at least one.")
    return vector


def as_weights(values: ArrayLike | None, length: int) -> Vector | None:
    if values is None:
        return None
    weights = as_vector(values, "The list of weights", length)
    if not (weights.min() >= 0 and weights.max() < math.inf):
        raise FitError("Weights must be finite and not negative. Correct or remove those rows.")
    if float(weights.max()) * length == math.inf:
        raise FitError("The weights are too large to add up. Divide them all by the largest.")
    if not weights.any():
        raise FitError("All weights are zero. Give at least one row a positive weight.")
    return weights


def as_rows(
    X: ArrayLike, y: ArrayLike, weights: ArrayLike | None
) -> tuple[Matrix, Vector, Vector | None]:
    """Check shapes. NaN and infinity are left to the summary, which finds them for free."""
    matrix = as_matrix(X)
    return matrix, as_vector(y, "y", len(matrix)), as_weights(weights, len(matrix))


def counted_rows(
    X: Matrix, y: Vector, weights: Vector | None
) -> tuple[Matrix, Vector, Vector | None]:
    """Leave out the rows of zero weight."""
    if weights is None or weights.all():
        return X, y, weights
    counted = weights > 0
    return X[counted], y[counted], weights[counted]


def rounding_of(values: ArrayLike) -> float:
    """The relative rounding error that the values already carry."""
    dtypes = getattr(values, "dtypes", None)
    kinds = [getattr(values, "dtype", None)] if dtypes is None else np.atleast_1d(dtypes)
    return float(np.finfo(np.float32).eps) if all(k == np.float32 for k in kinds) else EPSILON


def require_finite(values: Vector, name: str) -> None:
    finite = np.isfinite(values)
    if not finite.all():
        place = ", ".join(map(str, np.argwhere(~finite)[0]))
        raise FitError(
            f"{name} contains NaN or infinity, first at {name}[{place}]. Remove or fill those rows."
        )


def require_choice(value: object, name: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise FitError(f"Unknown {name} {value!r}. Choose from {', '.join(choices)}.")


def require_whole(value: object, name: str, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise FitError(f"{name} must be a whole number, {least} or more, not {value!r}.")


def require_number(value: object, name: str, interval: str) -> None:
    """Require a number in an interval written as in mathematics, such as "[0, 1)"."""
    low, high = map(float, interval[1:-1].split(","))
    number = float(value) if isinstance(value, Real) else math.nan
    has_low, has_high = interval[0] == "[", interval[-1] == "]"
    if low < number < high or (has_low and number == low) or (has_high and number == high):
        return
    wanted = f"at least {low:g}" if has_low else f"above {low:g}"
    if high < math.inf:
        wanted += f" and at most {high:g}" if has_high else f" and below {high:g}"
    raise FitError(f"{name} must be a finite number {wanted}, not {value!r}.")
