"""A table of statistics, with the ways to take it away: the clipboard and CSV."""

from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from mlr_app import phrases
from mlr_app.analysis.wording.tables import written_table
from mlr_app.export.tables import table_csv
from mlr_app.ui.components import component
from mlr_app.ui.widgets import download_button, named

COPY_BUTTON = Path(__file__).with_name("web") / "copy-table.js"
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
    "effect": "The change in the prediction, averaged over the fitted rows.",
    "importance": "How far the feature typically moves a row's prediction.",
    "df": "Degrees of freedom.",
    "r2": "The share of the target's variation that the model accounts for.",
    "adjusted_r2": "R², less what this many terms would gain by chance.",
    "rmse": "The typical error on the rows that were fitted.",
    "residual_std_error": "The scatter about the fit, allowing for the coefficients estimated.",
    "residual_df": "The rows, less the coefficients estimated.",
    "cross_validated_rmse": "The typical error on rows left out of the fit, a tenth at a time.",
    "f_statistic": "Tests whether the terms, taken together, explain more than chance would.",
    "aic": "Misfit plus a charge for each term. Lower is better, on the same rows and target.",
    "bic": "Like AIC, with a heavier charge for each term.",
}


def show_table(title: str, table: pd.DataFrame, source: str, caption: str = "") -> None:
    """The numbers stay numbers, so that they sort. `source` is the name of the user's file."""
    key = "-".join(title.lower().split())
    with st.container(gap="xxsmall", key=f"table-{key}"):
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            st.markdown(f"**{title}**", width="content", help=caption or None)
            data = {"title": title, "rows": written_table(table)}
            component(COPY_BUTTON)(key=f"copy {key}", data=data, width="content")
            build, name = partial(table_csv, table), named(source, f"{key}.csv")
            download_button("CSV", build, name, type="tertiary", key=f"csv {key}")
        _grid(table.dropna(axis=1, how="all"))


def _grid(table: pd.DataFrame) -> None:
    st.dataframe(
        table.style.format({name: partial(phrases.cell, name) for name in table.columns}),
        hide_index=True,
        placeholder="",
        height="content" if len(table) <= LONGEST_IN_FULL else SCROLLED_HEIGHT,
        column_config={
            name: st.column_config.Column(
                phrases.HEADINGS[name],
                help=MEANINGS.get(name),
                pinned=name == table.columns[0],
                alignment="left",  # as the headings are
            )
            for name in table.columns
        },
    )
