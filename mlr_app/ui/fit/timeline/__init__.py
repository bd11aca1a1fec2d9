"""The animated heart of the Fit page. Python works out every frame; `web/` only draws them."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import streamlit as st

from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.design.features import Feature
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.lab.contours import Contours
from mlr_app.analysis.lab.runs import chosen_run, iteration_stops, look_ahead, nearby_runs
from mlr_app.analysis.lab.scene import Scene
from mlr_app.analysis.solvers.kinds import Family, kind_of
from mlr_app.figures.scene import scene_data
from mlr_app.figures.style import CONFIG
from mlr_app.figures.timeline import COLOURS, Views, slider_data
from mlr_app.memo import remembered
from mlr_app.ui.components import component
from mlr_app.ui.fit.view_controls import colouring
from mlr_app.ui.session import workspace
from mlr_app.ui.widgets import attempt
from mlr_app.ui.workspace import Workspace
from mlr_core import Descent

WEB = Path(__file__).with_name("web")


def timeline(data: dict[str, Any]) -> None:
    answered = {"answered": st.session_state.get("timeline answered")}
    component(WEB / "timeline.js")(key="timeline", data=data | answered, on_tuned_change=_tune)


def step_table(headings: list[str], rows: dict[int, list[list[str]]]) -> None:
    """A table that shows, of the rows given for each step, those of the timeline's step."""
    component(WEB / "step-table.js")(key="step-table", data={"headings": headings, "rows": rows})


def timeline_data(current: Workspace) -> dict[str, Any]:
    """Each part is worked out again only when what it shows changes, and then gets a new id."""
    analysis, view = current.analysis, current.choices.view
    result, optimum = analysis.result, analysis.at_optimum
    scene = _scene(optimum, view.axes)
    views = Views(scene, Contours.of(result, view.coefficients))
    data: dict[str, Any] = {
        "story": _story(result),
        "colours": COLOURS,
        "config": CONFIG | {"displayModeBar": False},
        "scene": _scene_data(scene, colouring(view, optimum.result), view.sticks, view.ghost),
        "contours": views.contour_data(result),
        "equation": views.equation_data(),
        "run": views.run_data(chosen_run(result)),
    }
    if descent := result.descent:
        # Neither slider alters the nearby runs, so that letting go of one is quick.
        reach = look_ahead(descent, result.design.problem)
        family = reach and replace(reach, learning_rate=None)
        data["sliders"] = slider_data(descent, result)
        data["fan"] = _nearby(optimum, views, family, iteration_stops(descent).tolist())
    return data


@remembered()
def _scene(optimum: Analysis, axes: tuple[str, ...]) -> Scene:
    return Scene.of(optimum.result, axes)


@remembered()
def _scene_data(scene: Scene, colour: Feature | str, sticks: bool, ghost: bool) -> dict[str, Any]:
    return scene_data(scene, colour, sticks, ghost) | {"id": uuid4().hex}


@remembered()
def _story(result: Result) -> str:
    return uuid4().hex


@remembered()
def _nearby(
    optimum: Analysis, views: Views, descent: Descent | None, stops: list[int]
) -> list[Any]:
    runs = nearby_runs(descent, optimum.design.problem, np.array(stops)) if descent else []
    return [views.run_data(run) for run in runs]


def _tune() -> None:
    if change := st.session_state.timeline.tuned:
        st.session_state["timeline answered"] = change["serial"]
        if kind_of(workspace().solver).family is Family.DESCENT:
            attempt(partial(workspace().tune, **change["settings"]))
