"""What a fit came to: how it ended, the scores, the coefficients and the notes."""

import numpy as np
import pandas as pd
import streamlit as st

from mlr_app import phrases
from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.inference.fitting import Result, Scores
from mlr_app.analysis.lab import story
from mlr_app.analysis.solvers.kinds import kind_of
from mlr_app.analysis.wording.equation import digits_needed
from mlr_app.figures.style import RED
from mlr_app.paths import HOME
from mlr_app.ui.fit.timeline.frames import is_by_hand
from mlr_app.ui.widgets import bullets, literal
from mlr_app.ui.workspace import Workspace
from mlr_core import Status

NOTICEABLE = 0.01  # a gap, as a share of the exact coefficient
ROUNDING = 1e-6  # a gap between standardised slopes
ROWS_IN_SIGHT = 10


def outcome_box(current: Workspace) -> None:
    """How the run ends and, if it ends badly, what mends it."""
    result = current.analysis.result
    if is_by_hand(current):
        st.info(literal(story.by_hand(result)), icon=":material/back_hand:")
    elif advice := current.analysis.advice:
        with st.container(horizontal=True, vertical_alignment="center", key="fit-advice"):
            diverged = result.solution.status is Status.DIVERGED
            (st.error if diverged else st.warning)(literal(advice.text))
            with st.container(gap="xxsmall", width="content"):
                for place, fix in enumerate(advice.fixes):
                    st.button(
                        literal(fix.label),
                        key=f"fix {place}",
                        type="secondary" if place else "primary",
                        width="stretch",
                        on_click=current.use_solver,
                        args=(fix.solver,),
                    )
    elif result.descent:
        st.success(literal(story.ending(result)), icon=":material/check_circle:")
    else:
        st.info(literal(story.ending(result)), icon=":material/info:")


def score_cards(analysis: Analysis) -> None:
    result = analysis.result
    after = "" if result.steps is None else f", after {phrases.count(result.steps, 'step')}"
    st.subheader(f"Final scores and coefficients{after}", anchor=False)
    _cards("", result.scores, None if result.is_finished else analysis.at_optimum.result.scores)
    if result.held_out_scores:
        _cards("Held-out ", result.held_out_scores, None)


def _cards(prefix: str, scores: Scores, best: Scores | None) -> None:
    with st.container(horizontal=True, key=f"scores {prefix}"):
        for name, value in vars(scores).items():
            optimum = f"optimum {phrases.number(getattr(best, name))}" if best else None
            st.metric(
                prefix + phrases.HEADINGS[name],
                phrases.number(value),
                optimum,
                delta_color="orange",
                delta_arrow="off",
                border=True,
            )


def coefficient_table(analysis: Analysis) -> None:
    """The solver's coefficients and, where they differ, the exact ones beside them."""
    design, result = analysis.design, analysis.result
    digits = max(6, digits_needed(design.encoding, analysis.at_optimum.result.estimates))

    def written(values: np.ndarray) -> list[str]:
        return [phrases.number(value, digits) for value in values.tolist()]

    title = kind_of(result.solver).title
    table = pd.DataFrame({"Term": design.encoding.names, title: written(result.estimates)})
    marked = np.zeros(len(table), dtype=bool)
    if design.has_enough_rows and not _is_exact(result):
        exact = result.least_squares.estimates
        gaps = result.estimates - exact
        table["Exact least squares"] = written(exact)
        table["Gap"] = [phrases.number(gap, 3) for gap in gaps.tolist()]
        marked = (np.abs(gaps) > NOTICEABLE * np.abs(exact)) & (not result.is_finished)

    rows = slice(0 if design.spec.intercept else 1, None)
    tints = np.where(marked[rows], f"background-color: {RED}30", "")
    st.dataframe(
        table[rows].style.apply(lambda _: tints.tolist()),
        hide_index=True,
        height="content" if len(table) <= ROWS_IN_SIGHT else "auto",
    )


def _is_exact(result: Result) -> bool:
    gaps = result.standardised_slopes - result.least_squares.standardised_slopes
    return result.is_finished and bool((np.abs(gaps) < ROUNDING).all())


def notes(analysis: Analysis) -> None:
    if said := analysis.at_optimum.notes:
        st.caption(bullets(said))
    if lines := sum(
        each.last_line - each.first_line + 1 for each in analysis.table.receipt.skipped
    ):
        label = f"{phrases.count(lines, 'line')} skipped: the Data page says why"
        st.page_link(HOME / "pages" / "data.py", label=label, icon=":material/table:")
