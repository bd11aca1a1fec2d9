"""Statistics as text, so that a page, the terminal and the report print the same figures."""

from collections.abc import Mapping

import pandas as pd

from mlr_app import phrases


def written_scores(scores: Mapping[str, float]) -> dict[str, str]:
    """By heading, without those that are undefined."""
    cells = {phrases.HEADINGS[name]: phrases.cell(name, value) for name, value in scores.items()}
    return {heading: cell for heading, cell in cells.items() if cell}


def written_table(frame: pd.DataFrame) -> list[list[str]]:
    """The headings, then the rows, without the columns that are all undefined."""
    frame = frame.dropna(axis=1, how="all")
    rows = [list(map(phrases.cell, frame.columns, row)) for row in frame.itertuples(index=False)]
    return [[phrases.HEADINGS[name] for name in frame.columns], *rows]
