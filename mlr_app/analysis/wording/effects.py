"""Average effects in the user's units and in plain words. They claim no cause."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from mlr_app import phrases
from mlr_app.analysis.design.encoding import Encoding
from mlr_app.analysis.design.features import BLANK, Feature
from mlr_app.analysis.inference.effects import PERIODS, Effect, average_effects, step_of
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.inference.importance import importance_table, whole_features
from mlr_app.analysis.inference.uncertainty import CONFIDENCE
from mlr_app.memo import remembered
from mlr_app.reading import Kind

COLUMNS = ["feature", "change", "effect", "lower", "upper", "unit", "p_value", "meaning"]
WILDEST_RATIO = math.log(1e4)  # beyond this, a percentage tells nothing
LEVELS_TOLD = 2
CAVEAT = (
    "Each compares rows whose other features are the same. "
    "It shows what goes together, not what causes what."
)


@remembered()
def effect_table(result: Result) -> pd.DataFrame:
    """A row for each effect, the strongest feature's first. A logged target's are percentages."""
    encoding, rows = result.design.encoding, []
    unit = "%" if encoding.target.logged else None
    for name, effects in _ranked_effects(result):
        for effect in effects:
            numbers, words = _in_units(encoding, effect), effect_sentence(encoding, effect)
            rows.append((name, _change(effect), *numbers, unit, effect.p_value, words))
    return pd.DataFrame(rows, columns=COLUMNS)


@remembered()
def leading_effects(result: Result, features: int) -> dict[str, list[str]]:
    """Sentences for the strongest features. Of many levels, only the clearest are told."""
    encoding, told = result.design.encoding, {}
    for name, effects in islice(_ranked_effects(result), features):
        sizes = np.abs([_in_units(encoding, effect)[0] for effect in effects])
        p_values = np.array([effect.p_value for effect in effects])
        clearest = np.lexsort((-sizes, p_values))[:LEVELS_TOLD]
        told[name] = [effect_sentence(encoding, effects[at]) for at in sorted(clearest)]
    return told


def _ranked_effects(result: Result) -> Iterator[tuple[str, list[Effect]]]:
    """Each whole feature that has any, with the strongest first."""
    parts = whole_features(result.design.encoding)
    for name in importance_table(result)["feature"]:
        if effects := [each for part in parts[name] for each in average_effects(result, part)]:
            yield name, effects


def _in_units(encoding: Encoding, effect: Effect) -> list[float]:
    """The effect and the ends of its interval."""
    ends = effect.estimate + np.array([0, -effect.margin, effect.margin])
    with np.errstate(over="ignore"):
        return list((100 * np.expm1(ends) if encoding.target.logged else ends).tolist())


def what_matters(result: Result) -> str:
    """The strongest features, of those that are clear, and why a stronger one is not named."""
    table = importance_table(result)
    names = table["feature"][(table["importance"] > 0) & ~(table["p_value"] > 1 - CONFIDENCE)]
    if names.empty:
        return "No feature clearly matters on its own."
    first, *others = names[:3]
    text = f"{first} is the one feature that clearly matters."
    if others:
        among = "Of the clear effects, " * int(names.index[len(others)] > len(others))
        text = f"{among}{first} matters most, then {phrases.listing(others)}."
    if (top := table["feature"][0]) != first:
        text += f" {top} ranks higher, but may be chance, or overlap with others."
    return text


def caveat(result: Result) -> str:
    """How the effects are to be read."""
    if result.design.spec.searched and result.uncertainty:
        return f"{CAVEAT} A search chose the terms, so intervals are optimistic."
    return CAVEAT


def importance_meaning(encoding: Encoding) -> str:
    return f"How far each feature typically moves the prediction of {encoding.target.label}."


def effect_sentence(encoding: Encoding, effect: Effect) -> str:
    feature, target = effect.feature, encoding.target.name
    rows = (
        f"Rows with {feature.column if feature.part == BLANK else feature.name} {_change(effect)}"
    )
    if not math.isfinite(effect.estimate):
        return f"{rows} cannot be compared, as that never changes on its own."
    if effect.estimate == 0 and not effect.turns:
        return f"{rows} get the same prediction."
    text = f"{rows} have {target} {gap(encoding, effect.estimate)} on average"
    return " ".join([text + _interval(encoding, effect), *_qualifications(encoding, effect)])


def gap(encoding: Encoding, difference: float) -> str:
    """A difference on the scale that was fitted, such as "higher by 12%"."""
    return f"{_direction(difference)} by {_size(encoding, difference)}"


def more(feature: Feature, step: float) -> str:
    """A step up in a quantity, such as "one unit higher"."""
    if feature.logged:
        return f"{phrases.number(100 * step)}% higher"
    if feature.kind is Kind.DATE:
        return f"{PERIODS[step]} later"
    if feature.whole and feature.high - feature.low == 1:
        return f"{feature.show(feature.high)} rather than {feature.show(feature.low)}"
    unit = "percentage point" if feature.written.percent else "unit"
    return f"one {unit} higher" if step == 1 else f"{phrases.number(step)} {unit}s higher"


def _change(effect: Effect) -> str:
    feature = effect.feature
    if effect.levels is None:
        return more(feature, step_of(feature))
    if feature.part == BLANK:
        return "blank rather than at its median"
    baseline, level = (feature.levels[each] for each in effect.levels)
    return f'"{level}" rather than "{baseline}"'


def _interval(encoding: Encoding, effect: Effect) -> str:
    if not math.isfinite(effect.margin):
        return "."
    lead = f"{CONFIDENCE:.0%} interval"
    margin = math.copysign(effect.margin, effect.estimate)
    near, far = effect.estimate - margin, effect.estimate + margin
    if abs(effect.estimate) > effect.margin:
        return f" ({lead}: {_size(encoding, near)} to {_size(encoding, far)})."
    ends = (f"{_size(encoding, end)} {_direction(end)}" for end in sorted([near, far]))
    return f", but it may be either way ({lead}: {' to '.join(ends)})."


def _qualifications(encoding: Encoding, effect: Effect) -> list[str]:
    name, remarks = effect.feature.name, []
    if effect.turns:
        remarks.append("The curve both rises and falls, so the average hides much.")
    elif effect.varies:
        remarks.append("It varies along the curve.")
    if partners := encoding.partners(name):
        remarks.append(f"It depends on {phrases.listing(partners, 3)}.")
    dependent = [encoding.terms[at] for at in effect.includes]
    if tied := [term.name for term in dependent if name not in term.features]:
        remarks.append(f"It includes what goes with {phrases.listing(tied, 2)}.")
    if unseen := [term.name for term in dependent if name in term.features and not term.is_curve]:
        remarks.append(f"It does without {phrases.listing(unseen, 2)}, for want of rows.")
    return remarks


def _direction(difference: float) -> str:
    return "lower" if difference < 0 else "higher"


def _size(encoding: Encoding, difference: float) -> str:
    if not encoding.target.logged:
        return phrases.number(abs(difference))
    if abs(difference) > WILDEST_RATIO:
        return f"{phrases.number(abs(difference), 3)} in logarithms"
    return f"{phrases.number(100 * abs(math.expm1(difference)), 3)}%"
