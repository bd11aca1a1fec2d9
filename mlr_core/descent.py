"""The one descent loop. It owns history and stopping; an optimiser supplies the update rule."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from typing import ClassVar, NamedTuple, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from mlr_core.coordinates import Coordinates, Cost
from mlr_core.inputs import (
    FitError,
    Indices,
    Mask,
    Matrix,
    Vector,
    as_floats,
    as_vector,
    require_choice,
    require_number,
    require_whole,
)
from mlr_core.problem import Problem
from mlr_core.scaling import Scaling
from mlr_core.solution import LEAST_SQUARES, History, Solution, Status, Sweep

# (step number, position, rates, state) -> the move to subtract. Each has one row per run. The state
# is the rule's own, and it updates that in place.
Rule: TypeAlias = Callable[[int, Matrix, Matrix, Matrix], Matrix]
Gradient: TypeAlias = Callable[[Matrix], Matrix]  # of the positions, with one row per run

TOLERANCE = 1e-8  # distance from the optimum, as a part of its size, in standardised units
BLOW_UP = 1e12  # a loss this many times that at the start, and at zero, ends the run
STRIDE = 64  # steps between looks at the stopping rule, which is then applied to each of them
FURTHEST_START = 1e30  # beyond it, a run's cost could overflow before the run is stopped


class Runs(NamedTuple):
    """Runs side by side, recorded until all have stopped, and once more at their ends."""

    positions: Matrix  # records x runs x coordinates
    cost: Matrix  # records x runs
    lengths: Indices
    statuses: tuple[Status, ...]


@dataclass(frozen=True)
class Descent(ABC):
    """What all descents share: they step downhill until they arrive, diverge or run out of steps.

    Parameters
    ----------
    learning_rate : float, optional
        By default it is chosen from the data.
    iterations : int, default 1000
        The most updates that are made.
    standardise : bool, default True
        False runs on the columns as they are.
    scaling : {"standard", "z-score", "min-max"}, default "standard"
        How to standardise. "standard" takes z-scores of the features and of the target. The other
        two scale the features only, as courses do.
    start : tuple of float, optional
        Intercept first, in the coordinates in which the descent runs. By default, zeros.
    cost : {"half-mse", "mse"}, default "half-mse"
        "mse" doubles the gradient and the loss in the history.
    """

    learning_rate: float | None = None
    iterations: int = 1000
    standardise: bool = True
    _: KW_ONLY
    scaling: Scaling = "standard"
    start: tuple[float, ...] | None = None
    cost: Cost = "half-mse"

    state_size: ClassVar[int] = 0

    def __post_init__(self) -> None:
        if self.learning_rate is not None:
            require_number(self.learning_rate, "The learning rate", "(0, inf)")
        require_whole(self.iterations, "The number of iterations", 1)
        require_choice(self.scaling, "scaling", get_args(Scaling))
        require_choice(self.cost, "cost", get_args(Cost))
        if self.start is not None:  # a tuple, whatever was given, so that a solver can be a key
            object.__setattr__(self, "start", tuple(_as_starts([self.start])[0].tolist()))

    def coordinates(self, problem: Problem) -> Coordinates:
        """The problem as this descent sees it."""
        return problem.cached(Coordinates, self.standardise, self.scaling, self.cost)

    def curvatures(self, problem: Problem) -> Vector:
        """The eigenvalues of the cost's Hessian in the working coordinates, ascending."""
        return self.coordinates(problem).curvatures

    def start_for(self, problem: Problem) -> Vector:
        """The start in use, in working coordinates."""
        space = self.coordinates(problem)
        return np.zeros(len(space.free)) if self.start is None else _fitting(space, [self.start])[0]

    @abstractmethod
    def rate_for(self, problem: Problem) -> float:
        """The default learning rate."""

    @abstractmethod
    def rate_limit(self, problem: Problem) -> float:
        """The rate above which the loss is sure to grow without bound."""

    def passes_per_step(self, problem: Problem) -> float:
        """How much of a pass over the rows one update stands for."""
        return 1.0

    def solve(self, problem: Problem) -> Solution:
        """Run once, and keep every step in the solution's `history`."""
        space, start = self.coordinates(problem), self.start_for(problem)
        rate = float(self.learning_rate or self.rate_for(problem))
        runs = self._run(space, np.array([rate]), start[None], np.arange(self.iterations + 1))
        count = runs.lengths[0] + 1
        positions, cost = runs.positions[:count, 0], runs.cost[:count, 0]
        passes = np.arange(count, dtype=np.float64) * self.passes_per_step(problem)
        history = History(positions, cost, _in_user_units(space, cost), passes, space.scaler)
        reached = space.to_parameters(positions[-1])
        objective = replace(LEAST_SQUARES, formula="MSE") if self.cost == "mse" else LEAST_SQUARES
        estimates = problem.estimates(reached)
        return Solution(reached, estimates, objective, runs.statuses[0], history, rate)

    def fan(
        self,
        problem: Problem,
        rates: ArrayLike | None = None,
        record: ArrayLike | None = None,
        starts: ArrayLike | None = None,
    ) -> Sweep:
        """Run at many rates, or from many starts, in one vectorised loop.

        Parameters
        ----------
        problem : Problem
        rates : array_like, optional
            One for each run, or one for all. By default, this descent's own.
        record : array_like of int, optional
            The steps to keep, rising. By default, all.
        starts : array_like, optional
            A row for each run, or one row for all. By default, this descent's own start.

        Returns
        -------
        Sweep
        """
        space = self.coordinates(problem)
        if rates is None:
            rates = [self.learning_rate or self.rate_for(problem)]
        rates = as_vector(rates, "The list of rates")
        for rate in rates.tolist():
            require_number(rate, "The learning rate", "(0, inf)")
        starts = self.start_for(problem)[None] if starts is None else _fitting(space, starts)
        count = max(len(rates), len(starts))
        if {len(rates), len(starts)} - {1, count}:
            raise FitError("Give as many rates as starts, or only one of either.")
        rates, starts = np.resize(rates, count), np.resize(starts, (count, len(space.free)))
        steps = np.arange(self.iterations + 1) if record is None else np.asarray(record, np.intp)
        if steps.ndim != 1 or (np.diff(steps, prepend=-1, append=self.iterations + 1) <= 0).any():
            raise FitError("The steps to record must rise, from 0 up to the number of iterations.")
        runs = self._run(space, rates, starts, steps)
        held = np.minimum(np.arange(len(steps)), len(runs.cost) - 1)
        positions, cost = runs.positions[held].swapaxes(0, 1), runs.cost[held].T
        loss = _in_user_units(space, cost)
        return Sweep(rates, steps, positions, cost, loss, runs.lengths, runs.statuses, space.scaler)

    @abstractmethod
    def update_rule(self, problem: Problem, gradient_at: Gradient) -> Rule:
        """The move that each step subtracts. Its state starts as `state_size` arrays of zeros."""

    def _gradient(self, space: Coordinates) -> Gradient:
        return space.gradient

    def _arrived(self, space: Coordinates, positions: Matrix, excess: Matrix) -> Mask:
        return space.distance(positions) <= TOLERANCE

    def _escaping(self, space: Coordinates, rates: Vector, growth: Vector) -> Mask:
        """Which unfinished runs are diverging, given their loss as a multiple of the first."""
        return rates > self.rate_limit(space.problem)

    def _run(self, space: Coordinates, rates: Vector, starts: Matrix, steps: Indices) -> Runs:
        rule = self.update_rule(space.problem, self._gradient(space))
        state = np.zeros((self.state_size, *starts.shape))
        last = np.column_stack([starts, space.excess(starts)])  # a record: position, then excess
        first_loss = space.least_mean_square + np.maximum(last[:, -1], space.excess(0 * starts[0]))
        lengths = np.zeros(len(rates), dtype=np.intp)
        ok, diverged = np.zeros((2, len(rates)), dtype=bool)
        running = np.arange(len(rates))
        # Bytes grow in place, whereas joining arrays would hold a long history twice.
        records = bytearray(last.tobytes() if 0 in steps[:1] else b"")
        for done in range(0, self.iterations, STRIDE):
            count = min(STRIDE, self.iterations - done)
            trail = np.empty((count + 1, len(running), starts.shape[1]))
            trail[0], column = last[running, :-1], rates[running, None]
            with np.errstate(all="ignore"):
                for i in range(count):
                    np.subtract(trail[i], rule(done + i, trail[i], column, state), out=trail[i + 1])
                excess = space.excess(trail)
                arrived = self._arrived(space, trail, excess)
                stops = arrived | ~(excess <= BLOW_UP * first_loss[running])

            runs, stopped = np.arange(len(running)), stops.any(axis=0)
            ends = np.where(stopped, stops.argmax(axis=0), count)
            ok[running] = arrived[ends, runs]
            diverged[running] = stopped & ~ok[running]
            ends -= ~(excess[ends, runs] <= 1e100 * first_loss[running])  # keep the history finite
            lengths[running] = done + ends
            last[running, :-1], last[running, -1] = trail[ends, runs], excess[ends, runs]

            wanted = steps[slice(*steps.searchsorted([done, done + count], "right"))] - done
            block, held = np.tile(last, (len(wanted), 1, 1)), np.minimum(wanted[:, None], ends)
            block[:, running, :-1], block[:, running, -1] = trail[held, runs], excess[held, runs]
            records += block.tobytes()
            running, state = running[~stopped], state[:, ~stopped]
            if not len(running):
                break
        else:
            growth = last[running, -1] / first_loss[running]
            diverged[running] = self._escaping(space, rates[running], growth)
        records += last.tobytes()
        table = np.frombuffer(records).reshape(-1, *last.shape)
        statuses = np.select([ok, diverged], [Status.OK, Status.DIVERGED], Status.NOT_CONVERGED)
        cost = space.cost_at(table[..., -1])
        return Runs(table[..., :-1], cost, lengths, tuple(map(Status, statuses)))


def _as_starts(values: ArrayLike) -> Matrix:
    starts = as_floats(values, "The start")
    if starts.ndim != 2 or not len(starts) or not (np.abs(starts) <= FURTHEST_START).all():
        raise FitError(
            f"A start must be a list of numbers, each between -{FURTHEST_START:g} and "
            f"{FURTHEST_START:g}."
        )
    return starts


def _fitting(space: Coordinates, values: ArrayLike) -> Matrix:
    """The starts, checked to have a value for each working coordinate."""
    starts, problem = _as_starts(values), space.problem
    if starts.shape[1] != len(space.free):
        order = "the intercept, then one for each term" if 0 in space.free else "one for each term"
        if len(space.free) < len(problem.centre) + problem.fit_intercept:
            order += " that is not constant or dependent on earlier ones"
        raise FitError(
            f"The start has the wrong number of values: {starts.shape[1]:,}, where this descent "
            f"needs {len(space.free):,}. Give {order}."
        )
    return starts


def _in_user_units(space: Coordinates, cost: Vector) -> Vector:
    with np.errstate(over="ignore"):
        loss: Vector = np.minimum(cost * space.scale[-1] * space.scale[-1], np.finfo(float).max)
    return loss
