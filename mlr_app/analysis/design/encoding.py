"""From features to the model's terms: indicators, logarithms, powers and products."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from mlr_app import limits
from mlr_app.analysis.design.features import Feature
from mlr_app.analysis.design.spec import Spec
from mlr_app.errors import InputError
from mlr_core import Basis, Matrix, Vector


@dataclass(frozen=True)
class Variable:
    """A quantity (logged, if its feature is), or the indicator of one level of a category."""

    feature: Feature
    level: int | None = None

    @property
    def name(self) -> str:
        if self.level is None:
            return self.feature.label
        return f"{self.feature.name}[{self.feature.levels[self.level]}]"

    def evaluate(self, values: Vector) -> np.ndarray:
        """Indicators stay boolean, an eighth of the memory, until they enter the matrix."""
        if self.level is not None:
            return np.asarray(values == self.level)
        return np.log(values) if self.feature.logged else values


@dataclass(frozen=True)
class Term:
    """One column of the design matrix: a product of variables."""

    factors: tuple[Variable, ...]

    @cached_property
    def features(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(factor.feature.name for factor in self.factors))

    @property
    def is_power(self) -> bool:
        return len(self.factors) > len(self.features)

    @property
    def is_numeric(self) -> bool:
        return all(factor.level is None for factor in self.factors)

    @property
    def is_plain_quantity(self) -> bool:
        return len(self.factors) == 1 and self.factors[0].level is None

    @property
    def name(self) -> str:
        if self.is_power:
            return f"{self.factors[0].name}^{len(self.factors)}"
        return ":".join(factor.name for factor in self.factors)


@dataclass(frozen=True, eq=False)
class Encoding:
    """Learned once from the training rows, kept with the model, and replayed on new rows."""

    target: Feature
    features: tuple[Feature, ...]
    variables: tuple[Variable, ...]
    basis: Basis

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """The columns of `matrix`. The intercept is not among them."""
        return tuple(
            Term(tuple(self.variables[index] for index in monomial))
            for monomial in self.basis.monomials
        )

    @property
    def names(self) -> list[str]:
        """One name for each entry of a parameter vector."""
        return ["intercept", *(term.name for term in self.terms)]

    def feature(self, name: str) -> Feature:
        return self._features[name]

    @cached_property
    def _features(self) -> dict[str, Feature]:
        return {feature.name: feature for feature in self.features}

    def involving(self, *names: str) -> np.ndarray:
        """The positions of the terms that have all these features."""
        return np.array(sorted(set.intersection(*(self._positions[n] for n in names))), dtype=int)

    @cached_property
    def _positions(self) -> dict[str, set[int]]:
        positions: dict[str, set[int]] = {feature.name: set() for feature in self.features}
        for position, term in enumerate(self.terms):
            for name in term.features:
                positions[name].add(position)
        return positions

    def matrix(self, columns: dict[str, Vector]) -> Matrix:
        """The design matrix of rows given as each feature's `values`. Products are centred."""
        return self.basis.expand(_evaluate(self.variables, columns))


def learn_encoding(
    target: Feature, features: Sequence[Feature], spec: Spec, columns: dict[str, Vector]
) -> Encoding:
    # Without an intercept, the first category keeps all its levels to stand in for it.
    stand_in = None if spec.intercept else next((each for each in features if each.levels), None)
    variables: list[Variable] = []
    monomials: list[tuple[int, ...]] = []
    contrasts: dict[str, list[int]] = {}
    for feature in features:
        own = _variables_of(feature, all_levels=feature is stand_in)
        indices = range(len(variables), len(variables) + len(own))
        degree = 1 if feature.levels else spec.degree_of(feature.name)
        variables += own
        monomials += [(index,) * power for index in indices for power in range(1, degree + 1)]
        contrasts[feature.name] = [index for index in indices if variables[index].level != 0]

    pairs = {frozenset(pair): pair for pair in spec.interactions}.values()
    products = sum(len(contrasts[first]) * len(contrasts[second]) for first, second in pairs)
    _refuse_oversize(terms=len(monomials) + products, rows=len(columns[features[0].name]))
    for first, second in pairs:
        monomials += product(contrasts[first], contrasts[second])

    centred = [spec.intercept and variable.level is None for variable in variables]
    basis = Basis.around(_evaluate(variables, columns), tuple(monomials), centred)
    return Encoding(target, tuple(features), tuple(variables), basis)


def _variables_of(feature: Feature, *, all_levels: bool) -> list[Variable]:
    if not feature.levels:
        return [Variable(feature)]
    # A category with one level keeps it, so that it is reported as constant and not lost.
    first = 0 if all_levels or len(feature.levels) == 1 else 1
    return [Variable(feature, level) for level in range(first, len(feature.levels))]


def _evaluate(variables: Sequence[Variable], columns: dict[str, Vector]) -> list[np.ndarray]:
    return [variable.evaluate(columns[variable.feature.name]) for variable in variables]


def _refuse_oversize(terms: int, rows: int) -> None:
    remedy = "Choose fewer features or interactions, a lower degree, or smaller categories."
    if terms > limits.TERMS:
        raise InputError(
            f"The model has {terms:,} terms, and the limit is {limits.TERMS:,}. {remedy}"
        )
    if terms * rows > limits.DESIGN_CELLS:
        raise InputError(
            f"{rows:,} rows of {terms:,} terms are more than the limit of "
            f"{limits.DESIGN_CELLS:,} numbers. {remedy}"
        )
