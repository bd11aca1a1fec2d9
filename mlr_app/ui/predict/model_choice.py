"""Which model predicts: the current fit, or one from a model file."""

import textwrap
from dataclasses import dataclass
from functools import partial

import streamlit as st

from mlr_app import limits, phrases
from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.checks.check import Outcome
from mlr_app.analysis.prediction.model import Model
from mlr_app.errors import InputError
from mlr_app.export.model_file import parse_model
from mlr_app.paths import HOME
from mlr_app.ui.widgets import attempt, bound, literal
from mlr_app.ui.workspace import Workspace

LONGEST_EQUATION = 220


@dataclass
class Saved:
    """A loaded model needs no table, so it stays with the tab when the workspace changes."""

    is_chosen: bool = False
    name: str = ""
    model: Model | None = None

    def load(self) -> None:
        if file := st.session_state["model file"]:
            try:
                self.model, self.name = parse_model(file.getvalue()), file.name
            except InputError as error:
                raise InputError(f"{file.name} was not opened. {error}") from error


def choose_model(workspace: Workspace) -> tuple[Model | None, Analysis | None]:
    """The model, if there is one yet, and the fit behind it, which a saved model does not have."""
    saved: Saved = st.session_state.setdefault("saved model", Saved())
    with st.container(horizontal=True, vertical_alignment="center"):
        heading = st.container()
        st.segmented_control(
            "Model",
            [False, True],
            format_func=lambda is_saved: "A saved model" if is_saved else "The current fit",
            required=True,
            label_visibility="collapsed",
            **bound("model source", saved.is_chosen, partial(setattr, saved, "is_chosen")),
        )
    if saved.is_chosen:
        st.file_uploader(
            "A model file that MLR Lab saved",
            key="model file",
            max_upload_size=limits.MODEL_FILE_BYTES // limits.MEGABYTE,
            on_change=attempt,
            args=(saved.load,),
        )
        model, analysis, source = saved.model, None, saved.name
    else:
        with st.spinner("Fitting the model"):
            analysis, source = workspace.analysis.at_optimum, workspace.name
            model = analysis.model

    title = f"Predict {model.encoding.target.name}" if model else "Predict with a saved model"
    heading.header(literal(title), anchor=False)
    if model:
        equation = textwrap.shorten(model.equation, LONGEST_EQUATION, placeholder=" …")
        st.caption(literal(f"{source}, fitted to {phrases.count(model.rows, 'row')}: {equation}"))
    return model, analysis


def caution(analysis: Analysis) -> None:
    """Intervals are only as good as the assumptions behind them."""
    with st.spinner("Checking the model"):
        found = analysis.verdict
    if found.outcome is Outcome.PROBLEM:
        st.page_link(
            HOME / "pages" / "diagnose.py",
            label=f":orange[:material/warning: **{literal(found.title)}.**] "
            "See Diagnose before you rely on these predictions.",
        )
