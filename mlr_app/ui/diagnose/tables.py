"""A fit's statistics on the Diagnose page: per coefficient, per term and for the whole model."""

from functools import partial

import pandas as pd
import streamlit as st

from mlr_app import phrases
from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.wording.tables import written_scores
from mlr_app.ui.widgets import bound, literal
from mlr_app.ui.workspace import Workspace

LONGEST_IN_FULL = 14  # rows: a longer table scrolls
SCROLLED_HEIGHT = 480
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


def model_scores(analysis: Analysis) -> None:
    helps = {phrases.HEADINGS[name]: meaning for name, meaning in MEANINGS.items()}
    for prefix, scores in (("", analysis.scores), ("Held-out ", analysis.held_out_scores)):
        with st.container(horizontal=True, gap="medium"):
            for heading, cell in written_scores(scores).items():
                st.metric(prefix + heading, literal(cell), help=helps.get(heading), width="content")


def error_switch(workspace: Workspace) -> None:
    st.segmented_control(
        "Standard errors",
        [False, True],
        format_func=lambda robust: "Robust (HC3) errors" if robust else "Classical errors",
        required=True,
        label_visibility="collapsed",
        **bound(
            "robust",
            workspace.spec.robust,
            lambda new: workspace.choose(spec=workspace.spec.with_errors(robust=new)),
        ),
    )


def meanings(analysis: Analysis) -> None:
    told = zip(analysis.coefficients["term"], analysis.sentences, strict=True)
    lines = [f"**{literal(name)}**  \n{literal(sentence)}" for name, sentence in told]
    box = st.container(
        height="content" if len(lines) <= LONGEST_IN_FULL else 2 * SCROLLED_HEIGHT, border=False
    )
    box.markdown("\n\n".join(lines))


def side_by_side(cells: pd.DataFrame) -> None:
    """A few figures, already written out, with a column for each model."""
    rows = [["", *cells.columns], *cells.itertuples()]
    heading, *body = (f"|{'|'.join(map(literal, row))}|" for row in rows)
    st.markdown("\n".join([heading, "|:-|" + "-:|" * cells.shape[1], *body]))


def show_numbers(table: pd.DataFrame) -> None:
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
