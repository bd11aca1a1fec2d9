"""Can the fit be trusted? One assumption, one function, one plain verdict.

A fault is a problem only when it is both too clear to be chance and large enough to matter.
"""

from collections import Counter

from mlr_app.analysis import phrases
from mlr_app.analysis.checks.autocorrelation import autocorrelation
from mlr_app.analysis.checks.check import TITLES, Check, Finding, Remedy, Verdict
from mlr_app.analysis.checks.collinearity import collinearity
from mlr_app.analysis.checks.curvature import curvature
from mlr_app.analysis.checks.influence import influence
from mlr_app.analysis.checks.normality import normality
from mlr_app.analysis.checks.trial import Trial, least_squares, why_no_residuals
from mlr_app.analysis.checks.variance import variance
from mlr_app.analysis.result import Result
from mlr_app.analysis.statistics import model_statistics
from mlr_app.analysis.uncertainty import CONFIDENCE

__all__ = ["Check", "Remedy", "Verdict", "next_step", "overall", "run_checks"]

HARMS = {
    "curvature": "The model misses a pattern, so do not rely on it yet.",
    "influence": "The results lean on a few odd rows.",
    "variance": "The estimates stand, but their uncertainty is misjudged.",
    "normality": "The estimates stand, but be wary of prediction intervals.",
    "collinearity": "Predictions stand, but do not read the coefficients one by one.",
    "autocorrelation": "The estimates stand, but their uncertainty is misjudged.",
}


def run_checks(result: Result) -> tuple[Check, ...]:
    """Every check, in the order of `TITLES`, on the least-squares fit of the result's terms."""
    if reason := why_no_residuals(result):
        findings = dict.fromkeys(TITLES, Finding(Verdict.SKIPPED, reason))
    else:
        trial = Trial.of(result)
        checks = (curvature, variance, normality, influence, autocorrelation)
        findings = {check.__name__: check(trial) for check in checks}
    if result.design.problem.has_enough_rows:
        findings["collinearity"] = collinearity(least_squares(result), result.is_penalised)
    return tuple(Check(name=name, **vars(findings[name])) for name in TITLES)


def overall(result: Result, checks: tuple[Check, ...]) -> tuple[str, str]:
    """A headline on whether to trust the model, and a sentence or two to go with it."""
    problems = [check for check in checks if check.is_problem]
    if reason := why_no_residuals(result):
        return "This model cannot be checked", reason
    if problems:
        names = phrases.listing(check.title.lower() for check in problems).capitalize()
        harm = next(HARMS[check.name] for check in problems)
        start = " Try this first:" if next_step(checks) else ""
        return f"{phrases.count(len(problems), 'problem')} found", f"{names}. {harm}{start}"
    made = sum(check.verdict is not Verdict.SKIPPED for check in checks)
    label, r2 = result.design.encoding.target.label, result.scores.r2
    text = f"The model passes {made} checks."
    if result.design.spec.intercept:
        share = "over 99%" if r2 > 0.99 else f"{max(r2, 0):.0%}"
        text = (
            f"The model passes {made} checks, and accounts for {share} of the variation in {label}."
        )
    if model_statistics(result).f_p_value > 1 - CONFIDENCE:
        return "Nothing is broken, but little is explained", f"{text} Chance could do as well."
    return "No problems found", text


def next_step(checks: tuple[Check, ...]) -> Remedy | None:
    """Of each problem's best remedy, the one that most checks offer; on a tie, the earliest."""
    offers = Counter(remedy for check in checks for remedy in check.remedies)
    best = [check.remedies[0] for check in checks if check.is_problem and check.remedies]
    return max(best, key=offers.__getitem__, default=None)
