"""The sidebar of every page: the data, the target and the features."""

from typing import Any

import streamlit as st

from mlr_app import phrases
from mlr_app.reading import Kind
from mlr_app.ui.feature_list import feature_list
from mlr_app.ui.fit.sandbox import sandbox_controls
from mlr_app.ui.row_controls import row_controls
from mlr_app.ui.samples import SAMPLES, SANDBOX
from mlr_app.ui.session import session, workspace
from mlr_app.ui.term_controls import term_controls
from mlr_app.ui.uploads import file_in_use, upload_box
from mlr_app.ui.widgets import attempt, bound, literal, refusals_shown
from mlr_app.ui.workspace import Workspace

OWN_FILE = "own file"


def sidebar() -> None:
    """Each part has a container, so what comes and goes in one does not rebuild the next."""
    current = workspace()
    with st.container():
        _source(current)
        if current.sample == SANDBOX:
            sandbox_controls(current)
    with st.container():
        _own_data()
    if current.file is None:
        return
    with st.container(), refusals_shown():
        target_box(current, "Target", "target")
        _features(current)
    with st.expander("Model terms", icon=":material/function:"), refusals_shown():
        term_controls(current)
    with st.expander("Rows and weights", icon=":material/table_rows:"), refusals_shown():
        row_controls(current)


def target_box(current: Workspace, label: str, key: str, **looks: Any) -> None:
    kinds, target = current.table.kinds, current.spec.target
    numeric = [name for name, kind in kinds.items() if kind is Kind.NUMBER or name == target]
    st.selectbox(label, numeric, **looks, **bound(key, target, current.choose_target))


def _source(current: Workspace) -> None:
    upload = session().upload
    titles = {OWN_FILE: upload.name} if upload else {}
    titles |= {name: sample.title for name, sample in SAMPLES.items()}
    # The browser remembers an option by its title, so a new file's name needs a new widget.
    choice = bound(f"source {titles.get(OWN_FILE)}", current.sample or OWN_FILE, _switch_to)
    st.selectbox("Data", list(titles), format_func=titles.__getitem__, **choice)
    if current.sample:
        st.caption(literal(f"{_extent(current)} {SAMPLES[current.sample].credit}"))
    else:
        meaning = "Close the file, and delete this browser's copy of it."
        file_in_use(_extent(current), "own-file", session().close_file, help=meaning)
    if current.file is not None and (where := current.spec.where):  # their section may be shut
        st.caption(literal(f"Only rows where {phrases.listing(map(' '.join, where))} are fitted."))


def _extent(current: Workspace) -> str:
    if current.file is None:
        return "Not restored."
    rows, receipt = phrases.count(len(current.table.frame), "row"), current.table.receipt
    return f'{rows} of the sheet "{receipt.options.sheet}".' if receipt.sheets else f"{rows}."


def _own_data() -> None:
    upload_box("Upload a table or a project", "upload", session().open_file)
    paste = st.popover(
        "Paste cells",
        icon=":material/content_paste:",
        width="stretch",
        key="paste box",
        on_change="rerun",
    )
    with paste, st.form("paste", border=False):
        st.text_area("Cells copied from a spreadsheet", key="pasted", height=160, width=360)
        st.form_submit_button("Use these cells", type="primary", on_click=_open_pasted)


def _features(current: Workspace) -> None:
    feature_list(current)
    if not current.sample:
        st.button(
            "Back to the default features",
            type="tertiary",
            icon=":material/restart_alt:",
            disabled=current.has_default_features,
            on_click=current.restore_features,
        )


def _switch_to(source: str) -> None:
    session().switch_to(None if source == OWN_FILE else source)


def _open_pasted() -> None:
    st.session_state["paste box"] = False
    attempt(session().open_file, "Pasted cells", st.session_state.pasted.encode())
