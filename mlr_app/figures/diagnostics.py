"""The picture behind each check, and the coefficients with their intervals."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy import special

from mlr_app.analysis import phrases
from mlr_app.analysis.checks import Check, Verdict
from mlr_app.analysis.checks.autocorrelation import weighted_residuals
from mlr_app.analysis.checks.collinearity import LARGEST_INFLATION, overlaps
from mlr_app.analysis.checks.influence import outlier_limit
from mlr_app.analysis.checks.trial import least_squares, standardised_residuals, why_no_residuals
from mlr_app.analysis.design import PLOTTED_ROWS
from mlr_app.analysis.features import Feature
from mlr_app.analysis.result import Result
from mlr_app.analysis.statistics import coefficient_table
from mlr_app.figures.style import BLUE, CATEGORICAL, GREY, ORANGE, RED, chart_text, figure
from mlr_app.reading import Kind
from mlr_core import Vector

HEIGHT = 250
MOST_BARS, MOST_INTERVALS = 10, 25
LONGEST_LABEL = 28
GUIDE = {"color": GREY, "width": 1, "dash": "dash"}


def check_figure(result: Result, check: Check) -> go.Figure:
    """The chart is empty if the check was skipped, or the fit has no residuals to draw."""
    lacks_residuals = check.name != "collinearity" and why_no_residuals(result)
    if check.verdict is Verdict.SKIPPED or lacks_residuals:
        chart = figure(height=HEIGHT, xaxis_visible=False, yaxis_visible=False)
        return chart.add_annotation(text="Nothing to draw", showarrow=False)
    return _DRAWERS[check.name](least_squares(result), check)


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
            error_x={"array": margins[chosen], "width": 0, "thickness": 2.5},
            mode="markers",
            marker={"color": colour, "size": 9},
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
    title = "Standardised coefficient" + (", with 95% interval" if result.uncertainty else "")
    if len(shown) < len(table):
        title += f" (largest {len(shown)} of {len(table):,})"
    chart = figure(*traces, x=title, height=110 + 26 * len(shown), showlegend=bool(unsure.any()))
    chart.add_vline(0, line=GUIDE)
    return _name_rows(chart, list(shown["term"]))


def _standardised_margins(result: Result) -> Vector:
    """For the centred terms, which are the ones that the standardised values belong to."""
    scale, uncertainty = result.design.problem.moments.scale, result.uncertainty
    if uncertainty is None:
        return np.full(len(scale) - 1, np.nan)
    errors = np.hypot.reduce(uncertainty.parameter_root[1:], axis=1, initial=0.0)
    return np.asarray(uncertainty.t_quantile * errors * scale[:-1] / scale[-1])


def _curvature(result: Result, check: Check) -> go.Figure:
    features = _features(result, check)
    x, title = _axis(result, features)
    rows = result.design.training.plotted
    traces = []
    for name, colour, chosen in _groups(result, features[1:]):
        drawn = rows[chosen]
        traces.append(_points(result, drawn, x[drawn], result.residuals[drawn], colour, name))
        traces.append(_trend(x[drawn], result.residuals[drawn], colour if name else ORANGE))
    chart = _rows_chart(result, traces, title, "Residual").add_hline(0, line=GUIDE)
    return _spell_axis(chart, features)


def _variance(result: Result, check: Check) -> go.Figure:
    features = _features(result, check)
    x, title = _axis(result, features)
    rows = result.design.training.plotted
    sizes = np.abs(standardised_residuals(result)[rows])
    traces = [_points(result, rows, x[rows], sizes), _trend(x[rows], sizes, ORANGE)]
    chart = _rows_chart(result, traces, title, "Size of standardised residual")
    return _spell_axis(chart, features)


def _normality(result: Result, check: Check) -> go.Figure:
    residuals = standardised_residuals(result)
    rows = result.design.training.plotted
    rows = rows[np.isfinite(residuals[rows])]
    rows = rows[np.argsort(residuals[rows])]
    expected = special.ndtri((np.arange(len(rows)) + 0.5) / len(rows))
    ends = expected[[0, -1]]
    diagonal = go.Scatter(x=ends, y=ends, mode="lines", line=GUIDE, hoverinfo="skip")
    traces = [_points(result, rows, expected, residuals[rows]), diagonal]
    return _rows_chart(result, traces, "Expected from a bell curve", "Standardised residual")


def _influence(result: Result, check: Check) -> go.Figure:
    part, leverage = result.design.training, result.leverage
    residuals = standardised_residuals(result)
    flagged = np.flatnonzero(np.isin(part.lines, check.lines))
    extremes = [leverage.argmax(), np.nanargmax(np.abs(residuals))]
    rows = np.setdiff1d(np.append(part.plotted, extremes), flagged)
    marked = _points(result, flagged, leverage[flagged], residuals[flagged])
    marked.update(marker={"color": RED, "size": 9, "opacity": 1, "symbol": "diamond"})
    if len(flagged) <= MOST_BARS:
        marked.update(mode="markers+text", texttemplate="%{customdata}", textposition="middle left")
    traces = [_points(result, rows, leverage[rows], residuals[rows]), marked]
    chart = _rows_chart(result, traces, "Leverage", "Standardised residual")
    for side in (-1, 1):
        chart.add_hline(side * outlier_limit(result, len(part)), line=GUIDE)
    return chart.update_xaxes(rangemode="tozero")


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
    chart = figure(bars, x="Variance inflation factor (VIF)", height=HEIGHT)
    chart.update_xaxes(range=[0, 1.2 * max([LARGEST_INFLATION, *shown])])
    chart.add_vline(LARGEST_INFLATION, line=GUIDE)
    return _name_rows(chart, list(shown.index))


def _autocorrelation(result: Result, check: Check) -> go.Figure:
    """The first rows rather than a sample, which would break up the runs."""
    lines = result.design.training.lines
    rows = np.arange(min(len(lines), PLOTTED_ROWS))
    trace = _points(result, rows, lines[rows], weighted_residuals(result)[rows])
    trace.update(mode="lines+markers", line={"color": BLUE, "width": 0.5})
    title = f"Line in the file, in order of {check.columns[0]}"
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


def _features(result: Result, check: Check) -> list[Feature]:
    by_name = {feature.name: feature for feature in result.design.encoding.features}
    return [by_name[name] for name in check.columns]


def _axis(result: Result, features: list[Feature]) -> tuple[np.ndarray, str]:
    """The feature in which the fault shows, or else the fitted value."""
    if not features:
        return result.fitted, f"Fitted {result.design.encoding.target.label}"
    return result.design.training.columns[features[0].name], features[0].name


def _spell_axis(chart: go.Figure, features: list[Feature]) -> go.Figure:
    """Show levels by name and dates as dates."""
    if features and (levels := features[0].levels):
        names = [_short(level) for level in levels]
        chart.update_xaxes(tickvals=list(range(len(levels))), ticktext=names)
    elif features and features[0].kind is Kind.DATE:
        chart.for_each_trace(lambda trace: trace.update(x=trace.x * 86_400_000))
        chart.update_xaxes(type="date")
    return chart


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
        (f"{_short(feature.name)}: {_short(name)}", colour, mask)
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
        mode="markers",
        marker={"color": colour, "size": 4 if crowded else 6, "opacity": 0.45 if crowded else 0.6},
        name=name,
        showlegend=bool(name),
        hovertemplate="Line %{customdata}<br>%{y:,.4~g}<extra></extra>",
    )


def _trend(x: Vector, y: Vector, colour: str) -> go.Scatter:
    """The means of bins that hold about as many rows each."""
    points = pd.DataFrame({"x": x, "y": y}).dropna()
    bins = int(np.clip(np.sqrt(len(points)) / 2, 3, 8))
    means = points.groupby(np.ceil(points["x"].rank(pct=True) * bins)).mean()
    return go.Scatter(
        x=means["x"].to_numpy(),
        y=means["y"].to_numpy(),
        mode="lines",
        line={"color": colour, "width": 2.5, "shape": "spline"},
        showlegend=False,
        hoverinfo="skip",
    )


def _rows_chart(result: Result, traces: list[go.Scatter], x: str, y: str) -> go.Figure:
    part = result.design.training
    if len(part.plotted) < len(part):
        x += f" (sample of {len(part.plotted):,} rows)"
    named = any(trace.name for trace in traces)
    return figure(*traces, x=x, y=y, height=HEIGHT, showlegend=named)


def _name_rows(chart: go.Figure, names: list[str]) -> go.Figure:
    return chart.update_yaxes(
        tickvals=list(range(len(names))),
        ticktext=[_short(name) for name in names],
        range=[len(names) - 0.5, -0.5],
        showgrid=False,
    )


def _short(name: str) -> str:
    half = LONGEST_LABEL // 2
    return chart_text(name if len(name) <= LONGEST_LABEL else f"{name[:half]}…{name[1 - half :]}")
