"""Diagnose: can I trust it?"""

import streamlit as st

from mlr_app.ui.diagnose.check_cards import check_cards, headline
from mlr_app.ui.diagnose.pinning import pin_and_compare
from mlr_app.ui.diagnose.remedies import before_and_after
from mlr_app.ui.session import workspace
from mlr_app.ui.widgets import optimum_note

current = workspace()
with st.spinner("Checking the model"):
    headline(current)
optimum_note(current)
checks, comparison = st.tabs(["Checks", "Pin and compare"], key="diagnose tab", on_change="rerun")

if checks.open:
    with checks, st.spinner("Drawing the checks"):
        before_and_after(current)
        check_cards(current)

if comparison.open:
    with comparison:
        pin_and_compare(current)
