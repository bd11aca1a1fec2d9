"""Charts of a table before any fit."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mlr_app.figures.style import ROWS, chart_text, figure, tick_texts
from mlr_app.reading import Kind, Table

# Translucent, so that zero fades into either theme's page and its ink can be read on every cell.
DIVERGING = [
    [0, "rgba(213, 94, 0, 0.8)"],
    [0.499, "rgba(213, 94, 0, 0.04)"],
    [0.501, "rgba(31, 131, 196, 0.04)"],
    [1, "rgba(31, 131, 196, 0.8)"],
]
MOST_LABELS = 12


def correlation_map(correlations: pd.DataFrame) -> go.Figure:
    names = [str(name) for name in correlations.columns]
    positions = list(range(len(names)))
    pairs = [[f"{chart_text(row)} and {chart_text(column)}" for column in names] for row in names]
    heat = go.Heatmap(
        z=correlations.to_numpy(),
        zmin=-1,
        zmax=1,
        colorscale=DIVERGING,
        colorbar={"thickness": 10, "outlinewidth": 0, "title": "r"},
        xgap=2,
        ygap=2,
        text=pairs,
        hovertemplate="%{text}: r = %{z:.2f}<extra></extra>",
        texttemplate="%{z:.2f}",
    )
    axis = {**_ticks(positions, names), "showgrid": False}
    height = max(340, 160 + 22 * len(names))
    return figure(heat, height=height, xaxis=axis, yaxis=axis | {"autorange": "reversed"})


def target_against(table: Table, target: str, feature: str, positions: np.ndarray) -> go.Figure:
    """A scatter; for labels, a strip of points over each of the commonest."""
    rows = table.frame[[feature, target]].iloc[positions].dropna()
    x, axis = rows[feature], {}
    if table.kinds[feature] is Kind.LABEL:
        labels = sorted(x.astype("str").value_counts().index[:MOST_LABELS])
        rows = rows[x.isin(labels)]
        places = pd.Index(labels).get_indexer(rows[feature].astype("str"))
        x = pd.Series(places + np.random.default_rng(0).uniform(-0.25, 0.25, len(rows)))
        axis = _ticks(list(range(len(labels))), labels)
    points = go.Scatter(
        x=x,
        y=rows[target],
        mode="markers",
        marker={"size": 5, "opacity": 0.55},
        customdata=rows.index,
        meta=ROWS,
        text=[chart_text(str(value)) for value in rows[feature]],
        hovertemplate=(
            f"line %{{customdata}}<br>{chart_text(feature)}: %{{text}}"
            f"<br>{chart_text(target)}: %{{y}}<extra></extra>"
        ),
    )
    return figure(points, x=feature, y=target, height=260, xaxis=axis)


def _ticks(positions: list[int], names: list[str]) -> dict[str, object]:
    return {"tickvals": positions, "ticktext": tick_texts(names)}
