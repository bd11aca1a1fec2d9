"""Can the fit be trusted? One assumption, one function, one plain verdict.

A fault is a problem only when it is both too clear to be chance and large enough to matter.
"""

from mlr_app.analysis.checks.autocorrelation import autocorrelation
from mlr_app.analysis.checks.check import TITLES, Check, Finding, Remedy, Verdict
from mlr_app.analysis.checks.collinearity import collinearity
from mlr_app.analysis.checks.curvature import curvature
from mlr_app.analysis.checks.influence import influence
from mlr_app.analysis.checks.normality import normality
from mlr_app.analysis.checks.overview import Overview, next_step, overview
from mlr_app.analysis.checks.trial import Trial, least_squares, why_no_residuals
from mlr_app.analysis.checks.variance import variance
from mlr_app.analysis.result import Result

__all__ = ["Check", "Overview", "Remedy", "Verdict", "next_step", "overview", "run_checks"]


def run_checks(result: Result) -> tuple[Check, ...]:
    """Every check, in the order of `TITLES`, on the least-squares fit of the result's terms."""
    reason = why_no_residuals(result)
    skipped = Finding(Verdict.SKIPPED, reason or "All but a few rows fit perfectly.")
    findings = dict.fromkeys(TITLES, skipped)
    if result.design.problem.has_enough_rows:
        findings["collinearity"] = collinearity(least_squares(result), result.is_penalised)
    if not reason:
        trial = Trial.of(result)
        findings |= {"influence": influence(trial), "autocorrelation": autocorrelation(trial)}
        if not trial.is_perfect:
            findings["curvature"] = curvature(trial)
            findings["variance"] = variance(trial)
            findings["normality"] = normality(trial)
    return tuple(Check(name=name, **vars(finding)) for name, finding in findings.items())
