"""Diagnose: can I trust it?"""

import streamlit as st

from mlr_app.analysis.notes import fit_notes
from mlr_app.ui.diagnose import tables
from mlr_app.ui.diagnose.check_cards import check_cards, headline
from mlr_app.ui.diagnose.pinning import pin_and_compare
from mlr_app.ui.diagnose.remedies import before_and_after, checks_of
from mlr_app.ui.session import workspace
from mlr_app.ui.widgets import bullets, literal, optimum_note

current = workspace()
with st.spinner("Checking the model"):
    result = current.settled
    checks_of(current)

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
        tables.model_scores(current)
        tables.error_switch(current)
        if result.withheld:
            st.info(literal(result.withheld), icon=":material/visibility_off:")
        tables.coefficients(current)
        if notes := [note for note in fit_notes(result) if note != result.withheld]:
            st.caption(bullets(notes))
        words, evidence = st.columns(2)
        with words, st.card("In plain words", caption="What goes with what, not what causes what."):
            tables.meanings(current)
        with (
            evidence,
            st.card("On one scale", caption="In standard deviations, the strongest first."),
        ):
            tables.intervals(current)
        if not result.withheld:
            tested = "Each feature with all its levels, powers and interactions."
            with evidence, st.card("Tests of whole terms", caption=tested):
                tables.whole_terms(current)

if comparison.open:
    with comparison:
        pin_and_compare(current)
