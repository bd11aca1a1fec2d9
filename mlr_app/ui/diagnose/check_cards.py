"""The checks on the Diagnose page: one answer at the top, and the evidence, problems first."""

import plotly.graph_objects as go
import streamlit as st

from mlr_app.analysis.checks.check import Check, Outcome
from mlr_app.analysis.checks.verdict import is_overfitted
from mlr_app.figures.diagnostics import check_figure
from mlr_app.ui.diagnose.improving import improve_button
from mlr_app.ui.diagnose.remedies import remedy_button, rows_at_fault
from mlr_app.ui.widgets import literal, show_chart
from mlr_app.ui.workspace import Workspace

# In the order in which the cards appear.
BADGES = {
    Outcome.PROBLEM: ":orange-badge[:material/warning: Problem]",
    Outcome.HANDLED: ":blue-badge[:material/shield: Handled]",
    Outcome.FINE: ":green-badge[:material/check: Fine]",
}
ICONS = {
    Outcome.PROBLEM: ":orange[:material/warning:]",
    Outcome.FINE: ":green[:material/verified:]",
    Outcome.SKIPPED: ":gray[:material/help:]",
}


def headline(workspace: Workspace) -> None:
    """Whether to trust the model, the one thing to do next, and the way to a better one."""
    analysis = workspace.analysis.at_optimum
    verdict, remedy = analysis.verdict, analysis.next_step
    needs_search = is_overfitted(analysis.checks)
    with st.container(gap="xxsmall"):
        st.header(f"{ICONS[verdict.outcome]} {verdict.title}", anchor=False)
        lead = " Try this first:" if remedy or needs_search else ""
        st.markdown(literal(verdict.text) + lead)
    with st.container(horizontal=True, key="actions"):
        if remedy:
            check = next(check for check in analysis.checks if remedy in check.remedies)
            remedy_button(workspace, check, remedy, leading=True)
        improve_button(workspace, "Improve the model", is_primary=needs_search)


def check_cards(workspace: Workspace) -> None:
    analysis = workspace.analysis.at_optimum
    if not analysis.result.is_least_squares:
        st.caption(
            "The checks look at the same terms without the penalty, which misfits on purpose."
        )
    charts = {check.name: check_figure(analysis.result, check) for check in analysis.checks}
    faults = [c for c in analysis.checks if c.outcome in (Outcome.PROBLEM, Outcome.HANDLED)]
    drawn = [c for c in analysis.checks if c.outcome is Outcome.FINE and charts[c.name]]
    order = list(BADGES).index
    with st.grid(3, min_column_width=320):
        for check in sorted(faults + drawn, key=lambda c: (order(c.outcome), not charts[c.name])):
            _card(workspace, check, charts[check.name])
    _compact_line([check for check in analysis.checks if check not in faults + drawn])


def _card(workspace: Workspace, check: Check, chart: go.Figure | None) -> None:
    """It does not repeat the words or the remedy that the headline has just given."""
    analysis = workspace.analysis.at_optimum
    is_told = check.text in analysis.verdict.text
    remedies = [remedy for remedy in check.remedies if remedy != analysis.next_step]
    if is_told and not (chart or remedies):
        return
    title = f"{check.title} &nbsp; {BADGES[check.outcome]}"
    with st.card(title, help=check.kind.guide, key=f"check-{check.name}"):
        if chart:
            show_chart(chart, check.name)
        st.markdown(f":gray[{literal(check.kind.guide)}]" if is_told else literal(check.text))
        with st.container(horizontal=True, gap="xsmall"):
            for remedy in remedies:
                remedy_button(workspace, check, remedy)
            if check.lines:
                rows_at_fault(analysis, check.lines)


def _compact_line(checks: list[Check]) -> None:
    """Those that have neither a fault nor a picture. Each one's finding is its tooltip."""
    with st.container(
        horizontal=True, gap="xsmall", vertical_alignment="center", key="quiet-checks"
    ):
        for outcome, lead in ((Outcome.FINE, "Also passed"), (Outcome.SKIPPED, "Skipped")):
            if chosen := [check for check in checks if check.outcome is outcome]:
                st.caption(f"{lead}:", width="content")
            for check in chosen:
                colour = "green" if outcome is Outcome.FINE else "gray"
                badge = f":{colour}-badge[{check.title}]"
                st.markdown(badge, help=literal(check.text), width="content")
