"""The fold-out with the formulas."""

import streamlit as st

from mlr_app.analysis.lab import maths
from mlr_app.ui.fit.timeline import run_of, step_table
from mlr_app.ui.widgets import literal
from mlr_app.ui.workspace import Workspace
from mlr_core import Descent


def maths_fold_out(current: Workspace) -> None:
    title, icon = "The maths, with your numbers", ":material/functions:"
    with st.expander(title, icon=icon, key="maths", on_change="rerun") as fold:
        if not fold.open:
            return
        result, solver = current.result, current.solver
        _passage(maths.cost(result))
        if isinstance(solver, Descent):
            _passage(maths.gradient(solver, result))
            _passage(maths.update(solver, result))
            step_table(maths.UPDATE_HEADINGS, maths.updates(solver, result, run_of(current).steps))
        if result.design.problem.has_enough_rows:
            _passage(maths.normal_equation(result))


def _passage(passage: maths.Passage) -> None:
    st.markdown(f"**{passage.title}.** {literal(passage.text)}")
    st.latex(passage.formula)
