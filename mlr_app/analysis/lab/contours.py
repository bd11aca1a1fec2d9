"""A descent's loss over two coefficients, with every other one at its best value for those two."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.lab.history import moving_names
from mlr_app.memo import lazy, remembered
from mlr_core import Coordinates, Matrix, Vector

# Each contour's distance from the optimum, where that through the origin is at 1.
RADII = np.array([0.06, 0.15, 0.28, 0.46, 0.7, 1, 1.36, 1.8, 2.3, 2.9, 3.6, 4.4, 5.3, 6.3, 7.4])
OUTER_CONTOURS = 8  # more, for a start that lies beyond all of those


@dataclass(frozen=True)
class Contours:
    """In the coordinates in which the descent runs. They stay put, wherever it starts."""

    space: Coordinates
    pair: list[int]
    names: tuple[str, str]

    @classmethod
    def of(cls, result: Result, chosen: tuple[str, ...] = ()) -> Self | None:
        """Over the chosen coefficients, or else the two slopes that are furthest from zero."""
        names = coefficient_names(result)
        if not result.descent or len(names) < 2:
            return None
        space = result.descent.coordinates(result.design.problem)
        if len(chosen) == 2 and set(chosen) <= set(names):
            first, second = map(names.index, chosen)
        else:
            journeys = np.abs(space.optimum) * space.to_standard.diagonal()
            first, second = sorted(np.lexsort([-journeys, space.free == 0])[:2].tolist())
        return cls(space, [first, second], (names[first], names[second]))

    @property
    def optimum(self) -> Vector:
        return self.space.optimum[self.pair]

    @lazy
    def ellipse(self) -> Matrix:
        """Takes the unit circle to the contour through the origin, about the optimum."""
        return _unit_ellipse(self.space, self.pair) * self._origin_radius

    def place(self, parameters: Matrix) -> Matrix:
        """Rows of the two coefficients, then the bowl's height there: 1 above the origin."""
        places = self.space.to_working(parameters)[:, self.pair]
        return np.column_stack([places, self._rise(places)])

    def radii(self, start: Vector) -> Vector:
        """The contours to draw, as multiples of `ellipse`."""
        furthest = 1.5 * float(np.sqrt(self._rise(start[None, self.pair])[0]))
        if furthest <= RADII[-1]:
            return RADII
        return np.append(RADII, np.linspace(RADII[-1], furthest, OUTER_CONTOURS + 1)[1:])

    def loss_at(self, radius: float) -> float:
        """Along a contour, in the user's units."""
        excess = np.square(radius * self._origin_radius)
        return float(self.space.cost_at(excess) * self.space.scale[-1] ** 2)

    def _rise(self, places: Matrix) -> Vector:
        (across, _), (shear, up) = self.ellipse
        first, second = (places - self.optimum).T
        return np.asarray((first / across) ** 2 + ((second - shear * first / across) / up) ** 2)

    @lazy
    def _origin_radius(self) -> float:
        spoke = np.linalg.lstsq(_unit_ellipse(self.space, self.pair), self.optimum)[0]
        return float(np.linalg.norm(spoke)) or 1.0


@remembered()
def _unit_ellipse(space: Coordinates, pair: list[int]) -> Matrix:
    """Lower triangular: the contour on which the mean square is 1 above its least."""
    lengths = np.linalg.norm(space.root, axis=0)
    inverse = np.linalg.pinv(space.root / lengths, rtol=0) / lengths[:, None]
    return np.asarray(np.linalg.qr(inverse[pair].T).R.T)


def coefficient_names(result: Result) -> list[str]:
    """Of a descent's coordinates. None with too few rows, where no one place is the optimum."""
    return moving_names(result) if result.descent and result.design.has_enough_rows else []
