"""Can the rows tell the features apart?"""

from dataclasses import dataclass

import numpy as np

from mlr_app import phrases
from mlr_app.analysis.checks.check import SIGNIFICANCE, Finding, Remedy, Verdict
from mlr_app.analysis.design import Design
from mlr_app.analysis.result import Result
from mlr_app.analysis.sentences import dependency
from mlr_app.analysis.statistics import term_tests

LARGEST_INFLATION = 10
LARGEST_ERROR = 0.05  # of a standardised coefficient: below it, the estimate is sharp regardless
OFFERED_DROPS = 2


@dataclass(frozen=True)
class Overlap:
    inflation: float
    partner: str  # the feature that it has most in common with


def collinearity(result: Result, is_penalised: bool) -> Finding:
    spec, overlap = result.design.spec, overlaps(result.design)
    highest = max((each.inflation for each in overlap.values()), default=1.0)
    if redundant := _redundant(result):
        culprits = spare = list(redundant)
        text = redundant[culprits[0]]
        if len(culprits) > 1:
            text += f" Nor can {phrases.listing(culprits[1:], 4)} be estimated."
    elif culprits := _blurred(result, overlap):
        worst, spare = overlap[culprits[0]], _dispensable(result, culprits)
        text = (
            f"{culprits[0]} moves so closely with other features, above all {worst.partner}, "
            f"that its standard error is {phrases.number(worst.inflation**0.5, 3)} times as "
            f"large (VIF {phrases.number(worst.inflation, 3)}). "
            "Predictions are unharmed, but the coefficients are hard to read one by one."
        )
        if not spare:
            text += " Each still adds something, so keep them all."
    elif len(spec.features) == 1:
        return Finding(Verdict.SKIPPED, "One feature has no other to overlap with.")
    else:
        text = "Each feature carries information of its own"
        if highest >= LARGEST_INFLATION:
            text = "Some features overlap, but the rows are enough to tell them apart"
        text += f" (largest VIF {phrases.number(highest, 3)})."
        return Finding(Verdict.FINE, text, statistic=highest)

    if is_penalised:
        text = (
            f"Other features carry most of what is in {phrases.listing(culprits, 4)}. The penalty "
            "steadies the fit, but how it shares the effect among them says little."
        )
    kept = {name: tuple(each for each in spec.features if each != name) for name in spare}
    remedies = tuple(
        Remedy(f"Drop {name}", spec.with_columns(spec.target, kept[name]))
        for name in spare[:OFFERED_DROPS]
        if kept[name]
    )
    verdict = Verdict.HANDLED if is_penalised else Verdict.PROBLEM
    return Finding(verdict, text, remedies, tuple(culprits), statistic=highest)


def overlaps(design: Design) -> dict[str, Overlap]:
    """Each feature's variance inflation; for a category, Fox and Monette's, per level.

    Powers and products overlap with their own factors by design, and are left out.
    """
    problem = design.problem
    gram = problem.summary.standardised(True).gram
    owners = {
        index: term.features[0]
        for index, term in enumerate(design.encoding.terms)
        if len(term.factors) == 1 and term.factors[0].level != 0
        if problem.estimable[index] and gram[index, index] > 0
    }
    correlations = gram[np.ix_(list(owners), list(owners))]
    spreads, directions = np.linalg.eigh(correlations)
    inverse = directions / spreads.clip(min=np.finfo(float).eps) @ directions.T
    names, found = np.array(list(owners.values()), dtype=object), {}
    for name in dict.fromkeys(owners.values()):
        own = np.flatnonzero(names == name)
        block = np.ix_(own, own)
        volume = np.linalg.slogdet(correlations[block] @ inverse[block]).logabsdet
        closeness = np.where(names == name, -1, np.abs(correlations[own]).max(axis=0))
        found[name] = Overlap(float(np.exp(volume / len(own))), names[closeness.argmax()])
    return found


def _redundant(result: Result) -> dict[str, str]:
    """The features that add nothing at all to earlier ones, each with the reason."""
    terms, problem = result.design.encoding.terms, result.design.problem
    useful = {name for at in np.flatnonzero(problem.estimable) for name in terms[at].features}
    return {
        terms[index].features[0]: dependency(result, index)
        for index in problem.dependencies
        if len(terms[index].factors) == 1 and terms[index].features[0] not in useful
    }


def _blurred(result: Result, overlap: dict[str, Overlap]) -> list[str]:
    """The features whose overlap leaves their effect in doubt, the worst first."""
    problem = result.design.problem
    if result.is_perfect:
        return []
    unexplained = problem.residual_sum_of_squares / problem.total_weight
    noise = (
        unexplained / problem.summary.standardised(True).scale[-1] ** 2 / result.degrees_of_freedom
    )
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
