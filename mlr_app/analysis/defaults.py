"""The target and features that a table gets when the user names none."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlr_app.errors import InputError
from mlr_app.reading import Kind, Table

MOST_GAPS = 0.05
MOST_LEVELS = 100
# A short run 1, 2, 3, ... is as likely to be a measurement.
SUSPICIOUSLY_LONG_COUNT = 30

ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid)$|^id[\W_])|[a-z](Id|ID)$")
COUNTER_NAME = re.compile(
    r"(^|[\W_])(no|nr|num|number|idx|row|rownames|obs|serial|key|code)\.?$"
    r"|^(#|index|unnamed.*|序号|编号|observation|case|subject|participant|respondent|student)$",
    re.IGNORECASE,
)
# Under these names, 1, 2, 3, ... is a trend. A capital X is R's name for its row numbers.
AXIS_NAME = re.compile(
    r"x\d*|(?i:t|time|age|period|(second|minute|hour|day|week|month|quarter|year)s?)"
)
GIVEN_NAME = re.compile(r"column \d+")
EMPTY, CONSTANT, COUNTS_ROWS = "it is empty", "it never changes", "it numbers the rows"


@dataclass(frozen=True)
class Choice:
    features: tuple[str, ...]
    left_out: dict[str, str]  # column -> why


def default_target(table: Table, taken: tuple[str, ...] = ()) -> str:
    """The last numeric column that is worth predicting."""
    for name in reversed(table.kinds):
        if table.kinds[name] is Kind.NUMBER and name not in taken and not _flaw(table, name):
            return name
    raise InputError(
        "No column can be the target: that needs numbers that vary and are not IDs. "
        "Check how the file was read, or name the target yourself."
    )


def default_features(table: Table, target: str, taken: tuple[str, ...] = ()) -> Choice:
    """The other columns, less row numbers, IDs, constants, free text and those full of gaps."""
    has_target = table.frame[target].notna().to_numpy()
    flaws = {
        name: _flaw(table, name) or _costly_gaps(table, name, has_target)
        for name in table.kinds
        if name != target and name not in taken
    }
    if all(flaws.values()):  # with nothing else, 1, 2, 3, ... is the x axis and gaps are borne
        flaws = {name: _flaw(table, name).replace(COUNTS_ROWS, "") for name in flaws}
    return Choice(
        features=tuple(name for name, flaw in flaws.items() if not flaw),
        left_out={name: flaw for name, flaw in flaws.items() if flaw},
    )


def _flaw(table: Table, name: str) -> str:
    if table.kinds[name] is Kind.LABEL:
        return _flaw_of_labels(table.frame[name])
    values = table.numbers(name)
    first = values[:100]  # which nearly always show that the column varies
    if not np.fmin.reduce(first) < np.fmax.reduce(first):
        if np.isnan(values).all():
            return EMPTY
        if np.nanmin(values) == np.nanmax(values):
            return CONSTANT
    return _identifies_rows(table, name) if table.kinds[name] is Kind.NUMBER else ""


def _flaw_of_labels(column: pd.Series) -> str:
    levels = len(column.cat.categories)
    if levels < 2:
        return CONSTANT if levels else EMPTY
    if levels > MOST_LEVELS or levels > max(2, column.count() / 2):
        return f"its {levels:,} different labels look like IDs or free text"
    return ""


def _identifies_rows(table: Table, name: str) -> str:
    values = table.numbers(name)
    if np.any(values[:100] % 1 > 0):
        return ""
    if ID_NAME.search(name):
        return "it is an ID"
    is_blank = GIVEN_NAME.fullmatch(name) and table.receipt.options.header_line != 0
    named_as_counter = COUNTER_NAME.search(name)
    is_long = len(values) >= SUSPICIOUSLY_LONG_COUNT and not AXIS_NAME.fullmatch(name)
    counts_rows = values[0] in (0, 1) and np.all(np.diff(values) == 1)
    if counts_rows and (is_blank or named_as_counter or is_long):
        return COUNTS_ROWS
    is_index = is_blank and name == table.frame.columns[0]  # as pandas and R write theirs
    if (is_index or (named_as_counter and _look_issued(values))) and table.frame[name].is_unique:
        return "it is an ID"
    return ""


def _look_issued(values: np.ndarray) -> bool:
    """Serial numbers run in order, fill their range or have one length. Counts of things do not."""
    low, high = np.nanmin(values), np.nanmax(values)
    in_order = np.all(np.diff(values) > 0)
    return bool(in_order or high - low < 3 * len(values) or len(f"{low:.0f}") == len(f"{high:.0f}"))


def _costly_gaps(table: Table, name: str, has_target: np.ndarray) -> str:
    gaps = table.frame[name].isna().to_numpy() & has_target
    share = int(np.count_nonzero(gaps)) / (int(np.count_nonzero(has_target)) or 1)
    return f"its gaps would cost {share:.1%} of the rows" if share > MOST_GAPS else ""
