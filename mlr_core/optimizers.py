"""Update rules for the descent loop, each with defaults chosen from the data."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import ClassVar

import numpy as np

from mlr_core.coordinates import Coordinates
from mlr_core.descent import Descent, Gradient, Rule
from mlr_core.factor import triangular
from mlr_core.inputs import Mask, Matrix, Vector, require_number, require_whole
from mlr_core.problem import Problem
from mlr_core.solution import Status


def _steady_rate(curvatures: Vector, reach: float = 1.9) -> float:
    """Close a tenth of the flattest direction's gap per step, as far as the steepest allows."""
    flattest, steepest = curvatures[0], curvatures[-1]
    return float(min(max(0.1 / flattest, 0.5 / steepest), reach / steepest))


@dataclass(frozen=True)
class GradientDescent(Descent):
    """Batch gradient descent. Its settings are those of `Descent`."""

    def rate_for(self, problem: Problem) -> float:
        return _steady_rate(self.curvatures(problem))

    def rate_limit(self, problem: Problem) -> float:
        return float(2 / self.curvatures(problem)[-1])

    def update_rule(self, problem: Problem, gradient_at: Gradient) -> Rule:
        def move(step: int, position: Matrix, rates: Matrix, state: Matrix) -> Matrix:
            return rates * gradient_at(position)

        return move


@dataclass(frozen=True)
class Momentum(Descent):
    """Polyak's heavy ball. It has the settings of `Descent`, and these.

    Parameters
    ----------
    momentum : float, optional
        The part of the velocity that a step keeps, in [0, 1). By default, from the data.
    nesterov : bool, default False
        Whether to look ahead along the velocity.
    """

    momentum: float | None = None
    nesterov: bool = False

    state_size: ClassVar[int] = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.momentum is not None:
            require_number(self.momentum, "Momentum", "[0, 1)")

    def rate_for(self, problem: Problem) -> float:
        return _steady_rate(self.curvatures(problem), reach=1.25 if self.nesterov else 1.9)

    def momentum_for(self, problem: Problem) -> float:
        """The momentum in use. The default damps the flattest direction critically."""
        if self.momentum is not None:
            return self.momentum
        pace = math.sqrt(self.rate_for(problem) * self.curvatures(problem)[0])
        return min((1 - pace) / (1 + pace) if self.nesterov else (1 - pace) ** 2, 0.98)

    def rate_limit(self, problem: Problem) -> float:
        momentum = self.momentum_for(problem)
        reach = 2 * (1 + momentum) / (1 + 2 * momentum * self.nesterov)
        return float(reach / self.curvatures(problem)[-1])

    def update_rule(self, problem: Problem, gradient_at: Gradient) -> Rule:
        momentum = self.momentum_for(problem)

        def move(step: int, position: Matrix, rates: Matrix, state: Matrix) -> Matrix:
            gradient = gradient_at(position)
            velocity: Matrix = state[0]
            velocity *= momentum
            velocity += gradient
            return rates * (gradient + momentum * velocity if self.nesterov else velocity)

        return move


@dataclass(frozen=True)
class Adam(Descent):
    """Kingma and Ba's Adam. It has the settings of `Descent`, and these.

    Parameters
    ----------
    beta1, beta2 : float, default 0.9 and 0.999
        The part that a step keeps of the mean gradient, and of the mean squared gradient.
    """

    beta1: float = 0.9
    beta2: float = 0.999

    state_size: ClassVar[int] = 2
    epsilon: ClassVar[float] = 1e-8

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number(self.beta1, "beta1", "[0, 1)")
        require_number(self.beta2, "beta2", "[0, 1)")

    def rate_for(self, problem: Problem) -> float:
        return problem.cached(_rate_by_trial, replace(self, learning_rate=None, iterations=1000))

    def rate_limit(self, problem: Problem) -> float:
        return math.inf  # a step is never much longer than the rate

    def update_rule(self, problem: Problem, gradient_at: Gradient) -> Rule:
        beta1, beta2 = self.beta1, self.beta2

        def move(step: int, position: Matrix, rates: Matrix, state: Matrix) -> Matrix:
            gradient = gradient_at(position)
            mean = state[0] = beta1 * state[0] + (1 - beta1) * gradient
            square = state[1] = beta2 * state[1] + (1 - beta2) * gradient**2
            size = np.sqrt(square / (1 - beta2 ** (step + 1))) + self.epsilon
            direction: Matrix = mean / (1 - beta1 ** (step + 1)) / size
            return rates * direction

        return move


def _rate_by_trial(problem: Problem, adam: Adam) -> float:
    """No formula says when Adam settles, so try a few rates and take the first to arrive."""
    if adam.start is not None:  # runs from different starts compare best at the same rate
        usual = replace(adam, start=None).rate_for(problem)
        if adam.fan(problem, [usual], []).statuses[0] is Status.OK:
            return usual
    space, start = adam.coordinates(problem), adam.start_for(problem)
    far = float(np.abs(space.optimum - start).max()) or 1
    near = math.sqrt(space.cost_factor * space.excess(start) / space.curvatures[-1]) or 1
    fan = adam.fan(problem, np.geomspace(0.05 * min(near, far), 0.2 * far, 6), [adam.iterations])
    arrivals = np.where(np.array(fan.statuses) == Status.OK, fan.lengths, np.inf)
    return float(fan.rates[np.lexsort([fan.cost[:, 0], arrivals])[0]])


@dataclass(frozen=True)
class SGD(Descent):
    """Mini-batch descent. It has the settings of `Descent`, and these.

    Parameters
    ----------
    batch_size : int, optional
        By default, the rows make 2 to 8 batches.
    decay : float, optional
        Step t, from 0, uses `learning_rate / (1 + decay * t)`. By default, from the data.
    seed : int, default 0
        For dealing the rows into batches, and for their order.
    """

    batch_size: int | None = None
    decay: float | None = None
    seed: int = 0

    standard_errors: ClassVar[float] = 0.1  # how close to the optimum counts as there

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.batch_size is not None:
            require_whole(self.batch_size, "The batch size", 1)
        if self.decay is not None:
            require_number(self.decay, "The decay", "[0, inf)")
        require_whole(self.seed, "The seed", 0)

    def batch_size_for(self, problem: Problem) -> int:
        """The batch size in use. The default is larger in a narrow valley, where noise lingers."""
        count, curvatures = problem.summary.count, self.curvatures(problem)
        batches = max(2, min(8, count // 16, int(160 * curvatures[0] / curvatures[-1])))
        return min(self.batch_size or math.ceil(count / batches), count)

    def decay_for(self, problem: Problem) -> float:
        """The decay in use. The default is slower when there are more digits to gain."""
        if self.decay is not None:
            return self.decay
        digits = -math.log10(max(problem.unexplained / problem.summary.count, 1e-16)) / 2
        # The flattest direction's gap then falls like (1 + decay * t) ** -power.
        power = 2 + 1.5 * digits
        return float(self.rate_for(problem) * self.curvatures(problem)[0] / power)

    def passes_per_step(self, problem: Problem) -> float:
        return 1 / math.ceil(problem.summary.count / self.batch_size_for(problem))

    def rate_for(self, problem: Problem) -> float:
        curvatures = self.curvatures(problem)
        # A batch is steeper than the whole, most of all the one that holds the longest row.
        space = self.coordinates(problem)
        extra = space.cost_factor * space.longest_row / self.batch_size_for(problem)
        return min(_steady_rate(curvatures), float(1.9 / (curvatures[-1] + extra)))

    def rate_limit(self, problem: Problem) -> float:
        slowing = 1 + self.decay_for(problem) * (self.iterations - 1)
        return float(2 * slowing / self.curvatures(problem)[-1])

    def update_rule(self, problem: Problem, gradient_at: Gradient) -> Rule:
        decay = self.decay_for(problem)

        def move(step: int, position: Matrix, rates: Matrix, state: Matrix) -> Matrix:
            return rates / (1 + decay * step) * gradient_at(position)

        return move

    def _gradient(self, space: Coordinates) -> Gradient:
        size = self.batch_size_for(space.problem)
        batches = self._batches(space, size)

        def of_next_batch(position: Matrix) -> Matrix:
            features, target = next(batches)
            return space.cost_factor / size * ((position @ features.T - target) @ features)

        return of_next_batch

    def _batches(self, space: Coordinates, size: int) -> Iterator[tuple[Matrix, Vector]]:
        """Deal the rows into batches once, then take those in a fresh order on every pass."""
        random, count = np.random.default_rng(self.seed), space.problem.summary.count
        table = space.dealt_rows(random.permutation(count))

        @cache
        def batch(start: int) -> tuple[Matrix, Vector]:
            rows = table[start : start + size]
            if size > 4 * rows.shape[1]:  # its triangular factor has the same gradient, in few rows
                rows = triangular(rows)
            return rows[:, :-1], rows[:, -1]

        while True:
            yield from map(batch, random.permutation(np.arange(0, count, size)))

    def _arrived(self, space: Coordinates, positions: Matrix, excess: Matrix) -> Mask:
        freedom = max(space.problem.summary.count - len(space.free), 1)
        near = excess <= self.standard_errors**2 * space.least_mean_square / freedom
        return near | super()._arrived(space, positions, excess)

    def _escaping(self, space: Coordinates, rates: Vector, growth: Vector) -> Mask:
        return super()._escaping(space, rates, growth) | (growth > 100)
