"""All the checks in one answer: whether to trust the model, and what to do next."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from mlr_app import phrases
from mlr_app.analysis.checks.check import Check, Remedy, Verdict
from mlr_app.analysis.checks.trial import standardised_residuals, why_no_residuals
from mlr_app.analysis.result import Result
from mlr_app.analysis.statistics import model_statistics
from mlr_app.analysis.uncertainty import CONFIDENCE

FEW_ROWS = 30
LARGEST_OPTIMISM = 3  # the error on a row left out, over the noise that the fit claims
LARGEST_EXCESS = 1.5  # a penalised fit's error, over the noise that least squares finds
HARMS = {
    "curvature": "The model misses a pattern, so do not rely on it yet.",
    "influence": "The results lean on a few odd rows.",
    "variance": "The estimates stand, but their uncertainty is misjudged.",
    "normality": "The estimates stand, but be wary of prediction intervals.",
    "collinearity": "Predictions stand, but do not read the coefficients one by one.",
    "autocorrelation": "The estimates stand, but their uncertainty is misjudged.",
}


@dataclass(frozen=True)
class Overview:
    verdict: Verdict
    title: str
    text: str


def overview(result: Result, checks: tuple[Check, ...]) -> Overview:
    result = result.settled
    if reason := why_no_residuals(result):
        return Overview(Verdict.SKIPPED, "This model cannot be checked", reason)
    problems = [check for check in checks if check.is_problem]
    overfitting = _overfitting(result)
    if problems:
        names = phrases.listing(check.title.lower() for check in problems).capitalize()
        worst = problems[0].name
        harm = overfitting if overfitting and worst != "influence" else HARMS[worst]
        title = f"{phrases.count(len(problems), 'problem')} found"
        return Overview(Verdict.PROBLEM, title, f"{names}. {harm}")
    if overfitting:
        return Overview(Verdict.PROBLEM, "The model may not carry over to new rows", overfitting)
    if result.is_penalised and (excess := _excess_error(result)) >= LARGEST_EXCESS:
        text = f"It makes the error {excess:,.1f} times the noise in the data. Try a smaller alpha."
        return Overview(Verdict.PROBLEM, "The penalty may be too strong", text)
    if model_statistics(result).f_p_value > 1 - CONFIDENCE:
        text = "No check fails, but these features explain no more than chance could."
        return Overview(Verdict.PROBLEM, "The model explains little", text)
    return Overview(Verdict.FINE, "No problems found", _reassurance(result, checks))


def next_step(checks: tuple[Check, ...]) -> Remedy | None:
    """Of each problem's best remedy, the one that most checks offer; on a tie, the earliest."""
    offers = Counter(remedy for check in checks for remedy in check.remedies)
    best = [check.remedies[0] for check in checks if check.is_problem and check.remedies]
    return max(best, key=offers.__getitem__, default=None)


def _overfitting(result: Result) -> str:
    """Too many terms pass every check, since they leave the residuals nothing to show."""
    if result.is_penalised:
        return ""
    left_out = standardised_residuals(result) ** 2 / (1 - result.leverage)
    optimism = np.sqrt(np.nanmean(left_out))
    if optimism < LARGEST_OPTIMISM:
        return ""
    return (
        f"Rows left out of the fit are missed by {optimism:,.0f} times the usual error. "
        "Try fewer terms, a lower degree or a penalty."
    )


def _excess_error(result: Result) -> float:
    problem, rows = result.design.problem, len(result.design.training)
    noise = (
        problem.residual_sum_of_squares / problem.total_weight * rows / result.degrees_of_freedom
    )
    return float(np.sqrt(result.scores.mse / noise))


def _reassurance(result: Result, checks: tuple[Check, ...]) -> str:
    text = f"The model passes {sum(check.verdict is Verdict.FINE for check in checks)} checks"
    if handled := [check.title.lower() for check in checks if check.verdict is Verdict.HANDLED]:
        text += f" and allows for {phrases.listing(handled)}"
    text += "."
    if result.design.spec.intercept:
        share = "over 99%" if result.scores.r2 > 0.99 else f"{max(result.scores.r2, 0):.0%}"
        text += (
            f" It accounts for {share} of the variation in {result.design.encoding.target.label}."
        )
    if (rows := len(result.design.training)) < FEW_ROWS:
        text += f" With {rows} rows, only a gross fault would show."
    return text
