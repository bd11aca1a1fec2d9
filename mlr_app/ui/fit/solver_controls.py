"""The choice of solver, and those of its hyperparameters that are not the timeline's sliders."""

from dataclasses import replace

import streamlit as st

from mlr_app import phrases
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.solvers.kinds import SOLVERS, Family, kind_of, names_in, settings_of
from mlr_app.analysis.solvers.settings import CONVENTIONS, SETTINGS
from mlr_app.ui.widgets import bound
from mlr_app.ui.workspace import Workspace
from mlr_core import Descent

ON_THE_TIMELINE = ("learning_rate", "iterations", "alpha")
METHODS = names_in(Family.EXACT)
MENU = {name: kind.title for name, kind in SOLVERS.items() if name not in METHODS[1:]} | {
    METHODS[0]: "Exact least squares"
}


def solver_menu(current: Workspace) -> None:
    """The exact solvers are one entry, and their method is among its settings."""
    name = current.choices.solver_name
    st.selectbox(
        "Solver",
        MENU,
        format_func=MENU.__getitem__,
        label_visibility="collapsed",
        width=180,
        **bound("solver", name if name in MENU else METHODS[0], lambda new: _switch(current, new)),
    )


def solver_settings(current: Workspace, result: Result | None) -> None:
    """`result` supplies the automatic values. There is none, and no slider, for a refused fit."""
    name = current.choices.solver_name
    st.markdown(f"**{SOLVERS[name].title}.** {SOLVERS[name].description}")
    if name in METHODS:
        st.segmented_control(
            "Method",
            METHODS,
            format_func=lambda each: "Automatic" if each == METHODS[0] else SOLVERS[each].title,
            required=True,
            **bound("method", name, lambda new: current.choose(solver_name=new)),
        )
    elsewhere = (*CONVENTIONS, *(ON_THE_TIMELINE if result else ()))
    own = [each for each in settings_of(current.solver) if each not in elsewhere]
    if own:
        with st.container(horizontal=True, vertical_alignment="bottom", key="solver-settings"):
            for setting in sorted(own, key=lambda each: SETTINGS[each].type is bool):
                _control(current, setting, result)


def _switch(current: Workspace, name: str) -> None:
    """Descents that share their coordinates share their start, so that they can be compared."""
    old, new = current.solver, current.choices.solver_named(name)
    if (
        isinstance(old, Descent)
        and isinstance(new, Descent)
        and (old.standardise, old.scaling) == (new.standardise, new.scaling)
        and old.start != new.start
    ):
        current.use_solver(replace(new, start=old.start))
    else:
        current.choose(solver_name=name)


def _control(current: Workspace, name: str, result: Result | None) -> None:
    """A box is empty, and shows the default in grey, until the user gives it a value."""
    solver, setting = current.solver, SETTINGS[name]
    value, default = settings_of(solver)[name], settings_of(kind_of(solver).default)[name]
    stale = {"start": None} if name == "standardise" else {}  # it was in other units
    choice = bound(
        f"{current.choices.solver_name} {name}",
        None if value == default and setting.type is not bool else value,
        lambda new: current.tune(**{name: default if new is None else new}, **stale),
    )
    if setting.type is bool:
        st.toggle(setting.label, help=setting.help, **choice)
        return
    placeholder = "auto" if default is None else phrases.number(default)
    if result and setting.automatic and value is None:
        placeholder += f" {phrases.number(setting.automatic(solver, result.design.problem), 3)}"
    st.number_input(
        setting.label,
        setting.type(setting.least),
        setting.most,
        value=None,
        step=setting.type(setting.step) or 1,
        format="%d" if setting.type is int else "%g",
        placeholder=placeholder,
        help=f"{setting.help} Clear it for the default.",
        width=120,
        **choice,
    )
