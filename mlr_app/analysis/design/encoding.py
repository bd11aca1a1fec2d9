"""From features to the model's terms: indicators, logarithms, powers and products."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from mlr_app import limits
from mlr_app.analysis.design.features import Feature
from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.design.terms import Term, Variable, variables_of
from mlr_app.errors import InputError
from mlr_app.memo import lazy
from mlr_app.reading import ColumnFormat, Table
from mlr_core import Basis, Matrix, Vector


@dataclass(frozen=True, eq=False)
class Encoding:
    """Learned once from the training rows, kept with the model, and replayed on new rows."""

    target: Feature
    features: tuple[Feature, ...]
    variables: tuple[Variable, ...]
    basis: Basis

    @lazy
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

    @property
    def inputs(self) -> dict[str, ColumnFormat]:
        """The columns that a prediction needs."""
        return {feature.column: feature.written for feature in self.features}

    def is_curved(self, name: str) -> bool:
        return any(self.terms[position].is_curve for position in self.involving(name))

    def partners(self, name: str) -> list[str]:
        """The features that this one interacts with."""
        return [each for pair in self._pairs if name in pair for each in pair if each != name]

    @lazy
    def _pairs(self) -> list[tuple[str, ...]]:
        return list(dict.fromkeys(term.features for term in self.terms if len(term.features) > 1))

    def feature(self, name: str) -> Feature:
        return self._features[name]

    @lazy
    def _features(self) -> dict[str, Feature]:
        return {feature.name: feature for feature in self.features}

    def involving(self, *names: str) -> np.ndarray:
        """The positions of the terms that have all these features."""
        return np.array(sorted(set.intersection(*(self._positions[n] for n in names))), dtype=int)

    @lazy
    def _positions(self) -> dict[str, set[int]]:
        positions: dict[str, set[int]] = {feature.name: set() for feature in self.features}
        for position, term in enumerate(self.terms):
            for name in term.features:
                positions[name].add(position)
        return positions

    def clamp(self, fitted: Vector) -> Vector:
        """The equation's values, held within the target's fitted range if it is clamped."""
        ends = Variable(self.target).evaluate(np.array([self.target.low, self.target.high]))
        return fitted.clip(*ends) if self.target.clamped else fitted

    def values(self, table: Table) -> dict[str, Vector]:
        """Each feature's `values`, for a table with the columns that it was learned from."""
        return {feature.name: feature.values(table, feature.column) for feature in self.features}

    def matrix(self, columns: dict[str, Vector]) -> Matrix:
        """The design matrix of rows given as each feature's `values`. Products are centred."""
        return self.basis.expand([v.evaluate(columns[v.feature.name]) for v in self.variables])


def learn_encoding(
    target: Feature, features: Sequence[Feature], spec: Spec, columns: dict[str, Vector]
) -> Encoding:
    # Without an intercept, the first category keeps all its levels to stand in for it.
    stand_in = None if spec.intercept else next((each for each in features if each.levels), None)
    variables: list[Variable] = []
    monomials: list[tuple[int, ...]] = []
    contrasts: dict[str, list[int]] = {}
    for feature in features:
        own = variables_of(feature, all_levels=feature is stand_in)
        indices = range(len(variables), len(variables) + len(own))
        degree = 1 if feature.levels else spec.degree_of(feature.name)
        variables += own
        monomials += [(index,) * power for index in indices for power in range(1, degree + 1)]
        # An interaction takes a quantity's straight part, and a category's contrasts.
        contrasts[feature.name] = [
            at for at in indices if variables[at].level != 0 and not variables[at].is_curve
        ]

    pairs = {frozenset(pair): pair for pair in spec.interactions}.values()
    products = sum(len(contrasts[first]) * len(contrasts[second]) for first, second in pairs)
    _refuse_oversize(terms=len(monomials) + products, rows=len(columns[features[0].name]))
    for first, second in pairs:
        monomials += product(contrasts[first], contrasts[second])

    centred = [spec.intercept and variable.level is None for variable in variables]
    basis = Basis.around(without_levels(variables, columns), tuple(monomials), centred)
    return Encoding(target, tuple(features), tuple(variables), basis)


def without_levels(variables: Sequence[Variable], columns: dict[str, Vector]) -> list[Vector]:
    """Each quantity's values, and ones in place of each indicator's, which can be many."""
    ones = np.broadcast_to(1.0, len(next(iter(columns.values()))))
    return [v.evaluate(columns[v.feature.name]) if v.level is None else ones for v in variables]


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
