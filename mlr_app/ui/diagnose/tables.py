"""The figures of two models, side by side."""

import pandas as pd
import streamlit as st

from mlr_app.ui.widgets import literal


def side_by_side(cells: pd.DataFrame) -> None:
    """A few figures, already written out, with a column for each model."""
    rows = [["", *cells.columns], *cells.itertuples()]
    heading, *body = (f"|{'|'.join(map(literal, row))}|" for row in rows)
    st.markdown("\n".join([heading, "|:-|" + "-:|" * cells.shape[1], *body]))
