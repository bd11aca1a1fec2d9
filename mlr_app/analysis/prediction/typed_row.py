"""One typed row: where its values start, and how its prediction is put into words."""

import math
from collections.abc import Mapping
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from mlr_app import phrases
from mlr_app.analysis.design.date_parts import DATE_PARTS
from mlr_app.analysis.design.features import BLANK, Feature
from mlr_app.analysis.inference.uncertainty import CONFIDENCE
from mlr_app.analysis.prediction.model import Model
from mlr_app.analysis.prediction.scoring import NUMBERS, predict_values
from mlr_app.errors import InputError, refuse_unknown
from mlr_app.memo import remembered
from mlr_app.reading import Kind
from mlr_core import Matrix

MINUTES_A_DAY = 1_440
EPOCH, DAY = datetime(1970, 1, 1), timedelta(days=1)
TIED = 100.0  # a squared distance that one increment covers only by breaking a tie
CLEARED = ""  # what an empty box holds

Typed = Mapping[str, float | str]  # by feature: a number, a date in days, a level, or `CLEARED`


def row_values(model: Model, typed: Typed) -> dict[str, float]:
    """Each feature's `values`: what was typed for it, while that still suits, or else its start.

    A cleared box is a gap, which is filled as in a file. NaN stands for what the model cannot use.
    """
    values = dict(starting_values(model))
    for feature in model.encoding.features:
        value = typed.get(feature.name)
        if source := source_of(model, feature):  # which comes earlier, so it has its value
            is_blank = typed.get(source.name) == CLEARED
            values[feature.name] = _derived(feature, None if is_blank else values[source.name])
        elif isinstance(value, str) and value in feature.levels:
            values[feature.name] = feature.levels.index(value)
        elif isinstance(value, int | float) and not feature.levels:
            values[feature.name] = value
        elif value == CLEARED and not feature.levels:
            values[feature.name] = math.nan if feature.fill is None else feature.fill
    return values


def source_of(model: Model, feature: Feature) -> Feature | None:
    """The quantity that decides a marker of gaps or a date's part, if the model has it."""
    features = model.encoding.features if feature.part else ()
    return next(
        (each for each in features if each.name == feature.column and not each.levels), None
    )


def typed_answer(model: Model, typed: Typed) -> pd.Series:
    """`NUMBERS` and a note, as for a row of a file."""
    values, features = row_values(model, typed), model.encoding.features
    cleared = [each for each in features if typed.get(each.name) == CLEARED and not each.levels]
    if unusable := [each for each in features if math.isnan(values[each.name])]:
        note = f"No fitted row has this {unusable[0].name}. Choose another date."
        if empty := [each.name for each in cleared]:
            note = f"There is no value for {phrases.listing(empty)}. Type one to get a prediction."
        return pd.Series({**dict.fromkeys(NUMBERS, math.nan), "note": note})
    answer = predict_values(model, [values]).iloc[0].copy()
    filled = (f"No {each.kind} for {each.name}, so its median was used." for each in cleared)
    answer["note"] = " ".join([*filled, answer["note"]]).strip()
    return answer


def usable_values(model: Model, typed: Typed) -> dict[str, float]:
    """`row_values`, with a starting value wherever the model can make nothing of what was typed."""
    values, starts = row_values(model, typed), starting_values(model)
    for feature in model.encoding.features:
        if math.isnan(value := values[feature.name]) or (feature.logged and value <= 0):
            values[feature.name] = starts[feature.name]
    return values


def typed_from(model: Model, given: Mapping[str, object]) -> Typed:
    """From Python's own values, which are refused where a control would not have offered them."""
    features = {each.name: each for each in model.encoding.features if not source_of(model, each)}
    refuse_unknown("feature", given, features)
    typed: dict[str, float | str] = {}
    for name, value in given.items():
        feature = features[name]
        if feature.levels:
            refuse_unknown("level", [str(value)], feature.levels)
            typed[name] = str(value)
            continue
        try:
            if feature.kind is Kind.DATE:
                typed[name] = (datetime.fromisoformat(str(value)) - EPOCH) / DAY
            else:
                typed[name] = float(str(value))
        except (TypeError, ValueError):
            raise InputError(f'"{name}" needs a {feature.kind}, and was given "{value}".') from None
    if math.isnan((answer := typed_answer(model, typed))["prediction"]):
        raise InputError(answer["note"])
    return typed


def is_ignored(model: Model, feature: Feature) -> bool:
    """Whether its value changes nothing: a penalty removed it, or other features determine it."""
    encoding = model.encoding
    parts = (each for each in encoding.features if each.part not in (None, BLANK))
    names = [feature.name, *(each.name for each in parts if each.column == feature.name)]
    return not any(model.parameters[1 + encoding.involving(name)].any() for name in names)


@remembered()
def starting_values(model: Model) -> dict[str, float]:
    """Typical values, rounded. If that breaks a tie such as total = a + b, the last gives way."""
    encoding, region = model.encoding, model.region
    values = {each.name: _start(model, each) for each in encoding.features}

    def whitened(rows: list[dict[str, float]]) -> Matrix:
        X = encoding.matrix({name: np.array([row[name] for row in rows], float) for name in values})
        return (X - region.distance.centre) @ region.distance.matrix[1:]

    with np.errstate(all="ignore"):
        offset = whitened([values])[0]
        quantities = [each for each in reversed(encoding.features) if not each.levels]
        quantities = [each for each in quantities if not _parts_of(model, each)]
        if offset @ offset <= region.limit or not quantities:
            return values
        nudged = [
            values | {each.name: values[each.name] + increment_of(each)} for each in quantities
        ]
        for feature, direction in zip(quantities, whitened(nudged) - offset, strict=True):
            if not (direction @ direction > TIED and offset @ offset > region.limit):
                continue
            increments = -(offset @ direction) / (direction @ direction)
            value = values[feature.name] + increments * increment_of(feature)
            decimals = 0 if feature.whole else _decimals(feature) + 6
            values[feature.name] = _within(feature, round(float(value), decimals))
            offset += increments * direction
    return values


def _start(model: Model, feature: Feature) -> float:
    """A date gives way to the nearest whose parts were fitted: the mean may fall on a Sunday."""
    typical = rounded(feature, feature.typical)
    if not (parts := _parts_of(model, feature)):
        return typical
    # Whole days from the first date keep its hour, and that date itself has only fitted parts.
    days = round(typical - feature.low) + np.array(sorted(range(-366, 367), key=abs))
    near = [_within(feature, day) for day in (feature.low + days).tolist()]
    for day in (typical, *near):
        if not any(math.isnan(_derived(part, day)) for part in parts):
            return day
    return feature.low


def _parts_of(model: Model, date: Feature) -> list[Feature]:
    parts = model.encoding.features if date.kind is Kind.DATE and not date.levels else ()
    return [each for each in parts if each.part in DATE_PARTS and each.column == date.name]


def has_times(dates: Feature) -> bool:
    return bool(dates.low % 1 or dates.high % 1)


def increment_of(feature: Feature) -> float:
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
    return min(decimals, 0) if feature.whole else decimals


def _derived(feature: Feature, source: float | None) -> float:
    """A marker's level, or a date part's, for a value of its column. None is a gap."""
    if feature.part == BLANK:
        label = "yes" if source is None else "no"
    elif source is None:
        return math.nan if feature.fill is None else feature.fill
    else:
        part = DATE_PARTS[feature.part or ""]
        label = part.label(part.number(pd.Timestamp(np.datetime64(round(source * 86_400), "s"))))
    if label in feature.levels:
        return feature.levels.index(label)
    return feature.catch_all if feature.pooled else math.nan


def rounded(feature: Feature, value: float) -> float:
    if feature.kind is Kind.DATE:
        steps = MINUTES_A_DAY if has_times(feature) else 1
        return _within(feature, round(value * steps) / steps)
    return _within(feature, round(value, max(_decimals(feature), 0)))


def _within(feature: Feature, value: float) -> float:
    return value if feature.levels else min(max(value, feature.low), feature.high)
