"""Fit: what is the model, and how does the solver get there?"""

from contextlib import suppress

import streamlit as st

from mlr_app.errors import InputError
from mlr_app.ui.fit_outcome import advice_box, coefficient_table, notes, score_cards
from mlr_app.ui.lessons import lesson_bar, lesson_caption
from mlr_app.ui.maths import maths_fold_out
from mlr_app.ui.session import workspace
from mlr_app.ui.solver_controls import solver_controls
from mlr_app.ui.timeline import timeline, timeline_data
from mlr_app.ui.view_controls import view_controls
from mlr_core import FitError

current = workspace()
# Each container is always there, so that the timeline keeps its place and is not rebuilt.
controls = st.container(horizontal=True, vertical_alignment="bottom", key="fit-controls")
with st.container(key="fit-caption"):
    lesson_caption()
    fitted = None
    with suppress(InputError, FitError), st.spinner("Fitting"):  # the controls come first
        fitted = current.result
        timeline_data(current)

with controls:
    solver_controls(current, fitted)
    st.space("stretch")
    if fitted:
        view_controls(current)
    lesson_bar()

result = current.result
timeline(current)
with st.container(key="fit-advice"), st.spinner("Trying some remedies"):
    advice_box(current)
score_cards(result, current.settled)
coefficient_table(result)
notes(current)
maths_fold_out(current)
