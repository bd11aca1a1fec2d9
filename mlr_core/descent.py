"""The one descent loop. It owns history and stopping; an optimiser supplies the update rule."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from mlr_core.coordinates import Coordinates
from mlr_core.inputs import (
    FitError,
    Indices,
    Mask,
    Matrix,
    Vector,
    as_vector,
    require_number,
    require_whole,
)
from mlr_core.problem import Problem
from mlr_core.solution import LEAST_SQUARES, History, Solution, Status, Sweep

# (step number, position, rates, state) -> the move to subtract. Each has one row per run. The state
# is the rule's own, and it updates that in place.
Rule: TypeAlias = Callable[[int, Matrix, Matrix, Matrix], Matrix]

TOLERANCE = 1e-8  # distance from the optimum, as a part of its size, in standardised units
BLOW_UP = 1e12  # a loss this many times the starting one ends the run
STRIDE = 64  # steps between looks at the stopping rule, which is then applied to each of them


@dataclass(frozen=True)
class Descent(ABC):
    """Start at zero and step downhill. A learning rate of None is chosen from the data."""

    learning_rate: float | None = None
    iterations: int = 1000
    standardise: bool = True

    state_size: ClassVar[int] = 0

    def __post_init__(self) -> None:
        if self.learning_rate is not None:
            require_number(self.learning_rate, "The learning rate", "(0, inf)")
        require_whole(self.iterations, "The number of iterations", 1)

    def coordinates(self, problem: Problem) -> Coordinates:
        """The map between parameters and the coordinates in which this descent runs."""
        return problem.cached(Coordinates, self.standardise)

    def curvatures(self, problem: Problem) -> Vector:
        """The eigenvalues of the Hessian in the working coordinates, ascending."""
        return self.coordinates(problem).curvatures

    @abstractmethod
    def rate_for(self, problem: Problem) -> float:
        """The default learning rate."""

    @abstractmethod
    def rate_limit(self, problem: Problem) -> float:
        """The rate above which the loss is sure to grow without bound."""

    def passes_per_step(self, problem: Problem) -> float:
        return 1.0

    def solve(self, problem: Problem) -> Solution:
        rate = self.rate_for(problem) if self.learning_rate is None else self.learning_rate
        space = self.coordinates(problem)
        steps = np.arange(self.iterations + 1)
        positions, lengths, statuses = self._run(space, np.array([rate]), steps)
        loss, parameters = _in_user_units(space, positions[: lengths[0] + 1, 0])
        passes = np.arange(len(loss), dtype=np.float64) * self.passes_per_step(problem)
        history = History(loss, parameters, passes)
        reached = parameters[-1]
        return Solution(
            reached, problem.estimates(reached), LEAST_SQUARES, statuses[0], history, float(rate)
        )

    def fan(self, problem: Problem, rates: ArrayLike, record: ArrayLike | None = None) -> Sweep:
        """Run at every rate at once, keeping the steps numbered in `record` (by default, all)."""
        rates = as_vector(rates, "The list of rates")
        for rate in rates.tolist():
            require_number(rate, "The learning rate", "(0, inf)")
        steps = np.arange(self.iterations + 1) if record is None else np.asarray(record, np.intp)
        if steps.ndim != 1 or (np.diff(steps, prepend=-1, append=self.iterations + 1) <= 0).any():
            raise FitError("The steps to record must rise, from 0 up to the number of iterations.")
        space = self.coordinates(problem)
        positions, lengths, statuses = self._run(space, rates, steps)
        loss, parameters = _in_user_units(space, positions)
        held = np.minimum(np.arange(len(steps)), len(positions) - 1)
        return Sweep(rates, steps, loss[held].T, parameters[held].swapaxes(0, 1), lengths, statuses)

    @abstractmethod
    def _rule(self, space: Coordinates) -> Rule: ...

    def _arrived(self, space: Coordinates, positions: Matrix, excess: Matrix) -> Mask:
        return space.distance(positions) <= TOLERANCE

    def _escaping(self, space: Coordinates, rates: Vector, growth: Vector) -> Mask:
        """Which unfinished runs are diverging, given their loss as a multiple of the first."""
        return rates > self.rate_limit(space.problem)

    def _run(
        self, space: Coordinates, rates: Vector, steps: Indices
    ) -> tuple[Matrix, Indices, tuple[Status, ...]]:
        """Positions (records x runs x coordinates) until all runs stop; lengths; statuses."""
        rule = self._rule(space)
        last = np.zeros((len(rates), len(space.free)))
        state = np.zeros((self.state_size, *last.shape))
        start_loss = space.least_mean_square + space.excess(last[0])
        lengths = np.zeros(len(rates), dtype=np.intp)
        ok, diverged = np.zeros((2, len(rates)), dtype=bool)
        running = np.arange(len(rates))
        records = [np.zeros((np.count_nonzero(steps == 0), *last.shape))]
        for done in range(0, self.iterations, STRIDE):
            count = min(STRIDE, self.iterations - done)
            trail = np.empty((count + 1, len(running), last.shape[1]))
            trail[0], column = last[running], rates[running, None]
            with np.errstate(all="ignore"):
                for i in range(count):
                    np.subtract(trail[i], rule(done + i, trail[i], column, state), out=trail[i + 1])
                excess = space.excess(trail)
                arrived = self._arrived(space, trail, excess)
                stops = arrived | ~(excess <= BLOW_UP * start_loss)

            runs, stopped = np.arange(len(running)), stops.any(axis=0)
            ends = np.where(stopped, stops.argmax(axis=0), count)
            ok[running] = arrived[ends, runs]
            diverged[running] = stopped & ~ok[running]
            ends -= ~(excess[ends, runs] <= 1e100 * start_loss)  # keep the history finite
            lengths[running], last[running] = done + ends, trail[ends, runs]

            wanted = steps[slice(*steps.searchsorted([done, done + count], "right"))] - done
            records.append(np.tile(last, (len(wanted), 1, 1)))
            records[-1][:, running] = trail[np.minimum(wanted[:, None], ends), runs]
            running, state = running[~stopped], state[:, ~stopped]
            if not len(running):
                break
        else:
            growth = space.excess(last[running]) / start_loss
            diverged[running] = self._escaping(space, rates[running], growth)
        statuses = np.select([ok, diverged], [Status.OK, Status.DIVERGED], Status.NOT_CONVERGED)
        return np.concatenate([*records, last[None]]), lengths, tuple(map(Status, statuses))


def _in_user_units(space: Coordinates, positions: Matrix) -> tuple[Vector, Matrix]:
    """The loss and parameters at these positions."""
    with np.errstate(over="ignore", invalid="ignore"):
        loss = (space.least_mean_square + space.excess(positions)) / 2 * space.scale[-1]
        loss = np.minimum(loss * space.scale[-1], np.finfo(np.float64).max)
        return loss, space.to_parameters(positions)
