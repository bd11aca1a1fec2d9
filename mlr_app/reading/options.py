"""What a user can tell the reader."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from mlr_app.errors import InputError


class Kind(StrEnum):
    NUMBER = "number"
    DATE = "date"
    LABEL = "label"


@dataclass(frozen=True)
class ColumnFormat:
    """How a column was written. A model keeps it, to read new rows alike. None is unknown."""

    kind: Kind
    unit: str | None = None  # such as "kg", "$" or "%"; empty for bare numbers
    decimal: str | None = None
    date_order: str | None = None  # "dmy", "mdy" or "ymd"
    spellings: tuple[tuple[str, str], ...] = ()  # each variant of a label, with its usual spelling

    @property
    def percent(self) -> bool:
        """Whether 25% was read as 25, where a spreadsheet's cell holds 0.25."""
        return self.unit == "%"


@dataclass(frozen=True)
class ReadOptions:
    """Overrides. Whatever is None or empty is decided from the file."""

    encoding: str | None = None
    separator: str | None = None  # one character; " " is any gap, "  " a gap of two or more
    decimal: str | None = None
    header_line: int | None = None  # counted from 1; 0 means no header
    sheet: str | None = None
    day_first: bool | None = None
    missing: tuple[str, ...] = ()  # "99" in every column, or "age=99" in one
    not_missing: tuple[str, ...] = ()  # suspected codes that are real values
    kinds: tuple[tuple[str, Kind], ...] = ()
    merge_labels: tuple[str, ...] = ()
    year_first: bool = False
    skip_lines: tuple[int, ...] = ()  # suspected totals, and the like, that are not data
    keep_lines: tuple[int, ...] = ()  # and those that are
    fractions: bool | None = None  # whether 0.25 is 25%, for a model fitted on percentages

    def __post_init__(self) -> None:
        if re.search("[\ud800-\udfff]", "".join((*self.missing, *self.not_missing))):
            raise InputError("A missing-value marker is not valid text. Type it again.")
        try:
            "a".encode(name := self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(f'"{name}" is not a known text encoding. Try utf-8.') from None
        if self.separator and not re.fullmatch(r"[\t !#-/:-@\[-`{-~，]|  ", self.separator):
            raise InputError(f'"{self.separator}" cannot separate columns. Give one sign, or tab.')
        if self.decimal and self.decimal not in (".", ","):
            raise InputError(f'"{self.decimal}" is not a decimal mark. Give "." or ",".')
        if (line := self.header_line or 0) < 0:
            raise InputError(f"There is no line {line}. Count from 1, or give 0 for no header.")
        for name, kind in self.kinds:
            if kind not in tuple(Kind):
                raise InputError(f'"{kind}" is not a type for "{name}". Use number, date or label.')

    def moving(self, items: Collection[object], source: str, target: str) -> "ReadOptions":
        """With the items in one of two opposite fields, such as `missing` and `not_missing`."""
        left = tuple(item for item in getattr(self, source) if item not in items)
        changes: Any = {source: left, target: (*dict.fromkeys([*getattr(self, target), *items]),)}
        return replace(self, **changes)
