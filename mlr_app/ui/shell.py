"""The frame around every page. Streamlit runs this script on each interaction."""

from pathlib import Path

import streamlit as st

from mlr_app.paths import HOME
from mlr_app.ui.keeping.keeper import is_waiting, keep
from mlr_app.ui.notices import notices
from mlr_app.ui.session import session, workspace
from mlr_app.ui.sidebar import sidebar
from mlr_app.ui.toolbar import toolbar
from mlr_app.ui.turns import turn
from mlr_app.ui.widgets import refusals_shown

ASSETS = Path(__file__).with_name("assets")
ICONS = {
    "Fit": "play_circle",
    "Data": "table",
    "Compare": "sports_score",
    "Diagnose": "stethoscope",
    "Explain": "lightbulb",
    "Predict": "ads_click",
}

with turn():
    st.set_page_config("MLR Lab", ASSETS / "icon.svg", layout="wide", initial_sidebar_state=290)
    st.logo(ASSETS / "logo.svg", icon_image=ASSETS / "icon.svg")
    st.html(ASSETS / "shell.css")
    pages = [
        st.Page(HOME / "pages" / f"{title.lower()}.py", title=title, icon=f":material/{icon}:")
        for title, icon in ICONS.items()
    ]
    page = st.navigation(pages, position="top")

    is_ready = not is_waiting()
    session().commit()  # callbacks have run, so all that one action changed is one step
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="toolbar"):
        keep(page.title)
        if is_ready:
            toolbar()
    if not is_ready:
        st.caption("Opening your work…")
        st.stop()

    with st.sidebar, refusals_shown():
        sidebar()

    # Always there, so that the page below keeps its place and the 3D view is not rebuilt.
    with st.container(key="notices"), refusals_shown():
        notices()

    with refusals_shown():
        _ = workspace().data  # no page is drawn for a file that was not restored
        page.run()
    if session().commit():  # the page itself made a choice
        st.rerun()
