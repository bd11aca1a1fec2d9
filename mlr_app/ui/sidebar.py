"""The sidebar of every page: the data, the target and the features."""

import streamlit as st

from mlr_app import phrases
from mlr_app.reading import Kind
from mlr_app.ui.row_controls import row_controls
from mlr_app.ui.samples import SAMPLES
from mlr_app.ui.session import session, workspace
from mlr_app.ui.term_controls import term_controls
from mlr_app.ui.widgets import bound, literal
from mlr_app.ui.workspace import Workspace

OWN_FILE = "own file"


def sidebar() -> None:
    _source()
    _columns()
    with st.expander("Model terms", icon=":material/function:"):
        term_controls(workspace())
    with st.expander("Rows and weights", icon=":material/table_rows:"):
        row_controls(workspace())


def _source() -> None:
    current, upload = workspace(), session().upload
    titles = {OWN_FILE: upload.name} if upload else {}
    titles |= {name: sample.title for name, sample in SAMPLES.items()}
    # The browser remembers an option by its title, so a new file's name needs a new widget.
    choice = bound(f"source {titles.get(OWN_FILE)}", current.sample or OWN_FILE, _switch_to)
    st.selectbox("Data", list(titles), format_func=titles.__getitem__, **choice)
    rows = phrases.count(len(current.table.frame), "row")
    st.caption(literal(f"{rows}. {SAMPLES[current.sample].credit if current.sample else ''}"))

    st.file_uploader("Upload a CSV or Excel file", key="upload", on_change=_open_upload)
    with (
        st.popover("Paste cells", icon=":material/content_paste:", width="stretch"),
        st.form("paste", border=False),
    ):
        st.text_area("Cells copied from a spreadsheet", key="pasted", height=160, width=360)
        st.form_submit_button("Use these cells", type="primary", on_click=_open_pasted)


def _columns() -> None:
    current = workspace()
    kinds, spec = current.table.kinds, current.spec
    numeric = [name for name, kind in kinds.items() if kind is Kind.NUMBER or name == spec.target]
    st.selectbox("Target", numeric, **bound("target", spec.target, current.choose_target))
    others = [name for name in kinds if name != spec.target]
    st.multiselect(
        "Features", others, **bound("features", list(spec.features), current.choose_features)
    )
    if not current.sample and not current.has_default_features:
        st.button(
            "Back to the default features",
            type="tertiary",
            icon=":material/undo:",
            on_click=current.restore_features,
        )


def _switch_to(source: str) -> None:
    upload = session().upload
    session().workspace = upload if upload and source == OWN_FILE else Workspace.of_sample(source)


def _open_upload() -> None:
    if file := st.session_state.upload:
        with st.spinner("Reading the file"):
            session().open_file(file.name, file.getvalue())


def _open_pasted() -> None:
    session().open_file("Pasted cells", st.session_state.pasted.encode())
