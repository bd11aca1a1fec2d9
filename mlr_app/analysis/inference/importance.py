"""How much each whole feature matters.

A feature's contribution to a row is the prediction, less the prediction averaged over that
feature's values. Its importance is the typical size of its contributions. That is a property of
the fitted function, so reference levels, units and centring cannot change it.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from mlr_app.analysis.design.encoding import Encoding
from mlr_app.analysis.design.features import BLANK
from mlr_app.analysis.design.matrix import Design, sample_positions
from mlr_app.analysis.inference.effects import (
    ALONE,
    FeatureTerms,
    dependent_terms,
    position_of,
    redundancies,
)
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.inference.statistics import joint_test
from mlr_app.memo import remembered
from mlr_core import Vector
from mlr_core.sparse import Rows, take_rows

SAMPLED_ROWS = 10_000
NEGLIGIBLE, MOST_CREDITED = 1e-9, 3.0  # in deviations of the target


@remembered()
def importance_table(result: Result) -> pd.DataFrame:
    """`feature`, `importance` and the `p_value` of dropping it whole, with the strongest first."""
    encoding, sizes, rows = result.design.encoding, importances(result), []
    with np.errstate(all="ignore"):  # a descent may have diverged
        for name, parts in whole_features(encoding).items():
            positions = np.concatenate([encoding.involving(each) for each in parts])
            rows.append((name, sizes[name], joint_test(result, positions).p_value))
    table = pd.DataFrame(rows, columns=["feature", "importance", "p_value"])
    return table.sort_values("importance", ascending=False, kind="stable", ignore_index=True)


@remembered()
def importances(result: Result) -> dict[str, float]:
    """Of each whole feature, in the target's units."""
    sample, features = _Sample.of(result.design), _terms_by_feature(result.design.encoding)
    sizes = {}
    with np.errstate(all="ignore"):  # a descent may have diverged
        slopes = _attributed(result, sample, list(features.values()))
        for name, parts in features.items():
            size = sample.typical_size(sample.contributions(parts, slopes))
            sizes[name] = 0.0 if size < NEGLIGIBLE else size * sample.scale[-1]
    return sizes


def _terms_by_feature(encoding: Encoding) -> dict[str, list[FeatureTerms]]:
    return {
        name: [FeatureTerms.of(encoding, each) for each in parts]
        for name, parts in whole_features(encoding).items()
    }


def whole_features(encoding: Encoding) -> dict[str, list[str]]:
    """Each feature, with the marker of its filled gaps if it has one."""
    parts = defaultdict(list)
    for feature in encoding.features:
        parts[feature.column if feature.part == BLANK else feature.name].append(feature.name)
    return dict(parts)


@dataclass(frozen=True, eq=False)
class _Sample:
    X: Rows
    shares: Vector  # the weights of its rows, which add up to 1
    means: Vector
    scale: Vector

    @classmethod
    def of(cls, design: Design) -> Self:
        part, problem = design.training, design.problem
        is_small = len(part) <= SAMPLED_ROWS
        rows = slice(None) if is_small else sample_positions(len(part), SAMPLED_ROWS)
        weights = np.ones_like(part.y[rows]) if part.weights is None else part.weights[rows]
        X, scale = take_rows(part.X, rows), problem.standardised.scale
        return cls(X, weights / weights.sum(), problem.summary.mean, scale)

    def typical_size(self, contributions: Vector) -> float:
        """Their mean absolute deviation, with a cap on each row.

        Two features can make huge contributions to a few odd rows, which cancel. Squared or
        uncapped, those would outweigh a feature that moves every row.
        """
        if np.ptp(contributions) > MOST_CREDITED:  # seldom, and a median is slow
            middle = np.median(contributions)
            contributions = contributions.clip(middle - MOST_CREDITED, middle + MOST_CREDITED)
        return float(self.shares @ np.abs(contributions - self.shares @ contributions))

    def contributions(self, parts: list[FeatureTerms], slopes: Vector) -> Vector:
        """A feature's to each row, given standardised slopes of all terms, and up to a constant."""
        positions, terms = _positions(parts), parts[0]
        multiples = np.zeros(len(slopes))
        multiples[positions] = slopes[positions] / self.scale[positions]
        # Averaging a product over this feature leaves its mean times the partner.
        for at in np.flatnonzero(terms.partners != ALONE):  # a marker is in no interaction
            own_mean = self.means[position_of(terms.encoding)[terms.own[at][0]]]
            multiples[terms.partners[at]] -= own_mean * multiples[positions[at]]
        if not isinstance(self.X, np.ndarray):
            return self.X @ multiples
        used = np.flatnonzero(multiples)
        return np.asarray(multiples[used] @ (self.X.T[used] - self.means[used, None]))


def _positions(parts: list[FeatureTerms]) -> np.ndarray:
    return np.concatenate([each.positions for each in parts])


def _attributed(result: Result, sample: _Sample, features: list[list[FeatureTerms]]) -> Vector:
    """Of all standardised slopes that give this fit, those that credit redundant features least.

    Which of a category's levels the fit found redundant depends on its reference. This does not.
    """
    slopes, dependent = result.standardised_slopes, dependent_terms(result)
    if not dependent.size or not np.isfinite(slopes).all():
        return slopes
    variance = np.zeros((len(slopes), len(slopes)))
    for parts in features:
        if np.isin(positions := _positions(parts), dependent).any():
            units = np.eye(len(slopes))[positions]
            each = [sample.contributions(parts, unit) for unit in units]
            variance[np.ix_(positions, positions)] += np.cov(each, ddof=0, aweights=sample.shares)
    ties = redundancies(result) * sample.scale[:-1, None]
    normal = ties.T @ variance
    steps = np.linalg.lstsq(normal @ ties, normal @ slopes, rcond=1e-10)[0]
    return np.asarray(slopes - ties @ steps)
