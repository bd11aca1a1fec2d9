"""Read the rows once: the count, means and covariances on which least squares depends."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlr_core.blocks import mean_products
from mlr_core.inputs import (
    FitError,
    Matrix,
    Vector,
    as_rows,
    counted_rows,
    require_finite,
    rounding_of,
)
from mlr_core.short_repr import ShortRepr

SAMPLE_ROWS = 63


class Standardised(NamedTuple):
    """`[X y]` standardised. A constant column has scale 1 and zeros in `gram`."""

    centre: Vector
    scale: Vector
    gram: Matrix

    def unstandardise(self, slopes: Vector) -> Vector:
        """Parameters in the user's units from standardised slopes, over any leading axes."""
        with np.errstate(over="ignore", invalid="ignore"):
            slopes = slopes * self.scale[-1] / self.scale[:-1]
            intercept = self.centre[-1] - slopes @ self.centre[:-1]
        return np.concatenate([intercept[..., None], slopes], axis=-1)


@dataclass(frozen=True, eq=False, repr=False)
class Summary(ShortRepr):
    """The weighted means and covariances of `[X y]`. Summaries of parts add up to the whole's.

    Make one with `Summary.of`.

    Attributes
    ----------
    count, total_weight
        The number of rows of positive weight, and the sum of the weights.
    origin, offset : ndarray
        The mean, in two parts so that a huge mean costs no digits in a sum.
    covariance, unit : ndarray
        The first is in multiples of the second: 1, or a power of two where squares would overflow.
    rounding : float
        The relative rounding error that the values of X came with.
    """

    count: int
    total_weight: float
    origin: Vector
    offset: Vector
    unit: Vector
    covariance: Matrix
    rounding: float

    @classmethod
    def of(cls, X: ArrayLike, y: ArrayLike, weights: ArrayLike | None = None) -> "Summary":
        """Summarise rows in one pass. The arguments are those of `Problem`."""
        rounding = rounding_of(X)
        X, y, weights = counted_rows(*as_rows(X, y, weights))
        total_weight = float(len(y) if weights is None else weights.sum())
        shares = None if weights is None else weights / total_weight
        unit = np.ones(X.shape[1] + 1)
        with np.errstate(all="ignore"):
            origin, offset, covariance = _moments(X, y, shares)
            variance = covariance.diagonal()
            tiny = (variance < 1e-200) & (np.abs(origin) < 1e-80)
            for j in np.flatnonzero(tiny | ~(variance < 1e200)):
                largest = np.abs(X[:, j] if j < X.shape[1] else y).max()
                if not np.isfinite(largest):
                    require_finite(X, "X")
                    require_finite(y, "y")
                if largest and not 1e-305 < largest < 1e305:
                    raise FitError("A column's values are too extreme. Express it in other units.")
                unit[j] = power_of_two(largest) if largest else 1
            if (unit != 1).any():
                origin, offset, covariance = _moments(X / unit[:-1], y / unit[-1], shares)
        return cls(len(y), total_weight, origin * unit, offset * unit, unit, covariance, rounding)

    @classmethod
    def pooled(cls, parts: Sequence["Summary"]) -> "Summary":
        """The summary of all the parts' rows together."""
        if len({len(part.unit) for part in parts}) > 1:
            raise FitError("These summaries have different numbers of columns. Use the same ones.")
        weights = np.array([part.total_weight for part in parts])
        shares, base = weights / weights.sum(), parts[int(weights.argmax())]
        gaps = np.array([(p.origin - base.origin) + (p.offset - base.offset) for p in parts])
        shift = shares @ gaps
        size = np.max([*(part.deviation for part in parts), *np.abs(gaps)], axis=0)
        unit = np.where((size > 1e-90) & (size < 1e90) | (size == 0), 1, power_of_two(size))
        between = (gaps - shift) / unit * np.sqrt(shares)[:, None]
        covariance = between.T @ between
        for share, part in zip(shares, parts, strict=True):
            if (part.unit == unit).all():
                covariance += share * part.covariance
            else:
                ratio = np.where(part.deviation > 0, part.unit, 0) / unit
                covariance += share * ratio * part.covariance * ratio[:, None]
        count, rounding = sum(part.count for part in parts), max(part.rounding for part in parts)
        offset = base.offset + shift
        return cls(count, float(weights.sum()), base.origin, offset, unit, covariance, rounding)

    def __add__(self, other: "Summary") -> "Summary":
        return self.pooled([self, other])

    def __radd__(self, other: int) -> "Summary":
        """Let the built-in `sum`, which starts from 0, add summaries."""
        return self if other == 0 else NotImplemented

    @property
    def mean(self) -> Vector:
        """The mean of each column of `[X y]`."""
        return self.origin + self.offset

    @property
    def deviation(self) -> Vector:
        """The population standard deviation of each column of `[X y]`."""
        deviation: Vector = np.sqrt(np.maximum(self.covariance.diagonal(), 0)) * self.unit
        return deviation

    def standardised(self, centred: bool) -> Standardised:
        """Standardise about the means, or about zero for a model without an intercept."""
        mean, deviation = self.mean, self.deviation
        spread = deviation if centred else np.hypot(mean, deviation)
        varies = spread > self.rounding * np.abs(mean)
        varies[-1] = spread[-1] > 0
        scale = np.where(varies, spread, 1.0)
        ratio = np.where(varies & (deviation > 0), self.unit, 0) / scale
        gram = ratio * self.covariance
        gram *= ratio[:, None]
        if centred:
            return Standardised(mean, scale, gram)
        return Standardised(np.zeros_like(mean), scale, gram + np.outer(mean / scale, mean / scale))

    def mean_squared_error(self, parameters: Vector, unit: float = 1.0) -> tuple[Vector, Vector]:
        """The MSE of any parameters in this unit, and the size of the terms that cancel in it."""
        _, scale, gram = self.standardised(centred=True)
        combination = np.insert(parameters[..., 1:], len(scale) - 1, -1, axis=-1)
        with np.errstate(over="ignore", invalid="ignore"):
            bias = (parameters[..., 0] + combination @ self.mean) / unit
            scaled = combination * scale * (gram.diagonal() > 0) / unit
            variance = np.maximum(np.vecdot(scaled @ gram, scaled), 0)
            return variance + bias**2, np.vecdot(scaled, scaled)

    def select(self, columns: ArrayLike) -> "Summary":
        """The summary of only these columns of X, given by index."""
        kept = np.append(columns, -1).astype(int)
        if np.array_equal(kept[:-1], np.arange(len(self.unit) - 1)):
            return self
        return Summary(
            self.count,
            self.total_weight,
            self.origin[kept],
            self.offset[kept],
            self.unit[kept],
            self.covariance[np.ix_(kept, kept)],
            self.rounding,
        )


def power_of_two(values: ArrayLike) -> Vector:
    """The power of two at or just below each value: a scale that rounds nothing."""
    power: Vector = np.ldexp(0.5, np.frexp(values)[1])
    return power


def sampled_origin(*parts: Matrix) -> Vector:
    """A value from the middle of each column of these parts, set side by side."""
    step = max(1, len(parts[0]) // SAMPLE_ROWS)
    sample = np.sort(np.column_stack([part[::step] for part in parts]), axis=0)
    origin: Vector = sample[len(sample) // 2].copy()
    return origin


def is_near_mean(offset: Vector, covariance: Matrix) -> bool:
    """Whether an origin this far from the mean costs the covariance no more than a digit."""
    return not (offset**2 > 16 * covariance.diagonal()).any()


def _moments(X: Matrix, y: Vector, shares: Vector | None) -> tuple[Vector, Vector, Matrix]:
    """Origin, offset and covariance. Products about an origin near the mean do not cancel."""
    origin = sampled_origin(X, y)
    offset, covariance = _moments_about(origin, X, y, shares)
    if not is_near_mean(offset, covariance):  # the sample misled us
        origin = origin + offset
        offset, covariance = _moments_about(origin, X, y, shares)
    return origin, offset, covariance


def _moments_about(
    origin: Vector, X: Matrix, y: Vector, shares: Vector | None
) -> tuple[Vector, Matrix]:
    products = mean_products(X, y, shares, origin)
    offset, squares = products[:, 0], products[:, 1:]
    return offset, squares - np.outer(offset, offset)
