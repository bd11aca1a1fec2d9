"""The decimal mark and the order of dates, for columns whose own cells leave them in doubt."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from mlr_app.reading.columns import Column
from mlr_app.reading.dates import ORDERS, Dates, Timestamps, is_monthly
from mlr_app.reading.grid import where
from mlr_app.reading.numbers import SAMPLE, Numbers
from mlr_app.reading.options import Kind
from mlr_app.reading.receipt import Receipt

POINT_CURRENCIES = {"$", "£", "¥", "₹", "₩"}  # in these, a comma before three digits is thousands


def apply_decimal_marks(columns: list[Column], receipt: Receipt) -> None:
    """Give each column of numbers its values."""
    given = receipt.given.decimal
    numeric = [(c, c.reading) for c in columns if isinstance(c.reading, Numbers)]
    lists = {column.name for column, numbers in numeric if _may_be_lists(column, numbers)}
    # One odd cell, or a column that is itself in doubt, says nothing about the others.
    witnesses = (n for c, n in numeric if c.kind is Kind.NUMBER and c.name not in lists)
    shown = {mark for numbers in witnesses for mark in _proved(numbers) if numbers.proofs[mark] > 1}
    has_commas_between = receipt.options.separator == "," and len(columns) > 1
    for column, numbers in numeric:
        marks, proofs = _proved(numbers), numbers.proofs.total()
        doubtful = sum(map(len, numbers.doubtful.values()))
        if len(marks) != 1 or proofs < min(doubtful, max(5, doubtful / 40)):
            others = shown | set((column.fitted and column.fitted.decimal) or "")
            if has_commas_between:
                others |= {".", ","} if _has_thousands_points(numbers) else {"."}
            others = others or ({"."} if numbers.unit in POINT_CURRENCIES else others)
            marks = marks | others if others or proofs > 1 else others
            if doubtful and len(marks) != 1 and column.kind is Kind.NUMBER:
                _ask_about_decimal(column, numbers)
            marks = {given} if given else marks
        decimal = marks.pop() if len(marks) == 1 else None
        numbers.use_decimal(decimal or ".")
        column.values, column.format = numbers.values, replace(column.format, decimal=decimal)
        if len(numbers.proofs) > 1 and column.kind is Kind.NUMBER:
            column.note("mixes decimal points and decimal commas. Both are read.")
        if column.name in lists and "," not in (*shown, given):
            row, kinds = where(pc.match_substring(column.cells, ","))[0], [Kind.LABEL, Kind.NUMBER]
            answers = dict(zip(["A list: use labels", "A decimal"], kinds, strict=True))
            column.ask_kind(row, "could be a list of answers or a decimal", answers)
    if {c.format.decimal for c, _ in numeric if c.kind is Kind.NUMBER} == {","}:
        receipt.decide("Numbers have decimal commas.", decimal=given or ",")


def _proved(numbers: Numbers) -> set[str]:
    """A mark in under a quarter of the cells that prove one is a slip."""
    return {mark for mark, cells in numbers.proofs.items() if 4 * cells >= numbers.proofs.total()}


def _has_thousands_points(numbers: Numbers) -> bool:
    """As in 828, 2.499, 950, where the numbers with no point dwarf those with one."""
    if numbers.proofs["."] or "." not in numbers.doubtful:
        return False
    sizes, pointed = np.abs(numbers.values), numbers.doubtful["."]
    return bool(np.any(np.delete(sizes, pointed) > 10 * np.median(sizes[pointed])))


def _may_be_lists(column: Column, numbers: Numbers) -> bool:
    """Whether cells such as 1,2 beside 1 and 2 may be the boxes that someone ticked."""
    if set(numbers.proofs) != {","} or np.any(np.abs(numbers.values[:SAMPLE]) > 20):
        return False
    cells = [cell.strip().split(",") for cell in pc.unique(column.cells).drop_null().to_pylist()]
    lists = [parts for parts in cells if len(parts) > 1]
    boxes = {part for parts in lists for part in parts}
    are_boxes = len(boxes) < 9 and all(re.fullmatch(r"[1-9]|1\d", box) for box in boxes)
    are_ticks = all(len({*p}) == len(p) for p in lists) and any(p[1] != "5" for p in lists)
    return are_boxes and are_ticks and len(cells) <= 0.7 * len(column.cells)


def _ask_about_decimal(column: Column, numbers: Numbers) -> None:
    mark, rows = next(iter(numbers.doubtful.items()))
    value, options = numbers.values[rows[0]], column.receipt.given
    readings = {mark: f"{value:.12g}", "," if mark == "." else ".": f"{value * 1000:.0f}"}
    doubt = f"could be {' or '.join(readings.values())}, depending on the decimal mark"
    answers = {f"It is {text}": replace(options, decimal=m) for m, text in readings.items()}
    column.ask(rows[0], doubt, answers)


def apply_unit(column: Column) -> None:
    if not (column.fitted and column.fitted.percent and isinstance(column.reading, Numbers)):
        return
    bare = column.reading.bare  # a model knows 25% as 25, but a spreadsheet holds it as 0.25
    sizes, options = np.abs(column.values[bare]), column.receipt.given
    if (small := bare[(sizes > 0) & (sizes <= 1)]).size and np.nanmax(sizes) <= 10:
        readings = {f"{column.values[small[0]] * scale:g}%": scale > 1 for scale in (100, 1)}
        answers = {f"It is {text}": replace(options, fractions=f) for text, f in readings.items()}
        column.ask(small[0], f"has no percent sign, and could be {' or '.join(readings)}", answers)
    if options.fractions:
        column.values = column.values * np.where(np.isin(column.lines, column.lines[bare]), 100, 1)


def apply_date_orders(columns: list[Column], receipt: Receipt) -> None:
    """Give each column of dates its values."""
    day_first = receipt.given.day_first
    given = "ymd" if receipt.given.year_first else {True: "dmy", False: "mdy", None: "?"}[day_first]
    dated = [(c, c.reading) for c in columns if isinstance(c.reading, Dates)]
    sure = (dates.readings for _, dates in dated if not dates.may_be_labels)
    shown = {order for readings in sure if len(readings) == 1 for order in readings}
    for column, (readings, may_be_labels, utc_offsets) in dated:
        if utc_offsets is not None:
            receipt.utc_offsets[column.name] = pd.Series(utc_offsets, column.lines)
        if may_be_labels:
            kinds = {"A label": Kind.LABEL, "A date": Kind.DATE}
            column.ask_kind(where(column.cells.is_valid())[0], "could be a label or a date", kinds)
        known = shown | {column.fitted and column.fitted.date_order}
        likely = [order for order in readings if order in known or len(readings) == 1]
        likely = likely or [order for order in readings if is_monthly(readings[order])]
        if len(likely) != 1 and column.kind is Kind.DATE:
            _ask_about_order(column, readings)
        order = given if given in readings else (likely or list(readings))[0]
        column.values = readings[order]
        column.format = replace(column.format, date_order=order or None)


def _ask_about_order(column: Column, readings: dict[str, Timestamps]) -> None:
    row = int(np.argmax(np.ptp([*readings.values()], axis=0) > np.timedelta64(0, "us")))
    answers, options = {}, column.receipt.given
    for order, values in readings.items():
        day = pd.Timestamp(values[row])
        day_first = options.day_first if order == "ymd" else order == "dmy"
        text = f"{day.day} {day.month_name()} {day.year} ({ORDERS[order]})"
        answers[text] = replace(options, day_first=day_first, year_first=order == "ymd")
    column.ask(row, f"could be {' or '.join(answers)}", answers)
