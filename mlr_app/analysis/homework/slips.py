"""The runs that a student's loop may have made: each convention, with and without the usual slips.

Every such loop has a gradient of the form `matrix @ theta - side`, so all run side by side.
"""

from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from mlr_app.analysis.lab.history import scaled_by, scaling_of
from mlr_app.analysis.solvers.settings import COST_NAMES
from mlr_core import Cost, Descent, Matrix, Problem, Vector
from mlr_core.inputs import Indices

SCALINGS = ("z-score", "none", "min-max", "standard")  # the commonest first
ROUND_RATES = {
    float(f"{lead}e{decade}"): surprise
    for decade in range(0, -11, -1)
    for lead, surprise in ((1, 1.2), (3, 1.5), (5, 1.5), (2, 1.6))
}
SLIP_SURPRISE = 1.6


@dataclass(frozen=True)
class Slip:
    name: str
    text: str
    gradient: float = 1.0  # a factor
    sums: str = ""  # "gradient" or "cost": which of them is not divided by the number of rows
    is_sample: bool = False
    holds_intercept: bool = False
    turns: tuple[float, int] | None = None  # the intercept's, and the gap between the slopes'


IN_TURN = (
    "Updates made one at a time",
    "Each coefficient is moved before the next one's gradient is taken. Compute the whole "
    "gradient first, then move them all.",
)
SLIPS = (
    Slip(
        "A factor of two",
        "The steps are twice as long as this cost and rate call for. Half the MSE has the "
        "gradient Xᵀ(Xθ − y)/m, with no 2 in it.",
        gradient=2,
    ),
    Slip(
        "A factor of two",
        "The steps are half as long as this cost and rate call for. Differentiating the square "
        "brings down a 2: the MSE has the gradient 2Xᵀ(Xθ − y)/m, and half the MSE Xᵀ(Xθ − y)/m.",
        gradient=0.5,
    ),
    Slip(
        "A missing 1/m",
        "The gradient is summed over the rows and not averaged, so each step is m times too "
        "long. Divide it by the number of rows.",
        sums="gradient",
    ),
    Slip(
        "A missing 1/m in the cost",
        "The cost is summed over the rows and not averaged. Divide it by the number of rows.",
        sums="cost",
    ),
    Slip(
        "A sample deviation",
        "The z-scores divide by the deviation with m − 1, as pandas' std() does. The fit is as "
        "good, but the numbers differ a little. NumPy's std(), or std(ddof=0), matches this page.",
        is_sample=True,
    ),
    Slip(
        "No intercept",
        "The intercept never moves. Add a column of ones to X, after scaling the features.",
        holds_intercept=True,
    ),
    *(Slip(*IN_TURN, turns=turns) for turns in product((-np.inf, np.inf), (1, 0))),
)


class Guess(NamedTuple):
    surprise: float  # how unlikely it is, in decimal digits that must agree to make up for it
    scaling: str
    cost: Cost
    rate: float
    slips: tuple[Slip, ...]
    start: tuple[float, ...]
    is_pasted: bool = False  # the start is the first pasted row, and so is rounded


def guesses(descent: Descent, problem: Problem, rate: float) -> list[Guess]:
    """The likeliest first: the descent itself. Another rate comes with one slip at most."""
    own, chosen = tuple(descent.start_for(problem).tolist()), descent.learning_rate is not None
    starts = {(1.0,) * len(own): 1.5, (0.0,) * len(own): 0.5, own: 0.0}
    rates = {each: odd + chosen for each, odd in ROUND_RATES.items()} | {rate: 0.0}
    found = []
    for (place, scaling), cost in product(enumerate(SCALINGS), COST_NAMES):
        unusual = (0.4 + place / 20) * (scaling != scaling_of(descent)) + (cost != descent.cost) / 3
        possible = [slip for slip in SLIPS if _can_occur(slip, scaling, descent, problem)]
        pairs = [pair for pair in combinations(possible, 2) if pair[0].name != pair[1].name]
        for slips in [(), *zip(possible), *pairs]:
            odd = unusual + SLIP_SURPRISE * len(slips)
            found += [
                Guess(odd + rates[each] + starts[start], scaling, cost, each, slips, start)
                for each, start in product(rates if len(slips) < 2 else [rate], starts)
            ]
    return sorted(found, key=lambda guess: guess.surprise)


def follow(descent: Descent, problem: Problem, runs: list[Guess], steps: Indices) -> Matrix:
    """Runs x steps x (the cost, the cost a step earlier, then each coefficient)."""
    terms = cache(lambda *choices: _terms(descent, problem, *choices))
    each = [terms(run.scaling, run.cost, run.slips) for run in runs]
    matrix, earlier, cost = (np.array(part) for part in zip(*each, strict=True))
    rates = np.array([[run.rate] for run in runs])
    # Moved in turn, a coefficient's gradient includes the moves of those before it.
    lagging = earlier.any(axis=(1, 2))
    for row in np.roll(range(matrix.shape[1]), -1):  # the intercept is first or last
        moved = np.einsum("rj,rjk->rk", earlier[lagging, row], matrix[lagging])
        matrix[lagging, row] -= rates[lagging] * moved

    points = np.array([[*run.start, -1] for run in runs])  # with -1, one product subtracts the side
    rule = descent.update_rule(problem, lambda _: np.einsum("rij,rj->ri", matrix, points))
    theta = points[:, :-1]
    state = np.zeros((descent.state_size, *theta.shape))
    wanted, kept = {*steps.tolist(), *(steps - 1).tolist()}, {}
    for step in range(steps[-1] + 1):
        if step in wanted:
            kept[step] = np.column_stack([np.einsum("rij,ri,rj->r", cost, points, points), theta])
        theta -= rule(step, theta, rates, state)
    rows = [np.insert(kept[at], 1, kept[max(at - 1, 0)][:, 0], axis=1) for at in steps.tolist()]
    return np.stack(rows, axis=1)


def _can_occur(slip: Slip, scaling: str, descent: Descent, problem: Problem) -> bool:
    if slip.is_sample:
        return scaling in ("z-score", "standard")
    if slip.turns:
        return not descent.state_size
    return problem.fit_intercept or not slip.holds_intercept


def _terms(
    descent: Descent, problem: Problem, scaling: str, cost: Cost, slips: tuple[Slip, ...]
) -> tuple[Matrix, Matrix, Matrix]:
    """The gradient as `[matrix, side]`, its part that sees earlier moves, and the cost's form."""
    space = replace(descent, cost=cost, **scaled_by(scaling)).coordinates(problem)
    origin, is_slope, rows = np.zeros(len(space.free)), space.free > 0, problem.summary.count
    side: Vector = -space.gradient(origin)
    at_origin = space.cost_at(space.excess(origin))
    form = np.block([[space.hessian, side[:, None]], [side, 2 * at_origin]])
    if any(slip.is_sample for slip in slips):
        shrink = np.where([*is_slope, scaling == "standard"], np.sqrt(1 - 1 / rows), 1)
        form *= np.outer(shrink, shrink)
    gradient, form, turns = form[:-1].copy(), form / 2, origin
    for slip in slips:
        gradient *= slip.gradient * (rows if slip.sums == "gradient" else 1)
        form *= rows if slip.sums == "cost" else 1
        if slip.holds_intercept:
            gradient[0] = 0
        if slip.turns:
            turns = np.where(is_slope, slip.turns[1] * space.free, slip.turns[0])
    return gradient, gradient[:, :-1] * np.greater.outer(turns, turns), form
