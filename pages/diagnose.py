"""Diagnose: can I trust it, and can it be better?"""

import streamlit as st

from mlr_app.ui.diagnose.check_cards import check_cards, headline
from mlr_app.ui.diagnose.improving import IMPROVE, TAB, improve_tab
from mlr_app.ui.diagnose.pinning import pin_and_compare
from mlr_app.ui.diagnose.remedies import before_and_after
from mlr_app.ui.session import workspace
from mlr_app.ui.widgets import optimum_note

current = workspace()
with st.spinner("Checking the model"):
    headline(current)
optimum_note(current)
checks, improve, comparison = st.tabs(
    ["Checks", IMPROVE, "Pin and compare"], key=TAB, on_change="rerun"
)

if checks.open:
    with checks, st.spinner("Drawing the checks"):
        before_and_after(current)
        check_cards(current)

if improve.open:
    with improve:
        improve_tab(current)

if comparison.open:
    with comparison:
        pin_and_compare(current)
