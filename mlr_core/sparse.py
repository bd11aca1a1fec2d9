"""Summarise a table of many indicator columns from the few cells in each row that are not zero."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mlr_core.inputs import Indices, Matrix, Vector
from mlr_core.summary import Summary, is_near_mean, sampled_origin, sampled_rows

SPARSITY = 16  # with fewer columns than this for each stored cell, a dense product is as quick
EXTREME = 1e90  # beyond this size, or its inverse, squares need the dense summary's units


@dataclass(frozen=True, eq=False)
class SparseRows:
    """The cells of `[X y]` that differ from `origin`, a typical value of each column.

    Row i has `values[:, i]` above the origin in `columns[:, i]`. Zeros pad the shorter rows.
    """

    origin: Vector
    columns: Indices
    values: Matrix

    @classmethod
    def of(cls, X: Matrix, y: Vector) -> Self | None:
        """None unless every row is sparse, and every value of ordinary size."""
        longest = X.shape[1] // SPARSITY - 1
        if longest < 1:
            return None
        origin = sampled_origin(X, y)
        if np.isinf(origin).any() or (sampled_rows(X) != origin[:-1]).sum(axis=1).max() > longest:
            return None
        differs = origin[:-1] != X
        if np.count_nonzero(differs) > longest * len(y):
            return None
        cells = np.flatnonzero(differs.ravel("K"))  # in the order of memory, which is much quicker
        rows, columns = np.unravel_index(cells, X.shape, "C" if differs.flags.c_contiguous else "F")
        order = rows.argsort(kind="stable")
        rows, columns, lengths = rows[order], columns[order], np.bincount(rows, minlength=len(y))
        if lengths.max() > longest:
            return None
        places = np.arange(len(rows)) - (lengths.cumsum() - lengths)[rows], rows
        shape = (lengths.max() + 1, len(y))
        table = cls(origin, np.full(shape, X.shape[1]), np.zeros(shape))
        with np.errstate(over="ignore", invalid="ignore"):
            table.columns[places] = columns
            table.values[places] = X[rows, columns] - origin[columns]
            table.values[-1] = y - origin[-1]
        sizes = np.abs(table.values[table.values != 0])
        return table if ((sizes > 1 / EXTREME) & (sizes < EXTREME)).all() else None

    def summary(
        self, rows: Indices | slice, weights: Vector | None, rounding: float
    ) -> Summary | None:
        """Of these rows, with these weights. None if the origin is too far from their mean."""
        columns, values, width = self.columns[:, rows], self.values[:, rows], len(self.origin)
        count = values.shape[1]
        total_weight = float(count if weights is None else weights.sum())
        weighted = values * ((1 if weights is None else weights) / total_weight)
        offset = np.bincount(columns.ravel(), weighted.ravel(), width).astype(np.float64)
        products = np.zeros(width * width)
        for first, share in zip(columns * width, weighted, strict=True):
            products += np.bincount((first + columns).ravel(), (share * values).ravel(), width**2)
        covariance = products.reshape(width, width) - np.outer(offset, offset)
        if not is_near_mean(offset, covariance):
            return None
        return Summary(
            count, total_weight, self.origin, offset, np.ones(width), covariance, rounding
        )

    def squared_lengths(self, matrix: Matrix, at_origin: Vector) -> Vector:
        """Of each row's `at_origin + (x - origin) @ matrix`, without forming those vectors."""
        images = np.vstack([matrix, np.zeros(len(at_origin))])  # the target and padding add nothing
        products, lengths = images @ images.T, np.full(self.values.shape[1], at_origin @ at_origin)
        for columns, values in zip(self.columns, self.values, strict=True):
            others = np.einsum("ij,ij->j", products[columns, self.columns], self.values)
            lengths += values * (2 * (images @ at_origin)[columns] + others)
        return lengths
