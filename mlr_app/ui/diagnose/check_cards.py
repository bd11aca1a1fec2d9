"""The checks on the Diagnose page: one answer at the top, and a card of evidence for each."""

import streamlit as st

from mlr_app.analysis.checks.check import Outcome
from mlr_app.figures.diagnostics import check_figure
from mlr_app.ui.diagnose.remedies import remedy_button
from mlr_app.ui.widgets import literal, show_chart
from mlr_app.ui.workspace import Workspace

# In the order in which the cards appear.
BADGES = {
    Outcome.PROBLEM: ":orange-badge[:material/warning: Problem]",
    Outcome.HANDLED: ":blue-badge[:material/shield: Handled]",
    Outcome.FINE: ":green-badge[:material/check: Fine]",
    Outcome.SKIPPED: ":gray-badge[Skipped]",
}
ICONS = {
    Outcome.PROBLEM: ":orange[:material/warning:]",
    Outcome.FINE: ":green[:material/verified:]",
    Outcome.SKIPPED: ":gray[:material/help:]",
}


def headline(workspace: Workspace) -> None:
    """Whether to trust the model, and the one thing to do next."""
    analysis = workspace.analysis.at_optimum
    verdict, remedy = analysis.verdict, analysis.next_step
    with st.container(gap="xxsmall"):
        st.header(f"{ICONS[verdict.outcome]} {verdict.title}", anchor=False)
        st.markdown(literal(verdict.text) + (" Try this first:" if remedy else ""))
    with st.container(horizontal=True, key="actions"):
        if remedy:
            check = next(check for check in analysis.checks if remedy in check.remedies)
            remedy_button(workspace, check, remedy, leading=True)


def check_cards(workspace: Workspace) -> None:
    analysis = workspace.analysis.at_optimum
    if not analysis.result.is_least_squares:
        st.caption(
            "The checks look at the same terms without the penalty, which misfits on purpose."
        )
    charts = {check.name: check_figure(analysis.result, check) for check in analysis.checks}
    order = list(BADGES).index
    with st.grid(3, min_column_width=320):
        for check in sorted(analysis.checks, key=lambda c: (order(c.outcome), not charts[c.name])):
            title = f"{check.title} &nbsp; {BADGES[check.outcome]}"
            with st.card(title, help=check.kind.guide, key=f"check-{check.name}"):
                if chart := charts[check.name]:
                    show_chart(chart, check.name)
                st.markdown(literal(check.text))
                with st.container(horizontal=True, gap="xsmall"):
                    for remedy in check.remedies:
                        remedy_button(workspace, check, remedy)
