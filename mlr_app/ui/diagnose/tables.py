"""A fit's statistics on the Diagnose page: per coefficient, per term and for the whole model."""

import math
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import pandas as pd
import streamlit as st

from mlr_app import phrases
from mlr_app.analysis.result import Result
from mlr_app.analysis.sentences import sentences
from mlr_app.analysis.statistics import all_scores, coefficient_table, term_tests
from mlr_app.figures.diagnostics import interval_figure
from mlr_app.ui.widgets import bound, literal, show_chart
from mlr_app.ui.workspace import Workspace

T = TypeVar("T")

LONGEST_IN_FULL = 14  # rows: a longer table scrolls
SCROLLED_HEIGHT = 480
SCORES = (
    "r2",
    "adjusted_r2",
    "rmse",
    "cross_validated_rmse",
    "f_statistic",
    "f_p_value",
    "aic",
    "bic",
)
MEANINGS = {
    "estimate": "The change in the target that goes with one more unit of the term.",
    "std_error": "How much the estimate would vary from one sample of rows to another.",
    "t": "The estimate divided by its standard error.",
    "p_value": "How often chance alone would give a result this far from zero.",
    "standardised": "The estimate in standard deviations of the term and the target. For a term "
    "with powers or interactions it is taken at the features' means, so its sign can differ.",
    "vif": "How many times overlap with other terms multiplies the estimate's variance.",
    "df": "The number of coefficients tested together.",
    "r2": "The share of the target's variation that the model accounts for.",
    "adjusted_r2": "R², less what this many terms would gain by chance.",
    "rmse": "The typical error on the rows that were fitted.",
    "cross_validated_rmse": "The typical error on rows left out of the fit, a tenth at a time.",
    "f_statistic": "Tests whether the terms, taken together, explain more than chance would.",
    "aic": "Misfit plus a charge for each term. Lower is better, on the same rows and target.",
    "bic": "Like AIC, with a heavier charge for each term.",
}


def of_settled(workspace: Workspace, name: str, compute: Callable[[Result], T]) -> T:
    """Remembered by the choices behind the fit, so that a hidden tab keeps no old rows alive."""
    result = workspace.settled
    inputs = (workspace.table, workspace.spec, result.solver)
    return workspace.derive(name, inputs, partial(compute, result))


def model_scores(workspace: Workspace) -> None:
    scores = of_settled(workspace, "model scores", all_scores)
    with st.container(horizontal=True, gap="medium"):
        for name in SCORES:
            if math.isfinite(scores[name]):
                value = literal(phrases.cell(name, scores[name]))
                st.metric(phrases.HEADINGS[name], value, help=MEANINGS.get(name), width="content")
        if held_out := workspace.settled.held_out_scores:
            st.metric("Held-out RMSE", phrases.number(held_out.rmse), width="content")


def error_switch(workspace: Workspace) -> None:
    st.segmented_control(
        "Standard errors",
        [False, True],
        format_func=lambda robust: "Robust (HC3) errors" if robust else "Classical errors",
        required=True,
        label_visibility="collapsed",
        **bound("robust", workspace.spec.robust, lambda new: workspace.change_spec(robust=new)),
    )


def coefficients(workspace: Workspace) -> None:
    _show_numbers(of_settled(workspace, "coefficients", coefficient_table))


def whole_terms(workspace: Workspace) -> None:
    _show_numbers(of_settled(workspace, "term tests", term_tests))


def intervals(workspace: Workspace) -> None:
    show_chart(of_settled(workspace, "intervals", interval_figure), "intervals")


def meanings(workspace: Workspace) -> None:
    told = zip(
        workspace.design.encoding.names, of_settled(workspace, "sentences", sentences), strict=True
    )
    lines = [f"**{literal(name)}**  \n{literal(sentence)}" for name, sentence in told]
    lines = lines if workspace.spec.intercept else lines[1:]
    box = st.container(
        height="content" if len(lines) <= LONGEST_IN_FULL else 2 * SCROLLED_HEIGHT, border=False
    )
    box.markdown("\n\n".join(lines))


def side_by_side(cells: pd.DataFrame) -> None:
    """A few figures, already written out, with a column for each model."""
    rows = [["", *cells.columns], *cells.itertuples()]
    heading, *body = (f"|{'|'.join(map(literal, row))}|" for row in rows)
    st.markdown("\n".join([heading, "|:-|" + "-:|" * cells.shape[1], *body]))


def _show_numbers(table: pd.DataFrame) -> None:
    """The numbers stay numbers, so that they sort, and copy at full precision."""
    table = table.dropna(axis=1, how="all")
    st.dataframe(
        table.style.format({name: partial(phrases.cell, name) for name in table.columns}),
        hide_index=True,
        placeholder="",
        height="content" if len(table) <= LONGEST_IN_FULL else SCROLLED_HEIGHT,
        column_config={
            name: st.column_config.Column(
                phrases.HEADINGS[name],
                help=MEANINGS.get(name),
                pinned=name == "term",
                alignment="left",  # as the headings are
            )
            for name in table.columns
        },
    )
