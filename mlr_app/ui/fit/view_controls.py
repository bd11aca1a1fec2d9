"""What the timeline's charts show: their axes, the colours, sticks and the exact surface."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from mlr_app.analysis.design.features import Feature
from mlr_app.analysis.design.matrix import Design
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.lab.contours import Contours, coefficient_names
from mlr_app.analysis.lab.scene import Scene, rank
from mlr_app.analysis.lab.shrinkage import Constraint, shrinkage
from mlr_app.figures.scene import LEVEL_COLOURS
from mlr_app.project.choices import View
from mlr_app.ui.widgets import bound
from mlr_app.ui.workspace import Workspace

CHOICE_WIDTH = 190  # in rows, so that the menu hides little of the charts


def colour_title(view: View, optimum: Result) -> str:
    """By default, the category that matters most, of those with a colour for each level."""
    choices = _colourings(optimum.design)
    if view.colour in choices:
        return view.colour
    ranks = {
        title: rank(optimum, by)
        for title, by in choices.items()
        if isinstance(by, Feature) and len(by.levels) <= len(LEVEL_COLOURS)
    }
    return min(ranks, key=ranks.__getitem__, default="Nothing")


def colouring(view: View, optimum: Result) -> Feature | str:
    return _colourings(optimum.design)[colour_title(view, optimum)]


def view_controls(current: Workspace) -> None:
    view, analysis = current.choices.view, current.analysis
    design, optimum = analysis.design, analysis.at_optimum.result

    def field(name: str, value: object) -> dict[str, Any]:
        return bound(f"view {name}", value, lambda new: current.change_view(**{name: new}))

    if len(features := [each.name for each in design.encoding.features]) > 2:
        axes = [axis.feature.name for axis in Scene.of(optimum, view.axes).axes]
        _pair(current, "axes", ("First 3D axis", "Second 3D axis"), features, axes)
    names, pair = _contour_choices(analysis.result, view)
    if len(names) > 2 and pair:
        _pair(current, "coefficients", ("Contours across", "Contours up"), names, pair)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        colour = field("colour", colour_title(view, optimum))
        st.selectbox("Colour the points by", _colourings(design), width=CHOICE_WIDTH, **colour)
        with st.container(width=CHOICE_WIDTH, gap="xxsmall"):
            st.toggle("Residual sticks", **field("sticks", view.sticks))
            st.toggle("Exact fit, as a ghost", **field("ghost", view.ghost))


def _contour_choices(result: Result, view: View) -> tuple[list[str], Sequence[str]]:
    """The coefficients that the contours could be over, and the two that they are."""
    if (l1_ratio := result.solution.objective.l1_ratio) is not None:
        path = shrinkage(result.design, l1_ratio)
        constraint = Constraint.of(path, view.coefficients)
        return path.names, constraint.names if constraint else ()
    contours = Contours.of(result, view.coefficients)
    return coefficient_names(result), contours.names if contours else ()


def _pair(
    current: Workspace,
    name: str,
    labels: tuple[str, str],
    options: Sequence[str],
    pair: Sequence[str],
) -> None:
    """Two choices that are never the same: picking the other's swaps them."""

    def choose(place: int, new: str) -> None:
        changed = [new if at == place else old for at, old in enumerate(pair)]
        current.change_view(**{name: tuple(changed if len(set(changed)) == 2 else reversed(pair))})

    with st.container(horizontal=True):
        for place, label in enumerate(labels):
            choice = bound(label, pair[place], partial(choose, place))
            st.selectbox(label, options, width=CHOICE_WIDTH, **choice)


def _colourings(design: Design) -> dict[str, Feature | str]:
    categories = {f"Level of {each.name}": each for each in design.encoding.features if each.levels}
    return {"Nothing": "", "Residual": "residual", **categories}
