"""Which model predicts: the current fit, or one from a model file."""

from dataclasses import dataclass
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlr_app import limits, phrases
from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.checks.check import Outcome
from mlr_app.analysis.prediction.model import Model
from mlr_app.errors import InputError
from mlr_app.export.model_file import parse_model
from mlr_app.paths import HOME
from mlr_app.ui.uploads import file_in_use, upload_box
from mlr_app.ui.widgets import bound, literal
from mlr_app.ui.workspace import Workspace

LONGEST_EQUATION = 220


@dataclass
class Saved:
    """A loaded model needs no table, so it stays with the tab when the workspace changes."""

    is_chosen: bool = False
    name: str = ""
    model: Model | None = None

    def load(self, name: str, content: bytes) -> None:
        try:
            self.model, self.name = parse_model(content), name
        except InputError as error:
            raise InputError(f"{name} was not opened. {error}") from error

    def close(self) -> None:
        self.model, self.name = None, ""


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
        largest = limits.MODEL_FILE_BYTES // limits.MEGABYTE
        upload_box(
            "A model file that MLR Lab saved", "model file", saved.load, max_upload_size=largest
        )
        if saved.model:
            file_in_use(f"In use: {saved.name}", "model-file", saved.close)
        model, analysis, source = saved.model, None, saved.name
    else:
        with st.spinner("Fitting the model"):
            analysis, source = workspace.analysis.at_optimum, workspace.name
            model = analysis.model

    title = f"Predict {model.encoding.target.name}" if model else "Predict with a saved model"
    heading.header(literal(title), anchor=False)
    if model:
        ending = f": {model.equation}" if len(model.equation) <= LONGEST_EQUATION else "."
        st.caption(literal(f"{source}, fitted to {phrases.count(model.rows, 'row')}{ending}"))
    return model, analysis


def caution(analysis: Analysis, place: DeltaGenerator) -> None:
    """Intervals are only as good as the assumptions behind them.

    Call it last, as the checks take longer than all the rest, with a `place` above the results.
    """
    with st.spinner("Checking the model"):
        found = analysis.verdict
    if found.outcome is Outcome.PROBLEM:
        label = f":orange[:material/warning: **{literal(found.title)}.**] See Diagnose."
        with place:
            st.page_link(HOME / "pages" / "diagnose.py", label=label)
