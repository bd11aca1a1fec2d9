"""One row typed in, and its prediction in words and in a chart."""

import math

import pandas as pd
import streamlit as st

from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.inference.importance import whole_features
from mlr_app.analysis.prediction.model import Model
from mlr_app.analysis.prediction.typed_row import in_words, source_of, spelled, typed_answer
from mlr_app.figures.predictions import answer_figure
from mlr_app.ui.predict.value_controls import (
    feature_search,
    hidden_values,
    reset_button,
    value_control,
)
from mlr_app.ui.widgets import bullets, literal, show_chart
from mlr_app.ui.workspace import Workspace

FIRST_INPUTS = 12


def type_values(workspace: Workspace, model: Model, analysis: Analysis | None) -> None:
    """The strongest features come first, except in a saved model, which has no rows to rank by."""
    encoding = model.encoding
    ranked = analysis.importance["feature"] if analysis else whole_features(encoding)
    names = [name for name in ranked if not source_of(model, encoding.feature(name))]
    if len(names) <= FIRST_INPUTS:  # all are in sight, so they keep the order of the file
        names = [name for name in whole_features(encoding) if name in names]

    left, right = st.columns([2, 3])
    with left.card("Values", caption="Each starts at what is typical of the fitted rows."):
        shown = feature_search(workspace, names, FIRST_INPUTS)
        grid = st.grid(3, min_column_width=140)
        for name in shown:
            with grid.cell(), st.container(gap="xxsmall"):
                value_control(workspace, model, encoding.feature(name))
        hidden_values(workspace, model, shown)
        reset_button(workspace, model)
    with right.card(literal(f"Predicted {encoding.target.name}"), key="answer"):
        _answer(model, typed_answer(model, dict(workspace.choices.typed)))


def _answer(model: Model, answer: pd.Series) -> None:
    if math.isnan(answer["prediction"]):
        st.error(literal(answer["note"]), icon=":material/error:")
        return
    st.title(f":primary[{literal(spelled(answer)['prediction'])}]", anchor=False)
    if answer["note"]:
        st.warning(literal(answer["note"]), icon=":material/explore_off:")
    if sentences := in_words(answer, model.encoding.target):
        st.markdown(bullets(sentences))
    show_chart(answer_figure(answer, model.encoding.target), "answer chart")
