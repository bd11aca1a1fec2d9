"""One plain sentence for each coefficient: what it says about rows, with no claim of cause."""

import math

import numpy as np

from mlr_app import phrases
from mlr_app.analysis.design.encoding import Encoding
from mlr_app.analysis.design.features import BLANK, Feature
from mlr_app.analysis.design.terms import Bend, Term, Variable
from mlr_app.analysis.inference.effects import average_effects, step_of
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.wording.effects import effect_sentence, gap, more
from mlr_app.memo import remembered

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


def perfect_fit(result: Result, *, rounded: bool = False) -> str:
    """Names the terms that add up to the target."""
    encoding, estimates = result.design.encoding, np.nan_to_num(result.estimates)
    target = encoding.target
    sizes = np.abs(result.design.standardise(estimates[1:]))
    offset = abs(estimates[0]) / max(abs(target.low), abs(target.high), np.finfo(float).tiny)
    noise = result.scores.rmse / result.design.training.y.std() if rounded else 0
    needed = np.append(offset, sizes) > max(NEGLIGIBLE, noise)
    parts = zip(estimates[needed], np.array(["", *encoding.names[1:]])[needed], strict=True)
    but, digits = (" but for rounding", 3) if rounded else ("", 6)
    return f"The fit is perfect{but}: {target.label} = {phrases.weighted_sum(parts, digits)}."


def _describe_intercept(encoding: Encoding, estimate: float) -> str:
    """Its textbook reading holds only if the rows come near the place where every term is zero."""
    quantities = [each for each in encoding.features if not each.levels]
    if far := [each for each in quantities if not each.low <= each.logged <= each.high]:
        name, zero = far[0].name, far[0].show(far[0].logged)
        return f"Only sets the height of the fit, since {name} never reaches {zero} in these rows."
    baseline = (f"{each.name} is {each.show(each.logged)}" for each in encoding.features)
    with np.errstate(over="ignore"):
        value = np.exp(estimate) if encoding.target.logged else estimate
    if not np.isfinite(value):
        return "Sets the height of the fit."
    fitted = f"The fitted {encoding.target.name} is {phrases.number(value)}"
    return f"{fitted} when {phrases.listing(baseline)}."


def _describe(result: Result, term: Term, estimate: float) -> str:
    encoding, first = result.design.encoding, term.factors[0]
    feature, name, target = first.feature, first.feature.name, encoding.target.name
    if isinstance(first, Bend):
        return (
            f"Where {name} is {first.place}, the curve of {target} is {gap(encoding, estimate)}, "
            "beside the straight line between its ends."
        )
    if term.is_power:
        if len(term.factors) > 2 or result.design.spec.degree_of(name) > 2:
            return f"Shapes the curve of {target} against {name}; read it with the other powers."
        return f"The curve of {target} against {name} bends {'up' if estimate > 0 else 'down'}."
    if len(term.factors) == 2:
        return _describe_interaction(encoding, term, estimate)
    if encoding.partners(name) or encoding.is_curved(name):
        return _describe_average(result, first)
    if feature.levels and encoding.terms[encoding.involving(name)[0]].factors[0].level == 0:
        level = feature.levels[first.level or 0]
        return f"The intercept for rows where {name} is {level} is {phrases.number(estimate)}."
    when = " when the other features are the same" if len(encoding.features) > 1 else ""
    difference = gap(encoding, estimate * _step(first))
    return f"Rows with {_contrast(first)} have {target} {difference} on average{when}."


def _describe_average(result: Result, variable: Variable) -> str:
    """Beside a curve or an interaction, a coefficient is an effect at zero, which misleads."""
    encoding, name = result.design.encoding, variable.feature.name
    averages = [
        effect_sentence(encoding, effect)
        for effect in average_effects(result, name)
        if effect.levels is None or effect.levels[1] == variable.level
    ]
    return " ".join([f"Means little without the other terms of {name}.", *averages])


def _describe_interaction(encoding: Encoding, term: Term, estimate: float) -> str:
    first, second = sorted(term.factors, key=lambda factor: factor.level is not None)
    difference = gap(encoding, estimate * _step(first) * _step(second))
    return (
        f"The difference in {encoding.target.name} that goes with {_contrast(first)} "
        f"is {difference} in rows with {_contrast(second)}."
    )


def _contrast(variable: Variable) -> str:
    feature = variable.feature
    if variable.level is None:
        return f"{feature.name} {more(feature, _step_told(feature))}"
    if feature.part == BLANK:
        return f"{feature.column} blank rather than at its median"
    return f'{feature.name} "{feature.levels[variable.level]}" rather than "{feature.levels[0]}"'


def _step(variable: Variable) -> float:
    """What the variable gains in the contrast."""
    step = _step_told(variable.feature)
    return math.log1p(step) if variable.feature.logged else step


def _step_told(feature: Feature) -> float:
    """One unit, as the coefficient has it, unless the feature's whole range is less than that."""
    has_room = feature.levels or (not feature.logged and feature.high - feature.low >= 1)
    return 1.0 if has_room else step_of(feature)
