"""A prediction with its intervals, and actual values against fitted ones."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mlr_app.analysis.design.features import Feature
from mlr_app.analysis.inference.fitting import Result
from mlr_app.figures.style import BLUE, GREY, GUIDE, ORANGE, ROWS, SKY, figure


def answer_figure(answer: pd.Series, target: Feature) -> go.Figure:
    """Both intervals, beside the range of the target in the fitted rows."""
    middle = "Median" if target.logged else "Average"
    spans = [
        ("One new row", answer["lower"], answer["upper"], SKY),
        (f"{middle} of such rows", answer["mean_lower"], answer["mean_upper"], BLUE),
        ("All fitted rows", target.low, target.high, GREY),
    ]
    bars = [
        go.Scatter(
            x=[low, high],
            y=[name, name],
            mode="lines",
            line={"color": colour, "width": 14},
            opacity=0.45 if colour == GREY else 1,
            hovertemplate="%{x:,.6~g}<extra></extra>",
        )
        for name, low, high, colour in spans
        if low <= high
    ]
    chart = figure(*bars, x=target.name, height=70 + 36 * len(bars), showlegend=False)
    chart.add_vline(answer["prediction"], line={"color": ORANGE, "width": 2.5}, opacity=1)
    return chart.update_yaxes(range=[len(bars) - 0.5, -0.5], showgrid=False, fixedrange=True)


def actual_against_fitted(result: Result) -> go.Figure:
    design = result.design
    parts = [("Fitted rows", design.training, BLUE), ("Held-out rows", design.held_out, ORANGE)]
    points = [
        go.Scatter(
            x=result.fitted_on(part)[part.plotted],
            y=part.y[part.plotted],
            customdata=part.lines[part.plotted],
            meta=ROWS,
            mode="markers",
            marker={"color": colour, "size": 4 if len(part) > 500 else 6, "opacity": 0.55},
            name=name + f" (sample of {len(part.plotted):,})" * (len(part.plotted) < len(part)),
            hovertemplate="Line %{customdata}<br>%{y:,.6~g}, fitted %{x:,.6~g}<extra></extra>",
        )
        for name, part, colour in parts
        if part
    ]
    ends = np.array([points[0].y.min(), points[0].y.max()])
    diagonal = go.Scatter(x=ends, y=ends, mode="lines", line=GUIDE, name="Perfect fit")
    label = design.encoding.target.label
    return figure(*points, diagonal, x=f"Fitted {label}", y=f"Actual {label}", height=360)
