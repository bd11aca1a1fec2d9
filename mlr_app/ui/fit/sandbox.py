"""The sidebar's controls for the sandbox."""

from dataclasses import replace
from typing import Any

import streamlit as st

from mlr_app.analysis.lab.sandbox import BOUNDS, FEATURES, TARGET, Sandbox
from mlr_app.ui.samples import SANDBOX
from mlr_app.ui.widgets import bound
from mlr_app.ui.workspace import Workspace

STEPS = {"rows": 1, "noise": 0.1, "correlation": 0.01, "curvature": 0.05, "outliers": 1}


def sandbox_controls(current: Workspace) -> None:
    sandbox = current.choices.sandbox

    def change(**changes: Any) -> None:
        current.choose(sandbox=replace(current.choices.sandbox, **changes))

    def choose_features(count: int) -> None:
        current.choose_target(TARGET)
        change(features=count)
        current.choose_features(list(FEATURES[:count]))

    def slider(name: str, step: float) -> None:
        choice = bound(f"sandbox {name}", getattr(sandbox, name), lambda new: change(**{name: new}))
        st.slider(name.capitalize(), *BOUNDS[name], step=step, **choice)

    st.segmented_control(
        "Features to generate",
        [1, 2],
        format_func={1: "One feature", 2: "Two"}.__getitem__,
        required=True,
        label_visibility="collapsed",
        width="stretch",
        **bound("sandbox features", sandbox.features, choose_features),
    )
    for name, step in STEPS.items():
        if name != "correlation" or sandbox.features > 1:
            slider(name, step)
    afresh = {"seed": sandbox.seed + 1, "placed": (), "removed": ()}
    st.button(
        "New points", icon=":material/casino:", width="stretch", on_click=change, kwargs=afresh
    )


def editable_sandbox(current: Workspace) -> Sandbox | None:
    """The sandbox, if the picture is of its points as they are, so that they can be dragged."""
    if current.sample != SANDBOX or current.choices.sandbox.features > 1:
        return None
    encoding = current.analysis.design.encoding
    drawn = [(each.label, each.levels) for each in (*encoding.features, encoding.target)]
    return current.choices.sandbox if drawn == [(FEATURES[0], ()), (TARGET, ())] else None
