"""The picture behind each check, and the coefficients with their intervals."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import scipy

from mlr_app import phrases
from mlr_app.analysis.checks.check import Check, Outcome
from mlr_app.analysis.checks.collinearity import LARGEST_INFLATION, overlaps
from mlr_app.analysis.checks.influence import outlier_limit
from mlr_app.analysis.design.features import Feature
from mlr_app.analysis.design.matrix import PLOTTED_ROWS
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.inference.statistics import coefficient_table
from mlr_app.figures.style import (
    BLUE,
    CATEGORICAL,
    GREY,
    GUIDE,
    MILLISECONDS_A_DAY,
    ORANGE,
    RED,
    ROWS,
    chart_text,
    figure,
    tick_text,
    tick_texts,
)
from mlr_app.memo import remembered
from mlr_app.reading import Kind
from mlr_core import Matrix, Vector

HEIGHT = 250
LABEL_ROOM = 0.15
MOST_BARS, MOST_INTERVALS = 10, 25


@remembered(16)
def check_figure(result: Result, check: Check) -> go.Figure | None:
    """None if the check has no picture, or was skipped."""
    if check.name not in _DRAWERS or check.outcome is Outcome.SKIPPED:
        return None
    return _DRAWERS[check.name](result.least_squares, check)


@remembered()
def interval_figure(result: Result) -> go.Figure:
    """Standardised, so that terms in different units can share an axis."""
    table = coefficient_table(result).dropna(subset="standardised")
    shown = table.loc[table["standardised"].abs().nlargest(MOST_INTERVALS).index]
    margins = _standardised_margins(result)[shown.index - 1]
    hover = [
        chart_text(f"{term}: {phrases.number(estimate)}")
        + (f" ({phrases.number(lower)} to {phrases.number(upper)})" if lower < upper else "")
        for term, estimate, lower, upper in shown[["term", "estimate", "lower", "upper"]].to_numpy()
    ]
    unsure = margins > shown["standardised"].abs().to_numpy()
    traces = [
        go.Scatter(
            x=shown["standardised"].to_numpy()[chosen],
            y=np.flatnonzero(chosen),
            error_x={"array": margins[chosen], "width": 4, "thickness": 1.5},
            mode="markers",
            marker={"color": colour, "size": 6},
            name=name,
            hovertext=np.array(hover)[chosen],
            hoverinfo="text",
        )
        for chosen, colour, name in (
            (~unsure, BLUE, "Clear of zero"),
            (unsure, GREY, "May be zero"),
        )
        if chosen.any()
    ]
    title = "Standardised (95% interval)" if result.uncertainty else "Standardised coefficient"
    cut = f"Largest {len(shown)} of {len(table):,} terms" if len(shown) < len(table) else ""
    chart = figure(
        *traces, x=title, y=cut, height=110 + 26 * len(shown), showlegend=bool(unsure.any())
    )
    chart.add_vline(0, line=GUIDE)
    return _name_rows(chart, list(shown["term"]))


def _standardised_margins(result: Result) -> Vector:
    """For the centred terms, which are the ones that the standardised values belong to."""
    if (uncertainty := result.uncertainty) is None:
        return np.full(len(result.estimates) - 1, np.nan)
    return result.design.standardise(uncertainty.t_quantile * uncertainty.standard_errors[1:])


def _curvature(result: Result, check: Check) -> go.Figure:
    return _against(result, check, result.residuals, "Residual").add_hline(0, line=GUIDE)


def _variance(result: Result, check: Check) -> go.Figure:
    return _against(result, check, np.abs(result.standardised_residuals), "Size of residual")


def _normality(result: Result, check: Check) -> go.Figure:
    residuals = result.standardised_residuals
    rows = result.design.training.plotted
    rows = rows[np.isfinite(residuals[rows])]
    rows = rows[np.argsort(residuals[rows])]
    expected = scipy.special.ndtri((np.arange(len(rows)) + 0.5) / len(rows))
    ends = expected[[0, -1]]
    diagonal = go.Scatter(x=ends, y=ends, mode="lines", line=GUIDE, hoverinfo="skip")
    traces = [_points(result, rows, expected, residuals[rows]), diagonal]
    return _rows_chart(result, traces, "Expected from a bell curve", "Standardised residual")


def _influence(result: Result, check: Check) -> go.Figure:
    part, leverage = result.design.training, result.leverage
    residuals = result.standardised_residuals
    flagged = np.flatnonzero(np.isin(part.lines, check.lines))
    extremes = [leverage.argmax(), np.nanargmax(np.abs(residuals))]
    rows = np.setdiff1d(np.append(part.plotted, extremes), flagged)
    marked = _points(result, flagged, leverage[flagged], residuals[flagged])
    marked.update(marker={"color": RED, "size": 9, "opacity": 1, "symbol": "diamond"})
    if len(flagged) <= MOST_BARS:
        reach = leverage.max(), np.nanmax(np.abs(residuals))
        places = np.column_stack([leverage[flagged], residuals[flagged]]) / reach
        labels = np.where(_have_room(places), "%{customdata}", "").tolist()
        marked.update(
            mode="markers+text", texttemplate=labels, textposition="top center", cliponaxis=False
        )
    traces = [_points(result, rows, leverage[rows], residuals[rows]), marked]
    chart = _rows_chart(result, traces, "Leverage", "Standardised residual")
    for side in (-1, 1):
        chart.add_hline(side * outlier_limit(result, len(part)), line=GUIDE)
    return chart.update_xaxes(rangemode="tozero", exponentformat="power")


def _have_room(places: Matrix) -> np.ndarray:
    """Which points can be labelled without writing over a neighbour. Each axis reaches 1."""
    is_near = (np.abs(places[:, None] - places) < LABEL_ROOM).all(axis=2)
    return np.asarray(is_near.sum(axis=1) == 1)


def _collinearity(result: Result, check: Check) -> go.Figure:
    inflation = {name: each.inflation for name, each in overlaps(result.design).items()}
    exact = [name for name in check.columns if name not in inflation]
    endless = 2 * max([LARGEST_INFLATION, *inflation.values()])
    shown = pd.Series(inflation | dict.fromkeys(exact, endless)).nlargest(MOST_BARS)
    bars = go.Bar(
        x=shown.to_numpy(),
        y=np.arange(len(shown)),
        orientation="h",
        width=min(0.7, 0.15 * len(shown)),
        marker_color=[RED if name in check.columns else BLUE for name in shown.index],
        text=["∞" if name in exact else phrases.number(vif, 3) for name, vif in shown.items()],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    chart = figure(bars, x="VIF", height=HEIGHT)
    chart.update_xaxes(range=[0, 1.2 * max([LARGEST_INFLATION, *shown])])
    chart.add_vline(LARGEST_INFLATION, line=GUIDE)
    return _name_rows(chart, list(shown.index))


def _autocorrelation(result: Result, check: Check) -> go.Figure:
    """The first rows rather than a sample, which would break up the runs."""
    lines = result.design.training.lines
    rows = np.arange(min(len(lines), PLOTTED_ROWS))
    trace = _points(result, rows, lines[rows], result.weighted_residuals[rows])
    trace.update(mode="lines+markers", line={"color": BLUE, "width": 0.5})
    title = "Line in the file"
    if len(rows) < len(lines):
        title += f" (first {len(rows):,} rows)"
    return figure(trace, x=title, y="Residual", height=HEIGHT).add_hline(0, line=GUIDE)


_DRAWERS: dict[str, Callable[[Result, Check], go.Figure]] = {
    "curvature": _curvature,
    "influence": _influence,
    "variance": _variance,
    "normality": _normality,
    "collinearity": _collinearity,
    "autocorrelation": _autocorrelation,
}


def _against(result: Result, check: Check, y: Vector, y_title: str) -> go.Figure:
    """`y` and its averages, against the feature where the fault shows or else the fitted value."""
    part, encoding = result.design.training, result.design.encoding
    features = [encoding.feature(name) for name in check.columns]
    x, title = result.fitted[part.plotted], f"Fitted {encoding.target.label}"
    if features:
        x, title = part.columns[features[0].name][part.plotted], features[0].name
    levels, jitter = features[0].levels if features else (), np.zeros(len(x))
    axis: dict[str, Any] = {}
    if levels:
        jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(x))
        axis = {
            "tickvals": list(range(len(levels))),
            "ticktext": tick_texts(levels),
        }
        axis["range"] = [-0.5, len(levels) - 0.5]
    elif features and features[0].kind is Kind.DATE:
        x, axis = x * MILLISECONDS_A_DAY, {"type": "date"}

    points, averages = [], []
    for name, colour, chosen in _groups(result, features[1:]):
        rows = part.plotted[chosen]
        points.append(_points(result, rows, (x + jitter)[chosen], y[rows], colour, name))
        averages.append(_averages(x[chosen], y[rows], colour if name else ORANGE, bool(levels)))
    return _rows_chart(result, points + averages, title, y_title).update_xaxes(axis)


def _groups(result: Result, features: list[Feature]) -> list[tuple[str, str, np.ndarray]]:
    """A name, a colour and a mask of the plotted rows, for each side of an interaction."""
    part = result.design.training
    if not features:
        return [("", BLUE, np.ones(len(part.plotted), dtype=bool))]
    feature, values = features[0], part.columns[features[0].name][part.plotted]
    if feature.levels:
        common = pd.Series(values).value_counts().index[: len(CATEGORICAL) - 1]
        masks = {feature.show(level): values == level for level in sorted(common)}
        masks["(other)"] = ~np.isin(values, common)
    else:
        masks = {"low": values <= feature.typical, "high": values > feature.typical}
    return [
        (f"{tick_text(feature.name)}: {tick_text(name)}", colour, mask)
        for (name, mask), colour in zip(masks.items(), CATEGORICAL, strict=False)
        if mask.any()
    ]


def _points(
    result: Result, rows: np.ndarray, x: Any, y: Vector, colour: str = BLUE, name: str = ""
) -> go.Scatter:
    crowded = len(result.design.training) > 500
    return go.Scatter(
        x=x,
        y=y,
        customdata=result.design.training.lines[rows],
        meta=ROWS,
        mode="markers",
        marker={"color": colour, "size": 4 if crowded else 6, "opacity": 0.45 if crowded else 0.6},
        name=name,
        showlegend=bool(name),
        hovertemplate="Line %{customdata}<br>%{y:,.4~g}<extra></extra>",
    )


def _averages(x: Vector, y: Vector, colour: str, by_level: bool) -> go.Scatter:
    """The mean of each level, or a line through those of bins that hold as many rows each."""
    points = pd.DataFrame({"x": x, "y": y}).dropna()
    bins = np.ceil(points["x"].rank(pct=True) * int(np.clip(np.sqrt(len(points)) / 2, 3, 8)))
    means = points.groupby(points["x"].to_numpy() if by_level else np.asarray(bins)).mean()
    return go.Scatter(
        x=means["x"].to_numpy(),
        y=means["y"].to_numpy(),
        mode="markers" if by_level else "lines",
        line={"color": colour, "width": 3, "shape": "spline"},
        marker={"symbol": "line-ew", "size": 24, "line": {"color": colour, "width": 3}},
        showlegend=False,
        hoverinfo="skip",
    )


def _rows_chart(result: Result, traces: list[go.Scatter], x: str, y: str) -> go.Figure:
    part = result.design.training
    if len(part.plotted) < len(part):
        x += f" (sample of {len(part.plotted):,})"
    named = any(trace.name for trace in traces)
    return figure(*traces, x=x, y=y, height=HEIGHT, showlegend=named, legend_itemsizing="constant")


def _name_rows(chart: go.Figure, names: list[str]) -> go.Figure:
    return chart.update_yaxes(
        tickvals=list(range(len(names))),
        ticktext=tick_texts(names),
        range=[len(names) - 0.5, -0.5],
        showgrid=False,
    )
