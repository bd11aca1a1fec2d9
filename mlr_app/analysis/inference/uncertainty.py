"""How well the rows pin down a least-squares fit.

Everything follows from one change of coordinates. `whiten` maps a row of the design matrix to
u, in which the weighted cross-products are the identity. There the leverage is w·|u|², the
classical covariance is σ²·I, and a sandwich is only its filling.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
import scipy

from mlr_app.memo import lazy
from mlr_core import Matrix, Problem, Vector
from mlr_core.sparse import Rows

CONFIDENCE = 0.95
BLOCK_NUMBERS = 2**18
PANEL = 128  # columns
EMPTY_DIRECTION = 1e-10
SQUARABLE_INFLATION = 1e4  # a quadratic form loses this factor, and must still tell full leverage


@dataclass(frozen=True, eq=False)
class Whitening:
    centre: Vector
    matrix: Matrix  # (terms + 1) x rank, for a centred row with a 1 in front

    @classmethod
    def of(cls, problem: Problem) -> Self:
        matrix = np.pad(problem.whitener, ((1, 0), (int(problem.fit_intercept), 0)))
        if problem.fit_intercept:
            matrix[0, 0] = problem.total_weight**-0.5
        return cls(problem.centre, matrix)

    def centred_blocks(self, X: Rows) -> Iterator[tuple[slice, Matrix]]:
        """A few rows at a time, so that no second copy of X is ever held."""
        height = max(BLOCK_NUMBERS // X.shape[1], 256)
        for start in range(0, len(X), height):
            rows = slice(start, start + height)
            yield rows, np.subtract(X[rows], self.centre)

    def blocks(self, X: Rows) -> Iterator[tuple[slice, Matrix]]:
        """The same, whitened."""
        for rows, centred in self.centred_blocks(X):
            whitened = np.empty((len(centred), self.matrix.shape[1]), order="F")
            for columns, reach in self._panels:
                panel = self.matrix[1 : reach + 1, columns]
                np.matmul(centred[:, :reach], panel, out=whitened[:, columns])
            whitened += self.matrix[0]
            yield rows, whitened

    def whiten(self, X: Rows) -> Matrix:
        """All at once, for a few rows."""
        return np.vstack([block for _, block in self.blocks(X)])

    @lazy
    def _panels(self) -> list[tuple[slice, int]]:
        """Runs of columns, and the last row that each fills: the matrix is often triangular."""
        runs = [slice(at, at + PANEL) for at in range(0, self.matrix.shape[1], PANEL)]
        filled = (np.flatnonzero(self.matrix[:, run].any(axis=1)) for run in runs)
        return [(run, rows.max(initial=0)) for run, rows in zip(runs, filled, strict=True)]

    def squared_lengths(self, X: Rows) -> Vector:
        lengths = np.empty(len(X))
        for rows, whitened in self.blocks(X):
            lengths[rows] = np.einsum("ij,ij->i", whitened, whitened)
        return lengths

    def sandwich_root(self, X: Rows, scores: Vector, lags: int = 0) -> Matrix:
        """A square root of the sum over rows of score² · u uᵀ, with Bartlett's weights on lags.

        Those weights are what comes of squaring the moving sums of `lags + 1` neighbours.
        """
        rank = self.matrix.shape[1]
        filling, earlier = np.zeros((rank, rank)), np.zeros((lags + 1, rank))
        ending = [np.zeros((lags, rank))]  # the windows that run off the last row
        for block in chain((u * scores[rows, None] for rows, u in self.blocks(X)), ending):
            if lags:
                totals = np.vstack([earlier, earlier[-1] + block.cumsum(axis=0)])
                block, earlier = totals[lags + 1 :] - totals[: -lags - 1], totals[-lags - 1 :]
            filling += block.T @ block
        variances, directions = np.linalg.eigh(filling / (lags + 1))
        return np.asarray(directions * np.sqrt(variances.clip(min=0)))

    def cluster_root(self, X: Rows, scores: Vector, clusters: np.ndarray) -> Matrix:
        """The same for the sums of score · u within clusters, without its empty directions."""
        columns = zip(np.asarray(X).T, self.centre, strict=True)
        centred = (scores * (column - mean) for column, mean in columns)
        sums = np.array([np.bincount(clusters, each) for each in chain([scores], centred)])
        directions, sizes, _ = np.linalg.svd(self.matrix.T @ sums, full_matrices=False)
        return np.asarray((directions * sizes)[:, sizes >= EMPTY_DIRECTION * sizes[0]])

    def times(self, root: Matrix | float) -> Self:
        return type(self)(self.centre, np.dot(self.matrix, root))


def leverage(problem: Problem, whitening: Whitening) -> Vector:
    """Of each row, given the problem's own whitening."""
    centre, matrix = whitening.centre, whitening.matrix
    if problem.sparse_rows and problem.factor.inflation < SQUARABLE_INFLATION:
        lengths = problem.sparse_rows.squared_lengths(centre, matrix[1:], matrix[0])
    else:
        lengths = whitening.squared_lengths(problem.sparse_rows or problem.X)
    return lengths if problem.weights is None else lengths * problem.weights


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """All that intervals need, and no rows: a fitted value's variance is its squared length."""

    spread: Whitening
    noise: float  # the standard deviation of a row of average weight about the fit
    residual_df: int

    @property
    def t_quantile(self) -> float:
        return float(scipy.special.stdtrit(self.residual_df, (1 + CONFIDENCE) / 2))

    @lazy
    def parameter_root(self) -> Matrix:
        """R such that the parameters' covariance is R Rᵀ."""
        root = self.spread.matrix.copy()
        root[0] -= self.spread.centre @ root[1:]
        return root

    @property
    def standard_errors(self) -> Vector:
        """Of the parameters, which multiply the centred terms."""
        return row_lengths(self.parameter_root)

    def p_values(self, t: Vector) -> Vector:
        return np.asarray(2 * scipy.special.stdtr(self.residual_df, -np.abs(t)))

    def margins(self, X: Rows, weights: Vector) -> tuple[Vector, Vector]:
        """Half-widths of the intervals for the mean at each row, and for one new observation.

        `weights` are multiples of the average weight.
        """
        of_mean = np.sqrt(self.spread.squared_lengths(X))
        of_one = np.hypot(of_mean, self.noise / np.sqrt(weights))
        return self.t_quantile * of_mean, self.t_quantile * of_one


@dataclass(frozen=True)
class FTest:
    df: int
    residual_df: int
    f_statistic: float = np.nan
    p_value: float = np.nan

    @classmethod
    def of(cls, f_statistic: float, df: int, residual_df: int) -> Self:
        p_value = float(scipy.special.fdtrc(df, residual_df, f_statistic))
        return cls(df, residual_df, f_statistic, p_value)


def wald(estimates: Vector, root: Matrix, residual_df: int) -> FTest:
    """Test that estimates b, of covariance R Rᵀ, are all zero: F = bᵀ(R Rᵀ)⁻¹b / df."""
    df, errors = len(estimates), row_lengths(root)
    if not 0 < df <= root.shape[1] or not errors.all():
        return FTest(df, residual_df)
    # That form is the squared length of the shortest z with R z = b.
    z = estimates / errors
    z = z if df == 1 else np.asarray(np.linalg.lstsq(root / errors[:, None], z)[0], float)
    return FTest.of(float(z @ z) / df, df, residual_df)


def row_lengths(matrix: Matrix) -> Vector:
    """Each row is scaled first, as its squares would overflow or underflow in extreme units."""
    sizes = np.abs(matrix).max(axis=1, initial=0).clip(np.finfo(float).tiny, np.finfo(float).max)
    scaled = matrix / sizes[:, None]
    return np.asarray(sizes * np.sqrt(np.vecdot(scaled, scaled)))
