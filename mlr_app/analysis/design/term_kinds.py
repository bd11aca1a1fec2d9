"""The ways to shape a column's terms. Options, keywords and widgets come from these records."""

from dataclasses import dataclass
from enum import Enum, Flag, auto
from typing import Any

from mlr_app import limits


class Role(Flag):
    """What a column is to a model."""

    TARGET = auto()
    QUANTITY = auto()
    LABELS = auto()
    RECODED = auto()  # numbers or dates that are treated as categories
    DATE = auto()  # whether or not it is a feature
    CATEGORY = LABELS | RECODED
    FEATURE = QUANTITY | CATEGORY


class Partner(Enum):
    """A setting that is a word. The value is its name in `--help`."""

    FEATURE = "COL"
    LEVEL = "LEVEL"
    PART = "PART"


@dataclass(frozen=True)
class TermKind:
    """A way to shape a column. A spec lists columns under `field`, each with any `setting`."""

    field: str
    flag: str
    title: str
    help: str
    suits: Role
    setting: range | Partner | None = None
    entry: str = "{}"  # how a column and its setting are written; for a number, its box's label
    first: int = 2  # the number that a widget starts at

    def written(self, entry: Any) -> str:
        return (
            self.entry.format(*entry)
            if isinstance(self.setting, Partner)
            else self.columns(entry)[0]
        )

    def columns(self, entry: Any) -> tuple[str, ...]:
        if self.setting is None:
            return (entry,)
        return tuple(entry) if self.setting is Partner.FEATURE else (entry[0],)


TERM_KINDS = (
    TermKind(
        "logged",
        "--log",
        "Logarithm of",
        "The natural logarithm of a feature, or of the target, in its place.",
        Role.TARGET | Role.QUANTITY,
    ),
    TermKind(
        "powers",
        "--power",
        "Powers of",
        "The powers of one feature, up to a degree of its own.",
        Role.QUANTITY,
        range(1, limits.DEGREE + 1),
        "Degree of {}",
    ),
    TermKind(
        "splines",
        "--spline",
        "Smooth curves of",
        "A natural cubic spline with this many degrees of freedom, and knots at the quantiles.",
        Role.QUANTITY,
        range(1, limits.DEGREE + 1),
        "Flexibility of {}",
        first=4,
    ),
    TermKind(
        "clamped",
        "--clamp",
        "Never extrapolate",
        "A new value, or a prediction, beyond the fitted range counts as the nearest end of it.",
        Role.TARGET | Role.QUANTITY,
    ),
    TermKind(
        "date_parts",
        "--date-part",
        "Parts of dates",
        "A date's year, quarter, month, weekday or hour, as a category.",
        Role.DATE,
        Partner.PART,
        "{1} of {0}",
    ),
    TermKind(
        "interactions",
        "--interaction",
        "Interactions",
        "The product of two features, so that each one's effect depends on the other.",
        Role.FEATURE,
        Partner.FEATURE,
        "{} × {}",
    ),
    TermKind(
        "categorical",
        "--categorical",
        "Treat as categories",
        "One level for each different number.",
        Role.QUANTITY | Role.RECODED,
    ),
    TermKind(
        "pooled",
        "--pool",
        "Pool the rare labels of",
        "Rare labels share one level. New ones join it or, if none is rare, the commonest.",
        Role.CATEGORY,
    ),
    TermKind(
        "references",
        "--reference",
        "Reference levels",
        "The level that a category's others are measured from. By default, the first.",
        Role.CATEGORY,
        Partner.LEVEL,
        "{}: {}",
    ),
)
