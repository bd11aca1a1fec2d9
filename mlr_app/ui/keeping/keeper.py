"""The server's half of `keeper.js`: restores a tab's work, follows its link, reports changes."""

from collections.abc import Mapping
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import streamlit as st

from mlr_app.errors import InputError
from mlr_app.ui.components import component
from mlr_app.ui.keeping.state import dump_state, restore
from mlr_app.ui.keeping.transfer import Tab
from mlr_app.ui.link import query_for, workspace_for
from mlr_app.ui.session import Session, session
from mlr_core import FitError

# Says only that some tab of this browser may have work, so that a first visit need not wait to ask.
COOKIE = "mlr-lab-keeps-work"


def tab() -> Tab:
    if "tab" not in st.session_state:
        st.session_state.tab = Tab()
        if not is_waiting():
            _follow_link(st.query_params.to_dict())
    current: Tab = st.session_state.tab
    return current


def is_waiting() -> bool:
    """Until the browser has answered, anything shown might be other data than the user's."""
    return not tab().has_answered and st.context.cookies.get(COOKIE) == "1"


def keep(page: str) -> None:
    current, own = session(), session().upload
    tab().outgoing = own
    component(Path(__file__).with_name("keeper.js"))(
        key="keeper",
        data={
            "secret": tab().secret,
            "cookie": COOKIE,
            "isWaiting": is_waiting(),
            "hasAnswered": tab().has_answered,
            "state": dump_state(current),
            "digest": own and own.digest,
            "hasFile": bool(own and own.file),
            "query": urlencode(query_for(current.workspace)),
            "page": page,  # Streamlit clears the query when the page changes
        },
        on_found_change=_restore,
        on_failed_change=_note_failure,
        on_reconnected_change=lambda: None,
    )


def _restore() -> None:
    found, current = st.session_state.keeper.found, tab()
    if not found or current.has_answered:
        return
    file, current.incoming, current.has_answered = current.incoming, None, True
    if found["state"]:
        with st.spinner("Restoring your work"):
            st.session_state.session = restore(found["state"], file)
    _follow_link(dict(parse_qsl(found["query"], keep_blank_values=True)))


def _follow_link(query: Mapping[str, str]) -> None:
    """After a reload the address only repeats the work. Any other link is a step, to be undone."""
    current = session()
    if not query or query == query_for(current.workspace):
        return
    try:
        linked = workspace_for(query)
    except (InputError, FitError) as error:
        current.refusal = f"The link was not followed. {error}"
        return
    if dump_state(current) is None:
        st.session_state.session = Session(linked)
    elif "sample" in query or query_for(linked):
        current.workspace = linked


def _note_failure() -> None:
    session().refusal = (
        "This browser could not keep a copy of your work, so a reload would lose it. "
        "Save the project, under Share."
    )
