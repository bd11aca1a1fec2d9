"""What the user asked for: which columns, in which form, on which rows."""

import operator
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, Self

from mlr_app import limits, phrases
from mlr_app.analysis.design.date_parts import DATE_PARTS, part_name
from mlr_app.analysis.design.term_kinds import TERM_KINDS, Role, TermKind
from mlr_app.errors import InputError, refuse_unknown
from mlr_app.reading import Kind, Table

LARGEST_HOLD_OUT = 0.5
HC3 = "robust (HC3)"
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

Condition = tuple[str, str, str]  # a column, one of `COMPARISONS`, and a value


@dataclass(frozen=True)
class Spec:
    """A model's description. Every name is a column of the table, exactly.

    Parameters
    ----------
    target, features
        What to predict, and from what.
    intercept
        False fits through the origin.
    degree, powers
        The highest power of every quantity, and pairs of a feature and a degree of its own.
    interactions
        Pairs of features.
    logged, categorical
        Columns to take the logarithm of (the target too), and numbers to treat as categories.
    references
        Pairs of a category and its reference level.
    weights
        A column of precisions: a row of weight 2 has half the variance. They are not counts.
    excluded_lines
        Rows to leave out, by their line in the file.
    hold_out, seed
        The share of the rows that is kept back for testing, and the seed of every random choice.
    robust, cluster, newey_west
        Standard errors: HC3, clustered by a column, or Newey and West's with this many lags.
    splines
        Pairs of a feature and the degrees of freedom of its natural cubic spline.
    date_parts
        Pairs of a date column and a part, each of which makes a category such as `month(date)`.
    pooled
        Categories whose rare labels share one level.
    where
        Conditions that a row must meet, such as `("year", ">=", "2020")`.
    fill_gaps
        True fills a feature's gaps, False leaves those rows out, and None asks if they are most.
    clamped
        Columns whose new values, or predictions, beyond the fitted range count as its nearest end.
    searched
        Whether a search of these rows chose the terms, which makes p-values optimistic.
    """

    target: str
    features: tuple[str, ...]
    intercept: bool = True
    degree: int = 1
    powers: tuple[tuple[str, int], ...] = ()
    interactions: tuple[tuple[str, str], ...] = ()
    logged: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    references: tuple[tuple[str, str], ...] = ()
    weights: str | None = None
    excluded_lines: tuple[int, ...] = ()
    hold_out: float = 0.0
    seed: int = 0
    robust: bool = False
    cluster: str | None = None
    newey_west: int | None = None
    splines: tuple[tuple[str, int], ...] = ()
    date_parts: tuple[tuple[str, str], ...] = ()
    pooled: tuple[str, ...] = ()
    where: tuple[Condition, ...] = ()
    fill_gaps: bool | None = False
    clamped: tuple[str, ...] = ()
    searched: bool = False

    @property
    def predictors(self) -> tuple[str, ...]:
        """The features, and the categories that are made of dates."""
        return (*self.features, *(part_name(*each) for each in self.date_parts))

    @property
    def inputs(self) -> tuple[str, ...]:
        """The columns that a prediction needs."""
        return tuple(dict.fromkeys((*self.features, *(name for name, _ in self.date_parts))))

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that the fit reads."""
        others = filter(None, [self.weights, self.cluster, *(each[0] for each in self.where)])
        return tuple(dict.fromkeys((self.target, *self.inputs, *others)))

    @property
    def errors(self) -> str:
        """The kind of standard errors, in words. Empty for classical ones."""
        if self.cluster:
            return f'clustered by "{self.cluster}"'
        if self.newey_west is not None:
            return f"Newey-West, with {phrases.count(self.newey_west, 'lag')}"
        return HC3 * self.robust

    def with_errors(
        self, *, robust: bool = False, cluster: str | None = None, newey_west: int | None = None
    ) -> Self:
        return replace(self, robust=robust, cluster=cluster, newey_west=newey_west)

    def adding(self, field: str, entry: object) -> Self:
        """With one more entry in one of its lists."""
        longer: dict[str, Any] = {field: (*getattr(self, field), entry)}
        return replace(self, **longer)

    @property
    def logs_target(self) -> bool:
        return self.target in self.logged

    def degree_of(self, feature: str) -> int:
        return dict(self.powers).get(feature, 1 if feature in dict(self.splines) else self.degree)

    def with_degree(self, feature: str, degree: int) -> Self:
        """Of the feature's spline if it has one, and otherwise of its powers."""
        field = "splines" if feature in dict(self.splines) else "powers"
        changed: dict[str, Any] = {
            field: (*(dict(getattr(self, field)) | {feature: degree}).items(),)
        }
        return replace(self, **changed)

    def role_of(self, table: Table, name: str) -> Role:
        if name == self.target:
            return Role.TARGET
        kind = table.kinds.get(name, Kind.LABEL)
        role = Role.DATE if kind is Kind.DATE else Role(0)
        if name not in self.predictors:
            return role
        if kind is Kind.LABEL:
            return Role.LABELS
        return role | (Role.RECODED if name in self.categorical else Role.QUANTITY)

    def with_columns(self, target: str, features: tuple[str, ...]) -> Self:
        """The same model on other columns, forgetting choices about those that left."""
        features = tuple(name for name in features if name != target)
        weights = None if self.weights == target else self.weights
        moved = replace(self, target=target, features=features, weights=weights)
        moved = replace(moved, searched=self.searched and target == self.target)
        kept = {*moved.predictors, *({target} & {self.target})}
        return moved._keeping(lambda kind, name: name in kept or kind.suits is Role.DATE)

    def without(self, predictor: str) -> Self:
        parts = tuple(each for each in self.date_parts if part_name(*each) != predictor)
        features = tuple(name for name in self.features if name != predictor)
        return replace(self, date_parts=parts).with_columns(self.target, features)

    def suited_to(self, table: Table) -> Self:
        """Without the choices that their columns do not have, such as a category's square."""
        return self._keeping(lambda kind, name: bool(self.role_of(table, name) & kind.suits))

    def _keeping(self, keeps: Callable[[TermKind, str], bool]) -> Self:
        kept: dict[str, Any] = {
            kind.field: tuple(
                entry
                for entry in getattr(self, kind.field)
                if all(keeps(kind, name) for name in kind.columns(entry))
            )
            for kind in TERM_KINDS
        }
        return replace(self, **kept)

    def validate_ranges(self) -> None:
        """Refuse a value that no model can have."""
        refuse_unknown("date part", (part for _, part in self.date_parts), DATE_PARTS)
        refuse_unknown("comparison", (sign for _, sign, _ in self.where), COMPARISONS)
        if (self.newey_west or 0) < 0:
            raise InputError(f"The number of lags is {self.newey_west}. Choose 0 or more.")
        for degree in (self.degree, *dict(self.powers + self.splines).values()):
            if not 1 <= degree <= limits.DEGREE:
                raise InputError(f"The degree is {degree}. Choose one from 1 to {limits.DEGREE}.")
        if not 0 <= self.hold_out <= LARGEST_HOLD_OUT:
            raise InputError(
                f"The held-out share is {self.hold_out:g}. Choose one from 0 to {LARGEST_HOLD_OUT}."
            )
        if self.seed < 0:
            raise InputError(f"The seed is {self.seed}. Choose 0 or more.")

    def validate(self, table: Table) -> None:
        """Refuse a model that cannot be built on this table, with the reason."""
        refuse_unknown("column", self.columns, table.kinds)
        self.validate_ranges()
        if not self.predictors:
            raise InputError(
                f'There is no feature to predict "{self.target}" from. Choose at least one.'
            )
        for role, column in (("target", self.target), ("weights", self.weights)):
            if column and table.kinds[column] is not Kind.NUMBER:
                raise InputError(
                    f'"{column}" holds {table.kinds[column]}s, and the {role} must be numbers. '
                    "Choose another column, or change its type."
                )
        if self.robust + bool(self.cluster) + (self.newey_west is not None) > 1:
            raise InputError("Standard errors are robust, clustered or Newey-West. Choose one.")
        for name in dict(self.powers).keys() & dict(self.splines).keys():
            raise InputError(f'"{name}" has both powers and a spline. Remove one of them.')
        if len(set(self.predictors)) < len(self.predictors):
            raise InputError("A feature is named twice. Name each one once.")
        if self.target in self.features:
            raise InputError(
                f'"{self.target}" is the target, so it cannot be a feature too. Remove one of them.'
            )
        for first, second in self.interactions:
            if first == second:
                raise InputError(f'"{first}" cannot interact with itself. Raise its degree.')
        for kind in TERM_KINDS:
            for name in (n for entry in getattr(self, kind.field) for n in kind.columns(entry)):
                _require_role(name, self.role_of(table, name), kind)


def _require_role(name: str, role: Role, kind: TermKind) -> None:
    if role & kind.suits or (role is Role.LABELS and Role.RECODED in kind.suits):
        return
    if kind.suits is Role.DATE:
        raise InputError(
            f'"{name}" does not hold dates. Choose another column, or change its type.'
        )
    if not role & Role.FEATURE:
        raise InputError(f'"{name}" is not a feature of the model. Add it as one first.')
    if role & Role.CATEGORY:
        raise InputError(f'"{name}" is a category, so it has no logarithm or curve. Remove that.')
    raise InputError(f'"{name}" has no levels to choose from. Treat it as a category.')


@dataclass(frozen=True)
class Remedy:
    """A change to a model, with the words for its button."""

    label: str
    spec: Spec

    @classmethod
    def excluding(cls, spec: Spec, lines: Collection[int]) -> Self:
        rows = phrases.name_lines(lines) if len(lines) <= 2 else phrases.count(len(lines), "row")
        excluded = tuple(sorted({*spec.excluded_lines, *lines}))
        return cls(f"Exclude {rows}", replace(spec, excluded_lines=excluded))


class NeedsChoice(InputError):
    """A model that is refused as it stands, with the changes that would mend it."""

    def __init__(self, text: str, spec: Spec, *remedies: Remedy) -> None:
        super().__init__(text)
        self.spec, self.remedies = spec, remedies
