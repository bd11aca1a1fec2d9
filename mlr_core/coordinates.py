"""The cost that a descent sees, in the coordinates in which it runs."""

import weakref
from collections.abc import Iterator
from typing import Literal, TypeAlias

import numpy as np

from mlr_core.blocks import shifted_blocks
from mlr_core.inputs import Indices, Matrix, Vector
from mlr_core.lazy import lazy
from mlr_core.problem import Problem
from mlr_core.scaling import Scaler, Scaling

Cost: TypeAlias = Literal["half-mse", "mse"]


class Coordinates:
    """A problem as a descent sees it: the working features Z, with a column of ones, and target y.

    An update rule uses only `gradient`. Whatever mentions the optimum serves to report on a run.
    Get one from `Descent.coordinates`.

    Attributes
    ----------
    free : ndarray of int
        Which of the p + 1 parameters each working coordinate stands for.
    to_parameters, to_working : callable
        From working coordinates to the user's units and back, over any leading axes.
    cost_factor : float
        The cost is `cost_factor * MSE / 2`.
    """

    def __init__(
        self,
        problem: Problem,
        standardise: bool,
        scaling: Scaling = "standard",
        cost: Cost = "half-mse",
    ) -> None:
        # The problem keeps this object. A strong reference back would be a cycle, which holds the
        # rows in memory long after their last use.
        self.problem: Problem = weakref.proxy(problem)
        self.scaler = scaler = Scaler.of(problem, scaling if standardise else None)
        self.free, self.centre, self.scale = scaler.free, scaler.centre, scaler.scale
        self.to_parameters, self.to_working = scaler.to_parameters, scaler.to_working
        self.cost_factor = 2.0 if cost == "mse" else 1.0

    def gradient(self, theta: Vector) -> Vector:
        """The textbook's `Z.T @ (Z @ theta - y) / n`, multiplied out so that it reads no row."""
        ZtZ, Zty = self._mean_products
        gradient: Vector = self.cost_factor * (theta @ ZtZ - Zty)
        return gradient

    @property
    def hessian(self) -> Matrix:
        """The second derivatives of the cost."""
        return self.cost_factor * self._mean_products[0]

    @lazy
    def _mean_products(self) -> tuple[Matrix, Vector]:
        """`Z.T @ Z / n` and `Z.T @ y / n`, from the summary's means and correlations."""
        centre, _, gram = self.problem.standardised
        means, loadings = self._features[:, 0], self._features[:, 1:]
        target_mean = (centre[-1] - self.centre[-1]) / self.scale[-1]
        return (
            np.outer(means, means) + loadings @ gram[:-1, :-1] @ loadings.T,
            means * target_mean + loadings @ gram[-1, :-1] * self._target_spread,
        )

    @lazy
    def optimum(self) -> Vector:
        """Where the cost is least. With too few rows it is one of many such places."""
        optimum = self.to_working(self.problem.optimum.parameters)
        if self.problem.fit_intercept and (self.centre == self.problem.standardised.centre).all():
            optimum[0] = 0  # the plane passes through the means, whatever rounding says
        return optimum

    @lazy
    def root(self) -> Matrix:
        """Takes a working step to the change of fit that it makes, in working units."""
        means, loadings = self._features[:, 0], self._features[:, 1:]
        root = np.vstack([means, self.problem.factor.root @ loadings.T])
        return root[not self.problem.fit_intercept :]

    def excess(self, working: Vector) -> Vector:
        """How far the mean squared residual is above the least, in working units."""
        return _squared_lengths(working - self.optimum, self.root.T)

    def cost_at(self, excess: Vector) -> Vector:
        """The cost at this `excess`: the least plus a quadratic, which cannot cancel."""
        return self.cost_factor * (self.least_mean_square + excess) / 2

    def distance(self, working: Vector) -> Vector:
        """From the optimum, as a part of the optimum's size, in standardised units."""
        centre, scale, _ = self.problem.standardised
        level = abs(centre[-1] - self.centre[-1]) / scale[-1]
        size = max(float(np.linalg.norm(self.problem.factor.slopes)), 1e-6 * (1 + level))
        return np.sqrt(_squared_lengths(working - self.optimum, self.to_standard)) / size

    @lazy
    def curvatures(self) -> Vector:
        """The Hessian's eigenvalues, ascending, without the zeros that too few rows give."""
        values = np.linalg.svd(self.root, compute_uv=False)[::-1] ** 2  # so none is negative
        return self.cost_factor * np.maximum(values, float(values[-1]) * 1e-100)

    @lazy
    def eigenvectors(self) -> Matrix:
        """One to a row, in the order of the curvatures."""
        return np.linalg.svd(self.root, full_matrices=False).Vh[::-1].copy()

    @lazy
    def to_standard(self) -> Matrix:
        """A working step, times this, is the step of the estimable standardised coefficients."""
        problem, factor = self.problem, self.problem.factor
        steps = self._features / self._target_spread
        if not problem.has_enough_rows:  # a step that leaves the fit as it is counts for nothing
            steps[:, 1:] = steps[:, 1:] @ factor.root.T @ factor.inverse.T
        return np.compress(np.append(problem.fit_intercept, factor.estimable), steps, axis=1)

    @lazy
    def least_mean_square(self) -> float:
        """The mean squared residual at the optimum, in working units."""
        return self.problem.unexplained * self._target_spread**2

    @lazy
    def longest_row(self) -> float:
        """The largest squared length of a working row: the curvature that one row can have."""
        return max(float(np.square(block[:-1]).sum(axis=0).max()) for _, block in self._blocks())

    def dealt_rows(self, places: Indices) -> Matrix:
        """The working features and target, with each row moved to its entry of `places`."""
        table = np.empty((len(places), len(self.free) + 1))
        for rows, block in self._blocks():
            table[places[rows]] = np.ascontiguousarray(block.T)
        return table

    def _blocks(self) -> Iterator[tuple[slice, Matrix]]:
        """Transposed blocks of working features and target, scaled so that rows weigh the same."""
        X, y, weights = self.problem.rows
        roots = None if weights is None else np.sqrt(weights / weights.mean())
        for rows, block in shifted_blocks(self.scaler.columns(X), y, self.centre, 4000):
            block[1:] /= self.scale[:, None]
            if roots is not None:
                block *= roots[rows]
            yield rows, block[np.append(self.free, -1)]

    @lazy
    def _features(self) -> Matrix:
        """A row for each working feature: its mean, then its multiples of standardised X."""
        centre, scale, _ = self.problem.standardised
        features: Matrix = self.scaler.from_raw * np.append(1, scale[:-1])
        features[1:, 0] = self.scaler.columns(centre[:-1]) - self.centre[:-1]
        features[1:] /= self.scale[:-1, None]
        return features.take(self.free, axis=0)

    @property
    def _target_spread(self) -> float:
        return float(self.problem.standardised.scale[-1] / self.scale[-1])


def _squared_lengths(vectors: Vector, matrix: Matrix) -> Vector:
    """Of `vectors @ matrix`, over any leading axes, in one product: a stack of them is slow."""
    images = vectors.reshape(-1, len(matrix)) @ matrix
    lengths: Vector = np.einsum("ij,ij->i", images, images).reshape(vectors.shape[:-1])
    return lengths
