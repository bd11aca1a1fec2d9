"""A descent as its update rule sees it: the settings in use, and every step."""

from typing import Any

import numpy as np
import pandas as pd

from mlr_app import phrases
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.solvers.kinds import Family, kind_of, names_in, settings_of
from mlr_app.analysis.solvers.settings import COST_NAMES, SCALING_NAMES, SETTINGS
from mlr_app.errors import InputError
from mlr_core import Cost, Descent, History


def run_of(result: Result) -> tuple[Descent, History]:
    """The descent and its steps. Any other solver is refused."""
    if result.descent is None or result.solution.history is None:
        descents = names_in(Family.DESCENT)
        raise InputError(
            f"{kind_of(result.solver).title} takes no steps, so it has no history. "
            f"Only {phrases.listing(descents)} do: choose the solver {descents[0]}."
        )
    return result.descent, result.solution.history


def moving_names(result: Result) -> list[str]:
    """Of the coefficients that the descent moves, in the order of its start and its history."""
    names = result.design.encoding.names
    return [names[parameter] for parameter in run_of(result)[1].scaler.free]


def history_table(result: Result) -> pd.DataFrame:
    """`step`, `cost` and the coefficients. A term whose name is taken gets " (term)" after it."""
    history = run_of(result)[1]
    headers = dict.fromkeys(["step", "cost", "intercept"])
    for parameter, name in zip(history.scaler.free, moving_names(result), strict=True):
        while parameter and name in headers:
            name += " (term)"
        headers[name] = None
    if not result.design.spec.intercept:
        del headers["intercept"]
    table = pd.DataFrame(np.column_stack([history.cost, history.positions]), columns=[*headers][1:])
    return table.reset_index(names="step")


def least_cost(result: Result, cost: Cost) -> float:
    """A descent's cost at the optimum, in the target's own units."""
    mse = 0.0 if result.is_perfect else result.rss / result.design.problem.total_weight
    return mse if cost == "mse" else mse / 2


def settings_in_use(result: Result) -> dict[str, Any]:
    """The descent's settings, with each automatic one as the number that it came to."""
    descent, problem = run_of(result)[0], result.design.problem
    settings = settings_of(descent)
    for name in settings:
        if automatic := SETTINGS[name].automatic:
            settings[name] = automatic(descent, problem)
    start = tuple(descent.start_for(problem).tolist())
    return settings | {"learning_rate": result.solution.learning_rate, "start": start}


def written_settings(result: Result) -> dict[str, str]:
    """The same under their labels, as a person would write them."""
    descent, settings = run_of(result)[0], settings_in_use(result)
    del settings["standardise"]
    settings |= {
        "scaling": SCALING_NAMES[scaling_of(descent)],
        "cost": COST_NAMES[descent.cost],
        "start": written_start(settings["start"]),
    }
    return {SETTINGS[name].label: _written(value) for name, value in settings.items()}


def written_start(start: tuple[float, ...]) -> str:
    return phrases.shorten(", ".join(f"{value:g}" for value in start)) if any(start) else "zeros"


def scaling_of(descent: Descent) -> str:
    """A key of `SCALING_NAMES`."""
    return descent.scaling if descent.standardise else "none"


def scaled_by(scaling: str) -> dict[str, Any]:
    """The settings that a key of `SCALING_NAMES` stands for."""
    is_scaled = scaling != "none"
    return {"standardise": is_scaled, "scaling": scaling if is_scaled else "standard"}


def _written(value: str | float) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if isinstance(value, str) else phrases.number(value)
