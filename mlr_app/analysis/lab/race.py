"""Solvers, and learning rates, side by side on the same rows."""

import time
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlr_app import phrases
from mlr_app.analysis.design.matrix import Design
from mlr_app.analysis.solvers.kinds import SOLVERS, kind_of
from mlr_app.memo import remembered
from mlr_core import Descent, FitError, Problem, Solution, Solver, Sweep
from mlr_core.advice import is_affordable

SWEPT_RATES = np.geomspace(1e-4, 30, 48)  # as multiples of the solver's default rate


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
    return descent.fan(problem, SWEPT_RATES * descent.rate_for(problem), [0, descent.iterations])


def _settings(solver: Solver, solution: Solution) -> str:
    if isinstance(solver, Descent):
        scaling = "" if solver.standardise else ", unscaled"
        return f"learning rate {phrases.number(solution.learning_rate or 0, 3)}{scaling}"
    if solution.alpha:
        return f"alpha {phrases.number(solution.alpha, 3)}"
    return ""
