"""Every chart of an analysis, for the report and for notebooks."""

import plotly.graph_objects as go

from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.lab.scene import Scene
from mlr_app.analysis.prediction.profiles import FIRST_PROFILES, profile
from mlr_app.analysis.prediction.typed_row import typed_answer, usable_values
from mlr_app.figures.diagnostics import check_figure
from mlr_app.figures.explanation import importance_figure, profile_figures
from mlr_app.figures.predictions import actual_against_fitted
from mlr_app.figures.still import loss_figure, scene_figure
from mlr_core import Status


def all_figures(analysis: Analysis) -> dict[str, go.Figure]:
    result = analysis.result
    charts: dict[str, go.Figure | None] = {"loss": loss_figure(result) if result.descent else None}
    if analysis.improvement and len(analysis.improvement) > 1:
        charts["improvement"] = analysis.improvement.figure
    if result.solution.status is not Status.DIVERGED:
        charts |= {
            "scene": scene_figure(Scene.of(result)),
            "fit": actual_against_fitted(result),
            **_explanation(analysis),
        }
        charts |= {check.name: check_figure(result, check) for check in analysis.checks}
    return {name: chart for name, chart in charts.items() if chart is not None}


def _explanation(analysis: Analysis) -> dict[str, go.Figure]:
    """The importance, and the strongest features' profiles through the typical row."""
    design, result, importance = analysis.design, analysis.result, analysis.importance
    if not result.is_finished or (result.is_least_squares and not design.has_enough_rows):
        return {}
    model, ranked = analysis.model, importance["feature"].tolist()
    values, prediction = usable_values(model, {}), typed_answer(model, {})["prediction"]
    shown = ranked[:FIRST_PROFILES]
    profiles = [profile(model, design.training, name, values, ranked) for name in shown]
    charts = enumerate(profile_figures(design, profiles, values, prediction), start=1)
    numbered = {f"profile {number}": chart for number, chart in charts}
    return {"importance": importance_figure(importance)} | numbered
