"""One row typed in, and its prediction in words and in a chart."""

import math
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from mlr_app.analysis.design.features import Feature
from mlr_app.analysis.prediction.model import Model
from mlr_app.analysis.prediction.scoring import predict_values
from mlr_app.analysis.prediction.typed_row import has_times, in_words, row_values, spelled, step_of
from mlr_app.figures.predictions import answer_figure
from mlr_app.reading import Kind
from mlr_app.ui.widgets import bound, bullets, literal, show_chart
from mlr_app.ui.workspace import Workspace

INPUTS_A_PAGE = 12
EPOCH, DAY = datetime(1970, 1, 1), timedelta(days=1)
ANY_DATE: dict[str, Any] = {
    "min_value": datetime.min,
    "max_value": datetime.max,
    "format": "YYYY-MM-DD",
}


def type_values(workspace: Workspace, model: Model) -> None:
    features, typed = model.encoding.features, dict(workspace.choices.typed)
    values = row_values(model, typed)

    def store(name: str, value: float | str) -> None:
        workspace.choose(typed=tuple((typed | {name: value}).items()))

    left, right = st.columns([2, 3])
    with left.card("Values", caption="Each starts at what is typical of the fitted rows."):
        pages = math.ceil(len(features) / INPUTS_A_PAGE)
        start = INPUTS_A_PAGE * (st.pagination(pages) - 1 if pages > 1 else 0)
        grid = st.grid(3, min_column_width=140)
        for feature in features[start : start + INPUTS_A_PAGE]:
            with grid.cell(), st.container(gap="xxsmall"):
                _input(feature, values[feature.name], partial(store, feature.name))
        if any(feature.name in typed for feature in features):
            st.button(
                "Back to typical values",
                icon=":material/undo:",
                on_click=lambda: workspace.choose(typed=()),
            )
    with right.card(literal(f"Predicted {model.encoding.target.name}"), key="answer"):
        _answer(model, predict_values(model, [values]).iloc[0])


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


def _input(feature: Feature, value: float, store: Callable[[Any], None]) -> None:
    label, key = literal(feature.name), f"typed {feature.name} {feature.kind}"
    if levels := feature.levels:
        choice = bound(f"{key} level", levels[int(value)], store)
        st.selectbox(label, levels, **choice)
        return
    if feature.kind is Kind.NUMBER:
        st.number_input(label, step=step_of(feature), format="%g", **bound(key, value, store))
    elif has_times(feature):
        choice = bound(f"{key} time", EPOCH + value * DAY, lambda new: store((new - EPOCH) / DAY))
        st.datetime_input(label, **ANY_DATE, **choice)
    else:
        day = (EPOCH + value * DAY).date()
        choice = bound(key, day, lambda new: store((new - EPOCH.date()).days))
        st.date_input(label, **ANY_DATE, **choice)
    st.caption(literal(f"{feature.show(feature.low)} to {feature.show(feature.high)}"))
