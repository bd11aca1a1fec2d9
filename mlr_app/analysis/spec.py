"""What the user asked for: which columns, in which form, on which rows."""

from dataclasses import dataclass, replace
from typing import Self

from mlr_app import limits
from mlr_app.errors import InputError

LARGEST_HOLD_OUT = 0.5


@dataclass(frozen=True)
class Spec:
    """A model's description. Every name is a column of the table, exactly."""

    target: str
    features: tuple[str, ...]
    intercept: bool = True
    degree: int = 1
    powers: tuple[tuple[str, int], ...] = ()  # features with a degree of their own
    interactions: tuple[tuple[str, str], ...] = ()
    logged: tuple[str, ...] = ()  # features, the target, or both
    categorical: tuple[str, ...] = ()  # numbers to treat as categories
    references: tuple[tuple[str, str], ...] = ()  # a category and its reference level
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

    def with_columns(self, target: str, features: tuple[str, ...]) -> Self:
        """The same model on other columns, forgetting choices about those that left."""
        features = tuple(name for name in features if name != target)
        kept = {*features, *({target} & {self.target})}
        return replace(
            self,
            target=target,
            features=features,
            powers=tuple(power for power in self.powers if power[0] in features),
            interactions=tuple(pair for pair in self.interactions if set(pair) <= set(features)),
            logged=tuple(name for name in self.logged if name in kept),
            categorical=tuple(name for name in self.categorical if name in features),
            references=tuple(choice for choice in self.references if choice[0] in features),
            weights=None if self.weights == target else self.weights,
        )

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
        shaped = [name for name, _ in self.powers + self.references]
        shaped += [*self.categorical, *(name for name in self.logged if name != self.target)]
        shaped += [name for pair in self.interactions for name in pair]
        for name in shaped:
            if name not in self.features:
                raise InputError(f'"{name}" is not a feature of the model. Add it as one first.')
