"""The charts of the Compare page."""

import numpy as np
import plotly.graph_objects as go

from mlr_app.analysis.design.matrix import Design
from mlr_app.analysis.lab.race import Entrant
from mlr_app.figures.style import BLUE, CATEGORICAL, GREY, GUIDE, chart_text, figure
from mlr_core import PenaltyPath, Problem, Status, Sweep

DASHES = ["solid", "dash", "dot", "dashdot"]  # so that no line is told by its colour alone
DRAWN_STEPS = 1_500
NAMED_TERMS = len(CATEGORICAL) - 1
LOG_AXIS = {"type": "log", "exponentformat": "power"}
DECADES = LOG_AXIS | {"dtick": 1}
ERROR_AXIS = {"type": "log", "minorloglabels": "complete", "nticks": 6}
DOTTED = GUIDE | {"dash": "dot"}


def race_chart(problem: Problem, entrants: list[Entrant]) -> go.Figure:
    lines = []
    descents = [(each.title, each.solution.history) for each in entrants if each.solution]
    for place, (title, history) in enumerate(descents):
        if history is None or len(history.loss) < 2:
            continue
        last = len(history.loss) - 1
        steps = np.unique(np.geomspace(1, last, DRAWN_STEPS).round().astype(int))
        lines.append(
            go.Scatter(
                x=history.passes[steps],
                y=2 * problem.excess_loss(history.parameters_at(steps)),
                customdata=steps,
                hovertemplate="step %{customdata}: %{y:.3g}",
                **_line(title, place),
            )
        )
    chart = figure(
        *lines,
        x="Passes over the data",
        y="MSE above the optimum",
        height=330,
        xaxis=DECADES,
        yaxis=LOG_AXIS,
        showlegend=True,
    )
    return chart.add_vline(1, line=DOTTED)


def sweep_chart(problem: Problem, sweeps: dict[str, Sweep]) -> go.Figure:
    """A line ends in a cross where its runs start to diverge."""
    lines = []
    for place, (title, sweep) in enumerate(sweeps.items()):
        stable = np.array([status is not Status.DIVERGED for status in sweep.statuses])
        last_stable = (sweep.rates == sweep.rates[stable].max(initial=0)) & ~stable[-1]
        lines.append(
            go.Scatter(
                x=sweep.rates,
                y=np.where(stable, 2 * problem.loss(sweep.parameters[:, -1]), np.nan),
                hovertemplate="rate %{x:.3g}: MSE %{y:.5g}",
                **_line(title, place),
            ).update(mode="lines+markers", marker={"symbol": "x", "size": 12 * last_stable})
        )
    chart = figure(
        *lines,
        x="Learning rate",
        y="Final MSE",
        height=460,
        xaxis=DECADES,
        yaxis=ERROR_AXIS,
        showlegend=True,
    )
    return chart.add_hline(2 * float(problem.loss(problem.optimum.parameters)), line=DOTTED)


def path_chart(design: Design, path: PenaltyPath) -> go.Figure:
    """The strongest terms are named; the rest are grey."""
    slopes = design.standardise(path.parameters[:, 1:])
    lines = []
    for place, index in enumerate(np.argsort(-np.abs(slopes).mean(axis=0))):
        name = chart_text(design.encoding.terms[index].name)
        style = _line(name, place)
        if place >= NAMED_TERMS:
            style |= {"line": {"color": GREY, "width": 1}, "opacity": 0.5, "showlegend": False}
        hover = f"{name}: %{{y:.3g}}<extra></extra>"
        lines.append(go.Scatter(x=path.alphas, y=slopes[:, index], hovertemplate=hover, **style))
    return _against_penalty(path, lines, "Standardised coefficient", showlegend=True)


def validation_chart(path: PenaltyPath) -> go.Figure:
    band = go.Scatter(
        x=[*path.alphas, *path.alphas[::-1]],
        y=[*(path.cv_error + path.cv_spread), *(path.cv_error - path.cv_spread)[::-1]],
        mode="none",
        fill="toself",
        fillcolor="rgba(31, 131, 196, 0.18)",
        name="One standard error",
        hoverinfo="skip",
    )
    curve = go.Scatter(
        x=path.alphas,
        y=path.cv_error,
        line={"color": BLUE},
        name="Mean over the folds",
        hovertemplate="alpha %{x:.3g}: %{y:.5g}<extra></extra>",
    )
    return _against_penalty(path, [band, curve], "Cross-validated MSE", yaxis=ERROR_AXIS)


def _against_penalty(
    path: PenaltyPath, traces: list[go.Scatter], y: str, **layout: object
) -> go.Figure:
    chart = figure(*traces, x="Penalty (alpha)", y=y, height=420, xaxis=DECADES)
    return chart.update_layout(**layout).add_vline(path.best_alpha, line=DOTTED)


def _line(name: str, place: int) -> dict[str, object]:
    colour, dash = CATEGORICAL[place % len(CATEGORICAL)], DASHES[place % len(DASHES)]
    return {"name": name, "mode": "lines", "line": {"color": colour, "dash": dash, "width": 2.5}}
