"""Solvers, and learning rates, side by side on the same rows."""

import time
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlr_app import phrases
from mlr_app.analysis.design.matrix import Design
from mlr_app.analysis.lab.history import scaling_of
from mlr_app.analysis.solvers.kinds import SOLVERS, kind_of
from mlr_app.analysis.solvers.settings import SCALING_NAMES
from mlr_app.memo import remembered
from mlr_core import Descent, FitError, Problem, Solution, Solver, Status, Sweep
from mlr_core.advice import is_affordable, is_linear

SWEPT_RATES = np.geomspace(1e-4, 30, 48)  # as multiples of the solver's default rate
NEAR_THE_LIMIT = 1 - np.append(np.geomspace(0.3, 1e-4, 15), 0)  # as multiples of it


@dataclass(frozen=True, eq=False)
class Entrant:
    solver: Solver
    solution: Solution | None
    seconds: float = np.nan
    refusal: str = ""

    @property
    def title(self) -> str:
        return kind_of(self.solver).title


@remembered(len(SOLVERS))
def enter(design: Design, solver: Solver) -> Entrant:
    """Time a solver from the bare rows, with nothing that another has already worked out."""
    started = time.perf_counter()
    try:
        solution = solver.solve(design.problem_of(design.training))
    except FitError as error:
        return Entrant(solver, None, refusal=str(error))
    return Entrant(solver, solution, time.perf_counter() - started)


def standings(problem: Problem, entrants: list[Entrant]) -> pd.DataFrame:
    """Distance is from the exact slopes, standardised, as a share of their size."""
    scale = problem.standardised.scale[:-1]
    exact = problem.optimum.parameters[1:] * scale
    exact = exact if problem.has_enough_rows else exact * np.nan  # it is one of many
    rows = []
    for entrant in entrants:
        row: dict[str, object] = {"solver": entrant.title, "outcome": "refused"}
        row["detail"] = entrant.refusal
        if solution := entrant.solution:
            gap = np.hypot.reduce(solution.parameters[1:] * scale - exact, initial=0.0)
            row |= {
                "outcome": solution.status.replace("_", " "),
                "steps": len(solution.history.loss) - 1 if solution.history else None,
                "milliseconds": 1000 * entrant.seconds,
                "distance": gap / (np.hypot.reduce(exact, initial=0.0) or 1),
                "detail": _settings(entrant.solver, solution),
            }
        rows.append(row)
    columns = ["solver", "outcome", "steps", "milliseconds", "distance", "detail"]
    return pd.DataFrame(rows, columns=columns)


@remembered(len(SOLVERS))
def sweep(problem: Problem, descent: Descent) -> Sweep | None:
    """Where the descent ends at each rate. None if that would take too long."""
    if not is_affordable(descent, problem, len(SWEPT_RATES)):
        return None
    rates = SWEPT_RATES * descent.rate_for(problem)
    if is_linear(descent):
        rates = np.union1d(rates, NEAR_THE_LIMIT * descent.rate_limit(problem))
    else:  # no formula gives the limit, so look more closely where the runs start to diverge
        statuses = np.array(descent.fan(problem, rates, []).statuses)
        last = np.flatnonzero(statuses != Status.DIVERGED).max(initial=0)
        rates = np.union1d(rates, np.geomspace(rates[last], rates[last:][:2][-1], 24))
    return descent.fan(problem, rates, [0, descent.iterations])


def _settings(solver: Solver, solution: Solution) -> str | None:
    if isinstance(solver, Descent):
        said = [f"learning rate {phrases.number(solution.learning_rate or 0, 3)}"]
        if (scaling := scaling_of(solver)) != "standard":
            said.append(SCALING_NAMES[scaling])
        if solver.cost == "mse":
            said.append("MSE as cost")
        if solver.start:
            said.append("your start")
        return ", ".join(said)
    if solution.alpha:
        return f"alpha {phrases.number(solution.alpha, 3)}"
    return None
