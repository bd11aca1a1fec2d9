"""The choice of solver, and those of its hyperparameters that are not the timeline's sliders."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from mlr_app import phrases
from mlr_app.analysis.result import Result
from mlr_app.analysis.solvers import METHODS, settings_of
from mlr_app.ui.widgets import bound
from mlr_app.ui.workspace import Workspace
from mlr_core import SGD, Momentum


@dataclass(frozen=True)
class Number:
    label: str
    meaning: str
    least: float
    most: float | None
    step: float


NUMBERS = {
    "momentum": Number("Momentum", "How much of its speed each step keeps.", 0.0, 1.0, 0.05),
    "beta1": Number("β₁", "How long the mean of the gradients remembers.", 0.0, 1.0, 0.05),
    "beta2": Number("β₂", "How long the mean of their squares remembers.", 0.0, 1.0, 0.001),
    "batch_size": Number("Batch size", "The rows behind each step.", 1, None, 1),
    "decay": Number("Decay", "Step t uses the rate ÷ (1 + decay × t).", 0.0, None, 0.01),
    "seed": Number("Seed", "Another seed deals the rows differently.", 0, None, 1),
    "alpha": Number("Penalty α", "How hard the coefficients are shrunk.", 0.0, None, 0.1),
    "l1_ratio": Number("L1 ratio", "0 is ridge, and 1 is lasso.", 0.0, 1.0, 0.1),
}
SWITCHES = {
    "nesterov": ("Nesterov", "Take the gradient where the momentum is about to land."),
    "standardise": ("Standardise", "Descend on columns scaled to mean 0 and deviation 1."),
}


def solver_controls(current: Workspace, result: Result | None) -> None:
    """`result` supplies the automatic values. There is none when the fit was refused."""
    method, settings = METHODS[current.solver_name], settings_of(current.solver)
    defaults, automatic = settings_of(method.default), _automatic(result) if result else {}

    def field(name: str) -> dict[str, Any]:
        def store(value: object) -> None:
            current.tune(**{name: defaults[name] if value is None else value})

        return bound(f"{current.solver_name} {name}", settings[name], store)

    st.selectbox(
        "Solver",
        METHODS,
        format_func=lambda name: METHODS[name].title,
        help=method.description,
        width=180,
        **bound("solver", current.solver_name, lambda name: setattr(current, "solver_name", name)),
    )
    for name, number in NUMBERS.items():
        if name in settings:
            can_be_automatic = defaults[name] is None
            st.number_input(
                number.label,
                number.least,
                number.most,
                value=None if can_be_automatic else "min",
                step=number.step,
                format="%d" if isinstance(number.step, int) else "%g",
                placeholder=f"auto {automatic.get(name, '')}",
                help=number.meaning + can_be_automatic * " Clear it for the automatic value.",
                width=112 if can_be_automatic else 80,
                **field(name),
            )
    for name, (label, meaning) in SWITCHES.items():
        if name in settings:
            st.toggle(label, help=meaning, **field(name))


def _automatic(result: Result) -> dict[str, str]:
    solver, problem = result.solver, result.design.problem
    values = {"alpha": result.solution.alpha or 0}
    if isinstance(solver, Momentum):
        values = {"momentum": solver.momentum_for(problem)}
    elif isinstance(solver, SGD):
        values = {"batch_size": solver.batch_size_for(problem), "decay": solver.decay_for(problem)}
    return {name: phrases.number(value, 3) for name, value in values.items()}
