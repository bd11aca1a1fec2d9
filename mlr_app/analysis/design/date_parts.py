"""The parts of a date that can be a category."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class DatePart:
    number: Callable[[Any], Any]  # from a pandas column's `dt`
    formula: str  # the same number in a spreadsheet, from a cell
    names: tuple[str, ...] = ()  # of the numbers from 1, if they have any

    def label(self, number: int) -> str:
        return self.names[number - 1] if self.names else str(number)

    def number_of(self, label: str) -> int:
        return self.names.index(label) + 1 if self.names else int(label)


DATE_PARTS = {
    "year": DatePart(lambda dates: dates.year, "YEAR({})"),
    "quarter": DatePart(
        lambda dates: dates.quarter, "ROUNDUP(MONTH({})/3,0)", ("Q1", "Q2", "Q3", "Q4")
    ),
    "month": DatePart(
        lambda dates: dates.month,
        "MONTH({})",
        ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
    ),
    "weekday": DatePart(
        lambda dates: dates.day_of_week + 1,
        "WEEKDAY({},2)",
        ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
    ),
    "hour": DatePart(lambda dates: dates.hour, "HOUR({})"),
}


def part_name(column: str, part: str) -> str:
    """The name of a feature that is made from a column, such as "month(date)"."""
    return f"{part}({column})"
