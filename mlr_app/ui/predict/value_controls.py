"""The controls for one typed row, which the profiler and the Predict page share."""

import math
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from typing import Any

import streamlit as st

from mlr_app import phrases
from mlr_app.analysis.design.features import Feature
from mlr_app.analysis.prediction.model import Model
from mlr_app.analysis.prediction.typed_row import (
    CLEARED,
    DAY,
    EPOCH,
    has_times,
    increment_of,
    is_ignored,
    row_values,
    source_of,
)
from mlr_app.reading import Kind
from mlr_app.ui.widgets import bound, literal
from mlr_app.ui.workspace import Workspace

ANY_DATE: dict[str, Any] = {
    "min_value": datetime.min,
    "max_value": datetime.max,
    "format": "YYYY-MM-DD",
}
IGNORED = ":orange[The model ignores this.]"


def store_value(workspace: Workspace, name: str, value: float | str | None) -> None:
    typed = dict(workspace.choices.typed) | {name: CLEARED if value is None else value}
    workspace.choose(typed=tuple(typed.items()))


def value_control(
    workspace: Workspace, model: Model, feature: Feature, *, is_compact: bool = False
) -> None:
    """Compact, it has its name beside it and leaves the range to a chart."""
    typed, store = dict(workspace.choices.typed), partial(store_value, workspace, feature.name)
    value, source = row_values(model, typed)[feature.name], source_of(model, feature)
    is_empty = math.isnan(value) or (typed.get(feature.name) == CLEARED and not feature.levels)
    looks: dict[str, Any] = {"disabled": source is not None}
    with st.container(horizontal=is_compact, vertical_alignment="center", wrap=not is_compact):
        if is_compact:
            name = literal(feature.name.replace("_", "_\N{ZERO WIDTH SPACE}"))  # may wrap there
            st.markdown(f":small[**{name}**]", width="stretch")
            width = 140 if feature.kind is not Kind.DATE else 205 if has_times(feature) else 165
            looks |= {"label_visibility": "collapsed", "width": width}
        # A key that two pages shared would leave the second page's box empty.
        key = f"{'profiled' if is_compact else 'typed'} {feature.name} {feature.kind}"
        _input(feature, None if is_empty else value, key, store, looks)
    if is_ignored(model, feature):
        st.caption(IGNORED)
    elif source:
        st.caption(literal(f"Follows {source.name}."))
    elif not (is_compact or feature.levels):
        st.caption(literal(f"{feature.show(feature.low)} to {feature.show(feature.high)}"))


def feature_search(
    workspace: Workspace, ranked: Sequence[str], first: int, most: int | None = None
) -> list[str]:
    """The features to show: those that the user searched for, and the `first` of the ranking."""
    others = list(ranked[first:])
    added = [name for name in workspace.choices.view.extra_features if name in others][:most]
    if others:
        st.multiselect(
            "Other features",
            others,
            max_selections=most,
            placeholder=f"Search {phrases.count(len(others), 'other feature')}",
            label_visibility="collapsed",
            **bound(
                f"beyond {first}",
                added,
                lambda new: workspace.change_view(extra_features=tuple(new)),
            ),
        )
    return [*added, *ranked[:first]]


def hidden_values(workspace: Workspace, model: Model, shown: Sequence[str]) -> None:
    """A value that was changed and is out of sight still counts, so it is named."""
    typed = dict(workspace.choices.typed)
    values = row_values(model, typed)
    hidden = [
        f"{each.name} is {'blank' if math.isnan(value) else each.show(value)}"
        for each in model.encoding.features
        if each.name in typed and each.name not in shown
        for value in [math.nan if typed[each.name] == CLEARED else values[each.name]]
    ]
    if hidden:
        st.caption(literal(f"Also set: {phrases.listing(hidden, 20)}."))


def reset_button(workspace: Workspace, model: Model) -> None:
    typed = dict(workspace.choices.typed)
    st.button(
        "Back to typical values",
        icon=":material/restart_alt:",
        type="tertiary",
        disabled=not any(feature.name in typed for feature in model.encoding.features),
        on_click=lambda: workspace.choose(typed=()),
    )


def _input(
    feature: Feature,
    value: float | None,
    key: str,
    store: Callable[[Any], None],
    looks: dict[str, Any],
) -> None:
    """A number's box has no default, or clearing it would bring back a 0."""
    label = literal(feature.name)
    if levels := feature.levels:
        level = None if value is None else levels[int(value)]
        st.selectbox(label, levels, **looks, **bound(f"{key} level", level, store))
    elif feature.kind is Kind.NUMBER:
        choice, step = bound(key, value, store), increment_of(feature)
        st.number_input(
            label, value=None, step=step, format="%g", placeholder="Blank", **looks, **choice
        )
    elif has_times(feature):
        moment = None if value is None else EPOCH + value * DAY
        choice = bound(f"{key} time", moment, lambda new: store(new and (new - EPOCH) / DAY))
        st.datetime_input(label, None, **ANY_DATE, **looks, **choice)
    else:
        day = None if value is None else (EPOCH + value * DAY).date()
        choice = bound(key, day, lambda new: store(new and (new - EPOCH.date()).days))
        st.date_input(label, None, **ANY_DATE, **looks, **choice)
