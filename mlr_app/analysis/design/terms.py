"""The columns of the design matrix: variables, and the terms that are their products."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np

from mlr_app.analysis.design.features import Feature
from mlr_app.memo import lazy
from mlr_core import Vector


@dataclass(frozen=True)
class Variable:
    """A quantity (logged, if its feature is), or the indicator of one level of a category."""

    feature: Feature
    level: int | None = None

    is_curve: ClassVar[bool] = False

    @property
    def name(self) -> str:
        if self.level is None:
            return self.feature.label
        return f"{self.feature.name}[{self.feature.levels[self.level]}]"

    def evaluate(self, values: Vector) -> np.ndarray:
        """Indicators stay boolean, an eighth of the memory, until they enter the matrix."""
        if self.level is not None:
            return np.asarray(values == self.level)
        if self.feature.clamped:
            values = values.clip(self.feature.low, self.feature.high)
        return np.log(values) if self.feature.logged else values

    @property
    def size(self) -> float:
        """About the largest that it gets in the fitted rows."""
        if self.level is not None or self.is_curve:
            return 1.0
        return float(np.abs(self.evaluate(np.array([self.feature.low, self.feature.high]))).max())


@dataclass(frozen=True)
class Bend(Variable):
    """The natural cubic spline that is 1 at one inner knot, and 0 at all the feature's others.

    With the quantity itself, the bends span what R's `ns` does. Each coefficient is then the
    curve's height at its knot, above the straight line between the ends.
    """

    _: KW_ONLY
    knot: int

    is_curve = True

    @property
    def place(self) -> str:
        feature, knot = self.feature, self.feature.knots[self.knot]
        return feature.show(float(np.exp(knot)) if feature.logged else knot)

    @property
    def name(self) -> str:
        return f"{self.feature.label}[bend at {self.place}]"

    def evaluate(self, values: Vector) -> np.ndarray:
        x, knots = super().evaluate(values), self.feature.knots
        u = (x - knots[0]) / (knots[-1] - knots[0])
        inside, slope = u.clip(0, 1), np.where(u < 0, *self._spline([0, 1], 1))
        return np.asarray(self._spline(inside) + slope * (u - inside))  # straight beyond the ends

    def truncated_powers(self) -> tuple[float, Vector]:
        """a and each b of `a u + Σ b max(0, u - knot)³`, with u from 0 to 1 between the ends."""
        return float(self._spline(0, 1)), np.diff(self._spline.c[0], prepend=0, append=0)

    @lazy
    def _spline(self) -> Any:
        from scipy.interpolate import CubicSpline  # slow to import, and seldom needed

        knots = np.array(self.feature.knots)
        heights = np.arange(len(knots)) == self.knot
        return CubicSpline((knots - knots[0]) / np.ptp(knots), heights, bc_type="natural")


@dataclass(frozen=True)
class Term:
    """One column of the design matrix: a product of variables."""

    factors: tuple[Variable, ...]

    @lazy
    def features(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(factor.feature.name for factor in self.factors))

    @property
    def is_power(self) -> bool:
        return len(self.factors) > len(self.features)

    @property
    def is_curve(self) -> bool:
        return self.is_power or self.factors[0].is_curve

    @property
    def is_first_order(self) -> bool:
        """Whether it is a quantity itself, or one level's indicator."""
        return len(self.factors) == 1 and not self.is_curve

    @property
    def is_numeric(self) -> bool:
        return all(factor.level is None for factor in self.factors)

    @property
    def name(self) -> str:
        if self.is_power:
            return f"{self.factors[0].name}^{len(self.factors)}"
        return ":".join(factor.name for factor in self.factors)


def variables_of(feature: Feature, *, all_levels: bool) -> list[Variable]:
    """A quantity comes first, and then its bends."""
    if not feature.levels:
        inner = range(1, len(feature.knots) - 1)
        return [Variable(feature), *(Bend(feature, knot=knot) for knot in inner)]
    # A category with one level keeps it, so that it is reported as constant and not lost.
    first = 0 if all_levels or len(feature.levels) == 1 else 1
    return [Variable(feature, level) for level in range(first, len(feature.levels))]
