"""Compare: which solver, learning rate or penalty?"""

from dataclasses import replace
from functools import partial

import streamlit as st

from mlr_app import phrases
from mlr_app.analysis.lab.race import Entrant, enter, standings, sweep
from mlr_app.analysis.solvers.kinds import SOLVERS, Family, names_in, suited
from mlr_app.figures.race import path_chart, race_chart, sweep_chart, validation_chart
from mlr_app.ui.session import workspace
from mlr_app.ui.widgets import bound, show_chart
from mlr_core import Descent, Penalised

current = workspace()
with st.spinner("Preparing the rows"):
    design = current.analysis.design
    problem = design.problem
solvers = {name: suited(current.choices.solver_named(name), design) for name in SOLVERS}
methods = names_in(Family.EXACT)
race, rates, penalties = st.tabs(
    ["Solver race", "Learning rates", "Penalties"], key="compare tab", on_change="rerun"
)


def run(names: list[str]) -> list[Entrant]:
    entrants, status = [], st.container()
    for name in names:
        with status, st.spinner(f"Running {SOLVERS[name].title}"):
            entrants.append(enter(design, solvers[name]))
    return entrants


def show_standings(entrants: list[Entrant]) -> None:
    number = partial(st.column_config.NumberColumn, alignment="left")
    st.dataframe(
        standings(problem, entrants).dropna(axis=1, how="all"),
        hide_index=True,
        height="content",
        placeholder="",
        column_config={
            "solver": "Solver",
            "outcome": "Outcome",
            "steps": number("Steps", format="localized"),
            "milliseconds": number(
                "Time", format="%.1f ms", help="One run on this server, from the bare rows."
            ),
            "distance": number(
                "Distance from exact",
                format="%.1e",
                help="Between the standardised slopes, as a share of the exact ones' size.",
            ),
            "detail": "Settings",
        },
    )


if race.open:
    with race:
        entrants = run([name for name in SOLVERS if name not in methods[1:]])
        st.caption(
            "Lower and further left is better. An exact solver arrives at the dotted line, in one "
            "pass. Each solver runs with its settings from the Fit page."
        )
        show_chart(race_chart(problem, entrants), "race")
        show_standings(entrants)
        with st.expander("The exact methods", key="exact methods", on_change="rerun") as fold:
            if fold.open:
                st.caption("They seek the same answer, and differ in time and in the digits kept.")
                show_standings(run(methods))

if rates.open:
    with rates, st.spinner("Trying the rates"):
        sweeps = {
            SOLVERS[name].title: sweep(problem, solver)
            for name, solver in solvers.items()
            if isinstance(solver, Descent)
        }
        st.caption(
            "Where each descent ends within its iterations. On the left it is too slow; beyond "
            "its cross, it diverges. The dotted line is the optimum."
        )
        show_chart(
            sweep_chart(problem, {title: runs for title, runs in sweeps.items() if runs}), "sweep"
        )
        if slow := phrases.listing(title for title, runs in sweeps.items() if not runs):
            st.caption(f"Too slow to try at every rate: {slow}. Fewer iterations would help.")

if penalties.open:
    with penalties:
        choices = {name: each for name, each in solvers.items() if isinstance(each, Penalised)}
        name = current.choices.view.penalty
        controls = st.container(horizontal=True, vertical_alignment="center")
        controls.segmented_control(
            "Penalty",
            list(choices),
            format_func=lambda each: SOLVERS[each].title,
            required=True,
            label_visibility="collapsed",
            **bound("penalty", name, lambda new: current.change_view(penalty=new)),
        )
        with st.spinner("Cross-validating"):
            path = choices[name].path(problem)
        # The number itself would suit only this model: a logged target needs a far smaller one.
        chosen = replace(choices[name], alpha=None)
        adopted = current.solver == chosen
        best = phrases.number(path.best_alpha, 3)
        alpha = f"{SOLVERS[name].title.lower()} with the best alpha (now {best})"
        controls.button(
            f"Using {alpha}" if adopted else f"Use {alpha}",
            type="primary",
            disabled=adopted,
            on_click=current.use_solver,
            args=(chosen,),
        )
        st.caption(
            "A larger penalty pulls the coefficients towards zero. The dotted line marks the one "
            "that best predicts rows left out of the fit, in 10-fold cross-validation."
        )
        left, right = st.columns(2)
        with left:
            show_chart(path_chart(design, path), "path")
        with right:
            show_chart(validation_chart(path), "validation")
