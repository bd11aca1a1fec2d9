"""The Fit page's two main views as still figures, for the report and for notebooks."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.lab.history import least_cost, run_of
from mlr_app.analysis.lab.runs import thinned
from mlr_app.analysis.lab.scene import Scene
from mlr_app.analysis.solvers.settings import COST_NAMES
from mlr_app.figures.scene import scene_data
from mlr_app.figures.style import BLUE, GREEN, figure

CAMERA = {"eye": {"x": -1.05, "y": -1.75, "z": 0.45}, "center": {"z": -0.15}}
FIRST_STEPS = 300  # all of these are drawn; of the rest, as many pairs of neighbours


def scene_figure(scene: Scene, *, is_flat: bool = False) -> go.Figure:
    """The rows and the fitted surface. A flat view of two features sees them from the side."""
    data = scene_data(scene, "", sticks=False, ghost=False)
    heights = (
        scene.basis(scene.grid_terms) @ scene.shape(scene.optimum.solution.parameters[None])[0]
    )
    axes = [*data["axes"][:-1], data["axes"][-1] | {"range": data["heights"]}]
    if is_flat or len(scene.axes) == 1:
        return _flat(data, heights, axes)
    x, y = data["vertices"]
    i, j, k = data["triangles"]
    surface = go.Mesh3d(x=x, y=y, z=heights, i=i, j=j, k=k, color=BLUE, opacity=0.5)
    surface.update(name="fit", showlegend=True, hoverinfo="skip", lighting={"ambient": 0.9})
    points = [
        go.Scatter3d(dict(zip("xyz", group["places"], strict=True)), **_points(data, group, 3))
        for group in data["groups"]
    ]
    layout = {f"{name}axis": axis | {"nticks": 6} for name, axis in zip("xyz", axes, strict=True)}
    layout |= {"camera": CAMERA, "aspectratio": {"x": 1.15, "y": 1.15, "z": 0.85}}
    return figure(surface, *points, height=480, scene=layout)


def _flat(data: dict[str, Any], heights: np.ndarray, axes: list[dict[str, Any]]) -> go.Figure:
    along = np.array(data["vertices"][0])
    wires = [wire for wire in data["wires"] if along[wire[0]] != along[wire[-1]]]
    x, y = ([at for wire in wires for at in (*values[wire], None)] for values in (along, heights))
    line = go.Scatter(x=x, y=y, mode="lines", name="fit", line={"color": BLUE}, hoverinfo="skip")
    points = [
        go.Scatter(x=group["places"][0], y=group["places"][-1], **_points(data, group, 6))
        for group in data["groups"]
    ]
    return figure(*points, line, height=380).update_layout(xaxis=axes[0], yaxis=axes[-1])


def _points(data: dict[str, Any], group: dict[str, Any], size: int) -> dict[str, Any]:
    return {
        "name": group["name"],
        "mode": "markers",
        "marker": {"color": group["colour"], "size": size, "symbol": group.get("symbol")},
        "customdata": group["details"],
        "hovertemplate": data["hover"],
    }


def loss_figure(result: Result) -> go.Figure:
    """A descent's cost at each step, in the target's own units."""
    descent, history = run_of(result)
    last = len(history.loss) - 1
    later = np.geomspace(FIRST_STEPS, max(last, FIRST_STEPS), FIRST_STEPS).astype(int)
    steps = thinned(last, FIRST_STEPS, later)
    hover = "step %{x}: %{y:.6g}<extra></extra>"
    curve = go.Scatter(x=steps, y=history.loss[steps], name="this run", hovertemplate=hover)
    axis = {"type": "log", "tickformat": ",~g", "minorloglabels": "complete", "nticks": 6}
    chart = figure(
        curve.update(line={"color": BLUE}), x="Step", y=COST_NAMES[descent.cost], yaxis=axis
    )
    if least := least_cost(result, descent.cost):
        line = {"color": GREEN, "dash": "dot", "width": 1.5}
        chart.add_scatter(x=[0, last], y=[least] * 2, mode="lines", name="optimum", line=line)
    return chart
