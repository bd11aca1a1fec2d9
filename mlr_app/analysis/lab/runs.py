"""The runs that the timeline can show, thinned: the chosen one, kept ones, and nearby rates'."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mlr_app import phrases
from mlr_app.analysis.design.matrix import Design
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.lab.advice import expected_steps, roughly
from mlr_app.analysis.solvers.kinds import kind_of, settings_of
from mlr_app.analysis.solvers.settings import SETTINGS
from mlr_app.memo import remembered
from mlr_core import Descent, History, Matrix, Problem, Status
from mlr_core.advice import RATES_SURVEYED, is_affordable, rate_ladder, round_numbers, survey

HORIZONS = (5_000, 2_000, 1_000)  # how far ahead the sliders see
FIRST_STEPS = 120  # all of these are kept; of the rest, pairs of neighbours
LATER_PAIRS = 140
FIRST_STEPS_NEARBY = 30
MOST_KEPT = 4


@dataclass(frozen=True, eq=False)
class Run:
    steps: np.ndarray
    parameters: Matrix  # one row for each of the steps
    outlook: str = ""  # how it ends, given enough iterations


def iteration_stops(descent: Descent) -> np.ndarray:
    """Where the Iterations slider can rest."""
    stops = round_numbers(1, max(HORIZONS[0], descent.iterations))
    return np.union1d(stops[stops % 1 == 0], descent.iterations).astype(int)


def look_ahead(descent: Descent, problem: Problem, horizons: Sequence[int]) -> Descent | None:
    """The descent, as far as the first horizon that a whole fan can afford. None if none can."""
    for horizon in (*horizons, descent.iterations):
        longer = replace(descent, iterations=max(horizon, descent.iterations))
        if is_affordable(longer, problem, RATES_SURVEYED):
            return longer
    return None


def fan_family(descent: Descent, problem: Problem) -> Descent | None:
    """What the nearby runs share. It seldom changes with a slider, so that letting go is quick."""
    covering = [horizon for horizon in sorted(HORIZONS) if horizon >= descent.iterations]
    reach = look_ahead(descent, problem, covering)
    return reach and replace(reach, learning_rate=None)


@remembered()
def chosen_run(result: Result) -> Run:
    """A descent that was cut short is carried on, so that its Iterations slider is live."""
    descent, problem, history = result.descent, result.design.problem, result.solution.history
    if history is None or descent is None:
        return Run(np.array([0]), result.solution.parameters[None])
    solution, longer = result.solution, look_ahead(descent, problem, HORIZONS)
    if longer and longer != descent and len(history.loss) > descent.iterations:
        solution = longer.solve(problem)
        history = solution.history or history
    outlook = _outlook(solution.status, len(history.loss) - 1, expected_steps(descent, result))
    return _recorded(descent, history, outlook)


@remembered(MOST_KEPT)
def kept_run(design: Design, descent: Descent) -> Run:
    history = descent.solve(design.problem).history
    assert history
    return _recorded(descent, history)


def run_title(descent: Descent, problem: Problem, beside: Sequence[Descent]) -> str:
    """The solver and its rate, and any other setting that tells it from the runs beside it."""
    settings, others = settings_of(descent), [settings_of(other) for other in beside]
    rate = descent.learning_rate or descent.rate_for(problem)
    said = [kind_of(descent).title, f"rate {phrases.number(rate, 3)}"]
    for name, value in settings.items():
        if name != "learning_rate" and any(each.get(name, value) != value for each in others):
            said.append(f"{SETTINGS[name].label.lower()} {_written(value)}")
    return ", ".join(said)


def _written(value: object) -> str:
    match value:
        case None:
            return "default"
        case bool():
            return "on" if value else "off"
        case tuple():
            numbers = [phrases.number(each, 2) for each in value[:3]]
            return f"({', '.join(numbers)}{', …' if value[3:] else ''})"
    return str(value)


def _recorded(descent: Descent, history: History, outlook: str = "") -> Run:
    last = len(history.loss) - 1
    later = np.geomspace(FIRST_STEPS, max(last, FIRST_STEPS), LATER_PAIRS).astype(int)
    steps = thinned(last, FIRST_STEPS, np.append(later, iteration_stops(descent)))
    return Run(steps, history.parameters_at(steps), outlook)


def nearby_runs(descent: Descent, problem: Problem, stops: np.ndarray) -> list[Run]:
    """One run for each rate of the ladder, of a descent that `fan_family` gave."""
    recorded = thinned(descent.iterations, FIRST_STEPS_NEARBY, stops)
    fan = descent.fan(problem, rate_ladder(descent, problem), recorded)
    foretold = survey(descent, problem)
    runs = []
    for place, (last, status) in enumerate(zip(fan.lengths, fan.statuses, strict=True)):
        kept = np.searchsorted(recorded, last) + 1  # the first record from the end on is the end
        outlook = _outlook(status, last, foretold.steps[place] if foretold else math.inf)
        runs.append(Run(np.minimum(recorded[:kept], last), fan.parameters[place, :kept], outlook))
    return runs


def thinned(last: int, first: int, later: np.ndarray) -> np.ndarray:
    """The first steps, then each later one with its neighbour, so that a zigzag still shows."""
    steps = np.unique(np.concatenate([np.arange(first), later - 1, later, [last]]))
    return steps[steps <= last]


def _outlook(status: Status, last: int, expected: float) -> str:
    if status is Status.OK:
        return f"Needs {phrases.count(last, 'step')}"
    if status is Status.DIVERGED:
        return "Never arrives"
    if math.isfinite(expected):
        return f"Needs {roughly(expected)}"
    return f"Not there after {phrases.count(last, 'step')}"
