"""The textbook output: the model's statistics, its coefficients and the analysis of variance."""

import math

import pandas as pd
import streamlit as st

from mlr_app import phrases
from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.wording.notes import SEARCHED
from mlr_app.ui.explain.tables import MEANINGS, show_table
from mlr_app.ui.predict.downloads import workbook_button
from mlr_app.ui.widgets import bound, bullets, literal, optional_choice
from mlr_app.ui.workspace import Workspace

CLASSICAL, ROBUST, CLUSTERED, NEWEY_WEST = "Classical", "Robust (HC3)", "Clustered", "Newey-West"
HEADLINE_SCORES = ("r2", "adjusted_r2", "residual_std_error", "residual_df", "cross_validated_rmse")
ERRORS_HELP = (
    "Classical errors take the rows to be independent, with equal scatter. Robust errors allow "
    "unequal scatter. Clustered errors allow rows of one group to err together, and Newey-West's "
    "allow that of rows that are near in the file."
)


def coefficients(workspace: Workspace, analysis: Analysis) -> None:
    with st.container(horizontal=True, gap="medium"):
        _headline_scores(analysis)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if analysis.result.is_least_squares:
            _error_choice(workspace, rows=len(analysis.design.training))
        st.space("stretch")
        workbook_button(analysis)
    if reason := analysis.result.why_no_inference:
        st.info(literal(reason), icon=":material/visibility_off:")
    elif analysis.spec.searched:
        st.info(SEARCHED, icon=":material/auto_fix_high:")
    show_table("Coefficients", analysis.coefficients, workspace.name)
    notes = st.empty()

    show_table("Model statistics", _all_scores(analysis), workspace.name)
    left, right = st.columns([3, 2], gap="medium")
    if len(anova := analysis.anova):
        with left:
            split = "The target's variation, split into what the model accounts for and the rest."
            show_table("Analysis of variance", anova, workspace.name, split)
    if not reason:
        with right:
            tested = "Each feature with all its levels, powers and interactions."
            show_table("Tests of whole terms", analysis.term_tests, workspace.name, tested)
    words = st.expander("What each coefficient says", key="meanings", on_change="rerun")
    if words.open:
        told = zip(analysis.coefficients["term"], analysis.sentences, strict=True)
        words.markdown("\n".join(f"- **{literal(term)}**: {literal(says)}" for term, says in told))
    said = [str(analysis.verdict), *analysis.notes]  # last, as the checks take the longest
    notes.caption(bullets(note for note in said if note != reason))


def _headline_scores(analysis: Analysis) -> None:
    scores = [("", name, analysis.scores[name]) for name in HEADLINE_SCORES]
    scores.append(("Held-out ", "rmse", analysis.held_out_scores.get("rmse", math.nan)))
    for prefix, name, score in scores:
        if cell := phrases.cell(name, score):
            label, meaning = prefix + phrases.HEADINGS[name], None if prefix else MEANINGS[name]
            st.metric(label, literal(cell), help=meaning, width="content")


def _all_scores(analysis: Analysis) -> pd.DataFrame:
    parts = {"Fitted": analysis.scores, "Held out": analysis.held_out_scores}
    return pd.DataFrame([{"rows": rows} | scores for rows, scores in parts.items() if scores])


def _error_choice(workspace: Workspace, rows: int) -> None:
    spec = workspace.spec
    # Clustering is a choice only once it has a column, so until then the page remembers the wish.
    wants_column = st.session_state.get("clusters wanted for") == spec
    shown = ROBUST if spec.robust else CLASSICAL if spec.newey_west is None else NEWEY_WEST
    shown = CLUSTERED if spec.cluster or wants_column else shown

    def use(robust: bool = False, cluster: str | None = None, lags: int | None = None) -> None:
        workspace.choose(spec=spec.with_errors(robust=robust, cluster=cluster, newey_west=lags))

    def choose(kind: str) -> None:
        st.session_state["clusters wanted for"] = spec if kind == CLUSTERED else None
        if kind != CLUSTERED:
            use(kind == ROBUST, lags=usual_lags(rows) if kind == NEWEY_WEST else None)

    def cluster_by(column: str | None) -> None:
        st.session_state["clusters wanted for"] = None
        use(cluster=column)

    kinds, choice = [CLASSICAL, ROBUST, CLUSTERED, NEWEY_WEST], bound("errors", shown, choose)
    st.segmented_control("Standard errors", kinds, required=True, help=ERRORS_HELP, **choice)
    if shown == CLUSTERED:
        columns = {name: name for name in workspace.table.kinds if name != spec.target}
        optional_choice(
            "Cluster by", columns, "Choose a column", "cluster", spec.cluster, cluster_by, width=220
        )
        if not spec.cluster:
            st.caption("Nothing changes until you do.", width="content")
    elif shown == NEWEY_WEST:
        choice = bound("lags", spec.newey_west, lambda new: use(lags=new))
        st.number_input("Lags", 0, width=140, **choice)


def usual_lags(rows: int) -> int:
    """Newey and West's rule of thumb."""
    return int(4 * (rows / 100) ** (2 / 9))
