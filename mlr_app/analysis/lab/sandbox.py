"""Generated rows to experiment on, and the points that the user has moved, added or removed."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mlr_app import limits
from mlr_app.errors import InputError
from mlr_app.memo import lazy
from mlr_core import Matrix

FEATURES, TARGET = ("x", "z"), "y"
FEWEST_ROWS = 3
# The least and the most of each setting.
BOUNDS: dict[str, tuple[float, float]] = {
    "features": (1, 2),
    "rows": (FEWEST_ROWS, limits.SANDBOX_ROWS),
    "noise": (0.0, 6.0),
    "correlation": (-0.99, 0.99),
    "curvature": (-1.0, 1.0),
    "outliers": (0, 10),
    "seed": (0, 10**9),
}
FURTHEST = 1e6  # of a point from the origin
VIEW = ((0.0, 10.0), (-5.0, 25.0))  # holds x and y as they are generated, unless noise is high


@dataclass(frozen=True)
class Sandbox:
    """`y = 3 + 1.4 x`, less `0.8 (z - 5)` with two features, and then bent and shaken."""

    features: int = 1
    rows: int = 30
    noise: float = 2.0
    correlation: float = 0.5
    curvature: float = 0.0
    outliers: int = 0
    seed: int = 0
    # Edits apply with one feature. Generated rows count up from 0, and added ones down from -1.
    placed: tuple[tuple[int, float, float], ...] = ()
    removed: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        for name, (least, most) in BOUNDS.items():
            if not least <= getattr(self, name) <= most:
                raise InputError(f"The sandbox's {name} must be from {least:,} to {most:,}.")
        if len(self.placed) > limits.SANDBOX_ROWS:
            raise InputError(f"The sandbox holds at most {limits.SANDBOX_ROWS} points of yours.")
        if not all(abs(value) <= FURTHEST for _, *place in self.placed for value in place):
            raise InputError(f"A point of the sandbox must be within {FURTHEST:,.0f} of zero.")

    @lazy
    def points(self) -> dict[int, list[float]]:
        """Each row's features and target, by its number."""
        rows = dict(enumerate(self._generated().round(2).tolist()))
        if self.features > 1:
            return rows
        rows |= {row: [x, y] for row, x, y in self.placed if row < self.rows}
        removed = set(self.removed)
        return {row: values for row, values in rows.items() if row not in removed}

    @lazy
    def csv(self) -> bytes:
        lines = [",".join(f"{value:.2f}" for value in row) for row in self.points.values()]
        return "\n".join([",".join([*FEATURES[: self.features], TARGET]), *lines, ""]).encode()

    def with_point(self, row: int | None, x: float, y: float) -> Self:
        """Move a row, or add one for None."""
        row = min([0, *(each for each, _, _ in self.placed)]) - 1 if row is None else row
        placed = {each[0]: each for each in self.placed} | {row: (row, round(x, 2), round(y, 2))}
        return replace(self, placed=tuple(placed.values()))

    def without_point(self, row: int) -> Self:
        if len(self.points) <= FEWEST_ROWS:
            raise InputError(f"The sandbox keeps at least {FEWEST_ROWS} points. Add one first.")
        placed = tuple(each for each in self.placed if each[0] != row)
        removed = (*self.removed, row) if row >= 0 else self.removed
        return replace(self, placed=placed, removed=removed)

    def _generated(self) -> Matrix:
        """The same draws whatever the settings, so that a slider moves the points smoothly."""
        random = np.random.default_rng(self.seed)
        x, other = random.uniform(-5, 5, (limits.SANDBOX_ROWS, 2))[: self.rows].T
        errors = random.normal(size=self.rows)
        # With what it shares with x taken out, the correlation is exactly the one asked for.
        spread = x - x.mean()
        other = other - other.mean() - spread * (other @ spread) / (spread @ spread)
        other *= spread.std() / other.std()
        z = self.correlation * spread + np.sqrt(1 - self.correlation**2) * other

        y = 10 + 1.4 * x + 0.45 * self.curvature * (x**2 - 10) + self.noise * errors
        y[: self.outliers] -= 13 * np.sign(x[: self.outliers])  # against the trend
        if self.features == 1:
            return np.column_stack([5 + x, y])
        return np.column_stack([5 + x, 5 + z, y - 0.8 * z])
