"""Diagnose: can I trust it?"""

import streamlit as st

from mlr_app.figures.diagnostics import interval_figure
from mlr_app.ui.diagnose import tables
from mlr_app.ui.diagnose.check_cards import check_cards, headline
from mlr_app.ui.diagnose.pinning import pin_and_compare
from mlr_app.ui.diagnose.remedies import before_and_after
from mlr_app.ui.session import workspace
from mlr_app.ui.widgets import bullets, literal, optimum_note, show_chart

current = workspace()
with st.spinner("Checking the model"):
    analysis = current.analysis.at_optimum
    headline(current)
optimum_note(current)
checks, coefficients, comparison = st.tabs(
    ["Checks", "Coefficients", "Pin and compare"], key="diagnose tab", on_change="rerun"
)

if checks.open:
    with checks, st.spinner("Drawing the checks"):
        before_and_after(current)
        check_cards(current)

if coefficients.open:
    with coefficients, st.spinner("Working out the statistics"):
        tables.model_scores(analysis)
        tables.error_switch(current)
        if reason := analysis.result.why_no_inference:
            st.info(literal(reason), icon=":material/visibility_off:")
        tables.show_numbers(analysis.coefficients)
        if notes := [note for note in analysis.notes if note != reason]:
            st.caption(bullets(notes))
        words, evidence = st.columns(2)
        with words, st.card("In plain words", caption="What goes with what, not what causes what."):
            tables.meanings(analysis)
        with (
            evidence,
            st.card("On one scale", caption="In standard deviations, the strongest first."),
        ):
            show_chart(interval_figure(analysis.result), "intervals")
        if not reason:
            tested = "Each feature with all its levels, powers and interactions."
            with evidence, st.card("Tests of whole terms", caption=tested):
                tables.show_numbers(analysis.term_tests)

if comparison.open:
    with comparison:
        pin_and_compare(current)
