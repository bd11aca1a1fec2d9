"""Can the fit be trusted? One assumption, one function, one plain verdict.

A fault is a problem only when it is both too clear to be chance and large enough to matter.
"""

from collections import Counter

from mlr_app.analysis.checks.autocorrelation import autocorrelation
from mlr_app.analysis.checks.check import TITLES, Check, Finding, Remedy, Verdict
from mlr_app.analysis.checks.collinearity import collinearity
from mlr_app.analysis.checks.curvature import curvature
from mlr_app.analysis.checks.influence import influence
from mlr_app.analysis.checks.normality import normality
from mlr_app.analysis.checks.trial import Trial, least_squares, why_no_residuals
from mlr_app.analysis.checks.variance import variance
from mlr_app.analysis.result import Result

__all__ = ["Check", "Remedy", "Verdict", "next_step", "run_checks"]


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


def next_step(checks: tuple[Check, ...]) -> Remedy | None:
    """Of each problem's best remedy, the one that most checks offer; on a tie, the earliest."""
    offers = Counter(remedy for check in checks for remedy in check.remedies)
    best = [check.remedies[0] for check in checks if check.is_problem and check.remedies]
    return max(best, key=offers.__getitem__, default=None)
