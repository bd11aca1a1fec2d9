"""Predict: what about new rows, and how do I take the model with me?"""

import streamlit as st

from mlr_app.analysis.prediction.scoring import prediction_notes
from mlr_app.ui.predict.downloads import downloads
from mlr_app.ui.predict.model_choice import caution, choose_model
from mlr_app.ui.predict.scoring import score_blank_targets, score_file
from mlr_app.ui.predict.typed_values import type_values
from mlr_app.ui.session import workspace
from mlr_app.ui.widgets import literal, optimum_note, refusals_shown

current = workspace()
model, analysis = choose_model(current)

if analysis:
    optimum_note(current)
cautions = st.container()
if model:
    typed, uploaded, blank = st.tabs(
        ["Type values", "Score a file", "Fill blank targets"], key="predict tab", on_change="rerun"
    )
    if typed.open:
        with typed:
            type_values(current, model, analysis)
    if uploaded.open:
        with uploaded, refusals_shown():
            score_file(model)
    if blank.open:
        with blank, refusals_shown():
            score_blank_targets(current, model, analysis)
    if notes := prediction_notes(model):
        st.caption(literal(" ".join(notes)))

    st.subheader("Take it with you", anchor=False)
    downloads(current, model, analysis)
    if analysis:
        caution(analysis, cautions)
