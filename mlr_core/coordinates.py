"""The coordinates in which a descent runs."""

import weakref
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from mlr_core.blocks import shifted_blocks
from mlr_core.inputs import FitError, Indices, Matrix, Vector
from mlr_core.problem import Problem


class Coordinates:
    """Working coordinates: one for the intercept, if any, and one per estimable column.

    A working feature is `(x - centre) / scale`, and likewise the target, which comes last in both
    vectors. Without standardising, centres are 0 and scales 1.
    """

    def __init__(self, problem: Problem, standardise: bool) -> None:
        problem.require_enough_rows()
        # The problem keeps this object. A strong reference back would be a cycle, which holds the
        # rows in memory long after their last use.
        self.problem: Problem = weakref.proxy(problem)
        self.centre, self.scale, _ = problem.standardised
        if not standardise:
            if max(self.scale.max(), np.abs(self.centre).max()) > 1e60 or self.scale.min() < 1e-60:
                raise FitError("The values are too extreme for unscaled descent. Standardise them.")
            self.centre, self.scale = np.zeros_like(self.centre), np.ones_like(self.scale)

    @cached_property
    def free(self) -> Indices:
        """Which of the p + 1 parameters each working coordinate stands for."""
        free = np.flatnonzero(np.append(self.problem.fit_intercept, self.problem.estimable))
        if not len(free):
            raise FitError("Every feature is zero, so there is nothing to fit. Add an intercept.")
        return free

    def to_parameters(self, working: Vector) -> Vector:
        """From working coordinates to the user's units, over any leading axes."""
        parameters = np.zeros((*working.shape[:-1], len(self.scale)))
        parameters[..., self.free] = working * self._units
        parameters[..., 0] += self.centre[-1] - parameters[..., 1:] @ self.centre[:-1]
        return parameters

    def to_working(self, parameters: Vector) -> Vector:
        """From the user's units to working coordinates, over any leading axes."""
        centred = np.array(parameters, dtype=np.float64)
        centred[..., 0] += centred[..., 1:] @ self.centre[:-1] - self.centre[-1]
        working: Vector = centred[..., self.free] / self._units
        return working

    @cached_property
    def optimum(self) -> Vector:
        optimum = self.to_working(self.problem.optimum.parameters)
        if self.problem.fit_intercept and (self.centre == self.problem.standardised.centre).all():
            optimum[0] = 0  # the plane passes through the means, whatever rounding says
        return optimum

    @cached_property
    def root(self) -> Matrix:
        """Takes a working step to the change of fit that it makes, in working units."""
        root = self.problem.hessian_root.copy()
        root[0, 1:] -= self.centre[:-1]
        root[:, 1:] /= self.scale[:-1]
        return np.take(root, self.free, axis=1)

    @cached_property
    def hessian(self) -> Matrix:
        return self.root.T @ self.root

    def gradient(self, working: Vector) -> Vector:
        """Of J in working units, over any leading axes."""
        gradient: Vector = (working - self.optimum) @ self.hessian
        return gradient

    def excess(self, working: Vector) -> Vector:
        """How far the mean squared residual is above the least, in working units."""
        gaps = (working - self.optimum) @ self.root.T
        excess: Vector = np.einsum("...i,...i", gaps, gaps)
        return excess

    def distance(self, working: Vector) -> Vector:
        """From the optimum, as a part of the optimum's size, in standardised units."""
        centre, scale, _ = self.problem.standardised
        level = abs(centre[-1] - self.centre[-1]) / scale[-1]
        size = max(np.linalg.norm(self.problem.factor.slopes), 1e-6 * (1 + level))
        gaps = (working - self.optimum) @ self.to_standard
        distance: Vector = np.sqrt(np.einsum("...i,...i", gaps, gaps)) / size
        return distance

    @cached_property
    def curvatures(self) -> Vector:
        """The Hessian's eigenvalues, ascending. Taken from its root, small ones stay positive."""
        values = np.linalg.svd(self.root, compute_uv=False)[::-1] ** 2
        return np.maximum(values, float(values[-1]) * 1e-100)

    @cached_property
    def to_standard(self) -> Matrix:
        """A working step, times this matrix, is the same step in standardised units."""
        centre, scale, _ = self.problem.standardised
        matrix = np.diag(np.append(1, scale[:-1] / self.scale[:-1]))
        matrix[1:, 0] = (centre - self.centre)[:-1] / self.scale[:-1]
        return matrix[np.ix_(self.free, self.free)] * float(self.scale[-1] / scale[-1])

    @cached_property
    def least_mean_square(self) -> float:
        """The mean squared residual at the optimum, in working units."""
        return (
            self.problem.unexplained
            * float(self.problem.standardised.scale[-1] / self.scale[-1]) ** 2
        )

    @cached_property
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
        for rows, block in shifted_blocks(X, y, self.centre, 4000):
            block[1:] /= self.scale[:, None]
            if roots is not None:
                block *= roots[rows]
            yield rows, block[np.append(self.free, -1)]

    @cached_property
    def _units(self) -> Vector:
        units: Vector = self.scale[-1] / np.append(1, self.scale[:-1])[self.free]
        return units
