"""The target and features that a table gets when the user names none."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mlr_app.analysis.design.date_parts import part_name
from mlr_app.analysis.design.matrix import refuse_open_questions
from mlr_app.analysis.design.rows import meets
from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.design.term_kinds import TERM_KINDS, Partner, TermKind
from mlr_app.errors import InputError
from mlr_app.memo import remembered
from mlr_app.reading import Kind, Table, names

MOST_GAPS = 1 / 3
MOST_LEVELS = 100
EXPECTED_TIES = 7  # chance then gives none about once in a thousand times
TARGET_NAMES = ("target", "y")

ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid)$|^id[\W_])|[a-z](Id|ID)$")
COUNTER_NAME = re.compile(
    r"(^|[\W_])(no|nr|num|number|idx|row|rownames|obs|serial|key|code)\.?$"
    r"|^(#|index|unnamed.*|序号|编号|observation|case|subject|participant|respondent|student)$",
    re.IGNORECASE,
)
GIVEN_NAME = re.compile(r"column \d+")
IS_BLANK = "of it is blank"
EMPTY, CONSTANT, COUNTS_ROWS = "it is empty", "it never changes", "it numbers the rows"


@dataclass(frozen=True)
class DefaultFeatures:
    features: tuple[str, ...]
    left_out: dict[str, str]  # column -> why

    @property
    def gappy(self) -> list[str]:
        """The columns that were left out for their gaps alone."""
        return [name for name, why in self.left_out.items() if why.endswith(IS_BLANK)]


def complete_spec(table: Table, draft: Spec) -> Spec:
    """Find each name as the user typed it. An empty target or list of features gets the default."""
    parts = tuple((table.find(name), part) for name, part in draft.date_parts)
    made = [part_name(*each) for each in parts]

    def find(name: str) -> str:
        return next(iter(names.matches(made, name)), None) or table.find(name)

    shapes: dict[str, Any] = {
        kind.field: tuple(_found(find, kind, entry) for entry in getattr(draft, kind.field))
        for kind in TERM_KINDS
    }
    spec = replace(
        draft,
        features=tuple(map(table.find, draft.features)),
        weights=draft.weights and table.find(draft.weights),
        cluster=draft.cluster and table.find(draft.cluster),
        where=tuple((table.find(name), sign, value) for name, sign, value in draft.where),
        **shapes,
    )
    # A column is a feature if the user shapes it, and is none by default if it has another job.
    shaped = [name for pair in spec.interactions for name in pair if name not in made]
    shaped += [name for name in spec.pooled if name not in made]
    busy = [*filter(None, [spec.weights, spec.cluster]), *(n for n, s, _ in spec.where if s == "=")]
    taken = (*spec.features, *shaped, *spec.categorical, *dict(spec.splines), *busy)
    target = table.find(draft.target) if draft.target else default_target(table, taken)
    features = spec.features
    if not features:
        defaults = default_features(table, target, spec.weights)
        usable = defaults.gappy if spec.fill_gaps else _full_enough(table, spec, target, defaults)
        chosen = {*defaults.features, *usable} - {*busy}
        features = tuple(name for name in table.kinds if name in chosen)
    return replace(spec, target=target, features=tuple(dict.fromkeys((*features, *shaped))))


def left_out_columns(table: Table, spec: Spec) -> dict[str, str]:
    """Why the defaults passed over each column. Nothing, if the user picked the features."""
    defaults = default_features(table, spec.target, spec.weights)
    if not set(defaults.features) <= set(spec.columns):
        return {}
    return {name: why for name, why in defaults.left_out.items() if name not in spec.columns}


def gappy_numbers(table: Table, spec: Spec) -> list[str]:
    """The columns of numbers that the defaults passed over for their gaps alone."""
    gappy = DefaultFeatures((), left_out_columns(table, spec)).gappy
    return [name for name in gappy if table.kinds[name] is Kind.NUMBER]


@remembered()
def default_target(table: Table, taken: tuple[str, ...] = ()) -> str:
    """One named as such, or the last numeric one. Flags, counts and the mostly blank come last."""
    numeric = [n for n, kind in table.kinds.items() if kind is Kind.NUMBER and n not in taken]
    named = [name for word in TARGET_NAMES for name in numeric if name.lower() == word]
    unlikely = {}
    for name in (*named, *reversed(numeric)):
        if not _flaw(table, name):
            values = table.numbers(name)
            is_gappy = _blank_share(table, name, np.ones(len(values), bool)) > 1 / 2
            if name in named or not (is_gappy or _is_flag(values) or _counts_rows(values)):
                return name
            unlikely[name] = is_gappy
    if unlikely:
        return min(unlikely, key=unlikely.__getitem__)
    raise InputError(
        "No column can be the target: that needs numbers that vary and are not IDs. "
        "Check how the file was read, or name the target yourself."
    )


@remembered(2)
def default_features(table: Table, target: str, weights: str | None = None) -> DefaultFeatures:
    """The other columns, less row numbers, IDs, constants, free text and those full of gaps."""
    has_target = table.frame[target].notna().to_numpy()
    flaws = {
        name: _flaw(table, name) or _too_blank(table, name, has_target)
        for name in table.kinds
        if name not in (target, weights)
    }
    if all(flaws.values()):  # with nothing else, 1, 2, 3, ... is the x axis and gaps are borne
        flaws = {name: _flaw(table, name).replace(COUNTS_ROWS, "") for name in flaws}
    return DefaultFeatures(
        features=tuple(name for name, flaw in flaws.items() if not flaw),
        left_out={name: flaw for name, flaw in flaws.items() if flaw},
    )


def _full_enough(table: Table, spec: Spec, target: str, defaults: DefaultFeatures) -> list[str]:
    """The gappy columns whose gaps lie mostly in rows that the conditions leave out."""
    if not (spec.where and defaults.gappy):
        return []
    spec.validate_ranges()
    refuse_open_questions(table, tuple(name for name, _, _ in spec.where))
    kept = np.all([meets(table, each) for each in spec.where], axis=0)
    kept &= table.frame[target].notna().to_numpy()
    return [name for name in defaults.gappy if not _too_blank(table, name, kept)]


def _found(find: Callable[[str], str], kind: TermKind, entry: Any) -> Any:
    if kind.setting is None:
        return find(entry)
    name, setting = entry
    return find(name), find(setting) if kind.setting is Partner.FEATURE else setting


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


def _is_flag(values: np.ndarray) -> bool:
    return bool(np.all((values == 0) | (values == 1) | np.isnan(values)))


def _counts_rows(values: np.ndarray) -> bool:
    return bool(values[0] in (0, 1) and np.all(np.diff(values) == 1))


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
    if (is_blank or named_as_counter or name.lower().endswith("id")) and _counts_rows(values):
        return COUNTS_ROWS
    is_index = is_blank and name == table.frame.columns[0]  # as pandas and R write theirs
    may_be_id = re.search(r"\w{4}id$", name.lower())  # a word before it: "userid", but not "bid"
    is_serial = (named_as_counter and _look_issued(values)) or (may_be_id and _would_tie(values))
    if (is_index or is_serial) and table.frame[name].is_unique:
        return "it is an ID"
    return ""


def _look_issued(values: np.ndarray) -> bool:
    """Serial numbers run in order, fill their range or have one length. Counts of things do not."""
    low, high = np.nanmin(values), np.nanmax(values)
    in_order = np.all(np.diff(values) > 0)
    return bool(in_order or high - low < 3 * len(values) or len(f"{low:.0f}") == len(f"{high:.0f}"))


def _would_tie(values: np.ndarray) -> bool:
    """Whether so many whole measurements in this range would all but surely repeat a value."""
    pairs = len(values) * (len(values) - 1) / 2
    return bool(pairs / (np.nanmax(values) - np.nanmin(values) + 1) > EXPECTED_TIES)


def _too_blank(table: Table, name: str, has_target: np.ndarray) -> str:
    share = _blank_share(table, name, has_target)
    return f"{share:.0%} {IS_BLANK}" if share > MOST_GAPS else ""


def _blank_share(table: Table, name: str, rows: np.ndarray) -> float:
    if table.kinds[name] is Kind.NUMBER and not np.isnan(table.extent(name).low):
        return 0
    if any(question.column == name for question in table.receipt.questions):
        return 0  # its gaps may be cells that the answer will bring back
    gaps = table.frame[name].isna().to_numpy() & rows
    return int(np.count_nonzero(gaps)) / (int(np.count_nonzero(rows)) or 1)
