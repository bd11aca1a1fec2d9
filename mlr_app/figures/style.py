"""What every chart shares: the colours, and the ways to keep a user's text literal."""

from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

from mlr_app import phrases

# Okabe and Ito's palette, which colour-blind readers can tell apart, in tones for both themes.
BLUE = "#1f83c4"
ORANGE = "#e69f00"
GREEN = "#009e73"
RED = "#d55e00"
PINK = "#cc79a7"
SKY = "#56b4e9"
GREY = "#8895a3"
CATEGORICAL = [BLUE, ORANGE, GREEN, PINK, RED, SKY, GREY]

GUIDE = {"color": GREY, "width": 1, "dash": "dash"}  # a line to read the data against

# Plotly otherwise offers to send the user's data to its cloud.
CONFIG = {"displaylogo": False, "showSendToCloud": False}

ROWS = "rows"  # the `meta` of a trace whose `customdata` are lines: a click offers to exclude one

LONGEST_TICK = 24
MILLISECONDS_A_DAY = 86_400_000  # a date axis counts in milliseconds

_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "%": "&#37;", "$": "&#36;"})
_LOOK_ALIKES = str.maketrans("<>", "‹›")


def chart_text(text: str) -> str:
    """For titles, ticks, legends and hover text, which would read tags and `%{...}`."""
    return text.translate(_ENTITIES)


def tick_text(text: str) -> str:
    """A long name loses its middle, since names that start alike often differ at the end."""
    return tick_texts([text])[0]


def tick_texts(names: Iterable[str], length: int = LONGEST_TICK) -> list[str]:
    """For the names along one axis or in one legend, which must stay distinguishable."""
    return [chart_text(name) for name in phrases.abbreviate(names, length)]


def scene_text(text: str) -> str:
    """For the axis titles of a 3D scene, which read tags but not entities."""
    return text.translate(_LOOK_ALIKES)


def figure(*traces: Any, x: str = "", y: str = "", height: int = 320, **layout: Any) -> go.Figure:
    """A 2D chart with axis titles `x` and `y`, which may hold a user's text."""
    chart = go.Figure(traces)
    chart.update_layout(
        template="none",
        colorway=CATEGORICAL,
        height=height,
        margin={"l": 8, "r": 8, "t": 8, "b": 8},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        xaxis={"title": chart_text(x), "automargin": True, "zeroline": False},
        yaxis={"title": chart_text(y), "automargin": True, "zeroline": False},
    )
    return chart.update_layout(**layout)
