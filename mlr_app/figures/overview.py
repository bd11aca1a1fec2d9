"""Every chart of an analysis, for the report and for notebooks."""

import plotly.graph_objects as go

from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.lab.scene import Scene
from mlr_app.figures.diagnostics import check_figure, interval_figure
from mlr_app.figures.predictions import actual_against_fitted
from mlr_app.figures.still import loss_figure, scene_figure
from mlr_core import Status


def all_figures(analysis: Analysis) -> dict[str, go.Figure]:
    result = analysis.result
    charts: dict[str, go.Figure | None] = {"loss": loss_figure(result) if result.descent else None}
    if result.solution.status is not Status.DIVERGED:
        charts |= {
            "scene": scene_figure(Scene.of(result)),
            "fit": actual_against_fitted(result),
            "intervals": interval_figure(result),
        }
        charts |= {check.name: check_figure(result, check) for check in analysis.checks}
    return {name: chart for name, chart in charts.items() if chart is not None}
