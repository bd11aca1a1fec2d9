"""The space that a model's terms span on some rows, for projecting other columns onto it."""

from dataclasses import dataclass

import numpy as np

from mlr_app.analysis.inference.uncertainty import Whitening
from mlr_core import Matrix, Vector


@dataclass(frozen=True, eq=False)
class ColumnSpace:
    """The whitened rows, times `roots`, are an orthonormal basis. It costs too much to form."""

    X: Matrix
    roots: Vector  # of the weights
    whitening: Whitening
    leverage: Vector

    @property
    def rank(self) -> int:
        return int(self.whitening.matrix.shape[1])

    def coordinates(self, weighted: Matrix) -> Matrix:
        """In that basis, of each row of `weighted`."""
        shares = weighted * self.roots
        totals = shares.sum(axis=1, keepdims=True)
        products = np.hstack([totals, shares @ self.X - totals * self.whitening.centre])
        return np.asarray(products @ self.whitening.matrix)

    def remainder(self, weighted: Vector) -> Vector:
        """What lies outside the space."""
        for _ in range(2):  # the second pass removes what rounding left of a large offset
            size = np.abs(weighted).max() or 1.0  # or extreme units would overflow together
            fit = self.whitening.matrix @ self.coordinates(weighted[None] / size)[0]
            inside = self.X @ fit[1:] + (fit[0] - self.whitening.centre @ fit[1:])
            weighted = weighted - size * self.roots * inside
        return weighted
