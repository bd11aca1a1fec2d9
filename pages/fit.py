"""Fit: what is the model, and how does the solver get there?"""

import streamlit as st

from mlr_app.analysis.inference.fitting import Result
from mlr_app.errors import InputError
from mlr_app.ui.fit.course import course_fold_out
from mlr_app.ui.fit.lessons import lesson_bar, lesson_caption
from mlr_app.ui.fit.maths import maths_fold_out
from mlr_app.ui.fit.outcome import advice_box, coefficient_table, notes, score_cards
from mlr_app.ui.fit.solver_controls import solver_controls
from mlr_app.ui.fit.timeline import timeline, timeline_data
from mlr_app.ui.fit.view_controls import view_controls
from mlr_app.ui.session import workspace
from mlr_core import FitError

current = workspace()
# Each container is always there, so that the timeline keeps its place and is not rebuilt.
controls = st.container(horizontal=True, vertical_alignment="bottom", key="fit-controls")


def draw_controls(result: Result | None) -> None:
    with controls:
        solver_controls(current, result)
        st.space("stretch")
        if result:
            view_controls(current)
        lesson_bar()


with st.container(key="fit-caption"):
    lesson_caption()
    try:
        with st.spinner("Fitting"):
            result, frames = current.analysis.result, timeline_data(current)
    except (InputError, FitError):
        draw_controls(None)  # another solver may accept what this one refused
        raise

draw_controls(result)
timeline(frames)
with st.container(key="fit-advice"), st.spinner("Trying some remedies"):
    advice_box(current)
score_cards(current.analysis)
coefficient_table(current.analysis)
notes(current.analysis)
course_fold_out(current)
maths_fold_out(current.analysis)
