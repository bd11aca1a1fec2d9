"""Can the rows tell the features apart?"""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from mlr_app import phrases
from mlr_app.analysis.checks.check import SIGNIFICANCE, CheckKind, Finding, Outcome
from mlr_app.analysis.checks.trial import TOO_FEW_ROWS, Trial
from mlr_app.analysis.design.matrix import Design
from mlr_app.analysis.design.spec import Remedy
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.inference.statistics import term_tests
from mlr_app.analysis.wording.sentences import dependency
from mlr_app.memo import remembered
from mlr_core import Matrix
from mlr_core.factor import cholesky

LARGEST_INFLATION = 10
LARGEST_ERROR = 0.05  # of a standardised coefficient: below it, the estimate is sharp regardless
OFFERED_DROPS = 2


@dataclass(frozen=True)
class Overlap:
    inflation: float
    partner: str  # the feature that it has most in common with


def collinearity(trial: Trial) -> Finding:
    result, is_penalised = trial.result, not trial.shown.is_least_squares
    spec, overlap = result.design.spec, overlaps(result.design)
    highest = max((each.inflation for each in overlap.values()), default=1.0)
    if redundant := _redundant(result):
        culprits = droppable = list(redundant)
        text = redundant[culprits[0]]
        if len(culprits) > 1:
            text += f" Nor can {phrases.listing(culprits[1:], 4)} be estimated."
    elif culprits := _blurred(result, overlap):
        worst, droppable = overlap[culprits[0]], _dispensable(result, culprits)
        text = (
            f"{culprits[0]} moves so closely with other features, above all {worst.partner}, "
            f"that its standard error is {phrases.number(worst.inflation**0.5, 3)} times as "
            f"large (VIF {phrases.number(worst.inflation, 3)}). "
            "That blurs the coefficients, and does not harm predictions."
        )
        if not droppable:
            text += " Each still adds something, so keep them all."
    elif len(result.design.encoding.features) == 1:
        return Finding(Outcome.SKIPPED, "One feature has no other to overlap with.")
    else:
        text = "Each feature carries information of its own"
        if highest >= LARGEST_INFLATION:
            text = "Some features overlap, but the rows are enough to tell them apart"
        text += f" (largest VIF {phrases.number(highest, 3)})."
        return Finding(Outcome.FINE, text, statistic=highest)

    if is_penalised:
        text = (
            f"Other features carry most of what is in {phrases.listing(culprits, 4)}. The penalty "
            "steadies the fit, but how it shares the effect among them says little."
        )
    named = [name for name in droppable if name in spec.predictors]
    offered = named[:OFFERED_DROPS] if len(spec.predictors) > 1 else []
    remedies = tuple(Remedy(f"Drop {name}", spec.without(name)) for name in offered)
    outcome = Outcome.HANDLED if is_penalised else Outcome.PROBLEM
    return Finding(outcome, text, remedies, tuple(culprits), statistic=highest)


@remembered()
def overlaps(design: Design) -> dict[str, Overlap]:
    """Each feature's variance inflation; for a category, Fox and Monette's, per level.

    Powers and products overlap with their own factors by design, and are left out.
    """
    gram = design.correlations
    owners = {
        index: term.features[0]
        for index, term in enumerate(design.encoding.terms)
        if term.is_first_order and term.factors[0].level != 0
        if design.estimable[index] and gram[index, index] > 0
    }
    correlations = gram[np.ix_(list(owners), list(owners))]
    inverse = _inverse(correlations)
    names, found = list(owners.values()), {}
    for name, run in groupby(range(len(names)), names.__getitem__):
        places = list(run)
        own = slice(places[0], places[-1] + 1)
        volume = np.linalg.slogdet(correlations[own, own] @ inverse[own, own]).logabsdet
        closeness = np.abs(correlations[own]).max(axis=0)
        closeness[own] = -1
        found[name] = Overlap(float(np.exp(volume / len(places))), names[closeness.argmax()])
    return found


def _inverse(correlations: Matrix) -> Matrix:
    """By Cholesky's factor or, where rounding may have made them singular, by eigenvalues."""
    count = len(correlations)
    if factor := cholesky(np.pad(correlations, (0, 1)), np.ones(count, bool), np.zeros(count)):
        return np.asarray(factor.inverse @ factor.inverse.T)
    spreads, directions = np.linalg.eigh(correlations)
    return np.asarray(directions / spreads.clip(min=np.finfo(float).eps) @ directions.T)


def _redundant(result: Result) -> dict[str, str]:
    """The features that add nothing at all to earlier ones, each with the reason."""
    design, terms = result.design, result.design.encoding.terms
    useful = {name for at in np.flatnonzero(design.estimable) for name in terms[at].features}
    return {
        terms[index].features[0]: dependency(result, index)
        for index in design.dependencies
        if terms[index].is_first_order and terms[index].features[0] not in useful
    }


def _blurred(result: Result, overlap: dict[str, Overlap]) -> list[str]:
    """The features whose overlap leaves their effect in doubt, the worst first."""
    if result.is_perfect:
        return []
    part = result.design.training
    deviations = part.y - np.average(part.y, weights=part.weights)
    variance = np.average(deviations**2, weights=part.weights)
    noise = result.sigma**2 / result.mean_weight / variance / len(part)
    vague = [
        name
        for name, each in overlap.items()
        if each.inflation >= LARGEST_INFLATION and each.inflation * noise > LARGEST_ERROR**2
    ]
    return sorted(vague, key=lambda name: -overlap[name].inflation)


def _dispensable(result: Result, names: list[str]) -> list[str]:
    """Those that the fit would not miss, the least missed first."""
    p_values = term_tests(result).set_index("term")["p_value"].fillna(1.0)[names]
    return list(p_values[p_values >= SIGNIFICANCE].sort_values(ascending=False).index)


COLLINEARITY = CheckKind(
    "collinearity",
    "Collinearity",
    "The coefficients cannot be read one by one",
    "VIF is how many times a coefficient's variance is multiplied by its feature's overlap with "
    "the others. 1 is no overlap, and 10 is a lot.",
    collinearity,
    why_skip=lambda trial: "" if trial.design.has_enough_rows else TOO_FEW_ROWS,
)
