"""Applying a remedy, and showing what it changed."""

import math

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mlr_app import phrases
from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.checks.check import Check
from mlr_app.analysis.checks.error_change import ErrorChange, error_change
from mlr_app.analysis.design.spec import Remedy
from mlr_app.figures.diagnostics import check_figure, interval_figure
from mlr_app.memo import remembered
from mlr_app.project.choices import AppliedRemedy
from mlr_app.ui.diagnose.improving import IMPROVE
from mlr_app.ui.diagnose.tables import side_by_side
from mlr_app.ui.grids import cell_formats
from mlr_app.ui.widgets import attempt, literal, show_chart
from mlr_app.ui.workspace import Workspace


def remedy_button(
    workspace: Workspace, check: Check, remedy: Remedy, *, leading: bool = False
) -> None:
    change = workspace.analysis.error_change(remedy)
    effect = f":red[({change})]" if change.is_harmful else f"({change})"
    st.button(
        f"{literal(remedy.label)} &nbsp;{effect}",
        f"remedy {leading} {check.name} {remedy.label}",
        type="primary" if leading else "secondary",
        size=None if leading else "small",
        icon=":material/healing:",
        wrap=True,
        help=_measured(change) or None,
        on_click=attempt,
        args=(
            _apply,
            workspace,
            AppliedRemedy(remedy.label, check.name, workspace.spec, remedy.spec),
        ),
    )


def rows_at_fault(analysis: Analysis, lines: tuple[int, ...]) -> None:
    """Every row that a check names, where its text has room for a few."""
    label = f"See the {len(lines):,} rows" if len(lines) > 1 else "See the row"
    with st.popover(label, icon=":material/table_rows:", type="tertiary"):
        rows = analysis.table.frame.loc[list(lines), list(analysis.spec.columns)]
        st.dataframe(rows.rename_axis("Line"), width=640, column_config=cell_formats(rows))


def before_and_after(workspace: Workspace) -> None:
    """The last remedy's effect, for as long as the model has not changed again."""
    applied = workspace.choices.remedy
    if not applied or applied.after != workspace.spec or applied.check == IMPROVE:
        return
    figures, charts = _effect(workspace.analysis.at_optimum, applied)
    with st.card(literal(f"Applied: {applied.label}"), icon=":material/healing:", key="applied"):
        grid = st.grid(3, min_column_width=280)
        with grid.cell():
            side_by_side(figures)
            units = f"The error is in the units of {applied.after.target}, and on the same rows."
            st.caption(literal(units))
        for moment, chart in charts.items():
            with grid.cell():
                st.markdown(f"**{moment}**")
                show_chart(chart, moment)


def _measured(change: ErrorChange) -> str:
    if math.isnan(change.before + change.after):
        return ""
    return (
        f"The cross-validated RMSE goes from {phrases.number(change.before)} to "
        f"{phrases.number(change.after)}, on the same rows: any that are excluded still count."
    )


def _apply(workspace: Workspace, applied: AppliedRemedy) -> None:
    # A second click, on a button that is out of date, does nothing.
    if workspace.spec == applied.before:
        workspace.choose(spec=applied.after, remedy=applied)
        st.toast("Applied. Before and after are at the top of Checks.", icon=":material/healing:")


@remembered()
def _effect(after: Analysis, applied: AppliedRemedy) -> tuple[pd.DataFrame, dict[str, go.Figure]]:
    """Both fits are drawn as the check drew the old one, so that the two charts match."""
    fits = {"Before": after.with_spec(applied.before), "After": after}
    check = next(each for each in fits["Before"].checks if each.name == applied.check)
    figures = pd.DataFrame({moment: _figures(fit, check) for moment, fit in fits.items()})
    change = error_change(fits["Before"].result, applied.after)
    if math.isfinite(change.before):
        figures.loc["Cross-validated RMSE"] = [*map(phrases.number, (change.before, change.after))]
    # Robust errors and a dropped feature show in the intervals; other remedies, in the residuals.
    old, new = applied.before, applied.after
    if (old.errors, old.features) == (new.errors, new.features) and not after.result.is_perfect:
        charts = {moment: check_figure(fit.result, check) for moment, fit in fits.items()}
        return figures, {moment: chart for moment, chart in charts.items() if chart is not None}
    tables = [fit.coefficients.drop_duplicates("term").set_index("term") for fit in fits.values()]
    errors = pd.concat([table["std_error"] for table in tables], axis=1).dropna()
    if len(errors):
        term = str((errors.max(axis=1) / errors.min(axis=1)).idxmax())
        figures.loc[f"Std. error of {term}"] = [*map(phrases.number, errors.T[term].tolist())]
    return figures, {moment: interval_figure(fit.result) for moment, fit in fits.items()}


def _figures(fit: Analysis, check: Check) -> dict[str, str]:
    return {
        check.title: next(each.outcome for each in fit.checks if each.name == check.name).title(),
        "Problems in all": str(sum(each.is_problem for each in fit.checks)),
        "Rows": f"{len(fit.design.training):,}",
    }
