"""The fold-out with the formulas."""

import streamlit as st

from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.lab import maths
from mlr_app.analysis.lab.runs import chosen_run
from mlr_app.ui.fit.timeline import step_table
from mlr_app.ui.widgets import literal


def maths_fold_out(analysis: Analysis) -> None:
    title, icon = "The maths, with your numbers", ":material/functions:"
    with st.expander(title, icon=icon, key="maths", on_change="rerun") as fold:
        if not fold.open:
            return
        result = analysis.result
        _passage(maths.cost(result))
        if solver := result.descent:
            _passage(maths.gradient(solver, result))
            _passage(maths.update(result))
            step_table(
                maths.UPDATE_HEADINGS, maths.updates(solver, result, chosen_run(result).steps)
            )
        if result.design.has_enough_rows:
            _passage(maths.normal_equation(result))


def _passage(passage: maths.Passage) -> None:
    st.markdown(f"**{passage.title}.** {literal(passage.text)}")
    st.latex(passage.formula)
