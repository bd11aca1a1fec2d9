"""Many rows at once: an uploaded file, or the rows of the table whose target is blank."""

import math
from dataclasses import dataclass, field
from functools import partial

import pandas as pd
import streamlit as st

from mlr_app import phrases
from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.design.matrix import OpenQuestion
from mlr_app.analysis.prediction.model import Model
from mlr_app.analysis.prediction.scoring import (
    NUMBERS,
    blank_target_rows,
    predict,
    read_rows,
    scoring_notes,
)
from mlr_app.export.tables import beside, predictions_csv
from mlr_app.memo import remembered
from mlr_app.reading import ReadOptions, Table
from mlr_app.ui.grids import cell_formats
from mlr_app.ui.predict.downloads import csv_button
from mlr_app.ui.read_controls import read_controls, sheet_control
from mlr_app.ui.uploads import file_in_use, upload_box
from mlr_app.ui.widgets import ask, bullets, literal
from mlr_app.ui.workspace import Workspace

PREVIEW_ROWS, PREVIEW_COLUMNS = 1_000, 50
ROWS_IN_VIEW = 10
NOTES_SHOWN = 6
HEADINGS = phrases.HEADINGS | {
    "mean_lower": "Mean lower",
    "mean_upper": "Mean upper",
}
MEANINGS = {
    "lower": "The prediction interval, for one new row.",
    "mean_lower": "The confidence interval, for the average of such rows.",
}


@dataclass
class NewRows:
    """Rows to score belong to no table, so they stay with the tab."""

    name: str
    data: bytes = field(repr=False)
    options: ReadOptions = field(default_factory=ReadOptions)

    def reread(self, options: ReadOptions) -> None:
        self.options = options


def score_file(model: Model) -> None:
    names = phrases.quoted(model.encoding.inputs)
    upload_box(
        literal(f"A CSV or Excel file with {names}"),
        "new rows",
        _keep_upload,
        help="Columns are matched by name, in any order. Without a header, they go by position.",
    )
    rows: NewRows | None = st.session_state.get("rows to score")
    if rows is None:
        return
    in_use = file_in_use(f"In use: {rows.name}", "rows-file", _close_upload)
    outcome = st.container()
    with st.expander(literal(f"Read {rows.name} another way"), icon=":material/tune:"):
        sheets = st.container()
        read_controls("new rows", rows.options, rows.reread)
    with outcome, st.spinner("Scoring the rows"):
        table = _read_rows(model, rows.data, rows.options)
        if table.receipt.sheets:
            in_use.caption(literal(f'In use: {rows.name}, sheet "{table.receipt.options.sheet}"'))
        with sheets:
            sheet_control(table, rows.reread)
        try:
            _show_predictions(table, _predict(model, table), rows.name)
        except OpenQuestion as error:  # about these rows, not the workspace's file
            ask(error.question, rows.reread)
        if notes := scoring_notes(model, table):
            st.caption(bullets(notes[:NOTES_SHOWN]))


def score_blank_targets(workspace: Workspace, model: Model, analysis: Analysis | None) -> None:
    with st.spinner("Scoring the rows"):
        table = workspace.table
        if analysis is None:  # a saved model has its own idea of each column's kind
            table = _read_rows(model, workspace.data, workspace.choices.options)
        if len(predictions := _predict_blanks(model, table)):
            _show_predictions(table, predictions, workspace.name)
            return
    text = f'No row of {workspace.name} has a blank "{model.encoding.target.name}" to fill in.'
    st.info(literal(text), icon=":material/info:")


_read_rows, _predict = remembered()(read_rows), remembered()(predict)


@remembered()
def _predict_blanks(model: Model, table: Table) -> pd.DataFrame:
    rows = blank_target_rows(model, table)
    return predict(model, table, rows) if rows.size else pd.DataFrame()


def _keep_upload(name: str, data: bytes) -> None:
    """A corrected file is read as the one before it was."""
    before: NewRows | None = st.session_state.get("rows to score")
    options = before.options if before and before.name == name else ReadOptions()
    st.session_state["rows to score"] = NewRows(name, data, options)


def _close_upload() -> None:
    st.session_state["rows to score"] = None


def _show_predictions(table: Table, predictions: pd.DataFrame, source: str) -> None:
    blank, noted = predictions["prediction"].isna(), predictions["note"] != ""
    counts = [
        f"**{phrases.count(int((~blank).sum()), 'row')} predicted**",
        f":orange-badge[{(noted & ~blank).sum():,} with a caution]" * bool((noted & ~blank).any()),
        f":red-badge[{blank.sum():,} left blank]" * bool(blank.any()),
    ]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(" &nbsp; ".join(counts), width="stretch")
        is_filtered = noted.any() and st.toggle("Only rows with a note")
        build = partial(predictions_csv, table, predictions, detail=True)
        csv_button("Download predictions", build, source, "predictions", is_primary=True)
    shown = predictions[noted] if is_filtered else predictions
    _preview(table, shown.head(PREVIEW_ROWS))
    if len(shown) > PREVIEW_ROWS:
        st.caption(f"The first {PREVIEW_ROWS:,} of {len(shown):,} rows. The download has them all.")


def _preview(table: Table, predictions: pd.DataFrame) -> None:
    """The answers come first, where they are seen without scrolling."""
    numbers = [name for name in NUMBERS if name == "prediction" or predictions[name].notna().any()]
    ours = numbers + ["note"] * bool((predictions["note"] != "").any())
    own = table.frame.iloc[:, :PREVIEW_COLUMNS].loc[predictions.index]
    labels = dict.fromkeys(own.select_dtypes("category"), "str")  # or all labels are sent
    rows = beside(own.astype(labels), predictions[ours], numbered=True)
    form = _number_format(predictions["prediction"])
    config = {"line": st.column_config.Column("Line", help="The row's place in the file.")}
    for name in numbers:
        config[name] = st.column_config.NumberColumn(
            HEADINGS[name], help=MEANINGS.get(name), format=form
        )
    st.dataframe(
        rows,
        hide_index=True,
        placeholder="",
        column_order=list(dict.fromkeys(["line", *ours, *rows.columns])),
        height="content" if len(rows) <= ROWS_IN_VIEW else 390,
        column_config=cell_formats(rows) | config | {"note": st.column_config.Column("Note")},
    )


def _number_format(values: pd.Series) -> str:
    """About six digits, with the decimal points in line unless a value would then read as zero."""
    sizes = values[values != 0].abs()
    size = sizes.median()
    if not 1e-3 < size < 1e15:
        return "%.5e"
    decimals = max(5 - math.floor(math.log10(size)), 0)
    return f"%,.{decimals}f" if sizes.min() >= 10.0**-decimals else "%.6g"
