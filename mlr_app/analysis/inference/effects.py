"""Average effects: how the prediction changes with one feature, averaged over the fitted rows.

A prediction is linear in the parameters, and so is a difference between two averages of them.
One contrast therefore gives the effect and its interval, whatever terms the feature has.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mlr_app.analysis.design.encoding import Encoding
from mlr_app.analysis.design.features import Feature
from mlr_app.analysis.design.matrix import Design, sample_positions
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.inference.uncertainty import row_lengths
from mlr_app.memo import remembered
from mlr_app.reading import Kind
from mlr_core import Matrix, Vector

AVERAGED_ROWS = 50_000  # along a curve; every other average is exact, from the summary
LARGEST_SHARE = 0.1  # by which a logged feature is stepped
PERIODS = {1 / 24: "one hour", 1: "one day", 7: "one week", 30: "30 days", 365: "one year"}
ALONE = -1


@dataclass(frozen=True)
class Effect:
    """On the scale that was fitted. A category goes from one level to another."""

    feature: Feature
    estimate: float  # NaN if the rows cannot tell it from other effects
    margin: float
    p_value: float
    includes: tuple[int, ...]  # the dependent terms, whose effects are part of this one
    varies: bool  # whether it differs along a curve
    turns: bool  # whether it is a rise in many rows and a fall in many others
    levels: tuple[int, int] | None = None


@dataclass(frozen=True, eq=False)
class FeatureTerms:
    """The terms that hold a feature. Each is the feature's own part, times at most one partner."""

    encoding: Encoding
    positions: np.ndarray
    own: list[list[int]]  # for each term, its variables of this feature
    partners: np.ndarray  # for each term, the position of its other factor, or `ALONE`

    @classmethod
    def of(cls, encoding: Encoding, name: str) -> Self:
        positions, own, partners = encoding.involving(name), [], []
        for position in positions:
            monomial = encoding.basis.monomials[position]
            own.append([at for at in monomial if encoding.variables[at].feature.name == name])
            other = [position_of(encoding)[at] for at in monomial if at not in own[-1]]
            partners.append(other[0] if other else ALONE)
        return cls(encoding, positions, own, np.array(partners))

    def own_parts(self, values: Vector) -> Matrix:
        """A row for each of the feature's values, and a column for each term."""
        parts = []
        for own in self.own:
            variable = self.encoding.variables[own[0]]
            if variable.feature.clamped:  # a step that crosses an end of the range is still a step
                variable = replace(variable, feature=replace(variable.feature, clamped=False))
            parts.append(
                (variable.evaluate(values) - self.encoding.basis.centres[own[0]]) ** len(own)
            )
        return np.array(parts).T


@remembered()
def position_of(encoding: Encoding) -> dict[int, int]:
    """The term that is each variable by itself."""
    monomials = enumerate(encoding.basis.monomials)
    return {monomial[0]: position for position, monomial in monomials if len(monomial) == 1}


@remembered()
def average_effects(result: Result, name: str) -> list[Effect]:
    """Of one feature: the effect of a step, or of each level beside the baseline."""
    with np.errstate(all="ignore"):  # a descent may have diverged
        return list(_effects_of(result, result.design.encoding.feature(name)))


def step_of(feature: Feature) -> float:
    """A round change that is small beside the feature's range, as one unit need not be.

    A logged feature's is a share of its value.
    """
    span = feature.high - feature.low
    if feature.logged:
        share = min(span / feature.low / 5, LARGEST_SHARE)
        return 10.0 ** math.floor(math.log10(share or LARGEST_SHARE))
    if feature.kind is Kind.DATE:
        return max((days for days in PERIODS if days <= span / 5), default=min(PERIODS))
    step = 10.0 ** math.floor(math.log10(span / 10)) if 1e-300 < span < math.inf else 1.0
    return max(step, 1.0) if feature.whole else step


@remembered()
def redundancies(result: Result) -> Matrix:
    """For each term with no estimate, a column: a change of slopes that changes no fitted value."""
    problem, dependent = result.design.problem, dependent_terms(result)
    scale = problem.standardised.scale[:-1]
    if not dependent.size:
        return np.empty((len(scale), 0))
    changes = -problem.factor.inverse @ problem.factor.root[:, dependent]
    changes[np.abs(changes) < 1e-7] = 0  # standardised, so this is rounding
    changes[dependent, np.arange(dependent.size)] = 1
    return np.asarray(changes / scale[:, None])


@remembered()
def dependent_terms(result: Result) -> np.ndarray:
    return np.flatnonzero(np.isnan(result.estimates[1:]))


def _effects_of(result: Result, feature: Feature) -> Iterator[Effect]:
    means, ties = result.design.problem.summary.mean, redundancies(result)
    terms = FeatureTerms.of(result.design.encoding, feature.name)
    slopes = result.solution.parameters[1 + terms.positions]
    partner_means = np.where(terms.partners == ALONE, 1.0, means[terms.partners])
    pairs: list[tuple[int, int] | None]
    if feature.levels:
        baseline, levels = _baseline(result.design, feature), range(len(feature.levels))
        parts = terms.own_parts(np.array(levels, dtype=float))
        contrasts = np.delete(parts - parts[baseline], baseline, axis=0) * partner_means
        pairs, along = [(baseline, level) for level in levels if level != baseline], np.zeros(1)
    else:
        before, after, weights = _steps(result.design, feature)
        by_row = (terms.own_parts(after) - terms.own_parts(before)) * partner_means
        contrasts, pairs = np.average(by_row, axis=0, weights=weights)[None], [None]
        along = by_row @ slopes
    varies = bool(np.ptp(along) > 1e-9 * np.abs(along).max())
    turns = varies and bool(0.1 < np.mean(along > 0) < 0.9)

    estimates = contrasts @ slopes
    margins, p_values = np.full((2, len(pairs)), np.nan)
    if uncertainty := result.uncertainty:
        errors = row_lengths(contrasts @ uncertainty.parameter_root[1 + terms.positions])
        margins = uncertainty.t_quantile * errors
        p_values = uncertainty.p_values(estimates / errors)

    # An effect that some redundant change would alter is not the feature's alone. It is no effect
    # at all if the redundant term is the feature itself.
    own_ties, dependent = ties[terms.positions], dependent_terms(result)
    is_shared = np.abs(contrasts @ own_ties) > 1e-7 * (np.abs(contrasts) @ np.abs(own_ties))
    straight = {at for at in terms.positions if terms.encoding.terms[at].is_first_order}
    is_own = np.array([at in straight for at in dependent], dtype=bool)
    for at, pair in enumerate(pairs):
        numbers = estimates[at], margins[at], p_values[at]
        if (is_shared[at] & is_own).any():
            numbers = np.nan, np.nan, np.nan
        estimate, margin, p_value = map(float, numbers)
        includes = tuple(dependent[is_shared[at]].tolist())
        yield Effect(feature, estimate, margin, p_value, includes, varies, turns, pair)


def _baseline(design: Design, feature: Feature) -> int:
    """The commonest level, since a rare one would blur every comparison, unless the user chose."""
    is_given = len(feature.levels) <= 2 or feature.name in dict(design.spec.references)
    return 0 if is_given else int(feature.typical)


def _steps(design: Design, feature: Feature) -> tuple[Vector, Vector, Vector | None]:
    """Half a step below and above each row. Without a curve, one value stands for them all."""
    values, weights = np.array([float(feature.logged)]), None
    if design.encoding.is_curved(feature.name):
        part, rows = design.training, _averaged_rows(design)
        values = part.columns[feature.name][rows]
        weights = None if part.weights is None else part.weights[rows]
    step = step_of(feature)
    if feature.logged:
        return values / math.sqrt(1 + step), values * math.sqrt(1 + step), weights
    return values - step / 2, values + step / 2, weights


@remembered()
def _averaged_rows(design: Design) -> np.ndarray:
    return sample_positions(len(design.training), AVERAGED_ROWS)
