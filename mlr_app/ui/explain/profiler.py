"""The profiler: the prediction along each feature, where moving one value updates the rest."""

import math
from functools import partial

import pandas as pd
import streamlit as st

from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.prediction.model import Model
from mlr_app.analysis.prediction.profiles import FIRST_PROFILES, Profile, profile
from mlr_app.analysis.prediction.typed_row import (
    rounded,
    source_of,
    spelled,
    typed_answer,
    usable_values,
)
from mlr_app.figures.explanation import profile_figures, value_at
from mlr_app.ui.predict.value_controls import (
    feature_search,
    hidden_values,
    reset_button,
    store_value,
    value_control,
)
from mlr_app.ui.widgets import literal, show_chart
from mlr_app.ui.workspace import Workspace

MOST_ADDED = 12


def profiler(workspace: Workspace, analysis: Analysis) -> None:
    model, typed = analysis.model, dict(workspace.choices.typed)
    ranked = analysis.importance["feature"].tolist()
    answer, values = typed_answer(model, typed), usable_values(model, typed)

    headline, controls = st.columns(2, vertical_alignment="center")
    headline.markdown(_headline(model, answer))
    with controls.container(
        horizontal=True, horizontal_alignment="right", vertical_alignment="center"
    ):
        reset_button(workspace, model)
        shown = feature_search(workspace, ranked, FIRST_PROFILES, MOST_ADDED)

    profiles = [profile(model, analysis.design.training, name, values, ranked) for name in shown]
    charts = profile_figures(analysis.design, profiles, values, answer["prediction"])
    grid = st.grid(min(len(shown), 3), min_column_width=250)
    for place, (each, chart) in enumerate(zip(profiles, charts, strict=True)):
        with grid.cell(), st.container(border=True, gap="xxsmall", height="stretch"):
            value_control(workspace, model, each.feature, is_compact=True)
            move = None if source_of(model, each.feature) else partial(_move, workspace, each)
            show_chart(chart.update_xaxes(title=None), f"profile {place}", on_pick=move)
    hidden_values(workspace, model, shown)
    band = " Bands are 95% confidence intervals for the average." * bool(model.uncertainty)
    if band and analysis.spec.searched:
        band += " A search chose the terms, so they are optimistic."
    st.caption(
        "Drag across a chart, or type, to move its value: each curve holds the other features "
        f"where they are.{band} The faint points are rows of the data."
    )


def _headline(model: Model, answer: pd.Series) -> str:
    """Always one element, so that the charts below never move under the pointer."""
    if math.isnan(answer["prediction"]):
        return f":orange[:material/error: {literal(answer['note'])}]"
    shown = {name: literal(text) for name, text in spelled(answer).items()}
    text = f"Predicted {literal(model.encoding.target.name)}: :primary[**{shown['prediction']}**]"
    if not math.isnan(answer["mean_lower"]):
        text += f" :gray[({shown['mean_lower']} to {shown['mean_upper']})]"
    return text + f" :orange[:small[{literal(answer['note'])}]]" * bool(answer["note"])


def _move(workspace: Workspace, moved: Profile, share: float) -> None:
    feature, value = moved.feature, value_at(moved, share)
    chosen = feature.show(value) if feature.levels else rounded(feature, value)
    store_value(workspace, feature.name, chosen)
