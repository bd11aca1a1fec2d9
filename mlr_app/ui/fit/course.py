"""The fold-out for homework: a course's conventions, every step, and a check of one's own run."""

from functools import partial

import streamlit as st

from mlr_app import phrases
from mlr_app.analysis.homework.check_run import Diagnosis, check_run
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.lab import history
from mlr_app.analysis.solvers.settings import COST_NAMES, SCALING_NAMES, SETTINGS, parse_numbers
from mlr_app.errors import InputError
from mlr_app.export.descent_script import descent_script, why_no_script
from mlr_app.export.tables import history_csv
from mlr_app.ui.widgets import bound, download_button, literal, named, refusals_shown
from mlr_app.ui.workspace import Workspace

SHOWN_CELLS = 50_000
EXAMPLE = (
    "Iteration 0: cost 111.86, theta [0. 0. 0.]\nIteration 1: cost 90.64, theta [1.402 0.407 0.3]"
)


def course_fold_out(current: Workspace) -> None:
    result = current.analysis.result
    if not result.descent:
        return
    title, icon = "Match your course, and check your own run", ":material/school:"
    with st.expander(title, icon=icon, key="course", on_change="rerun") as fold:
        if not fold.open:
            return
        _conventions(current, result)
        steps, own = st.columns(2, gap="medium")
        with steps:
            _steps(result, current.name)
        with own, refusals_shown():
            _check(current, result)


def _conventions(current: Workspace, result: Result) -> None:
    descent, names = history.run_of(result)[0], history.moving_names(result)

    def choose_start(text: str) -> None:
        start = parse_numbers(text)
        if start and len(start) != len(names):
            raise InputError(
                f"The start needs {phrases.count(len(names), 'number')}, for "
                f"{phrases.listing(names)}, and has {len(start):,}."
            )
        current.tune(start=start or None)

    def choose_scaling(scaling: str) -> None:
        current.tune(**history.scaled_by(scaling), start=None)

    with st.container(horizontal=True):
        st.selectbox(
            "Scaling",
            SCALING_NAMES,
            format_func=SCALING_NAMES.__getitem__,
            help="Most courses scale the features only. A z-score uses the population's deviation.",
            width=280,
            **bound("course scaling", history.scaling_of(descent), choose_scaling),
        )
        st.selectbox(
            "Cost",
            COST_NAMES,
            format_func=COST_NAMES.__getitem__,
            help="Half-MSE divides the squared errors by 2m. MSE divides by m, which doubles the "
            "gradient.",
            width=130,
            **bound("course cost", descent.cost, lambda cost: current.tune(cost=cost)),
        )
        st.text_input(
            "Start",
            placeholder="zeros",
            help=f"{SETTINGS['start'].help} In order: {literal(phrases.listing(names))}.",
            **bound(
                "course start", ", ".join(f"{v:.15g}" for v in descent.start or ()), choose_start
            ),
        )


def _steps(result: Result, source: str) -> None:
    table = history.history_table(result)
    shown = table.head(SHOWN_CELLS // table.shape[1])
    rate = phrases.number(result.solution.learning_rate or 0)
    st.markdown(f"**Every step**, at learning rate {rate}")
    digits = {name: st.column_config.NumberColumn(format="%.6g") for name in table.columns[1:]}
    st.dataframe(shown, hide_index=True, height=283, column_config=digits, key="history")
    if len(shown) < len(table):
        st.caption(f"The first {len(shown):,} of {len(table):,} rows. The download has them all.")
    with st.container(horizontal=True):
        download_button("Steps as CSV", partial(history_csv, result), named(source, "history.csv"))
        download_button(
            "NumPy script",
            partial(descent_script, result),
            named(source, "descent.py"),
            help=why_no_script(result) or "A plain loop that prints these steps. It has the rows.",
            disabled=bool(why_no_script(result)),
        )


def _check(current: Workspace, result: Result) -> None:
    with st.form("check my run", border=False):
        text = st.text_area(
            "**Check my run.** Paste the costs or coefficients that your own code printed.",
            placeholder=EXAMPLE,
            height=150,
            key="pasted run",
            persist_state="session",
        )
        st.form_submit_button("Check", icon=":material/rule:")
    if text.strip():
        with st.spinner("Comparing"):
            diagnosis = check_run(result, text)
        _diagnosis(current, diagnosis)


def _diagnosis(current: Workspace, diagnosis: Diagnosis) -> None:
    slips = [f"**{literal(slip.name)}.** {literal(slip.text)}" for slip in diagnosis.slips]
    alert = st.success if diagnosis.is_match and not slips else st.warning
    alert("\n\n".join([literal(diagnosis.text), *slips]))
    if diagnosis.parting is not None:
        st.dataframe(diagnosis.parting, hide_index=True)
    if diagnosis.notes:
        st.caption(literal(" ".join(diagnosis.notes)))
    if diagnosis.solver:
        st.button(
            "Show the run without that" if slips else "Use these settings",
            type="primary",
            on_click=current.use_solver,
            args=(diagnosis.solver,),
        )
