"""An analysis as an Excel workbook. Text is always written as text, so none becomes a formula."""

import io
import math
from collections.abc import Iterable
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from mlr_app import limits, phrases
from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.design.features import BLANK_LEVEL, Feature
from mlr_app.analysis.solvers.kinds import kind_of
from mlr_app.errors import InputError
from mlr_app.export.formula import cell_name, formula_in_parts
from mlr_app.export.tables import residual_table
from mlr_app.reading import Kind

EXAMPLE_ROWS, READY_ROWS = 5, 50
EXCEL_DAY_OF_1970 = 25_569
WIDEST_COLUMN = 60
STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 14},
    "heading": {"bold": True, "bottom": 1, "bg_color": "#f2f5f8"},
    "answer": {"bold": True, "bg_color": "#e1eff8"},
    "wrapped": {"text_wrap": True, "valign": "top", "align": "left"},
    "percent": {"num_format": "0.0#%"},
    "date": {"num_format": "yyyy-mm-dd"},
    "time": {"num_format": "yyyy-mm-dd hh:mm"},
    "text": {"num_format": "@"},
}
HOW_TO_PREDICT = (
    "The Predict sheet: type a row of values, and its prediction appears. The first rows are "
    "examples from the data. For more rows, copy a whole row down. #N/A marks a missing value or "
    "an unseen label. It gives no intervals, and no warning outside the fitted range."
)


def workbook_xlsx(analysis: Analysis) -> bytes:
    import xlsxwriter  # only this export needs it

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        writer = _Writer(book)
        summary = book.add_worksheet("Summary")
        writer.table("Coefficients", analysis.coefficients)
        writer.table("ANOVA", analysis.anova)
        writer.table("Whole terms", analysis.term_tests.dropna())
        writer.table("Importance", analysis.importance)
        writer.table("Effects", analysis.effects)
        remarks = [*_residuals(writer, analysis), _prediction_sheet(writer, analysis)]
        _summary(writer, summary, analysis, remarks)
    return file.getvalue()


class _Writer:
    def __init__(self, book: Any) -> None:
        self.book = book
        self.styles = {name: book.add_format(style) for name, style in STYLES.items()}

    def row(
        self, sheet: Any, row: int, cells: Iterable[object], style: str = "", start: int = 0
    ) -> None:
        """What is undefined stays empty."""
        looks = self.styles.get(style)
        for column, cell in enumerate(cells, start):
            if isinstance(cell, str):
                sheet.write_string(row, column, cell, looks)
            elif isinstance(cell, int | float) and math.isfinite(cell):
                sheet.write_number(row, column, cell, looks)

    def table(self, title: str, table: pd.DataFrame, headings: list[str] | None = None) -> None:
        if table.empty:
            return
        if headings is None:
            table = table.dropna(axis=1, how="all")
            headings = [phrases.HEADINGS[name] for name in table.columns]
        sheet = self.book.add_worksheet(title)
        self.row(sheet, 0, headings, "heading")
        for row, cells in enumerate(table.itertuples(index=False), start=1):
            self.row(sheet, row, cells)
        for at, heading in enumerate(headings):
            texts = [heading, *(cell for cell in table.iloc[:200, at] if isinstance(cell, str))]
            sheet.set_column(at, at, _width(texts))
        sheet.freeze_panes(1, 1)


def _summary(writer: _Writer, sheet: Any, analysis: Analysis, remarks: list[str]) -> None:
    held_out = analysis.held_out_scores.items()
    rows: list[tuple[str, object]] = [
        ("Data", analysis.source),
        ("Rows used", len(analysis.design.training)),
        ("Solver", kind_of(analysis.solver).title),
        ("Equation", phrases.shorten(analysis.equation, 2_000)),
        ("Verdict", str(analysis.verdict)),
        *((phrases.HEADINGS[name], score) for name, score in analysis.scores.items()),
        *((f"Held-out {phrases.HEADINGS[name]}", score) for name, score in held_out),
        *(("Note", note) for note in (*analysis.notes, *remarks)),
    ]
    writer.row(sheet, 0, [f"Regression of {analysis.design.encoding.target.label}"], "title")
    defined = (row for row in rows if isinstance(row[1], str) or not pd.isna([row[1]])[0])
    for row, cells in enumerate(defined, start=2):
        writer.row(sheet, row, cells, "wrapped")
    sheet.set_column(0, 0, 24)
    sheet.set_column(1, 1, 100)


def _residuals(writer: _Writer, analysis: Analysis) -> list[str]:
    every, target = residual_table(analysis.result), analysis.spec.target
    shown = every.iloc[: limits.EXPORTED_RESIDUALS]
    actual = analysis.table.frame[target].loc[shown.index].to_numpy()
    table = shown.reset_index(names="line")
    table.insert(1, "actual", actual)
    headings = [name.replace("_", " ").capitalize() for name in table.columns]
    writer.table("Residuals", table, headings)
    cut = f"The Residuals sheet has the first {len(shown):,} of {len(every):,} rows."
    return [f"{cut} The CSV of residuals has them all."] if len(shown) < len(every) else []


def _prediction_sheet(writer: _Writer, analysis: Analysis) -> str:
    """The prediction, the inputs, then any hidden cells that hold parts of a long formula."""
    model, inputs = analysis.model, list(analysis.model.encoding.inputs)
    try:
        formulas = [_formulas(analysis, inputs, row) for row in range(2, 2 + READY_ROWS)]
    except InputError:
        return "There is no Predict sheet, as one term is too long for a formula."

    sheet = writer.book.add_worksheet("Predict")
    writer.row(sheet, 0, [f"Predicted {model.encoding.target.name}", *inputs], "heading")
    sheet.set_column(0, 0, _width([f"Predicted {model.encoding.target.name}"]))
    sheet.freeze_panes(1, 1)
    if spare := len(formulas[0]) - 1:
        sheet.set_column(len(inputs) + 1, len(inputs) + spare, None, None, {"hidden": True})
    examples = analysis.table.frame.index.get_indexer(
        pd.Index(analysis.design.training.lines[:EXAMPLE_ROWS])
    )
    for column, name in enumerate(inputs, start=1):
        _input_column(writer, sheet, column, analysis, name, examples)

    # A viewer that does not calculate shows the stored value. "" makes a spreadsheet calculate.
    fitted = analysis.design.encoding.clamp(analysis.result.fitted[:EXAMPLE_ROWS])
    stored = (np.exp(fitted) if analysis.spec.logs_target else fitted).tolist()
    for row, (whole, *parts) in enumerate(formulas, start=1):
        value = stored[row - 1] if row <= len(stored) else ""
        sheet.write_formula(row, 0, whole, writer.styles["answer"], value)
        for column, part in enumerate(parts, start=len(inputs) + 1):
            sheet.write_formula(row, column, part, None, "")
    return HOW_TO_PREDICT


def _formulas(analysis: Analysis, inputs: list[str], row: int) -> list[str]:
    cells = {name: cell_name(place, row) for place, name in enumerate(inputs, start=1)}
    spare = (cell_name(place, row) for place in count(len(inputs) + 1))
    whole, *parts = formula_in_parts(analysis.model, cells, spare)
    is_unused = f"COUNTA({cells[inputs[0]]}:{cells[inputs[-1]]})=0"
    return [f'=IF({is_unused},"",{whole[1:]})', *parts]


def _input_column(
    writer: _Writer, sheet: Any, column: int, analysis: Analysis, name: str, examples: Any
) -> None:
    """Formatted as a person would type it: dates as dates, and 25% as a percentage."""
    table, written = analysis.table, analysis.model.encoding.inputs[name]
    if written.kind is Kind.LABEL:
        style, cells = "text", table.frame[name].iloc[examples].tolist()
        _offer_levels(writer, sheet, column, analysis.model.encoding.feature(name))
    elif written.kind is Kind.DATE:
        on_clock = any(f.on_clock for f in analysis.model.encoding.features if f.column == name)
        days = (table.on_clock(name) if on_clock else table).numbers(name)[examples]
        style, cells = (
            "time" if (days % 1 > 0).any() else "date",
            (days + EXCEL_DAY_OF_1970).tolist(),
        )
    else:
        style = "percent" if written.percent else ""
        cells = (table.numbers(name)[examples] / (100 if written.percent else 1)).tolist()
    sheet.set_column(column, column, _width([name, " " * 15]), writer.styles.get(style))
    for row, cell in enumerate(cells, start=1):
        writer.row(sheet, row, [cell], style, column)


def _offer_levels(writer: _Writer, sheet: Any, column: int, feature: Feature) -> None:
    """A drop-down list, from a hidden sheet, since a list written in place is short and parsed."""
    lists = writer.book.get_worksheet_by_name("Levels")
    if lists is None:
        lists = writer.book.add_worksheet("Levels")
        lists.hide()
    levels = [each for each in feature.levels if feature.fill is None or each != BLANK_LEVEL]
    for row, level in enumerate(levels):
        writer.row(lists, row, [level], start=column)
    letters = cell_name(column, "")
    source = f"=Levels!${letters}$1:${letters}${max(len(levels), 1)}"
    offer = {"validate": "list", "source": source, "show_error": False}
    sheet.data_validation(1, column, READY_ROWS, column, offer)


def _width(texts: Iterable[str]) -> int:
    return min(max(12, *map(len, texts)) + 2, WIDEST_COLUMN)
