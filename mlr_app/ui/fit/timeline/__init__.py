"""The animated heart of the Fit page. Python works out every frame; `web/` only draws them."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import streamlit as st

from mlr_app.ui.components import component
from mlr_app.ui.fit.timeline.requests import carry_out
from mlr_app.ui.session import workspace
from mlr_app.ui.widgets import attempt

WEB = Path(__file__).with_name("web")
ANSWERED = "timeline answered"


def timeline(data: dict[str, Any]) -> None:
    st.html(WEB / "charts.css")
    data = data | {"answered": st.session_state.get(ANSWERED, 0)}
    # Streamlit's own encoder is ten times slower on numbers, and runs twice.
    sent = {"json": msgspec.json.encode(data, enc_hook=np.generic.item).decode()}
    component(WEB / "timeline.js")(key="timeline", data=sent, on_asked_change=_answer)


def step_table(headings: list[str], rows: dict[int, list[list[str]]]) -> None:
    """A table that shows, of the rows given for each step, those of the timeline's step."""
    component(WEB / "step-table.js")(key="step-table", data={"headings": headings, "rows": rows})


def _answer() -> None:
    """Streamlit drops a message that another overtakes, so each repeats all unanswered ones."""
    for request in st.session_state.timeline.asked or []:
        if request["serial"] > st.session_state.get(ANSWERED, 0):
            st.session_state[ANSWERED] = request["serial"]
            attempt(carry_out, request, workspace())
