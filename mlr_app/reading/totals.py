"""Rows that sum up other rows. They are known by their arithmetic: Total is also an oil company."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlr_app.phrases import name_lines, quote
from mlr_app.reading.columns import Column
from mlr_app.reading.grid import Positions
from mlr_app.reading.options import Kind
from mlr_app.reading.receipt import Receipt

Array = NDArray[np.float64]
COLUMNS_JUDGED, LAST_ROWS, NEIGHBOURS, SMALL_TABLE = 30, 7, 50, 2_000
# Evidence is counted in matching digits: chance gives e digits about once in 10**e tries.
SLIGHT, NOTABLE, CERTAIN = 0.7, 4.0, 7.0
AT_THE_END, STANDING_APART = 2.7, 3.0  # what a row's place and look add to its evidence
MOMENTS: list[Callable[..., Any]] = [np.mean, np.std, partial(np.std, ddof=1)]
RANKS: list[Callable[..., Any]] = [np.median, np.min, np.max, len]  # which real rows may equal


class Totals(NamedTuple):
    rows: list[int]
    evidence: float
    is_exact: bool = True  # totals go stale when rows are edited


def find_totals(columns: list[Column], receipt: Receipt) -> Iterator[Positions]:
    """Yield rows of totals. Each lot must leave the columns before the next is looked for."""
    numeric = [column for column in columns if column.kind is Kind.NUMBER][:COLUMNS_JUDGED]
    asked: set[object] = set()
    # Once subtotals are out, a higher total is a plain sum. A pivot table has them above.
    for step in (0, 1, 1, 1, -1, -1) if numeric else ():
        lines, table = columns[0].lines, [column.values[:: step or 1] for column in numeric]
        if (step, len(lines)) in asked or len(lines) < 3:
            continue
        asked.add((step, len(lines)))
        with np.errstate(all="ignore"):
            if step:
                found = _subtotals(table, np.abs([c.extremes for c in numeric]).max(axis=1))
            elif len(lines) < SMALL_TABLE or _stands_apart(columns, len(lines) - 1):
                found = _closing_rows(table)
            else:
                continue
        rows = sorted(range(len(lines))[:: step or 1][row] for row in found.rows)
        if not rows or (line := int(lines[rows[0]])) in asked:
            continue
        evidence = found.evidence + STANDING_APART * _stands_apart(columns, rows[0])
        evidence += AT_THE_END if len(lines) - 1 in found.rows else -np.log10(len(lines))
        cells = quote(", ".join(column.text(rows[0]) for column in columns[:6]))
        text = (
            f"The row on line {line} ({cells}) could be data or a total: its numbers "
            f"{'' if found.is_exact else 'nearly '}sum up other rows."
        )
        if len(rows) > 1:
            text += f" So could {name_lines(lines[rows[1:]])}."
        if evidence >= NOTABLE:
            asked.add(line)
            if receipt.skips(line, text, is_sure=found.is_exact and evidence >= CERTAIN):
                yield np.setdiff1d(rows, _real_zeros(numeric, rows, step or 1, receipt))


def _real_zeros(numeric: list[Column], rows: list[int], step: int, receipt: Receipt) -> list[int]:
    """Zeros next to zeros add up whether they are data or a total, so only the user can tell."""
    lines = numeric[0].lines
    zeros = [r for r in rows if all(c.values[r] == c.values[r - step] == 0 for c in numeric)]
    if not zeros:
        return []
    text = f"The zeros on {name_lines(lines[zeros])} could be data, or the total of a row of zeros."
    return [] if receipt.skips(int(lines[zeros[0]]), text, is_sure=False) else zeros


def _stands_apart(columns: list[Column], row: int) -> bool:
    """Whether a row differs from its neighbours in more than its numbers."""
    start = max(row - NEIGHBOURS, 0)
    blank_lines = np.flatnonzero(np.diff(columns[0].lines[start : row + 1]) > 1)
    for column in columns[:COLUMNS_JUDGED]:
        others = column.cells[start : row + NEIGHBOURS].to_pylist()
        cell = others.pop(row - start)
        recur = [*Counter(others).values()].count(1) < 3 < len(others)
        is_new = column.kind is Kind.LABEL and recur
        if row in column.unread or (cell not in others and (cell is None or is_new)):
            return True
    return blank_lines.tolist() == [row - start - 1]


def _rows(table: list[Array], rows: slice | int) -> Array:
    return np.array([values[rows] for values in table]).T


def _steps(rows: Array) -> Array:
    """The last place that each column's numbers use, such as 0.01 or 1000."""
    places = 10.0 ** np.arange(12, -12, -1)
    scaled = np.nan_to_num(rows)[..., None] / places
    is_whole = np.all(np.abs(scaled - np.round(scaled)) <= 1e-12 * np.abs(scaled), axis=0)
    return np.asarray(np.where(is_whole, places, places[-1]).max(axis=1))


def _is_rounded(cells: Array, exact: Array) -> NDArray[np.bool_]:
    slack = np.minimum(0.51 * np.minimum(_steps(cells[None]), 1), np.abs(exact) / 50)
    return np.asarray(np.abs(cells - exact) <= slack + 1e-11 * np.abs(exact))


def _as_sum(run: Array, cells: Array) -> Totals:
    """The evidence that a row is the sum of a run of rows."""
    size, total = np.abs(cells), np.nansum(run, axis=0)
    terms, steps = np.sum(np.abs(run) > 0, axis=0), _steps(run[:50])
    slack = np.minimum(0.51 * np.minimum(steps, 1) * np.sqrt(terms), size / 200) + 1e-11 * size
    # 1, 2, 3 only counts, and each step of a twofold dilution is nearly the sum of those before.
    doubles = (np.abs(cells / run[-1] - 2) < 0.25) & (np.abs(run[-1] / run[-2] - 2) < 0.25)
    may_be_sum = (terms > 1) & (size > 0) & ~doubles & ~np.isclose(cells, 2 * run[-1] - run[-2])
    equal, ratios = np.abs(cells - total) <= slack, size / np.fmax.reduce(np.abs(run), axis=0)
    sums = may_be_sum & equal & ~np.isclose(ratios, 1)
    near = may_be_sum & (terms > 2) & (ratios > 1.5) & (np.abs(cells / total - 1.1) < 0.26)
    # Prices and rates cannot be added up, so a total may have their means, or anything.
    differs = (size > 0) & ~equal & ~_is_rounded(cells, total / np.sum(~np.isnan(run), axis=0))
    digits = np.log10(size * np.clip(ratios, 1, 100) * 2 / np.maximum(steps, 2 * slack))
    penalty = 0.5 if np.any(ratios[sums] > 3) else 1.5  # chance seldom gives so large a cell
    if (evidence := digits[sums].sum() - penalty * differs.sum()) > 0:
        return Totals([], evidence)
    evidence = np.log10(4 * ratios)[near].sum() - np.sum(differs & ~near) / 2
    return Totals([], evidence if 2 * near.sum() > differs.sum() else 0, is_exact=False)


def _closing_rows(table: list[Array]) -> Totals:
    """The longest block at the end in which each row is a statistic of the rows above the block."""
    rows = len(table[0])
    for first in range(max(rows - LAST_ROWS, 2), rows):
        evidence = 0.0
        for cells in _rows(table, slice(first, None)):
            if (digits := _as_statistic([values[:first] for values in table], cells)) is None:
                break
            evidence += digits
        else:
            return Totals(list(range(first, rows)) if evidence else [], evidence)
    return Totals([], 0)


def _as_statistic(table: list[Array], cells: Array) -> float | None:
    """The evidence that a row is one statistic of each column. None if it is not."""
    filled = np.flatnonzero(~np.isnan(cells))
    columns = [values[~np.isnan(values)] for values in (table[at] for at in filled)]
    for of in (*MOMENTS, *RANKS) if min(map(len, columns), default=0) > 1 else ():
        pairs = zip(cells[filled, None], columns, strict=True)
        if all(_is_rounded(cell, of(values)) for cell, values in pairs):
            digits = np.log10([np.std(values) for values in columns] / _steps(cells[None, filled]))
            return float(digits.clip(0).sum()) if of in MOMENTS else 0.0
    found = _as_sum(_rows(table, slice(None)), cells)
    return found.evidence if found.is_exact else None


def _subtotals(table: list[Array], peaks: Array) -> Totals:
    """Rows that each close a group."""
    links: list[Totals] = []
    while found := _next_subtotal(table, links[-1].rows[0] + 1 if links else 0, peaks):
        links.append(found)
    evidence = sum({link.evidence for link in links})  # a cycle such as 1, 1, 2 counts once
    return Totals([link.rows[0] for link in links], evidence, all(link.is_exact for link in links))


def _next_subtotal(table: list[Array], start: int, peaks: Array) -> Totals | None:
    ahead = _rows(table, slice(start, start + NEIGHBOURS))
    are_copies = np.all(np.nan_to_num(ahead[:-1:2]) == np.nan_to_num(ahead[1::2]), axis=1)
    copies = int(np.cumprod(are_copies).sum()) if start else 0
    if copies and np.isnan(ahead[0]).any() and np.all(ahead[1] == 0):
        return Totals([start + 1], 0)  # no later sum can show up zeros, but they fill the gaps
    best, skipped = Totals([], SLIGHT, is_exact=False), -1
    # A higher total or two may come between the groups, or any number of groups of one row.
    for skip in sorted({0, 1, 2, 2 * copies}):
        for found in _sums_from(table, start + skip, peaks):
            if found.evidence * (1 + 2 * found.is_exact) > best.evidence * (1 + 2 * best.is_exact):
                best, skipped = found, skip
            if best.is_exact and best.evidence >= NOTABLE and not copies:
                return best
    if copies and (skipped or not best.is_exact):
        return Totals([start + 1], 0)  # a group of one row, and its sum
    return best if best.evidence > SLIGHT else None


def _sums_from(table: list[Array], start: int, peaks: Array) -> Iterator[Totals]:
    """The rows that are about the sum of those from `start`, as far as one still could be."""
    live, seen, size = np.arange(len(table)), 2, 32
    while live.size and start + seen < len(table[0]):
        block = np.array([table[at][start : start + size] for at in live])
        block[np.isnan(block)] = 0
        above = np.cumsum(block, axis=1) - block
        near = (np.abs(block / above - 1.1) < 0.26)[:, seen:].sum(axis=0)
        closest = np.flatnonzero(near)[np.argsort(-near[near > 0], kind="stable")[:6]]
        for row in sorted((start + seen + closest).tolist()):
            yield _as_sum(_rows(table, slice(start, row)), _rows(table, row))._replace(rows=[row])
        live, seen, size = live[np.abs(above[:, -1]) <= 1.2 * peaks[live]], size, size * 8
