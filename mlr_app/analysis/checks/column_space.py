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
        blocks = self.whitening.centred_blocks(self.X)
        products = sum(shares[:, rows] @ centred for rows, centred in blocks)
        return np.asarray(np.c_[shares.sum(axis=1), products] @ self.whitening.matrix)

    def remainder(self, weighted: Vector) -> Vector:
        """What lies outside the space."""
        for _ in range(2):  # the second pass removes what rounding left in the first
            size = np.abs(weighted).max() or 1.0  # or extreme units would overflow together
            fit = self.whitening.matrix @ self.coordinates(weighted[None] / size)[0]
            inside = [centred @ fit[1:] for _, centred in self.whitening.centred_blocks(self.X)]
            weighted = weighted - size * self.roots * (fit[0] + np.concatenate(inside))
        return weighted
