"""The frame around every page. Streamlit runs this script on each interaction."""

from pathlib import Path

import streamlit as st

from mlr_app.errors import InputError
from mlr_app.paths import HOME
from mlr_app.ui.link import query_for, workspace_for
from mlr_app.ui.session import session
from mlr_app.ui.sidebar import sidebar
from mlr_app.ui.widgets import literal, refusals_shown
from mlr_core import FitError

ASSETS = Path(__file__).with_name("assets")
ICONS = {
    "Fit": "play_circle",
    "Data": "table",
    "Compare": "sports_score",
    "Diagnose": "stethoscope",
    "Predict": "ads_click",
}

st.set_page_config("MLR Lab", ASSETS / "icon.svg", layout="wide", initial_sidebar_state=290)
st.logo(ASSETS / "logo.svg", icon_image=ASSETS / "icon.svg")
st.html(ASSETS / "shell.css")
pages = [
    st.Page(HOME / "pages" / f"{title.lower()}.py", title=title, icon=f":material/{icon}:")
    for title, icon in ICONS.items()
]
page = st.navigation(pages, position="top")

if "link" not in st.session_state:
    st.session_state.link = st.query_params.to_dict()
    try:
        session().workspace = workspace_for(st.session_state.link)
    except (InputError, FitError) as error:
        session().refusal = f"The link was not followed. {error}"
if (query := query_for(session().workspace)) != st.query_params.to_dict():
    st.query_params.from_dict(query)

with st.sidebar, refusals_shown():
    sidebar()

# Always there, so that the page below keeps its place and the 3D view is not rebuilt.
with st.container(key="refusal"):
    if refusal := session().refusal:
        st.error(literal(refusal), icon=":material/error:")
        session().refusal = ""

with refusals_shown():
    page.run()
