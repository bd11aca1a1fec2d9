"""What stands above every page: a refusal, what an action also changed, and what to predict."""

import streamlit as st

from mlr_app import phrases
from mlr_app.ui.session import session, workspace
from mlr_app.ui.sidebar import target_box
from mlr_app.ui.widgets import bullets, literal
from mlr_app.ui.workspace import Workspace

MOST_REMARKS = 8


def notices() -> None:
    if refusal := session().refusal:
        st.error(literal(refusal), icon=":material/error:")
        session().refusal = ""
    if remarks := session().history.present.remarks:
        first, *others = remarks
        if len(others) > MOST_REMARKS:
            others[MOST_REMARKS:] = [" ".join(others[MOST_REMARKS:])]
        st.info(f"{literal(first)}\n{bullets(others)}", icon=":material/history:")
    current = workspace()
    if current.file is None:
        return
    if missing := current.missing_columns:
        text = f"Read this way, the table has no {phrases.quoted(missing)}, so the model differs."
        st.warning(literal(text), icon=":material/warning:")
    elif current.target_is_guess and not current.sample:
        _ask_for_target(current)


def _ask_for_target(current: Workspace) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="target-question"):
        question = "What do you want to predict?"
        st.markdown(f"**{question}**", width="content")
        target_box(current, question, "asked target", label_visibility="collapsed", width=170)
        st.button("Predict this", type="primary", on_click=current.change_spec)
