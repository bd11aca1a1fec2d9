"""The starts that a user can reach by dragging: across the contours, or by the surface's handles.

Under batch descent and momentum every step is linear in the start, and its loss quadratic. So a few
runs stand for all: whatever is drawn of any other is a weighted sum of theirs.
"""

from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Self

import numpy as np

from mlr_app.analysis.lab.contours import Contours
from mlr_app.analysis.lab.runs import FIRST_STEPS_NEARBY, Run, iteration_stops, thinned
from mlr_app.analysis.lab.scene import Scene
from mlr_core import Descent, Matrix, Problem, Status, Vector
from mlr_core.advice import is_affordable, is_linear

MOST_HANDLES = 8
NEGLIGIBLE = 1e-7  # of the surface's freedom to move


@dataclass(frozen=True, eq=False)
class Starts:
    """The start for some dragged values is `origin + (values - centre) / unit @ directions`."""

    origin: Vector
    directions: Matrix
    centre: Vector
    unit: Vector

    @classmethod
    def across(cls, contours: Contours, start: Vector) -> Self:
        """The values are the two coefficients. The others stay as they are in `start`."""
        origin, unit = start.copy(), np.linalg.norm(contours.ellipse, axis=1)
        origin[contours.pair] = contours.optimum
        directions = np.eye(len(start))[contours.pair] * unit[:, None]
        return cls(origin, directions, contours.optimum, unit)

    def at(self, values: Vector) -> tuple[float, ...]:
        """To twelve digits of its parts, so that what cancels is a plain zero."""
        offsets = (values - self.centre) / self.unit
        sizes = np.abs(self.origin) + np.abs(offsets) @ np.abs(self.directions)
        places = 12 - np.ceil(np.log10(np.where(sizes > 0, sizes, 1))).astype(int)
        start = self.origin + offsets @ self.directions
        return tuple(
            round(*each) + 0.0 for each in zip(start.tolist(), places.tolist(), strict=True)
        )

    @property
    def nodes(self) -> Matrix:
        """Offsets, in units, at which to know a quadratic so as to know it everywhere."""
        corners = np.eye(len(self.centre) + 1)[:, 1:]
        return np.array([(a + b) / 2 for a, b in combinations_with_replacement(corners, 2)])

    def coefficients(self, at_nodes: Matrix) -> Matrix:
        """Along the first axis, of each `z[i] * z[j]` with i <= j, where `z = [1, *offsets]`."""
        z = np.column_stack([np.ones(len(at_nodes)), self.nodes])
        products = [a * b for a, b in combinations_with_replacement(z.T, 2)]
        return np.tensordot(np.linalg.inv(np.column_stack(products)), at_nodes, 1)

    def beginnings(self, descent: Descent, problem: Problem) -> list[Run]:
        """Step 0 at each node, which is all that blends under any descent."""
        parameters = descent.coordinates(problem).to_parameters(self._node_starts)
        return [Run(np.array([0]), row[None]) for row in parameters]

    def runs(self, descent: Descent, problem: Problem) -> list[Run]:
        """From each node, or only their `beginnings` if they do not blend or would be slow."""
        if not is_linear(descent) or not is_affordable(descent, problem, 20 * len(self.nodes)):
            return self.beginnings(descent, problem)
        steps = thinned(descent.iterations, FIRST_STEPS_NEARBY, iteration_stops(descent))
        fan = descent.fan(problem, record=steps, starts=self._node_starts)
        # A run that has arrived stays where it is. One that was stopped for diverging would not.
        last = fan.lengths.min() if Status.DIVERGED in fan.statuses else fan.lengths.max()
        return [Run(steps[steps <= last], run[steps <= last]) for run in fan.parameters]

    @property
    def _node_starts(self) -> Matrix:
        return np.asarray(self.origin + self.nodes @ self.directions)


@dataclass(frozen=True, eq=False)
class Handles:
    """Vertices of the surface that fix it. Terms that are not drawn take their best values."""

    vertices: list[int]
    starts: Starts  # its values are the heights of those vertices

    @classmethod
    def of(cls, scene: Scene, descent: Descent) -> Self:
        problem, best = scene.optimum.design.problem, scene.optimum.solution.parameters
        space, terms = descent.coordinates(problem), scene.grid_terms
        # Each row is a change of the parameters that moves the surface by about one.
        levers = np.diag(1 / np.append(1, np.where(scene.moving, np.ptp(terms, axis=0), 1)))
        levers[1:, 0] = -terms.mean(axis=0) * levers.diagonal()[1:] * problem.fit_intercept
        levers = levers[np.intersect1d(np.flatnonzero([True, *scene.drawn_alone]), space.free)]
        heights = np.column_stack([np.ones(len(terms)), terms])  # times the parameters
        freedom = heights @ levers.T
        vertices = _furthest_apart(freedom, scene.grid[:, 0])

        unit = np.full(len(vertices), problem.standardised.scale[-1])
        moves = unit[:, None] * np.linalg.pinv(freedom[vertices]).T @ levers
        origin = space.to_working(best)
        directions = space.to_working(best + moves) - origin
        return cls(vertices, Starts(origin, directions, heights[vertices] @ best, unit))


def _furthest_apart(rows: Matrix, across: np.ndarray) -> list[int]:
    """Pick each row for what the earlier ones cannot tell of it, and not in line with them."""
    picked: list[int] = []
    rest = rows.copy()
    while len(picked) < MOST_HANDLES and np.abs(rest).max(initial=0) > NEGLIGIBLE:
        # Seen from the side, two handles at the same place across would hide each other.
        lengths = np.linalg.norm(rest, axis=1) * np.where(np.isin(across, across[picked]), 0.1, 1)
        picked.append(int(lengths.argmax()))
        direction = rest[picked[-1]] / np.linalg.norm(rest[picked[-1]])
        rest -= np.outer(rest @ direction, direction)
    return sorted(picked)
