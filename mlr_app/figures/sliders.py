"""The timeline's sliders: where each can rest, and what is known of each stop."""

from typing import Any

from mlr_app import limits
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.lab.advice import pace
from mlr_app.analysis.lab.runs import iteration_stops
from mlr_app.analysis.lab.shrinkage import Shrinkage
from mlr_core import Descent
from mlr_core.advice import rate_ladder, survey


def descent_sliders(descent: Descent, result: Result) -> dict[str, Any]:
    problem = result.design.problem
    outlook = survey(descent, problem)
    return {
        "learning_rate": {
            "value": result.solution.learning_rate,
            "automatic": descent.learning_rate is None,
            "stops": rate_ladder(descent, problem).tolist(),
            "note": pace(descent, result) or "",
            "notes": list(outlook.paces) if outlook else [],
            "best": outlook.best_rate if outlook else None,
        },
        "iterations": {
            "value": descent.iterations,
            "stops": iteration_stops(descent).tolist(),
            "most": limits.ITERATIONS,
        },
    }


def penalty_slider(path: Shrinkage, result: Result) -> dict[str, Any]:
    return {
        "alpha": {
            "value": result.solution.alpha,
            "automatic": result.solution.path is not None,
            "stops": path.alphas.tolist(),
            "note": path.describe(result.solution.parameters),
            "notes": [path.describe(fit) for fit in path.run.parameters],
        }
    }
