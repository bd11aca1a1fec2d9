"""Fit: what is the model, and how does the solver get there?"""

import streamlit as st

from mlr_app.errors import InputError
from mlr_app.ui.fit import PAGE_STYLE
from mlr_app.ui.fit.course import course_fold_out
from mlr_app.ui.fit.heading import heading
from mlr_app.ui.fit.maths import maths_fold_out
from mlr_app.ui.fit.outcome import coefficient_table, notes, outcome_box, score_cards
from mlr_app.ui.fit.timeline import timeline
from mlr_app.ui.fit.timeline.frames import timeline_data
from mlr_app.ui.session import workspace
from mlr_core import FitError

current = workspace()
st.html(PAGE_STYLE)
# Each container is always there, so that the timeline keeps its place and is not rebuilt.
with st.container(key="fit-screen"):
    top, progress = st.container(key="fit-heading"), st.container(key="fit-progress")
    try:
        with progress, st.spinner("Fitting"):
            result, frames = current.analysis.result, timeline_data(current)
    except (InputError, FitError):
        with top:
            heading(current, None)
        raise
    with top:
        heading(current, result)
    timeline(frames)
    with st.container(key="fit-outcome"), st.spinner("Trying some remedies"):
        outcome_box(current)

score_cards(current.analysis)
coefficient_table(current.analysis)
notes(current.analysis)
course_fold_out(current)
maths_fold_out(current.analysis)
