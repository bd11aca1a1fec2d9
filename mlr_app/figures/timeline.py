"""Runs, contours and sliders, as data for the timeline's script to draw."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mlr_app import limits, phrases
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.lab.advice import pace
from mlr_app.analysis.lab.contours import Contours, coefficient_names, is_standardised
from mlr_app.analysis.lab.runs import Run, iteration_stops
from mlr_app.analysis.lab.scene import Scene
from mlr_app.analysis.wording.equation import digits_needed
from mlr_app.figures import style
from mlr_app.figures.scene import packed
from mlr_core import Descent
from mlr_core.advice import rate_ladder, survey

EQUATION_TERMS = 7
ROOM_FOR_NAMES = 120  # characters: more would crowd out the chart below the equation
LONGEST_NAME = 24
COLOURS = {
    "fit": style.BLUE,
    "optimum": style.GREEN,
    "held-out": style.PINK,
    "crawls": style.GREY,
    "converges": style.GREEN,
    "oscillates": style.ORANGE,
    "diverges": style.RED,
}


@dataclass(frozen=True)
class Views:
    """All that moves with a step. Each needs only a few numbers, however large the model."""

    scene: Scene
    contours: Contours | None

    def run_data(self, run: Run) -> dict[str, Any]:
        design, parameters = self.scene.optimum.design, run.parameters
        with np.errstate(all="ignore"):  # a diverging run may overflow
            tracks = {
                "mse": 2 * design.problem.loss(parameters)[:, None],
                "shape": self.scene.shape(parameters),
                "estimates": design.problem.to_raw(parameters)[:, self._terms[:EQUATION_TERMS]],
            }
            if design.held_out_problem:
                tracks["heldOut"] = 2 * design.held_out_problem.loss(parameters)[:, None]
            if self.contours:
                tracks["place"] = self.contours.place(parameters)
        return {
            "steps": run.steps.tolist(),
            "outlook": run.outlook,
            "tracks": {name: packed(track) for name, track in tracks.items()},
        }

    def equation_data(self) -> dict[str, Any]:
        optimum = self.scene.optimum
        encoding, hidden = optimum.design.encoding, len(self._terms[EQUATION_TERMS:])
        names = [encoding.names[term] if term else "" for term in self._terms[:EQUATION_TERMS]]
        if sum(map(len, names)) > ROOM_FOR_NAMES:
            names = [*map(_brief, names)]
        return {
            "target": encoding.target.label,
            "names": names,
            "digits": digits_needed(encoding, optimum.estimates),
            "rest": f"+ {phrases.count(hidden, 'more term')}" if hidden else "",
        }

    def contour_data(self, result: Result) -> dict[str, Any] | None:
        if (contours := self.contours) is None:
            return None
        standardised = is_standardised(result)
        caption = "Standardised" if standardised else "In your units"
        if others := [name for name in coefficient_names(result) if name not in contours.names]:
            rest = (
                phrases.shorten(others[0], 20) if len(others) == 1 else f"the other {len(others)}"
            )
            caption += f", with {rest} refitted at each point"
        return {
            "titles": [style.chart_text(_brief(name)) for name in contours.names],
            "optimum": contours.optimum.tolist(),
            "ellipses": contours.ellipses().tolist(),
            "caption": f"{caption}.",
        }

    @cached_property
    def _terms(self) -> np.ndarray:
        """Those that the equation writes out: all that have an estimate, unless it is absent."""
        optimum = self.scene.optimum
        absent = np.isnan(optimum.estimates) | (
            (not optimum.is_least_squares) & (optimum.estimates == 0)
        )
        absent[0] = not optimum.design.spec.intercept
        return np.flatnonzero(~absent) if not absent.all() else np.array([0])


def _brief(name: str) -> str:
    """Cut in the middle, because a term's level or power is at its end."""
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 9]}…{name[-8:]}"


def slider_data(descent: Descent, result: Result) -> dict[str, Any]:
    problem = result.design.problem
    outlook = survey(descent, problem)
    return {
        "rate": result.solution.learning_rate,
        "automatic": descent.learning_rate is None,
        "pace": pace(descent, result) or "",
        "rates": rate_ladder(descent, problem).tolist(),
        "paces": list(outlook.paces) if outlook else [],
        "best": outlook.best_rate if outlook else None,
        "iterations": descent.iterations,
        "stops": iteration_stops(descent).tolist(),
        "mostIterations": limits.ITERATIONS,
        "leastMse": float(np.nan_to_num(problem.residual_sum_of_squares / problem.total_weight)),
    }
