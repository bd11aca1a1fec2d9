"""The choice of solver, and those of its hyperparameters that are not the timeline's sliders."""

import streamlit as st

from mlr_app import phrases
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.solvers.kinds import SOLVERS, kind_of, settings_of
from mlr_app.analysis.solvers.settings import CONVENTIONS, SETTINGS
from mlr_app.ui.widgets import bound
from mlr_app.ui.workspace import Workspace

ON_THE_TIMELINE = ("learning_rate", "iterations")


def solver_controls(current: Workspace, result: Result | None) -> None:
    """`result` supplies the automatic values. There is none when the fit was refused."""
    name = current.choices.solver_name
    st.selectbox(
        "Solver",
        SOLVERS,
        format_func=lambda each: SOLVERS[each].title,
        help=SOLVERS[name].description,
        width=180,
        **bound("solver", name, lambda new: current.choose(solver_name=new)),
    )
    elsewhere = (*ON_THE_TIMELINE, *CONVENTIONS)
    own = [each for each in settings_of(current.solver) if each not in elsewhere]
    for setting in sorted(own, key=lambda each: SETTINGS[each].type is bool):
        _control(current, setting, result)


def _control(current: Workspace, name: str, result: Result | None) -> None:
    solver, setting = current.solver, SETTINGS[name]
    default = settings_of(kind_of(solver).default)[name]
    choice = bound(
        f"{current.choices.solver_name} {name}",
        settings_of(solver)[name],
        lambda new: current.tune(**{name: default if new is None else new}),
    )
    if setting.type is bool:
        st.toggle(setting.label, help=setting.help, **choice)
        return
    in_use = default
    if result and setting.automatic and settings_of(solver)[name] is None:
        in_use = setting.automatic(solver, result.design.problem)
    st.number_input(
        setting.label,
        setting.least,
        setting.most,
        value=None,
        step=setting.step,
        format="%d" if setting.type is int else "%g",
        placeholder="auto" if in_use is None else f"auto {phrases.number(in_use, 3)}",
        help=f"{setting.help} Clear it for the default.",
        width=112,
        **choice,
    )
