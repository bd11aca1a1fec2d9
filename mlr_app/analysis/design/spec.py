"""What the user asked for: which columns, in which form, on which rows."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, Self

from mlr_app import limits, phrases
from mlr_app.analysis.design.term_kinds import TERM_KINDS, Role, TermKind
from mlr_app.errors import InputError
from mlr_app.reading import Kind, Table

LARGEST_HOLD_OUT = 0.5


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
    robust
        HC3 standard errors.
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

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that a row needs in order to be fitted."""
        weights = (self.weights,) if self.weights else ()
        return tuple(dict.fromkeys((self.target, *self.features, *weights)))

    @property
    def logs_target(self) -> bool:
        return self.target in self.logged

    def degree_of(self, feature: str) -> int:
        return dict(self.powers).get(feature, self.degree)

    def with_degree(self, feature: str, degree: int) -> Self:
        return replace(self, powers=tuple((dict(self.powers) | {feature: degree}).items()))

    def role_of(self, table: Table, name: str) -> Role:
        if name == self.target:
            return Role.TARGET
        if table.kinds[name] is Kind.LABEL:
            return Role.LABELS
        return Role.RECODED if name in self.categorical else Role.QUANTITY

    def with_columns(self, target: str, features: tuple[str, ...]) -> Self:
        """The same model on other columns, forgetting choices about those that left."""
        features = tuple(name for name in features if name != target)
        kept = {*features, *({target} & {self.target})}
        weights = None if self.weights == target else self.weights
        moved = replace(self, target=target, features=features, weights=weights)
        return moved._keeping(lambda kind, name: name in kept)

    def without(self, feature: str) -> Self:
        return self.with_columns(self.target, tuple(f for f in self.features if f != feature))

    def suited_to(self, table: Table) -> Self:
        """Without the choices that their columns do not have, such as a category's square."""
        return self._keeping(lambda kind, name: self.role_of(table, name) in kind.suits)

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

    def validate(self) -> None:
        """Refuse what is wrong whatever the table holds."""
        if not self.features:
            raise InputError(
                f'There is no feature to predict "{self.target}" from. Choose at least one.'
            )
        if len(set(self.features)) < len(self.features):
            raise InputError("A feature is named twice. Name each one once.")
        if self.target in self.features:
            raise InputError(
                f'"{self.target}" is the target, so it cannot be a feature too. Remove one of them.'
            )
        for degree in (self.degree, *dict(self.powers).values()):
            if not 1 <= degree <= limits.DEGREE:
                raise InputError(f"The degree is {degree}. Choose one from 1 to {limits.DEGREE}.")
        if not 0 <= self.hold_out <= LARGEST_HOLD_OUT:
            raise InputError(
                f"The held-out share is {self.hold_out:g}. Choose one from 0 to {LARGEST_HOLD_OUT}."
            )
        if self.seed < 0:
            raise InputError(f"The seed is {self.seed}. Choose 0 or more.")
        for first, second in self.interactions:
            if first == second:
                raise InputError(f'"{first}" cannot interact with itself. Raise its degree.')
        for kind in TERM_KINDS:
            allowed = {*self.features, *[self.target] * (Role.TARGET in kind.suits)}
            for name in (n for entry in getattr(self, kind.field) for n in kind.columns(entry)):
                if name not in allowed:
                    raise InputError(
                        f'"{name}" is not a feature of the model. Add it as one first.'
                    )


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
