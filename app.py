"""The dashboard's entry point: `streamlit run app.py`."""

from importlib.resources import files

import streamlit as st

from mlr_app.ui.housekeeping import housekeeping
from mlr_app.ui.routes import MIDDLEWARE, ROUTES

app = st.App(
    str(files("mlr_app.ui") / "shell.py"),
    routes=ROUTES,
    middleware=MIDDLEWARE,
    lifespan=housekeeping,
)
