"""What matters, as bars, and the profile of the prediction along one feature."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mlr_app import phrases
from mlr_app.analysis.design.matrix import Design, sample_positions
from mlr_app.analysis.inference.uncertainty import CONFIDENCE
from mlr_app.analysis.prediction.profiles import Line, Profile
from mlr_app.figures.style import (
    BLUE,
    CATEGORICAL,
    GREY,
    MILLISECONDS_A_DAY,
    ROWS,
    chart_text,
    figure,
    tick_texts,
)
from mlr_app.reading import Kind
from mlr_core import Vector

MOST_BARS = 15
FAINT_ROWS = 500
MARGIN = 0.04  # of an axis, at each end


def importance_figure(importance: pd.DataFrame) -> go.Figure:
    shown = importance[:MOST_BARS]
    unsure = (shown["p_value"] > 1 - CONFIDENCE).to_numpy()
    bars = [
        go.Bar(
            x=shown["importance"].to_numpy()[chosen],
            y=np.flatnonzero(chosen),
            orientation="h",
            width=0.62,
            marker={"color": colour, "cornerradius": 3, "opacity": opacity},
            name=name,
            showlegend=colour == GREY,
            text=[phrases.number(size, 3) for size in shown["importance"][chosen]],
            textposition="outside",
            cliponaxis=False,
            hovertext=[chart_text(each) for each in shown["feature"][chosen]],
            hoverinfo="text",
        )
        for chosen, colour, opacity, name in (
            (~unsure, BLUE, 1, "Clear"),
            (unsure, GREY, 0.55, "May be chance, or overlap with others"),
        )
        if chosen.any()
    ]
    title = f"The strongest {len(shown)} of {len(importance):,}" * (len(shown) < len(importance))
    chart = figure(*bars, x=title, height=70 + 30 * max(len(shown), 3), barmode="overlay")
    chart.update_layout(showlegend=bool(unsure.any()), legend_itemclick=False)
    longest = shown["importance"].max() or 1
    chart.update_xaxes(range=[0, 1.2 * longest], showticklabels=False, showgrid=False)
    return chart.update_yaxes(
        tickvals=list(range(len(shown))),
        ticktext=tick_texts(shown["feature"]),
        ticklabelstandoff=6,
        range=[len(shown) - 0.5, -0.5],
        showgrid=False,
    )


def profile_figures(
    design: Design, profiles: list[Profile], values: Mapping[str, float], prediction: float
) -> list[go.Figure]:
    """On one scale, so that a steeper line is a stronger feature."""
    target = design.encoding.target
    lines = [line.prediction for each in profiles for line in each.lines]
    reach = (target.high - target.low) / 2  # a wild curve leaves its chart, and flattens no other
    curves = np.concatenate(lines).clip(target.low - reach, target.high + reach)
    heights = np.append(curves, [target.low, target.high, prediction])
    span = _padded(np.nanmin(heights), np.nanmax(heights))
    return [_profile_figure(design, each, values, prediction, span) for each in profiles]


def value_at(profile: Profile, share: float) -> float:
    """The feature's value at this share of the way across its chart."""
    low, high = _x_range(profile)
    place = low + share * (high - low)
    if profile.feature.levels:
        return float(profile.grid[int(np.clip(round(place), 0, len(profile.grid) - 1))])
    return float(np.clip(place, profile.grid[0], profile.grid[-1]))


def _profile_figure(
    design: Design,
    profile: Profile,
    values: Mapping[str, float],
    prediction: float,
    span: list[float],
) -> go.Figure:
    feature, partner = profile.feature, profile.partner
    held = [line.held or 0 for line in profile.lines]
    names = tick_texts(map(partner.show, held), 14) if partner else [""]
    traces = [_data(design, profile)]
    for line, name, colour in zip(profile.lines, names, CATEGORICAL, strict=False):
        is_chosen = partner is None or line.held == values[partner.name]
        traces += _curve(profile, line, name, colour, is_chosen)
    x = _places(profile, np.array([values[feature.name]]))
    ring = {"color": "white", "size": 10, "line": {"color": "#1b2733", "width": 2.5}}
    traces.append(
        go.Scatter(
            x=x, y=[prediction], mode="markers", marker=ring, showlegend=False, hoverinfo="skip"
        )
    )
    axis: dict[str, Any] = {"range": _x_range(profile), "fixedrange": True, "showgrid": False}
    if feature.levels:
        axis |= _level_ticks(profile)
    elif feature.kind is Kind.DATE:
        ends = [end * MILLISECONDS_A_DAY for end in axis["range"]]
        axis |= {"type": "date", "range": ends, "nticks": 4}
    elif feature.whole and np.ptp(profile.grid) < 8:
        axis["dtick"] = 1
    chart = figure(*traces, x=feature.name, height=205, xaxis=axis, showlegend=bool(partner))
    chart.update_layout(dragmode=False, hovermode="closest", hoverdistance=6, margin_t=22)
    if partner:
        title = f"{tick_texts([partner.name], 14)[0]}:"
        legend = {"title_text": title, "title_font_size": 11, "font_size": 11}
        chart.update_layout(legend=legend, legend_itemclick=False, legend_itemdoubleclick=False)
    chart.add_vline(float(x[0]), line={"color": GREY, "width": 1, "dash": "dot"}, opacity=1)
    return chart.update_yaxes(range=span, fixedrange=True, nticks=5)


def _level_ticks(profile: Profile) -> dict[str, Any]:
    """Levels with an order of their own, as hours have, need not all be named."""
    feature, labels = profile.feature, tick_texts(map(profile.feature.show, profile.grid), 12)
    is_ordered = feature.written.kind is not Kind.LABEL and len(labels) == len(feature.levels)
    places = range(0, len(labels), math.ceil(len(labels) / 8) if is_ordered else 1)
    font = {"size": 11 if len(places) < 13 else 9}
    return {"tickvals": list(places), "ticktext": [labels[at] for at in places], "tickfont": font}


def _data(design: Design, profile: Profile) -> go.Scatter:
    """Each row as it is, in the colour of its line where the partner is a category."""
    part, feature, partner = design.training, profile.feature, profile.partner
    rows = part.plotted[sample_positions(len(part.plotted), FAINT_ROWS)]
    if feature.levels:
        rows = rows[np.isin(part.columns[feature.name][rows], profile.grid)]
    x = _places(profile, part.columns[feature.name][rows])
    if feature.levels:
        x = x + np.random.default_rng(0).uniform(-0.3, 0.3, len(x))
    colour: str | list[str] = GREY
    if partner and partner.levels:
        colours = {line.held: each for line, each in zip(profile.lines, CATEGORICAL, strict=False)}
        colour = [colours.get(level, GREY) for level in part.columns[partner.name][rows].tolist()]
    return go.Scatter(
        x=x,
        y=np.exp(part.y[rows]) if design.spec.logs_target else part.y[rows],
        customdata=part.lines[rows],
        meta=ROWS,
        mode="markers",
        marker={"color": colour, "size": 4, "opacity": 0.22 if len(rows) > 100 else 0.45},
        showlegend=False,
        hovertemplate="Line %{customdata}<br>%{y:,.6~g}<extra></extra>",
    )


def _curve(profile: Profile, line: Line, name: str, colour: str, is_chosen: bool) -> list[Any]:
    """A line with its band or, for a category, points with their intervals."""
    x = _places(profile, profile.grid)
    curve = go.Scatter(
        x=x,
        y=line.prediction,
        mode="lines",
        line={"color": colour, "width": 3 if is_chosen else 1.5},
        name=name,
        hovertemplate="%{y:,.4~r}<extra></extra>",
    )
    if profile.feature.levels:
        above, below = line.upper - line.prediction, line.prediction - line.lower
        bars = {"array": above, "arrayminus": below, "width": 0, "thickness": 2, "color": colour}
        marker = {"color": colour, "size": 8 if is_chosen and len(x) < 13 else 6}
        return [curve.update(mode="markers", marker=marker, error_y=bars)]
    band = go.Scatter(
        x=np.append(x, x[::-1]),
        y=np.append(line.upper, line.lower[::-1]),
        mode="none",
        fill="toself",
        fillcolor=colour,
        opacity=0.25 if is_chosen else 0.12,
        showlegend=False,
        hoverinfo="skip",
    )
    return [band, curve] if np.isfinite(line.upper).any() else [curve]


def _places(profile: Profile, values: Vector) -> Vector:
    """Where the feature's values lie along the axis."""
    if profile.feature.levels:
        return np.searchsorted(profile.grid, values).astype(float)
    return values * MILLISECONDS_A_DAY if profile.feature.kind is Kind.DATE else values


def _x_range(profile: Profile) -> list[float]:
    if profile.feature.levels:
        return [-0.5, len(profile.grid) - 0.5]
    return _padded(profile.grid[0], profile.grid[-1])


def _padded(low: float, high: float) -> list[float]:
    margin = MARGIN * high - MARGIN * low or 1
    return [float(low - margin), float(high + margin)]
