"""The decimal mark and the order of dates, for columns whose own cells leave them in doubt."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from mlr_app.reading.columns import Column
from mlr_app.reading.dates import ORDERS, Dates, Timestamps, is_monthly
from mlr_app.reading.grid import where
from mlr_app.reading.numbers import SAMPLE, Numbers
from mlr_app.reading.options import Kind
from mlr_app.reading.receipt import Findings

POINT_CURRENCIES = {"$", "£", "¥", "₹", "₩"}  # in these, a comma before three digits is thousands


def apply_decimal_marks(columns: list[Column], findings: Findings) -> None:
    """Give each column of numbers its values."""
    given = findings.options.decimal
    numeric = [(c, c.reading) for c in columns if isinstance(c.reading, Numbers)]
    lists = {column.name for column, numbers in numeric if _may_be_lists(column, numbers)}
    # One odd cell, or a column that is itself in doubt, says nothing about the others.
    witnesses = (n for c, n in numeric if c.kind is Kind.NUMBER and c.name not in lists)
    shown = {mark for numbers in witnesses for mark in _proved(numbers) if numbers.proofs[mark] > 1}
    has_commas_between = findings.decided.get("separator") == "," and len(columns) > 1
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
    used = {c.format.decimal for c, _ in numeric if c.kind is Kind.NUMBER}
    if not given and len(used) == 1:
        findings.decided["decimal"] = next(iter(used))
    findings.description += ["Numbers have decimal commas."] * ("," in used)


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
    pairs = [parts for parts in cells if len(parts) > 1]
    are_ticks = all(len(p[0]) == len(p[1]) == 1 and "0" < p[0] < p[1] for p in pairs)
    return are_ticks and len(pairs) < len(cells) and any(p[1] != "5" for p in pairs)


def _ask_about_decimal(column: Column, numbers: Numbers) -> None:
    mark, rows = next(iter(numbers.doubtful.items()))
    value, options = numbers.values[rows[0]], column.findings.options
    readings = {mark: f"{value:.12g}", "," if mark == "." else ".": f"{value * 1000:.0f}"}
    doubt = f"could be {' or '.join(readings.values())}, depending on the decimal mark"
    column.ask(
        rows[0], doubt, {f"It is {x}": replace(options, decimal=m) for m, x in readings.items()}
    )


def apply_fractions(column: Column) -> None:
    """A model knows 25% as 25, but a spreadsheet holds it as 0.25."""
    bare = column.reading.bare if isinstance(column.reading, Numbers) else np.arange(0)
    sizes, options = np.abs(column.values[bare]), column.findings.options
    if (small := bare[(sizes > 0) & (sizes <= 1)]).size and np.nanmax(sizes) <= 10:
        readings = {f"{column.values[small[0]] * scale:g}%": scale > 1 for scale in (100, 1)}
        answers = {f"It is {text}": replace(options, fractions=f) for text, f in readings.items()}
        column.ask(small[0], f"has no percent sign, and could be {' or '.join(readings)}", answers)
    if options.fractions:
        column.values = column.values * np.where(np.isin(column.lines, column.lines[bare]), 100, 1)


def apply_date_orders(columns: list[Column], findings: Findings) -> None:
    """Give each column of dates its values."""
    options = findings.options
    given = (
        "ymd" if options.year_first else {True: "dmy", False: "mdy", None: "?"}[options.day_first]
    )
    dated = [(c, c.reading) for c in columns if isinstance(c.reading, Dates)]
    shown = {
        o for _, d in dated if len(d.readings) == 1 and not d.may_be_labels for o in d.readings
    }
    for column, (readings, may_be_labels) in dated:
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
    answers, options = {}, column.findings.options
    for order, values in readings.items():
        day = pd.Timestamp(values[row])
        day_first = options.day_first if order == "ymd" else order == "dmy"
        text = f"{day.day} {day.month_name()} {day.year} ({ORDERS[order]})"
        answers[text] = replace(options, day_first=day_first, year_first=order == "ymd")
    column.ask(row, f"could be {' or '.join(answers)}", answers)
