"""One plain sentence for each coefficient: what it says about rows, with no claim of cause."""

import math

import numpy as np

from mlr_app import phrases
from mlr_app.analysis.design.encoding import Encoding
from mlr_app.analysis.design.features import Feature
from mlr_app.analysis.design.terms import Bend, Term, Variable
from mlr_app.analysis.inference.fitting import Result
from mlr_app.memo import remembered
from mlr_app.reading import Kind

STEP_IN_LOGS = math.log(1.1)
NEGLIGIBLE = 1e-9


@remembered()
def sentences(result: Result) -> list[str]:
    """In the order of `encoding.names`."""
    encoding, estimates = result.design.encoding, result.estimates
    described = [
        _describe(result, term, estimate) if np.isfinite(estimate) else dependency(result, index)
        for index, (term, estimate) in enumerate(zip(encoding.terms, estimates[1:], strict=True))
    ]
    return [_describe_intercept(encoding, estimates[0]), *described]


def dependency(result: Result, index: int) -> str:
    """Why a term has no estimate, such as "total = wages + rent"."""
    names = result.design.encoding.names
    name, multipliers = names[index + 1], result.design.dependencies[index]
    if not multipliers[1:].any():
        return f"{name} never changes in the fitted rows, so it has no estimate."
    parts = [part for part in zip(multipliers, ["", *names[1:]], strict=True) if part[0]]
    return f"{name} = {phrases.weighted_sum(parts, 6)}, so {name} has no estimate of its own."


def perfect_fit(result: Result) -> str:
    """Names the terms that add up to the target."""
    encoding, estimates = result.design.encoding, np.nan_to_num(result.estimates)
    target = encoding.target
    sizes = np.abs(result.design.standardise(estimates[1:]))
    offset = abs(estimates[0]) / max(abs(target.low), abs(target.high), np.finfo(float).tiny)
    needed = np.append(offset, sizes) > NEGLIGIBLE
    parts = zip(estimates[needed], np.array(["", *encoding.names[1:]])[needed], strict=True)
    return f"The fit is perfect: {target.label} = {phrases.weighted_sum(parts, 6)}."


def _describe_intercept(encoding: Encoding, estimate: float) -> str:
    baseline = phrases.listing(_baseline(encoding, each.name) for each in encoding.features)
    with np.errstate(over="ignore"):
        value = np.exp(estimate) if encoding.target.logged else estimate
    outside = any(
        not feature.levels and not feature.low <= feature.logged <= feature.high
        for feature in encoding.features
    )
    caveat = ", a case outside the data" if outside else ""
    return f"The fitted {encoding.target.name} is {phrases.number(value)} when {baseline}{caveat}."


def _describe(result: Result, term: Term, estimate: float) -> str:
    encoding, first = result.design.encoding, term.factors[0]
    name, target = first.feature.name, encoding.target.name
    if isinstance(first, Bend):
        return (
            f"Where {name} is {first.place}, the curve of {target} is {_gap(encoding, estimate)}, "
            "beside the straight line between its ends."
        )
    if first.feature.knots and len(term.factors) == 1:
        return f"The slope of the straight line between the ends of the curve against {name}."
    if term.is_power:
        if len(term.factors) > 2 or result.design.spec.degree_of(name) > 2:
            return f"Shapes the curve of {target} against {name}; read it with the other powers."
        return f"The curve of {target} against {name} bends {'up' if estimate > 0 else 'down'}."
    if len(term.factors) == 2:
        return _describe_interaction(encoding, term, estimate)

    related = [encoding.terms[position] for position in encoding.involving(name)]
    held_at_zero = {name} if any(other.is_power for other in related) else set()
    held_at_zero |= {each for other in related for each in other.features if each != name}
    if any(_is_far_from_zero(encoding.feature(each)) for each in held_at_zero):
        rest = [other.name for other in related if other != term]
        return f"Has no meaning on its own here; read it with {phrases.listing(rest, 3)}."
    conditions = [_baseline(encoding, each) for each in sorted(held_at_zero)]
    if len({name, *held_at_zero}) < len(encoding.features):
        conditions.append("the other features are the same")
    when = f" when {phrases.listing(conditions)}" if conditions else ""
    gap = _gap(encoding, estimate * _step(first))

    if first.level is not None and any(other.factors[0].level == 0 for other in related):
        level = first.feature.levels[first.level]
        return f"The intercept for rows where {name} is {level} is {phrases.number(estimate)}."
    return f"Rows with {_contrast(first)} have {target} {gap} on average{when}."


def _describe_interaction(encoding: Encoding, term: Term, estimate: float) -> str:
    first, second = sorted(term.factors, key=lambda factor: factor.level is not None)
    gap = _gap(encoding, estimate * _step(first) * _step(second))
    return (
        f"The difference in {encoding.target.name} that goes with {_contrast(first)} "
        f"is {gap} in rows with {_contrast(second)}."
    )


def _contrast(variable: Variable) -> str:
    if variable.level is None:
        return _more(variable)
    levels = variable.feature.levels
    return f'{variable.feature.name} "{levels[variable.level]}" rather than "{levels[0]}"'


def _more(variable: Variable) -> str:
    feature = variable.feature
    if feature.logged:
        return f"{feature.name} 10% higher"
    return f"{feature.name} {'one day later' if feature.kind is Kind.DATE else 'one unit higher'}"


def _step(variable: Variable) -> float:
    return STEP_IN_LOGS if variable.feature.logged else 1.0


def _gap(encoding: Encoding, difference: float) -> str:
    direction = "lower" if difference < 0 else "higher"
    if not encoding.target.logged:
        return f"{direction} by {phrases.number(abs(difference))}"
    with np.errstate(over="ignore"):
        return f"{direction} by {phrases.number(100 * abs(np.expm1(difference)), 3)}%"


def _baseline(encoding: Encoding, name: str) -> str:
    """The value of a feature at which its terms vanish."""
    feature = encoding.feature(name)
    return f"{name} is {feature.show(float(feature.logged))}"


def _is_far_from_zero(feature: Feature) -> bool:
    """As years and dates are, so that what a term says at zero says nothing about the rows."""
    nearest = max(feature.low, -feature.high)
    return not feature.logged and nearest > 2 * (feature.high - feature.low)
