"""How a grid shows the rows of a user's table."""

from typing import Any

import pandas as pd
import streamlit as st


def cell_formats(rows: pd.DataFrame) -> dict[str, Any]:
    """A `column_config`. A grid's own rounds to four decimals, and gives every date a time."""
    formats = {}
    for name, cells in rows.items():
        if cells.dtype.kind == "f":
            formats[str(name)] = st.column_config.NumberColumn(format="%.15g")
        elif cells.dtype.kind == "M" and cells.equals(cells.dt.normalize()):
            formats[str(name)] = st.column_config.DateColumn(format="YYYY-MM-DD")
    return formats
