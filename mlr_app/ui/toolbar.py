"""The buttons at the top of every page: undo, redo, and ways to pass the work on."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from urllib.parse import urlencode

import streamlit as st

from mlr_app.project.file import SUFFIX, Project, dump_project
from mlr_app.ui.link import query_for
from mlr_app.ui.session import session, workspace
from mlr_app.ui.widgets import download_button, literal
from mlr_app.ui.workspace import Workspace


def toolbar() -> None:
    history = session().history
    _step_button("Undo", history.present.action if len(history.past) > 1 else "", session().undo)
    _step_button("Redo", history.future[-1].action if history.future else "", session().redo)
    current = workspace()
    with st.popover(
        "Share",
        icon=":material/share:",
        type="tertiary",
        disabled=current.file is None,
        key="share",
    ):
        if current.file is not None:
            _share(current)


def _step_button(verb: str, action: str, move: Callable[[], None]) -> None:
    label = literal(f"{verb}: {action}") if action else verb
    st.button(
        label,
        verb.lower(),
        help=label if action else f"There is nothing to {verb.lower()}.",
        on_click=move,
        type="tertiary",
        icon=f":material/{verb.lower()}:",
        icon_position="right",
        disabled=not action,
        wrap=False,
    )


def _share(current: Workspace) -> None:
    with st.container(width=340, key="link"):
        if current.sample:
            query = urlencode({"sample": current.sample} | query_for(current))
            st.markdown("**A link** to this page, with all your choices")
            st.code(f"{st.context.url or ''}?{query}", language=None)
        st.markdown("**A project file** holds the data and all your choices. Upload it to go on.")
        project = Project(current.name, current.data, current.choices, current.sample)
        name, kind = PurePath(current.name).stem + SUFFIX, "application/octet-stream"
        download_button("Save the project", partial(dump_project, project), name, mime=kind)
        if not current.sample:
            st.caption("Only samples have links: a link never holds anything of your own file.")
