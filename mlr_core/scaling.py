"""How a descent scales the columns, and the map between its coordinates and the user's units."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Self, TypeAlias

import numpy as np

from mlr_core.blocks import column_ranges
from mlr_core.inputs import FitError, Indices, Matrix, Vector
from mlr_core.lazy import lazy
from mlr_core.short_repr import ShortRepr
from mlr_core.summary import Summary

if TYPE_CHECKING:
    from mlr_core.problem import Problem

Scaling: TypeAlias = Literal["standard", "z-score", "min-max"]


@dataclass(frozen=True, eq=False, repr=False)
class Scaler(ShortRepr):
    """A working column is `(column - centre) / scale`. The target comes last in both vectors.

    `free` says which of the p + 1 parameters each working coordinate stands for. Where the columns
    are raw powers and X holds centred ones, `to_raw` takes parameters to their coefficients.
    """

    free: Indices
    centre: Vector
    scale: Vector
    to_raw: Matrix | None = None

    @classmethod
    def of(cls, problem: "Problem", scaling: Scaling | None) -> Self:
        """The scaler of a problem's columns. A scaling of None leaves them as they are."""
        if not (problem.fit_intercept or problem.estimable.any()):
            raise FitError("Every feature is zero, so there is nothing to fit. Add an intercept.")
        # With too few rows, any column past the first few is dependent for want of rows alone.
        kept = problem.estimable | (not problem.has_enough_rows)
        free = np.flatnonzero(np.append(problem.fit_intercept, kept))
        centre, scale, _ = problem.standardised
        if scaling == "standard":
            return cls(free, centre, scale)
        unscaled = slice(None) if scaling is None else slice(-1, None)
        if np.hypot(centre, scale)[unscaled].max() > 1e60 or scale[unscaled].min() < 1e-60:
            raise FitError(
                "The values are too extreme for descent in their own units. "
                "Standardise them, with the standard scaling."
            )
        plain = cls(free, np.zeros_like(centre), np.ones_like(scale))
        if scaling is None:
            return plain

        summary, to_raw = problem.summary, None
        if problem.basis is not None and problem.basis.centres.any():
            to_raw = problem.to_raw(np.eye(len(scale)))
            plain = cls(free, plain.centre, plain.scale, to_raw)
            summary = Summary.of(plain.columns(problem.rows[0]), *problem.rows[1:])
        centre, scale, gram = summary.standardised(centred=True)
        centre, scale = centre[:-1], scale[:-1]
        if scaling == "min-max":
            centre, greatest = column_ranges(plain.columns(problem.rows[0]))
            scale = np.where(gram.diagonal()[:-1] > 0, greatest - centre, 1)
        # Shifting a feature would give a model without an intercept one by the back door.
        return cls(free, np.append(centre * problem.fit_intercept, 0), np.append(scale, 1), to_raw)

    def to_parameters(self, working: Vector) -> Vector:
        """From working coordinates to the user's units, over any leading axes."""
        parameters = np.zeros((*working.shape[:-1], len(self.scale)))
        with np.errstate(over="ignore", invalid="ignore"):
            parameters[..., self.free] = working
            parameters[..., 1:] *= self.scale[-1] / self.scale[:-1]
            parameters[..., 0] *= self.scale[-1]
            parameters[..., 0] += self.centre[-1] - parameters[..., 1:] @ self.centre[:-1]
            return parameters if self.to_raw is None else parameters @ self.from_raw

    def to_working(self, parameters: Vector) -> Vector:
        """From the user's units to working coordinates, over any leading axes."""
        raw = np.array(parameters if self.to_raw is None else parameters @ self.to_raw, np.float64)
        raw[..., 0] += raw[..., 1:] @ self.centre[:-1] - self.centre[-1]
        working: Vector = (raw / (self.scale[-1] / np.append(1, self.scale[:-1])))[..., self.free]
        return working

    def columns(self, X: Matrix) -> Matrix:
        """The columns that are scaled: those of X, or the raw powers and products."""
        return X if self.to_raw is None else self.from_raw[1:, 0] + X @ self.from_raw[1:, 1:].T

    @lazy
    def from_raw(self) -> Matrix:
        """In rows, the parameters whose fit is a column of ones, then each of `columns`."""
        if self.to_raw is None:
            return np.eye(len(self.scale))
        return np.asarray(np.linalg.inv(self.to_raw.T).T, np.float64)  # triangular, so no pivots
