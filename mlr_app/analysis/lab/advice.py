"""Why a run diverged or stopped short, and changes that have been tried and do mend it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from mlr_app import limits, phrases
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.lab.history import least_cost, run_of
from mlr_app.analysis.solvers.settings import CONVENTIONS, COST_NAMES
from mlr_core import SGD, Descent, Exact, Momentum, Problem, Ridge, Solver, Status
from mlr_core.advice import (
    Forecast,
    Pace,
    forecast,
    is_affordable,
    is_linear,
    pace_of,
    round_numbers,
    survey,
)

MOST_FIXES = 2
SHORTEST_TRIAL = 200
NARROW_VALLEY = 100  # the steepest curvature over the flattest
CLOSE = 1e-3  # a smaller share above the optimum's MSE does not show in its first digits


@dataclass(frozen=True)
class Fix:
    label: str  # for a button
    solver: Solver
    remedy: str  # for the middle of a sentence


@dataclass(frozen=True)
class Advice:
    text: str
    fixes: tuple[Fix, ...]


EXACT = Fix("Solve it exactly", Exact(), "use an exact solver")
RIDGE = Fix("Switch to ridge", Ridge(), "switch to ridge")


def advise(result: Result) -> Advice | None:
    if result.is_finished:
        return None
    solver, problem = result.descent, result.design.problem
    if solver:

        def working(candidates: Iterator[Fix]) -> tuple[Fix, ...]:
            tried = (fix for fix in candidates if _works(fix.solver, solver, problem))
            return tuple(islice(tried, MOST_FIXES))

        fixes = working(_candidates(solver, result)) or working(_combinations(solver, problem))
        fixes = fixes or (EXACT if problem.has_enough_rows else RIDGE,)
        diagnosis = f"{_cause(solver, result)}: {_gap(solver, result)}."
    else:
        fixes = (RIDGE,)
        diagnosis = "The terms are too nearly dependent for this penalty to settle their shares."
    return Advice(f"{diagnosis} To mend it, {', or '.join(fix.remedy for fix in fixes)}.", fixes)


def expected_steps(descent: Descent, result: Result) -> float:
    """How many steps this run needs. Infinite if it never arrives, or if that cannot be told."""
    if result.is_finished:
        return result.steps or 0
    if not is_linear(descent):
        return math.inf
    return float(forecast(descent, result.design.problem, np.array([_rate(result)])).steps[0])


def pace(descent: Descent, result: Result) -> Pace | None:
    """Which of the slider's zones this very run belongs to, if there are zones."""
    problem = result.design.problem
    if (outlook := survey(descent, problem)) is None:
        return None
    rate, best = _rate(result), outlook.best_rate
    if is_linear(descent) and not result.is_finished and rate > best:
        # The best rate has only two digits, so one just above it may do better still.
        rates = np.array([best, rate])
        best = rates[np.nan_to_num(forecast(descent, problem, rates).excess, nan=np.inf).argmin()]
    steps = np.array([0 if result.is_finished else math.inf])
    ended = Forecast(steps, steps, np.array([result.solution.status is Status.DIVERGED]))
    return pace_of(descent, problem, np.array([rate]), ended, best)[0]


def roughly(steps: float) -> str:
    return f"about {phrases.count(int(float(f'{steps:.2g}')), 'step')}"


def _cause(descent: Descent, result: Result) -> str:
    problem, rate = result.design.problem, _rate(result)
    named = f"learning rate {phrases.number(rate)}"
    if result.solution.status is Status.DIVERGED:
        limit = phrases.number(descent.rate_limit(problem))
        verdict = f"above this data's limit of {limit}" if is_linear(descent) else "too high"
        return f"The {named} is {verdict}, so the steps overshoot ever further and the run diverged"

    steps, outlook = expected_steps(descent, result), survey(descent, problem)
    stopped = f"The run stopped short after {phrases.count(descent.iterations, 'step')}"
    if math.isfinite(steps):
        stopped += f" (it needs {roughly(steps)})"
    curvatures = descent.curvatures(problem)
    no_rate_arrives = outlook is None or outlook.best_steps > descent.iterations
    if no_rate_arrives and curvatures[-1] > NARROW_VALLEY * curvatures[0]:
        culprits = "correlated" if descent.standardise else "unscaled"
        return f"{stopped}, because {culprits} features make the loss a long, narrow valley"
    good_rate = (
        descent.rate_for(problem) if outlook is None or no_rate_arrives else outlook.best_rate
    )
    swings = pace(descent, result) is Pace.OSCILLATES
    if not swings and rate < good_rate / 1.5:
        return f"{stopped}, because the {named} is so small that it crawls"
    if isinstance(descent, SGD) and (swings or outlook is None):
        return f"{stopped}, because at {named} the noise of the batches keeps it jittering"
    if swings and rate > good_rate:
        return f"{stopped}, because at {named} it swings from side to side"
    return f"{stopped}, because it was allowed too few iterations"


def _gap(descent: Descent, result: Result) -> str:
    reached, least = float(run_of(result)[1].loss[-1]), least_cost(result, descent.cost)
    cost = COST_NAMES[descent.cost]
    digits = 4 if reached > 1.01 * least else 6
    optimum = phrases.number(least, digits)
    if reached <= least * (1 + CLOSE):
        return (
            f"its {cost} is within {CLOSE:.1%} of the optimum's {optimum}, "
            "but the coefficients are still moving"
        )
    return f"its {cost} is {phrases.number(reached, digits)}, against {optimum} at the optimum"


def _candidates(descent: Descent, result: Result) -> Iterator[Fix]:
    """Changes that may work, the smallest first."""
    problem = result.design.problem
    outlook = survey(descent, problem)
    automatic = replace(descent, learning_rate=None)
    if outlook is None:
        yield Fix("Use the automatic rate", automatic, "use the automatic learning rate")
    elif outlook.best_steps <= descent.iterations:
        rate = phrases.number(outlook.best_rate)
        best = replace(descent, learning_rate=outlook.best_rate)
        yield Fix(f"Use {rate}", best, f"use learning rate {rate}")
    if not descent.standardise:
        remedy = "standardise the features, with the automatic learning rate"
        yield Fix("Standardise features", _standardised(descent), remedy)
    if isinstance(descent, SGD):
        calm = replace(descent, learning_rate=None, batch_size=None, decay=None)
        if outlook or calm != automatic:
            yield Fix("Use automatic settings", calm, "use the automatic rate, batches and decay")

    needed = expected_steps(descent, result) if is_linear(descent) else 5 * descent.iterations
    stalled = result.solution.status is Status.NOT_CONVERGED
    jitters = isinstance(descent, SGD) and pace(descent, result) is Pace.OSCILLATES
    if stalled and not jitters and (steps := _allowance(needed)):
        longer = replace(descent, iterations=steps)
        yield Fix(f"Run {steps:,} steps", longer, f"allow {steps:,} iterations")
    elif outlook and (steps := _allowance(outlook.best_steps)) > descent.iterations:
        rate = phrases.number(outlook.best_rate)
        both = replace(descent, learning_rate=outlook.best_rate, iterations=steps)
        remedy = f"use learning rate {rate} for {steps:,} iterations"
        yield Fix(f"Use {rate} for {steps:,} steps", both, remedy)
    if stalled and descent.standardise and not isinstance(descent, Momentum):
        yield Fix("Switch to momentum", _as_momentum(descent), "switch to momentum")


def _combinations(descent: Descent, problem: Problem) -> Iterator[Fix]:
    """Where no one change is enough: scaled features, with more steps, momentum or both."""
    scaled = descent if descent.standardise else _standardised(descent)
    first = [] if descent.standardise else [("standardise", "standardise the features")]
    attempts = [(replace(scaled, learning_rate=None), first)]
    if (momentum := _as_momentum(scaled)) != attempts[0][0]:
        attempts.append((momentum, [*first, ("use momentum", "use momentum")]))
    for solver, changes in attempts:
        needed = 5.0 * solver.iterations
        if is_linear(solver):
            needed = forecast(solver, problem, np.array([solver.rate_for(problem)])).steps[0]
        if not (steps := _allowance(needed)):
            continue
        if steps > solver.iterations:
            solver = replace(solver, iterations=steps)
            changes = [*changes, (f"run {steps:,} steps", f"allow {steps:,} iterations")]
        if changes:
            label, remedy = map(phrases.listing, zip(*changes, strict=True))
            yield Fix(label.capitalize(), solver, f"{remedy}, with the automatic learning rate")


def _standardised(descent: Descent) -> Descent:
    """The rate and the start go, as they were meant for other units."""
    return replace(descent, standardise=True, learning_rate=None, start=None)


def _as_momentum(descent: Descent) -> Momentum:
    """Automatic in all but the course's conventions."""
    conventions = {name: getattr(descent, name) for name in CONVENTIONS}
    return Momentum(iterations=max(descent.iterations, Momentum.iterations), **conventions)


def _allowance(steps: float) -> int:
    """The next round number of iterations, or 0 if that is past the limit."""
    allowed = round_numbers(10, limits.ITERATIONS)
    return int(next(iter(allowed[allowed >= steps]), 0))


def _works(fix: Solver, failed: Descent, problem: Problem) -> bool:
    assert isinstance(fix, Descent)
    # A shorter trial will do: a run that arrives early does so however many steps it is allowed.
    while not is_affordable(fix, problem) and SHORTEST_TRIAL < fix.iterations <= failed.iterations:
        fix = replace(fix, iterations=fix.iterations // 2)
    return fix != failed and is_affordable(fix, problem) and fix.solve(problem).status is Status.OK


def _rate(result: Result) -> float:
    return result.solution.learning_rate or 0.0
