"""One typed row: where its values start, and how its prediction is put into words."""

import math

import numpy as np
import pandas as pd

from mlr_app.analysis import phrases
from mlr_app.analysis.features import Feature
from mlr_app.analysis.prediction import NUMBERS
from mlr_app.analysis.uncertainty import CONFIDENCE
from mlr_app.reading import Kind

MINUTES_A_DAY = 1_440


def starting_value(feature: Feature) -> float:
    """The typical value, rounded as a person would type it."""
    if feature.levels:
        return feature.typical
    if feature.kind is Kind.DATE:
        steps = MINUTES_A_DAY if feature.low % 1 or feature.high % 1 else 1
        rounded = round(feature.typical * steps) / steps
    else:
        rounded = round(feature.typical, _decimals(feature))
    return float(np.clip(rounded, feature.low, feature.high))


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
    """Decimal places that cut the range into 20 to 200 steps, or none for whole numbers."""
    span = feature.high - feature.low
    if not 1e-300 < span < math.inf:
        return 0
    decimals = -math.floor(math.log10(span / 20))
    return min(decimals, 0) if span > 1 and not (feature.low % 1 or feature.high % 1) else decimals
