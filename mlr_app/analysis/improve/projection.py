"""A least-squares fit that can tell the leave-one-out errors of its neighbours without refitting.

Matrices here have a row for each column of the design, and are already weighted. A ridge too small
to change a prediction gives dependent columns a finite answer, so nothing has to find the rank.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import lapack

from mlr_app.memo import lazy
from mlr_core import Matrix, Vector

RIDGE = 1e-10  # of each column's squared length
LEAST_FREEDOM = 1e-5  # a row with less of 1 - leverage has no leave-one-out error


@dataclass(frozen=True)
class Residuals:
    values: Vector
    leverage: Vector

    @lazy
    def left_out(self) -> Vector:
        """Each row's error under a fit to the others. NaN where they say nothing about it."""
        freedom = 1 - self.leverage
        return self.values / np.where(freedom > LEAST_FREEDOM, freedom, np.nan)


@dataclass(frozen=True, eq=False)
class Projection:
    span: Matrix  # orthonormal rows: `whitener @ (X / lengths)`
    whitener: Matrix
    lengths: Vector
    y: Vector

    @classmethod
    def of(cls, X: Matrix, y: Vector) -> Self:
        lengths = _lengths(X)
        X = X / lengths[:, None]
        whitener = whiten(X @ X.T + RIDGE * np.eye(len(X)))
        return cls(whitener @ X, whitener, lengths, y)

    @lazy
    def coordinates(self) -> Vector:
        return self.span @ self.y

    @property
    def coefficients(self) -> Vector:
        return self.coordinates @ self.whitener / self.lengths

    @lazy
    def residuals(self) -> Residuals:
        return Residuals(self.y - self.coordinates @ self.span, _squares(self.span))

    def changed(self, removed: np.ndarray, added: Matrix) -> Residuals:
        """After taking out the columns at some positions, and putting in others."""
        values, leverage = self.residuals.values, self.residuals.leverage
        lost = np.linalg.qr(self.whitener[:, removed]).Q
        if removed.size:
            directions = lost.T @ self.span
            values = values + self.coordinates @ lost @ directions
            leverage = leverage - _squares(directions)
        if len(added):
            added = added / _lengths(added)[:, None]
            overlap = added @ self.span.T
            overlap -= overlap @ lost @ lost.T
            own, borrowed = added - overlap @ self.span, overlap @ self.whitener
            whitener = whiten(own @ own.T + RIDGE * (borrowed @ borrowed.T + np.eye(len(own))))
            directions = whitener @ own
            values = values - whitener @ (added @ values) @ directions
            leverage = leverage + _squares(directions)
        return Residuals(values, leverage)


def whiten(gram: Matrix) -> Matrix:
    """The inverse of the Cholesky factor."""
    return np.asarray(lapack.dtrtri(np.linalg.cholesky(gram), lower=True)[0])


def _lengths(X: Matrix) -> Vector:
    lengths = np.sqrt(np.einsum("ij,ij->i", X, X))
    return np.where(lengths > 0, lengths, 1.0)


def _squares(directions: Matrix) -> Vector:
    return np.asarray(np.einsum("ij,ij->j", directions, directions))
