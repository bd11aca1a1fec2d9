"""A matrix of many indicator columns, held as the few cells of each row that may not be zero."""

from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np

from mlr_core.inputs import EPSILON, Indices, Matrix, Vector
from mlr_core.short_repr import ShortRepr
from mlr_core.summary import Summary, is_near_mean, sampled_origin

EXTREME = 1e90  # beyond this size, or its inverse, squares need the dense summary's units


@dataclass(frozen=True, eq=False, repr=False)
class SparseRows(ShortRepr):
    """Row i has `values[:, i]` in `columns[:, i]`, and zero elsewhere. NumPy sees it as dense.

    Each of the few slots on the first axis has columns of its own: one, or a category's levels.
    """

    columns: Indices
    values: Matrix
    width: int

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.width

    def __len__(self) -> int:
        return int(self.values.shape[1])

    def __getitem__(self, rows: Indices | slice) -> Self:
        return replace(self, columns=self.columns[:, rows], values=self.values[:, rows])

    def __array__(self, dtype: None = None, copy: bool | None = None) -> Matrix:
        dense = np.zeros(self.shape, order="F")
        dense[np.arange(len(self)), self.columns] = self.values
        return dense

    def __matmul__(self, slopes: Vector) -> Vector:
        product: Vector = np.einsum("ij,ij...->j...", self.values, slopes[self.columns])
        return product

    def summary(self, y: Vector, weights: Vector | None) -> Summary | None:
        """None if it would be less accurate than the dense rows' summary."""
        width, level = self.width + 1, sampled_origin(y)
        with np.errstate(over="ignore", invalid="ignore"):
            origin, slots = self._shifted()
            slots.append((np.array([self.width]), y - level))
        if not all(_is_ordinary(values) for _, values in slots):
            return None
        shares = np.ones(len(y)) if weights is None else weights / weights.max()  # ones add exactly
        sums, half = np.zeros(width), np.zeros((width, width))  # each pair of slots comes once
        for last, (columns, values) in enumerate(slots):
            weighted, first_cells = values * shares, columns * width
            _add(sums, columns, weighted)
            _add(half.ravel(), first_cells + columns, weighted * values / 2)
            for others, other_values in slots[:last]:
                _add(half.ravel(), first_cells + others, weighted * other_values)
        offset = sums / shares.sum()
        covariance = (half + half.T) / shares.sum() - np.outer(offset, offset)
        if not is_near_mean(offset, covariance):
            return None
        total = float(len(y) if weights is None else weights.sum())
        origin = np.append(origin, level)
        return Summary(len(y), total, origin, offset, np.ones(width), covariance, EPSILON)

    def squared_lengths(self, centre: Vector, matrix: Matrix, at_centre: Vector) -> Vector:
        """Of each row's `at_centre + (x - centre) @ matrix`, without forming those vectors."""
        origin, slots = self._shifted()
        at_origin = at_centre + (origin - centre) @ matrix
        products, lengths = matrix @ matrix.T, np.full(len(self), at_origin @ at_origin)
        for columns, values in slots:
            others = sum(products[columns, other] * value for other, value in slots)
            lengths += values * (2 * (matrix @ at_origin)[columns] + others)
        return lengths

    def _shifted(self) -> tuple[Vector, list[tuple[Indices, Vector]]]:
        """An origin, and each slot's columns and values less it. Only a lone column can move."""
        origin, slots = np.zeros(self.width), []
        for columns, values in zip(self.columns, self.values, strict=True):
            if (columns == columns[0]).all():
                columns = columns[:1]
                origin[columns] = sampled_origin(values)
                values = values - origin[columns]
            slots.append((columns, values))
        return origin, slots


def _add(totals: Vector, places: Indices, values: Vector) -> None:
    """Into a single place, a pairwise sum is quicker and keeps more digits."""
    np.add.at(totals, places, values.sum() if len(places) == 1 else values)


def _is_ordinary(values: Vector) -> bool:
    """False for NaN and infinity too."""
    sizes = np.abs(values)
    return bool(sizes.max() < EXTREME and not ((sizes < 1 / EXTREME) & (sizes > 0)).any())


Rows: TypeAlias = Matrix | SparseRows


def take_rows(X: Rows, indices: Indices | slice) -> Rows:
    """`X[indices]`. NumPy gathers the rows of a Fortran array slowly, and into C order."""
    if isinstance(X, np.ndarray) and X.flags.f_contiguous and not isinstance(indices, slice):
        return X.T.take(indices, axis=1).T
    return X[indices]
