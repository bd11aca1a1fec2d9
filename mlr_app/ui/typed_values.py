"""One row typed in, and its prediction in words and in a chart."""

import math
from datetime import datetime, timedelta
from functools import partial

import pandas as pd
import streamlit as st

from mlr_app.analysis.answer import in_words, spelled, starting_value, step_of
from mlr_app.analysis.features import Feature
from mlr_app.analysis.model import Model
from mlr_app.analysis.prediction import predict_one
from mlr_app.figures.predictions import answer_figure
from mlr_app.reading import Kind
from mlr_app.ui.widgets import bound, bullets, literal, show_chart
from mlr_app.ui.workspace import Workspace

INPUTS_A_PAGE = 12
EPOCH, DAY = datetime(1970, 1, 1), timedelta(days=1)

# By name, kind and levels: a value outlives a refit for as long as it means the same.
Key = tuple[str, Kind, tuple[str, ...]]


def type_values(workspace: Workspace, model: Model) -> None:
    typed: dict[Key, float] = workspace.extras.setdefault("typed values", {})
    features = model.encoding.features
    values = {each.name: typed.get(_key(each), starting_value(each)) for each in features}
    with st.grid(2, min_column_width=380):
        with st.card("Values", caption="Each starts at what is typical of the fitted rows."):
            pages = math.ceil(len(features) / INPUTS_A_PAGE)
            grid = st.grid(3, min_column_width=140)
            start = INPUTS_A_PAGE * (st.pagination(pages) - 1 if pages > 1 else 0)
            for feature in features[start : start + INPUTS_A_PAGE]:
                with grid.cell(), st.container(gap="xxsmall"):
                    _input(feature, values[feature.name], typed)
            if any(_key(feature) in typed for feature in features):
                st.button("Back to typical values", icon=":material/undo:", on_click=typed.clear)
        with st.card(literal(f"Predicted {model.encoding.target.name}"), key="answer"):
            _answer(model, predict_one(model, values))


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


def _input(feature: Feature, value: float, typed: dict[Key, float]) -> None:
    label, key = literal(feature.name), f"typed {feature.name} {feature.kind}"
    store = partial(typed.__setitem__, _key(feature))
    if levels := feature.levels:
        choice = bound(f"{key} level", levels[int(value)], lambda new: store(levels.index(new)))
        st.selectbox(label, levels, **choice)
        return
    if feature.kind is Kind.NUMBER:
        choice = bound(key, value, store)
        st.number_input(label, step=step_of(feature), format="%g", required=True, **choice)
    elif feature.low % 1 or feature.high % 1:
        choice = bound(f"{key} time", EPOCH + value * DAY, lambda new: store((new - EPOCH) / DAY))
        st.datetime_input(
            label, "now", datetime.min, datetime.max, format="YYYY-MM-DD", required=True, **choice
        )
    else:
        day = (EPOCH + value * DAY).date()
        choice = bound(key, day, lambda new: store((new - EPOCH.date()).days))
        st.date_input(
            label, "today", datetime.min, datetime.max, format="YYYY-MM-DD", required=True, **choice
        )
    st.caption(literal(f"{feature.show(feature.low)} to {feature.show(feature.high)}"))


def _key(feature: Feature) -> Key:
    return feature.name, feature.kind, feature.levels
