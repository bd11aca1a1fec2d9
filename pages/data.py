"""Data: was my file read correctly, and what is in it?"""

from functools import partial

import pandas as pd
import streamlit as st

from mlr_app import phrases
from mlr_app.analysis.design.defaults import default_features
from mlr_app.analysis.design.matrix import PLOTTED_ROWS, sample_positions
from mlr_app.analysis.exploration import SAMPLED_ROWS, column_profiles, correlations, roles
from mlr_app.figures.exploration import correlation_map, target_against
from mlr_app.ui.grids import cell_formats
from mlr_app.ui.read_controls import (
    answer_controls,
    offer_buttons,
    read_controls,
    sheet_control,
    type_control,
)
from mlr_app.ui.session import session, workspace
from mlr_app.ui.widgets import ask, bullets, literal, show_chart

PREVIEW_ROWS = 1_000
NOTES_SHOWN = 6
MAPPED_COLUMNS = 25
CHARTS_A_PAGE = 6

if unread := session().unread:
    with st.expander(literal(f"Try to read {unread.name} another way"), icon=":material/build:"):
        read_controls(
            "unread", unread.choices.options, partial(session().open_file, unread.name, unread.data)
        )

current = workspace()
table, receipt = current.table, current.table.receipt
rows = len(table.frame)

st.subheader(literal(current.name), anchor=False)
sheet_control(table, current.reread)
with_controls = tuple(question.text for question in (*receipt.answered, *receipt.offers))
notes = [note.text for note in receipt.notes if not note.text.startswith(with_controls)]
notes += table.unit_notes(table.kinds)
st.markdown(bullets([*receipt.description, *notes[:NOTES_SHOWN]]))
if more := notes[NOTES_SHOWN:]:
    st.expander(phrases.count(len(more), "more note")).markdown(bullets(more))
if receipt.questions:  # one answer often settles the rest
    ask(receipt.questions[0], current.reread)
answer_controls(table, current.reread)
offer_buttons(table, current.reread)
with st.expander("Read it another way", icon=":material/tune:"):
    read_controls("read", current.choices.options, current.reread)
    type_control(table, current.choices.options, current.reread)

spec = current.spec
names = ["Columns", "Rows", "Skipped lines", "Correlations", "Target against features"]
columns, preview, skipped, heat_map, scatters = st.tabs(names, key="data tab", on_change="rerun")

if columns.open:
    with columns, st.spinner("Profiling the columns"):
        profiles = column_profiles(table)
        left_out = default_features(table, spec.target, spec.weights).left_out
        st.dataframe(
            profiles.assign(role=roles(table, spec, left_out)),
            hide_index=True,
            height="content" if len(profiles) <= 30 else 600,
            column_config={
                "column": "Column",
                "type": st.column_config.Column("Type", width=65),
                "missing": st.column_config.NumberColumn("Missing", width=65, format="localized"),
                "distribution": st.column_config.BarChartColumn("Distribution", width=120, y_min=0),
                "values": st.column_config.Column("Values", width=230),
                "role": st.column_config.Column("In the model", width=310),
            },
        )

if preview.open:
    first = table.frame.head(PREVIEW_ROWS).rename_axis("line")
    preview.dataframe(first, height=480, column_config=cell_formats(first))
    if rows > PREVIEW_ROWS:
        preview.caption(f"The first {PREVIEW_ROWS:,} of {rows:,} rows.")

if skipped.open:
    if receipt.skipped:
        lines = pd.DataFrame(receipt.skipped)
        lines.columns = pd.Index(["From line", "To line", "Reason", "Text"])
        skipped.dataframe(lines, hide_index=True)
    else:
        skipped.caption("None: every line is a data row, or the header.")

if heat_map.open:
    with heat_map, st.spinner("Correlating the columns"):
        matrix = correlations(table, spec.target, MAPPED_COLUMNS)
        show_chart(correlation_map(matrix), "correlations")
        if len(matrix) == MAPPED_COLUMNS:
            st.caption(f"The {MAPPED_COLUMNS} columns most correlated with the target.")
        if rows > SAMPLED_ROWS:
            st.caption(f"From a random sample of {SAMPLED_ROWS:,} of {rows:,} rows.")

if scatters.open:
    with scatters:
        pages = -(-len(spec.features) // CHARTS_A_PAGE)
        start = CHARTS_A_PAGE * (st.pagination(pages) - 1 if pages > 1 else 0)
        positions = sample_positions(rows, PLOTTED_ROWS)
        positions = positions[~table.frame.index[positions].isin(spec.excluded_lines)]
        cells = st.columns(3)
        for place, feature in enumerate(spec.features[start : start + CHARTS_A_PAGE]):
            with cells[place % 3]:
                show_chart(
                    target_against(table, spec.target, feature, positions), f"against {place}"
                )
        if rows > PLOTTED_ROWS:
            st.caption(f"A random sample of {PLOTTED_ROWS:,} of {rows:,} rows.")
