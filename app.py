"""The dashboard's entry point: `streamlit run app.py`."""

from importlib.resources import files

import streamlit as st
from starlette.middleware import Middleware

from mlr_app.ui.compression import compress_scripts
from mlr_app.ui.housekeeping import housekeeping
from mlr_app.ui.routes import script_routes

app = st.App(
    str(files("mlr_app.ui") / "shell.py"),
    routes=script_routes(),
    middleware=[Middleware(compress_scripts)],
    lifespan=housekeeping,
)
