"""Compare: which solver, learning rate or penalty?"""

from dataclasses import replace
from functools import partial

import streamlit as st

from mlr_app import phrases
from mlr_app.analysis.lab.race import enter, standings, sweep
from mlr_app.analysis.solvers.kinds import SOLVERS
from mlr_app.figures.race import path_chart, race_chart, sweep_chart, validation_chart
from mlr_app.ui.session import workspace
from mlr_app.ui.widgets import bound, show_chart
from mlr_core import Descent, Penalised

current = workspace()
with st.spinner("Preparing the rows"):
    design = current.analysis.design
    problem = design.problem
solvers = {name: current.choices.solver_named(name) for name in SOLVERS}
race, rates, penalties = st.tabs(
    ["Solver race", "Learning rates", "Penalties"], key="compare tab", on_change="rerun"
)

if race.open:
    with race:
        problem.require_enough_rows()
        entrants, status = [], st.container()
        for name, solver in solvers.items():
            with status, st.spinner(f"Running {SOLVERS[name].title}"):
                entrants.append(enter(design, solver))
        st.caption(
            "Lower and further left is better. Exact solvers arrive at the dotted line, in one "
            "pass. Each solver runs with its settings from the Fit page."
        )
        show_chart(race_chart(problem, entrants), "race")
        number = partial(st.column_config.NumberColumn, alignment="left")
        st.dataframe(
            standings(problem, entrants),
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
        chosen = replace(choices[name], alpha=path.best_alpha)
        adopted = current.solver == chosen
        alpha = f"{SOLVERS[name].title.lower()} with alpha {phrases.number(path.best_alpha, 3)}"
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
