"""Rows as CSV."""

import pandas as pd

from mlr_app.reading import Table


def predictions_csv(table: Table, predictions: pd.DataFrame, *, detail: bool) -> bytes:
    """The scored rows as they were in the file, then their predictions."""
    if not detail:
        predictions = predictions.drop(columns=["mean_lower", "mean_upper"])
    rows = pd.concat([table.cells().loc[predictions.index], predictions], axis=1)
    return rows.to_csv(index=detail, index_label="line", lineterminator="\n").encode()
