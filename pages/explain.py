"""Explain: what matters, and by how much?"""

import streamlit as st

from mlr_app.analysis.wording.effects import what_matters
from mlr_app.ui.explain.coefficients import coefficients
from mlr_app.ui.explain.overview import overview
from mlr_app.ui.explain.profiler import profiler
from mlr_app.ui.predict.model_choice import caution
from mlr_app.ui.session import workspace
from mlr_app.ui.widgets import literal, optimum_note

current = workspace()
with st.spinner("Fitting the model"):
    analysis = current.analysis.at_optimum
    _ = analysis.model  # which refuses a fit that is one of many
    answer = what_matters(analysis.result)
with st.container(horizontal=True, vertical_alignment="center", gap="small"):
    st.header(literal(f"What matters for {analysis.spec.target}"), anchor=False, width="content")
    st.markdown(f":gray[{literal(answer)}]", width="content")
optimum_note(current)
cautions = st.container()
matters, what_if, textbook = st.tabs(
    ["Effects", "Profiler", "Coefficients"], key="explain tab", on_change="rerun"
)

if matters.open:
    with matters:
        overview(current, analysis)
if what_if.open:
    with what_if:
        profiler(current, analysis)
if textbook.open:
    with textbook, st.spinner("Working out the statistics"):
        coefficients(current, analysis)
caution(analysis, cautions)
