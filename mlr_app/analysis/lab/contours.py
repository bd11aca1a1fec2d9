"""The loss over two coefficients, with every other one at its best value for those two."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mlr_app.analysis.inference.fitting import Result
from mlr_core import Coordinates, Matrix, Vector

# Each contour's distance from the optimum, where that through the start is at 1.
RADII = np.array([0.06, 0.15, 0.28, 0.46, 0.7, 1, 1.36, 1.8, 2.3, 2.9, 3.6, 4.4, 5.3, 6.3, 7.4])


@dataclass(frozen=True)
class Contours:
    """In the coordinates in which the solver works, where the start is the origin."""

    space: Coordinates
    pair: list[int]
    names: tuple[str, str]

    @classmethod
    def of(cls, result: Result, chosen: tuple[str, ...] = ()) -> Self | None:
        """Over the chosen coefficients, or else the two slopes that have furthest to go."""
        names = coefficient_names(result)
        if len(names) < 2:
            return None
        space = result.design.problem.cached(Coordinates, is_standardised(result))
        if len(chosen) == 2 and set(chosen) <= set(names):
            first, second = map(names.index, chosen)
        else:
            journeys = np.abs(space.optimum) * space.to_standard.diagonal()
            first, second = sorted(np.lexsort([-journeys, space.free == 0])[:2].tolist())
        return cls(space, [first, second], (names[first], names[second]))

    @property
    def optimum(self) -> Vector:
        return self.space.optimum[self.pair]

    def place(self, parameters: Matrix) -> Matrix:
        return self.space.to_working(parameters)[..., self.pair]

    def ellipses(self) -> Matrix:
        """Contours x 2 x 2: each takes the unit circle to a contour, about the optimum."""
        lengths = np.linalg.norm(self.space.root, axis=0)
        inverse = np.linalg.pinv(self.space.root / lengths, rtol=0) / lengths[:, None]
        shape = np.linalg.qr(inverse[self.pair].T).R.T
        start = np.linalg.norm(np.linalg.lstsq(shape, self.optimum)[0]) or 1
        return np.asarray(np.multiply.outer(RADII * start, shape))


def is_standardised(result: Result) -> bool:
    return not result.descent or result.descent.standardise


def coefficient_names(result: Result) -> list[str]:
    """Of the working coordinates. None where the fit lies outside them, as a penalised one may."""
    problem = result.design.problem
    if not problem.has_enough_rows or (not result.is_least_squares and not problem.estimable.all()):
        return []
    free = [problem.fit_intercept, *problem.estimable]
    return [name for name, kept in zip(result.design.encoding.names, free, strict=True) if kept]
