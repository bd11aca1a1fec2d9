"""The animated heart of the Fit page. Python works out every frame; `web/` only draws them."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import streamlit as st

from mlr_app.analysis.lab.contours import Contours, is_standardised
from mlr_app.analysis.lab.runs import Run, chosen_run, iteration_stops, look_ahead, nearby_runs
from mlr_app.analysis.lab.scene import Scene
from mlr_app.figures.scene import scene_data
from mlr_app.figures.style import CONFIG
from mlr_app.figures.timeline import COLOURS, Views, slider_data
from mlr_app.ui.components import component
from mlr_app.ui.fit.view_controls import view_of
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


def run_of(current: Workspace) -> Run:
    return current.derive("run", current.result, partial(chosen_run, current.result))


def timeline_data(current: Workspace) -> dict[str, Any]:
    """Each part is worked out again only when what it shows changes, and then gets a new id."""
    result, settled, view = current.result, current.settled, view_of(current)
    solver, problem = result.solver, result.design.problem
    scene = current.derive("scene", (settled, view.axes), partial(Scene.of, settled, view.axes))
    contours = Contours.of(result, view.coefficients)
    frame = (scene, view.coefficients, contours and is_standardised(result))
    views = current.derive("views", frame, partial(Views, scene, contours))
    looks = (scene, view.colour_in(settled), view.sticks, view.ghost)

    data: dict[str, Any] = {
        "story": current.derive("story", result, _new_id),
        "colours": COLOURS,
        "config": CONFIG | {"displayModeBar": False},
        "scene": current.derive(
            "scene data", looks, lambda: scene_data(*looks) | {"id": _new_id()}
        ),
        "contours": current.derive("contour data", views, partial(views.contour_data, result)),
        "equation": current.derive("equation data", views, views.equation_data),
        "run": views.run_data(run_of(current)),
    }
    if isinstance(solver, Descent):
        # Neither slider alters the fan, so that letting go of one is quick.
        family = replace(solver, learning_rate=None, iterations=1)
        stops = iteration_stops(solver).tolist()
        reach = look_ahead(solver, problem)
        data["sliders"] = slider_data(solver, result)
        data["fan"] = current.derive(
            "fan data",
            (views, family, stops, reach and reach.iterations),
            lambda: [views.run_data(each) for each in nearby_runs(solver, problem)],
        )
    return data


def _tune() -> None:
    if change := st.session_state.timeline.tuned:
        st.session_state["timeline answered"] = change["serial"]
        if isinstance(workspace().solver, Descent):
            attempt(partial(workspace().tune, **change["settings"]))


def _new_id() -> str:
    return uuid4().hex
