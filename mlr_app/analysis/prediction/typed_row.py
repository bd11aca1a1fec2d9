"""One typed row: where its values start, and how its prediction is put into words."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from mlr_app import phrases
from mlr_app.analysis.design.features import Feature
from mlr_app.analysis.inference.uncertainty import CONFIDENCE
from mlr_app.analysis.prediction.model import Model
from mlr_app.analysis.prediction.scoring import NUMBERS
from mlr_app.memo import remembered
from mlr_app.reading import Kind

MINUTES_A_DAY = 1_440


def row_values(model: Model, typed: Mapping[str, float | str]) -> dict[str, float]:
    """Each feature's `values`: what was typed for it, while that still suits, or else its start."""
    values = dict(starting_values(model))
    for feature in model.encoding.features:
        value = typed.get(feature.name)
        if isinstance(value, str) and value in feature.levels:
            values[feature.name] = feature.levels.index(value)
        elif isinstance(value, int | float) and not feature.levels:
            values[feature.name] = value
    return values


@remembered()
def starting_values(model: Model) -> dict[str, float]:
    """Typical values, rounded, except where that would break a tie such as total = a + b."""
    features = model.encoding.features
    exact = {feature.name: _within(feature, feature.typical) for feature in features}
    rounded = {feature.name: _rounded(feature, exact[feature.name]) for feature in features}
    trials = [exact | {name: value} for name, value in rounded.items()]
    X = model.encoding.matrix(
        {name: np.array([row[name] for row in (exact, *trials)]) for name in exact}
    )
    with np.errstate(all="ignore"):
        moves = np.linalg.norm((X[1:] - X[0]) @ model.region.distance.matrix[1:], axis=1)
    tied = [name for name, move in zip(exact, moves, strict=True) if move > 1]  # in deviations
    return rounded | {name: exact[name] for name in tied}


def has_times(dates: Feature) -> bool:
    return bool(dates.low % 1 or dates.high % 1)


def step_of(feature: Feature) -> float:
    return 10.0 ** -_decimals(feature)


def spelled(answer: pd.Series) -> dict[str, str]:
    """`NUMBERS`, with enough digits to tell the ends of the narrower interval apart."""
    with np.errstate(all="ignore"):
        ratio = np.divide(abs(answer["prediction"]), answer["mean_upper"] - answer["mean_lower"])
    digits = min(int(math.log10(ratio)) + 3, 15) if 100 < ratio < math.inf else 4
    return {name: phrases.number(answer[name], digits) for name in NUMBERS}


def in_words(answer: pd.Series, target: Feature) -> list[str]:
    """A sentence for each interval, if there are any."""
    if answer[NUMBERS].isna().any():
        return []
    shown, average = spelled(answer), "median" if target.logged else "average"
    return [
        f"One new row like this will probably lie between {shown['lower']} and {shown['upper']} "
        f"({CONFIDENCE:.0%} prediction interval).",
        f"The {average} of all such rows probably lies between {shown['mean_lower']} and "
        f"{shown['mean_upper']} ({CONFIDENCE:.0%} confidence interval).",
    ]


def _decimals(feature: Feature) -> int:
    """Decimal places that cut the range into 20 to 200 steps. A count needs none."""
    span = feature.high - feature.low
    if span < 1e-300 or span == math.inf:
        return 0
    decimals = -math.floor(math.log10(span / 20))
    is_count = span > 1 and not (feature.low % 1 or feature.high % 1)
    return min(decimals, 0) if is_count else decimals


def _rounded(feature: Feature, value: float) -> float:
    if feature.kind is Kind.DATE:
        steps = MINUTES_A_DAY if has_times(feature) else 1
        return _within(feature, round(value * steps) / steps)
    return _within(feature, round(value, max(_decimals(feature), 0)))


def _within(feature: Feature, value: float) -> float:
    return value if feature.levels else min(max(value, feature.low), feature.high)
