"""Upload boxes. Each is emptied at once, so that none can name a file that is not in use."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from mlr_app.ui.widgets import attempt, literal


def upload_box(label: str, key: str, take: Callable[[str, bytes], object], **looks: Any) -> None:
    """Hands `take` the name and content of each file. Only a new key empties the widget."""
    count = st.session_state.setdefault(f"{key} count", 0)

    def receive() -> None:
        file = st.session_state[f"{key} {count}"]
        if isinstance(file, UploadedFile):  # a quick next click sends the freed file's name again
            st.session_state[f"{key} count"] = count + 1
            context: Any = get_script_run_ctx()
            # Streamlit would hold every file until the session ends.
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
            with st.spinner("Reading the file"):
                attempt(take, file.name, file.getvalue())

    st.file_uploader(label, key=f"{key} {count}", on_change=receive, **looks)


def file_in_use(text: str, key: str, close: Callable[[], None], **looks: Any) -> DeltaGenerator:
    """A line about a file, with a button to close it. Returns the line, to say more in it."""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=key):
        line = st.caption(literal(text), width="stretch")
        st.button(
            "Close",
            f"close {key}",
            on_click=close,
            type="tertiary",
            icon=":material/close:",
            **looks,
        )
    return line
