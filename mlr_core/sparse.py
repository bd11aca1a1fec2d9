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
        target = np.full((1, len(y)), self.width)
        both = SparseRows(np.r_[self.columns, target], np.vstack([self.values, y]), self.width + 1)
        with np.errstate(over="ignore", invalid="ignore"):
            origin, values = both._shifted()
        sizes, width = np.abs(values[values != 0]), both.width
        if not ((sizes > 1 / EXTREME) & (sizes < EXTREME)).all():
            return None
        total_weight = float(len(y) if weights is None else weights.sum())
        weighted = values * ((1 if weights is None else weights) / total_weight)
        offset = np.bincount(both.columns.ravel(), weighted.ravel(), width).astype(np.float64)
        covariance = np.outer(-offset, offset)
        for first, share in zip(both.columns * width, weighted, strict=True):
            sums = np.bincount((first + both.columns).ravel(), (share * values).ravel())
            covariance.ravel()[: len(sums)] += sums
        if not is_near_mean(offset, covariance):
            return None
        return Summary(len(y), total_weight, origin, offset, np.ones(width), covariance, EPSILON)

    def squared_lengths(self, centre: Vector, matrix: Matrix, at_centre: Vector) -> Vector:
        """Of each row's `at_centre + (x - centre) @ matrix`, without forming those vectors."""
        origin, shifted = self._shifted()
        at_origin = at_centre + (origin - centre) @ matrix
        products, lengths = matrix @ matrix.T, np.full(len(self), at_origin @ at_origin)
        for columns, values in zip(self.columns, shifted, strict=True):
            others = np.einsum("ij,ij->j", products[columns, self.columns], shifted)
            lengths += values * (2 * (matrix @ at_origin)[columns] + others)
        return lengths

    def _shifted(self) -> tuple[Vector, Matrix]:
        """An origin, and the values less it. Only a column that fills its slot can be moved."""
        origin, is_whole = np.zeros(self.width), (self.columns == self.columns[:, :1]).all(axis=1)
        typical = np.where(is_whole, sampled_origin(*self.values), 0)
        origin[self.columns[:, 0]] = typical
        return origin, self.values - typical[:, None]


Rows: TypeAlias = Matrix | SparseRows


def take_rows(X: Rows, indices: Indices | slice) -> Rows:
    """`X[indices]`. NumPy gathers the rows of a Fortran array slowly, and into C order."""
    if isinstance(X, np.ndarray) and X.flags.f_contiguous and not isinstance(indices, slice):
        return X.T.take(indices, axis=1).T
    return X[indices]
