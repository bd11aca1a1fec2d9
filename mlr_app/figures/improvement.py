"""The error on unseen rows, falling change by change."""

import plotly.graph_objects as go

from mlr_app import phrases
from mlr_app.analysis.improve.path import SearchPath
from mlr_app.figures.style import BLUE, GREY, ORANGE, chart_text, figure

HEIGHT = 380
FEWEST_SHOWN = 8  # changes that the axis has room for while the search runs
MARGIN = 0.5  # of a change, at each end of the axis
TALLEST = 3  # times the error of the average, beyond which a point runs off the chart


def path_figure(path: SearchPath, marked: int | None, *, is_growing: bool = False) -> go.Figure:
    errors, last = [step.rmse for step in path.steps], len(path.steps) - 1
    line = go.Scatter(
        x=list(range(last + 1)),
        y=errors,
        mode="lines+markers",
        line={"color": BLUE, "width": 2.5},
        marker={"size": 7},
        text=[chart_text(phrases.shorten(step.change, 70)) for step in path.steps],
        customdata=[phrases.number(error) for error in errors],
        hovertemplate="%{text}<br>RMSE %{customdata}<extra></extra>",
    )
    chart = figure(line, x="Changes", y="RMSE on unseen rows", height=HEIGHT, showlegend=False)
    if marked is not None:
        ring = {"size": 16, "symbol": "circle-open", "color": ORANGE, "line": {"width": 3}}
        chart.add_scatter(x=[marked], y=[errors[marked]], marker=ring, hoverinfo="skip")
    top = min(max(errors), TALLEST * max(path.average_rmse, min(errors))) or path.average_rmse
    if path.average_rmse <= 1.25 * top:  # any higher, and it would flatten the path
        top = max(top, path.average_rmse)
        guide = {"color": GREY, "width": 1, "dash": "dash"}
        chart.add_hline(path.average_rmse, line=guide, annotation_text="The average alone")
    end = max(last, FEWEST_SHOWN * is_growing)
    chart.update_xaxes(range=[-MARGIN, end + MARGIN], dtick=1 if end <= 12 else 5, tick0=0)
    return chart.update_yaxes(range=[0, 1.1 * top])


def step_at(path: SearchPath, share: float) -> int:
    """The step that is nearest to a place across the finished chart, from 0 to 1."""
    last = len(path.steps) - 1
    return min(max(round(share * (last + 2 * MARGIN) - MARGIN), 0), last)
