"""Every chart of an analysis, for the report and for notebooks."""

import plotly.graph_objects as go

from mlr_app.analysis.analysis import Analysis
from mlr_app.figures.diagnostics import check_figure, interval_figure
from mlr_app.figures.predictions import actual_against_fitted
from mlr_core import Status


def all_figures(analysis: Analysis) -> dict[str, go.Figure]:
    result = analysis.result
    if result.solution.status is Status.DIVERGED:
        return {}
    evidence = {check.name: check_figure(result, check) for check in analysis.checks}
    charts = {"fit": actual_against_fitted(result), "intervals": interval_figure(result)} | evidence
    return {name: chart for name, chart in charts.items() if chart is not None}
