"""The checks on the Diagnose page: one answer at the top, and a card of evidence for each."""

from functools import partial

import streamlit as st

from mlr_app.analysis.checks import Verdict, next_step, overview
from mlr_app.figures.diagnostics import check_figure
from mlr_app.ui.diagnose.remedies import checks_of, remedy_button, undo_button
from mlr_app.ui.diagnose.tables import of_settled
from mlr_app.ui.widgets import literal, show_chart
from mlr_app.ui.workspace import Workspace

# In the order in which the cards appear.
BADGES = {
    Verdict.PROBLEM: ":orange-badge[:material/warning: Problem]",
    Verdict.HANDLED: ":blue-badge[:material/shield: Handled]",
    Verdict.FINE: ":green-badge[:material/check: Fine]",
    Verdict.SKIPPED: ":gray-badge[Skipped]",
}
ICONS = {
    Verdict.PROBLEM: ":orange[:material/warning:]",
    Verdict.FINE: ":green[:material/verified:]",
    Verdict.SKIPPED: ":gray[:material/help:]",
}
HOW_TO_READ = {
    "curvature": "A residual is the actual value less the fitted one. If the model has the right "
    "shape, they scatter around zero and the line of their averages is flat.",
    "influence": "Leverage is how unusual a row's features are. A row beyond the dashed lines is "
    "further from the fit than chance explains, and the further right it is, the harder it pulls.",
    "variance": "If errors are the same size everywhere, the line of their averages is flat.",
    "normality": "Residuals from a bell curve follow the dashed line. A bow means skew, and ends "
    "that peel away mean heavy tails.",
    "collinearity": "VIF is how many times a coefficient's variance is multiplied by its feature's "
    "overlap with the others. 1 is no overlap, and 10 is a lot.",
    "autocorrelation": "Independent errors cross zero at random. Long runs on one side mean that "
    "the rows hold less information than their number suggests.",
}


def headline(workspace: Workspace) -> None:
    """Whether to trust the model, and the one thing to do next."""
    checks = checks_of(workspace)
    answer, remedy = (
        of_settled(workspace, "overview", partial(overview, checks=checks)),
        next_step(checks),
    )
    with st.container(gap="xxsmall"):
        st.header(f"{ICONS[answer.verdict]} {answer.title}", anchor=False)
        st.markdown(literal(answer.text) + (" Try this first:" if remedy else ""))
    with st.container(horizontal=True, key="actions"):
        if remedy:
            check = next(check for check in checks if remedy in check.remedies)
            remedy_button(workspace, check, remedy, leading=True)
        undo_button(workspace)


def check_cards(workspace: Workspace) -> None:
    checks = checks_of(workspace)
    if workspace.settled.is_penalised:
        st.caption(
            "The checks look at the same terms without the penalty, which misfits on purpose."
        )
    with st.grid(3, min_column_width=320):
        for check in sorted(checks, key=lambda check: list(BADGES).index(check.verdict)):
            title = f"{check.title} &nbsp; {BADGES[check.verdict]}"
            with st.card(title, help=HOW_TO_READ[check.name], key=f"check-{check.name}"):
                if check.verdict is not Verdict.SKIPPED:
                    draw = partial(check_figure, check=check)
                    show_chart(of_settled(workspace, f"{check.name} chart", draw), check.name)
                st.markdown(literal(check.text))
                with st.container(horizontal=True, gap="xsmall"):
                    for remedy in check.remedies:
                        remedy_button(workspace, check, remedy)
