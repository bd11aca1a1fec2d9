"""What the timeline's charts show: their axes, the colours, sticks and the exact surface."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from mlr_app.analysis.design import Design
from mlr_app.analysis.features import Feature
from mlr_app.analysis.lab.contours import Contours, coefficient_names
from mlr_app.analysis.lab.scene import Scene, rank
from mlr_app.analysis.result import Result
from mlr_app.figures.scene import LEVEL_COLOURS
from mlr_app.ui.widgets import bound
from mlr_app.ui.workspace import Workspace

CHOICE_WIDTH = 190  # in rows, so that the menu hides little of the charts


@dataclass(frozen=True)
class View:
    """A choice that is empty, or no longer suits the model, gives way to the default."""

    axes: tuple[str, ...] = ()
    coefficients: tuple[str, ...] = ()
    colour: str = ""
    sticks: bool = False
    ghost: bool = True

    def colour_title(self, settled: Result) -> str:
        """By default, the category that matters most, of those with a colour for each level."""
        choices = _colourings(settled.design)
        if self.colour in choices:
            return self.colour
        ranks = {
            title: rank(settled, by)
            for title, by in choices.items()
            if isinstance(by, Feature) and len(by.levels) <= len(LEVEL_COLOURS)
        }
        return min(ranks, key=ranks.__getitem__, default="Nothing")

    def colour_in(self, settled: Result) -> Feature | str:
        return _colourings(settled.design)[self.colour_title(settled)]


def view_of(current: Workspace) -> View:
    view: View = current.extras.get("view", View())
    return view


def view_controls(current: Workspace) -> None:
    view, design = view_of(current), current.design

    def field(name: str, value: object) -> dict[str, Any]:
        return bound(f"view {name}", value, partial(_change, current, name))

    with st.popover("View", icon=":material/visibility:", key="view", on_change="rerun") as menu:
        if not menu.open:
            return
        scene, contour_map = (st.container(horizontal=True, width="content") for _ in range(2))
        with scene:
            if len(features := design.spec.features) > 2:
                axes = [axis.feature.name for axis in Scene.of(current.settled, view.axes).axes]
                _pair(current, "axes", ("First 3D axis", "Second 3D axis"), features, axes)
            colour = field("colour", view.colour_title(current.settled))
            st.selectbox("Colour the points by", _colourings(design), width=CHOICE_WIDTH, **colour)
        with contour_map:
            names = coefficient_names(current.result)
            if len(names) > 2 and (contours := Contours.of(current.result, view.coefficients)):
                labels = ("Contours across", "Contours up")
                _pair(current, "coefficients", labels, names, contours.names)
            with st.container(width=CHOICE_WIDTH, gap="xxsmall"):
                st.toggle("Residual sticks", **field("sticks", view.sticks))
                st.toggle("Exact fit, as a ghost", **field("ghost", view.ghost))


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
        _change(current, name, tuple(changed if len(set(changed)) == 2 else reversed(pair)))

    for place, label in enumerate(labels):
        choice = bound(label, pair[place], partial(choose, place))
        st.selectbox(label, options, width=CHOICE_WIDTH, **choice)


def _change(current: Workspace, name: str, value: Any) -> None:
    current.extras["view"] = replace(view_of(current), **{name: value})


def _colourings(design: Design) -> dict[str, Feature | str]:
    categories = {f"Level of {each.name}": each for each in design.encoding.features if each.levels}
    return {"Nothing": "", "Residual": "residual", **categories}
