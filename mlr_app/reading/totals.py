"""Rows that sum up other rows. A label alone proves nothing: Total is also an oil company."""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow.compute as pc

from mlr_app.reading.columns import Column
from mlr_app.reading.grid import Grid, where
from mlr_app.reading.numbers import Numbers

TOTAL = (
    r"(?i)^\W*(?:.{0,30} )?(?:(?:sub-?)?tota(?:l|ls|le|al|ux)|sum|summe|somme|suma|gesamt\w*"
    r"|insgesamt|razem|итого|всего|[合总總小][计計]|합계)(?:[ :(].{0,30})?$"
)
STATISTIC = (
    r"(?i)^\W*(?:mean|average|avg|median|min|minimum|max|maximum|count|n|sd|std|st\.? ?dev\w*"
    r"|standard deviation|mittelwert|moyenne|promedio|平均)\W*$"
)
STATISTICS: list[Callable[[Any], Any]] = [
    *(np.mean, np.median, np.min, np.max, len, np.std),
    lambda values: np.std(values, ddof=min(1, len(values) - 1)),
]
LAST_ROWS = 8
LABELLED_ROWS = 2_000

Pairs = list[tuple[float, Any]]


def find_totals(grid: Grid, columns: list[Column]) -> tuple[list[int], list[int]]:
    """Return the rows that sum up others, and those only labelled so: their numbers disagree."""
    numbers = [c.reading.values for c in columns if isinstance(c.reading, Numbers)][:50]
    labelled = _labelled_rows(columns)
    by_label: dict[str, list[int]] = defaultdict(list)
    for row, label in labelled.items():
        by_label[label].append(row)
    # A block of summaries at the end may hold averages too. Each has a label of its own.
    ending: list[int] = []
    for row in range(len(grid) - 1, max(len(grid) - LAST_ROWS, 1), -1):
        if [row] not in by_label.values() and not _names_statistic(columns, row):
            break
        ending.append(row)
    plain = np.ones(len(grid), dtype=bool)
    plain[[*labelled, *ending]] = False
    edges = np.r_[-1, np.flatnonzero(~plain)]

    with np.errstate(all="ignore"):
        found = {
            row
            for row in ending
            if (_is_total if row in labelled else _is_statistic)(_pairs(numbers, row, plain))
        }
        for rows in by_label.values():
            if all(_closes_group(numbers, row, edges, plain) for row in rows):
                found.update(rows)
        if plain[-1] and (
            _is_unlabelled_total(numbers, plain) or _is_unlabelled_mean(numbers, plain, grid)
        ):
            found.add(len(grid) - 1)
    return sorted(found), [row for row in ending if row in labelled and row not in found]


def _labelled_rows(columns: list[Column]) -> dict[int, str]:
    labelled: dict[int, str] = {}
    for column in columns[:3]:
        if column.reading is None:
            rows = where(pc.match_substring_regex(column.cells, TOTAL))
        elif column.strays.size:
            strays = column.cells.take(column.strays)
            rows = column.strays[where(pc.match_substring_regex(strays, TOTAL))]
        else:
            continue
        labelled |= {int(row): column.text(row) for row in rows[-LABELLED_ROWS:]}
    return labelled


def _names_statistic(columns: list[Column], row: int) -> bool:
    """A label such as "Average" that is not one of the column's recurring labels."""
    return any(
        re.match(STATISTIC, column.text(row))
        and pc.sum(pc.equal(column.cells, column.cells[row])).as_py() == 1
        for column in columns[:3]
    )


def _equal(cell: float, exact: float, terms: int = 1) -> bool:
    """Equal, but for rounding to the digits that the cell shows."""
    decimals = len(np.format_float_positional(cell).partition(".")[2])
    slack = min(0.51 * 10.0**-decimals * terms**0.5, 0.02 * abs(exact))
    return bool(abs(cell - exact) <= slack + 1e-9 * abs(exact))


def _pairs(numbers: list[Any], row: int, others: Any) -> Pairs:
    """Each number in the row, with the numbers in the other rows of its column."""
    pairs = ((values[row], values[others]) for values in numbers if not np.isnan(values[row]))
    present = ((cell, rest[~np.isnan(rest)]) for cell, rest in pairs)
    return [(cell, rest) for cell, rest in present if rest.size]


def _is_total(pairs: Pairs) -> bool:
    if any(
        np.count_nonzero(rest) > 3 and _equal(cell, rest.sum(), len(rest)) for cell, rest in pairs
    ):
        return True
    # Totals go stale when rows are edited, and average the columns that cannot be added.
    agreeing = [
        cell > max(1.5 * rest.max(), 0.75 * rest.sum()) > 0 or _equal(cell, rest.mean())
        for cell, rest in pairs
    ]
    return 2 * sum(agreeing) > len(pairs)


def _is_statistic(pairs: Pairs) -> bool:
    return any(all(_equal(cell, of(rest)) for cell, rest in pairs) for of in STATISTICS)


def _closes_group(numbers: list[Any], row: int, edges: Any, plain: Any) -> bool:
    """Whether the row is the sum of the rows since the last total, or else of all the rows."""
    start = edges[np.searchsorted(edges, row) - 1] + 1
    pairs = _pairs(numbers, row, slice(start, row) if start < row else plain)
    sums = [_equal(cell, rest.sum(), len(rest)) for cell, rest in pairs if cell or rest.any()]
    means = [len(rest) > 1 and _equal(cell, rest.mean()) for cell, rest in pairs]
    return any(sums) and 2 * (sum(sums) + sum(means)) > len(pairs)


def _is_unlabelled_total(numbers: list[Any], plain: Any) -> bool:
    filled = [values for values in numbers if not np.isnan(values[-1])]
    # A sum is larger than the rows beside it, which rules most columns out without adding up.
    large = [v for v in filled if abs(v[-1]) > np.fmax.reduce(np.abs(v[-100:-1]), initial=0)]
    needed = max(1 if len(filled) < len(numbers) else 2, len(filled) / 2)
    if len(large) < needed:
        return False
    pairs = _pairs(large, -1, np.r_[plain[:-1], False])
    sums = [np.count_nonzero(rest) > 3 and _equal(cell, rest.sum()) for cell, rest in pairs]
    return bool(sum(sums) >= needed)


def _is_unlabelled_mean(numbers: list[Any], plain: Any, grid: Grid) -> bool:
    """A real row can be average too, so this one must also stand alone below a blank line."""
    if grid.after_gaps().tolist() != [len(grid) - 1]:
        return False
    pairs = _pairs(numbers, -1, np.r_[plain[:-1], False])
    return len(pairs) > 1 and all(_equal(cell, rest.mean()) for cell, rest in pairs)
