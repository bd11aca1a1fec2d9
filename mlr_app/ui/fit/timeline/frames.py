"""All that the timeline's script is sent. Each part is worked out only when it changes."""

from contextlib import suppress
from typing import Any
from uuid import uuid4

import numpy as np

from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.design.features import Feature
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.lab import runs
from mlr_app.analysis.lab.contours import Contours
from mlr_app.analysis.lab.scene import Scene
from mlr_app.analysis.lab.shrinkage import Constraint, Shrinkage, shrinkage
from mlr_app.analysis.lab.starts import Handles, Starts
from mlr_app.analysis.solvers.kinds import suited
from mlr_app.figures.contours import constraint_data, contour_data
from mlr_app.figures.scene import scene_data, with_editing
from mlr_app.figures.sliders import descent_sliders, penalty_slider
from mlr_app.figures.style import CONFIG
from mlr_app.figures.timeline import COLOURS, KEPT_COLOURS, Views
from mlr_app.memo import remembered
from mlr_app.ui.fit.sandbox import editable_sandbox
from mlr_app.ui.fit.view_controls import colouring
from mlr_app.ui.workspace import Workspace
from mlr_core import Descent, FitError, Solver


def timeline_data(current: Workspace) -> dict[str, Any]:
    view, result = current.choices.view, current.analysis.result
    scene, by_hand = scene_of(current), is_by_hand(current)
    handles = Handles.of(scene, result.descent) if by_hand and result.descent else None
    colour = colouring(view, scene.optimum)
    ghost = view.ghost and not by_hand and (result.descent or not result.is_least_squares)
    drawn = _scene_data(scene, colour, view.sticks or by_hand, bool(ghost))

    if descent := result.descent:
        views = Views(scene, Contours.of(result, view.coefficients), cost=descent.cost)
        own = _descent_data(current, descent, views, handles)
    elif (l1_ratio := result.solution.objective.l1_ratio) is not None:
        path = shrinkage(result.design, l1_ratio)
        views = Views(scene, constraint=Constraint.of(path, view.coefficients))
        own = _penalty_data(result, path, views)
    else:
        views, own = Views(scene), {}
    if not by_hand and (sandbox := editable_sandbox(current)):
        drawn = with_editing(drawn, sandbox)
    run = runs.chosen_run(result)
    heights = views.heights(drawn["heights"], run, handles.vertices if handles else [])
    return own | {
        "story": _story(result),
        "subject": [current.name, *(axis["title"]["text"] for axis in drawn["axes"])],
        "colours": COLOURS,
        "config": CONFIG | {"displayModeBar": False},
        "scene": drawn | {"heights": heights},
        "equation": views.equation_data(),
        "run": views.run_data(run),
    }


def scene_of(current: Workspace) -> Scene:
    return _scene(current.analysis.at_optimum, current.choices.view.axes)


def is_by_hand(current: Workspace) -> bool:
    return current.choices.view.by_hand and current.analysis.result.descent is not None


def _descent_data(
    current: Workspace, descent: Descent, views: Views, handles: Handles | None
) -> dict[str, Any]:
    result, kept = current.analysis.result, current.choices.view.kept
    optimum, problem = current.analysis.at_optimum, result.design.problem
    stops = runs.iteration_stops(descent).tolist()
    data = {
        "sliders": descent_sliders(descent, result),
        "fan": _nearby(optimum, views, runs.fan_family(descent, problem), stops),
        "loss": views.loss_data(),
        "kept": _kept_data(result, views, kept),
        "canKeep": descent not in kept and len(kept) < runs.MOST_KEPT,
        "hasStart": descent.start is not None,
    }
    if views.contours:
        data["contours"] = contour_data(views.contours, descent, result)
        data["starts"] = _starts(optimum, views, descent)
    if handles:
        blend = views.blend_data(handles.starts, handles.starts.beginnings(descent, problem))
        data["hand"] = blend | {"vertices": handles.vertices}
    return data


def _penalty_data(result: Result, path: Shrinkage, views: Views) -> dict[str, Any]:
    return {
        "sliders": penalty_slider(path, result),
        "path": views.run_data(path.run),
        "constraint": views.constraint and constraint_data(views.constraint),
    }


def _kept_data(result: Result, views: Views, kept: tuple[Solver, ...]) -> list[dict[str, Any]]:
    design, shown = result.design, []
    descents = [each for each in (*kept, result.solver) if isinstance(each, Descent)]
    for descent, colour in zip(descents[:-1], KEPT_COLOURS, strict=False):
        with suppress(FitError):  # it was kept on other data
            place, usable = kept.index(descent), suited(descent, design)
            run = views.run_data(runs.kept_run(design, usable), only=("loss", "place"))
            title = runs.run_title(usable, design.problem, descents)
            shown.append({"place": place, "title": title, "colour": colour, "run": run})
    return shown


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
    problem = optimum.design.problem
    nearby = runs.nearby_runs(descent, problem, np.array(stops)) if descent else []
    return [views.run_data(run) for run in nearby]


@remembered()
def _starts(optimum: Analysis, views: Views, descent: Descent) -> dict[str, Any]:
    assert views.contours
    problem = optimum.design.problem
    starts = Starts.across(views.contours, descent.start_for(problem))
    return views.blend_data(starts, starts.runs(descent, problem))
