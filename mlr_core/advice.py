"""What a descent would do at other learning rates.

Batch descent and momentum are linear in the distance to the optimum, so the Hessian's eigenvalues
foretell them without a run. Adam and SGD are tried, in a fan.
"""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from mlr_core.descent import TOLERANCE, Descent
from mlr_core.inputs import Mask, Matrix, Vector
from mlr_core.optimizers import SGD, GradientDescent, Momentum
from mlr_core.problem import Problem
from mlr_core.short_repr import ShortRepr
from mlr_core.solution import Status

ROUND_NUMBERS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
RATES_SURVEYED = 45
DOUBLINGS = 40  # a forecast looks up to 2 ** 40 steps ahead
WORK_BUDGET = 2e9  # in multiplications, or their equal in time: about a second


class Pace(StrEnum):
    CRAWLS = "crawls"
    CONVERGES = "converges"
    OSCILLATES = "oscillates"
    DIVERGES = "diverges"


class Forecast(NamedTuple):
    """One entry per rate."""

    steps: Vector  # to the optimum; infinite where it is never reached, or nobody can tell
    excess: Vector  # of the loss after the last iteration
    diverges: Mask


@dataclass(frozen=True, eq=False, repr=False)
class Survey(ShortRepr):
    """The best rate arrives first or, if none does within the iterations, gets lowest."""

    rates: Vector
    paces: tuple[Pace, ...]
    steps: Vector
    best_rate: float
    best_steps: float


def survey(descent: Descent, problem: Problem) -> Survey | None:
    """How the descent fares at each of `rate_ladder`. None if trying them would take too long."""
    if not is_linear(descent) and not is_affordable(descent, problem, 2 * RATES_SURVEYED):
        return None
    return problem.cached(_survey, replace(descent, learning_rate=None))


def rate_ladder(descent: Descent, problem: Problem) -> Vector:
    """Round rates, evenly spread in the logarithm, from far too small to too large."""
    first_step_limit = replace(descent, iterations=1).rate_limit(problem)
    top = 3 * min(first_step_limit, 30 * descent.rate_for(problem))
    return round_numbers(top / 1e5, top)[-RATES_SURVEYED:]


def round_numbers(low: float, high: float) -> Vector:
    """Ten to a decade, between `low` and `high`."""
    decades = range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 1)
    numbers = np.array([float(f"{lead}e{decade}") for decade in decades for lead in ROUND_NUMBERS])
    return numbers[(low <= numbers) & (numbers <= high)]


def is_linear(descent: Descent) -> bool:
    return isinstance(descent, GradientDescent | Momentum)


def is_affordable(descent: Descent, problem: Problem, runs: int = 1) -> bool:
    """Whether so many runs side by side end within about a second, even if none stops early."""
    width = len(problem.centre) + 1
    step = 2e4 + runs * width * (width / 4 + 30)
    dealing = 0
    if isinstance(descent, SGD):
        step += descent.batch_size_for(problem) * (width + runs * (width / 4 + 3))
        dealing = 30 * problem.summary.count * width
    return dealing + step * descent.iterations <= WORK_BUDGET


def forecast(descent: Descent, problem: Problem, rates: Vector) -> Forecast:
    if is_linear(descent):
        return _from_eigenvalues(descent, problem, rates)
    space, fan = descent.coordinates(problem), descent.fan(problem, rates, [descent.iterations])
    statuses = np.array(fan.statuses)
    with np.errstate(all="ignore"):
        excess = space.excess(fan.positions[:, 0])
    steps = np.where(statuses == Status.OK, fan.lengths, np.inf)
    return Forecast(steps, excess, statuses == Status.DIVERGED)


def pace_of(
    descent: Descent, problem: Problem, rates: Vector, outlook: Forecast, best_rate: float
) -> tuple[Pace, ...]:
    """A run that arrives converges, however it swings. One too fast to settle oscillates."""
    arrives, too_fast = outlook.steps <= descent.iterations, rates > best_rate
    if is_linear(descent):
        too_fast &= rates > _zigzag_rate(descent, problem)
    verdicts = [Pace.CONVERGES, Pace.DIVERGES, Pace.OSCILLATES]
    paces = np.select([arrives, outlook.diverges, too_fast], verdicts, Pace.CRAWLS)
    return tuple(map(Pace, paces))


def _zigzag_rate(descent: Descent, problem: Problem) -> float:
    """Above this rate, a linear descent crosses the valley floor at every step."""
    momentum, nesterov = _momentum(descent, problem)
    return float((1 if nesterov else 1 + momentum) / descent.curvatures(problem)[-1])


def _survey(problem: Problem, descent: Descent) -> Survey:
    rates = rate_ladder(descent, problem)
    coarse = forecast(descent, problem, rates)
    leader = rates[_best(coarse, descent.iterations)]
    nearby = np.unique([float(f"{rate:.2g}") for rate in leader * np.geomspace(0.75, 4 / 3, 41)])
    fine = forecast(descent, problem, nearby)
    best = _best(fine, descent.iterations)

    best_rate = float(nearby[best])
    paces = pace_of(descent, problem, rates, coarse, best_rate)
    return Survey(rates, paces, coarse.steps, best_rate, float(fine.steps[best]))


def _best(outlook: Forecast, iterations: int) -> int:
    arrival = np.where(outlook.steps <= iterations, outlook.steps, np.inf)
    return int(np.lexsort([outlook.excess, arrival, outlook.diverges])[0])


def _from_eigenvalues(descent: Descent, problem: Problem, rates: Vector) -> Forecast:
    """Along each eigenvector a step is a 2 x 2 matrix, and squaring that doubles the steps."""
    space = descent.coordinates(problem)
    directions = space.eigenvectors
    gaps = directions @ (descent.start_for(problem) - space.optimum)
    leaps = [_step_matrices(descent, problem, rates)]
    start = np.zeros((len(rates), len(gaps), 2, 1))
    start[..., 0, 0] = gaps

    def is_short(state: Matrix) -> Mask:
        return ~(space.distance(space.optimum + state[..., 0, 0] @ directions) <= TOLERANCE)

    with np.errstate(all="ignore"):
        while len(leaps) < DOUBLINGS:
            leaps.append(leaps[-1] @ leaps[-1])
        last, searched, steps = start, start, is_short(start).astype(np.float64)
        for power, leap in reversed(list(enumerate(leaps))):
            if descent.iterations >> power & 1:
                last = leap @ last
            ahead = leap @ searched
            short = is_short(ahead)
            searched = np.where(short[:, None, None, None], ahead, searched)
            steps += short * 2.0**power
        excess = last[..., 0, 0] ** 2 @ space.curvatures / space.cost_factor
    diverges = rates > descent.rate_limit(problem)
    return Forecast(np.where(diverges | (steps >= 2.0**DOUBLINGS), np.inf, steps), excess, diverges)


def _step_matrices(descent: Descent, problem: Problem, rates: Vector) -> Matrix:
    """Rates x eigenvalues x 2 x 2: from (gap, rate times velocity) to the same, a step later."""
    momentum, nesterov = _momentum(descent, problem)
    gain = np.outer(rates, descent.curvatures(problem))
    carried = momentum if nesterov else 1  # how much of the new velocity goes into the move
    matrices = np.empty((*gain.shape, 2, 2))
    matrices[..., 0, 0] = 1 - gain * (nesterov + carried)
    matrices[..., 0, 1] = -momentum * carried
    matrices[..., 1, 0] = gain
    matrices[..., 1, 1] = momentum
    return matrices


def _momentum(descent: Descent, problem: Problem) -> tuple[float, bool]:
    if isinstance(descent, Momentum):
        return descent.momentum_for(problem), descent.nesterov
    return 0.0, False
