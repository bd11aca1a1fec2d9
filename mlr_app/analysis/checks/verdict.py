"""All the checks in one answer, which leads with whatever most threatens the result."""

from collections import Counter
from dataclasses import dataclass

from mlr_app import phrases
from mlr_app.analysis.checks.check import Check, Outcome
from mlr_app.analysis.checks.error_change import error_change
from mlr_app.analysis.checks.overfitting import OVERFITTING
from mlr_app.analysis.checks.trial import why_no_residuals
from mlr_app.analysis.design.spec import Remedy
from mlr_app.analysis.inference.fitting import Result
from mlr_core import Status

FEW_ROWS = 30


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    title: str
    text: str

    def __str__(self) -> str:
        return f"{self.title}. {self.text}"


def verdict(result: Result, checks: tuple[Check, ...]) -> Verdict:
    if not result.is_finished:
        ending = "diverged" if result.solution.status is Status.DIVERGED else "stopped short"
        text = "Do not rely on the numbers at which it stopped."
        return Verdict(Outcome.PROBLEM, f"The solver {ending}", text)
    problems = [check for check in checks if check.is_problem]
    if (reason := why_no_residuals(result)) and not is_overfitted(checks):
        text = reason + _also(problems)
        return Verdict(Outcome.SKIPPED, "This model cannot be checked", text)
    if problems:
        worst, *others = problems
        return Verdict(Outcome.PROBLEM, worst.kind.headline, worst.text + _also(others))
    return Verdict(Outcome.FINE, "No problems found", _reassurance(result, checks))


def next_step(result: Result, checks: tuple[Check, ...]) -> Remedy | None:
    """Of each problem's best remedy, the one that most checks offer; on a tie, the earliest.

    One that would make predictions much worse is passed over. An overfitted model gets none, as
    it needs fewer terms before its residuals can say what else is wrong.
    """
    if is_overfitted(checks):
        return None
    offers = Counter(remedy for check in checks for remedy in check.remedies)
    best = (
        next(
            (each for each in check.remedies if not error_change(result, each.spec).is_harmful),
            None,
        )
        for check in checks
        if check.is_problem
    )
    return max(filter(None, best), key=offers.__getitem__, default=None)


def is_overfitted(checks: tuple[Check, ...]) -> bool:
    return any(check.is_problem and check.kind is OVERFITTING for check in checks)


def _also(problems: list[Check]) -> str:
    titles = phrases.listing(check.title.lower() for check in problems)
    return f" Also found: {titles}." if problems else ""


def _reassurance(result: Result, checks: tuple[Check, ...]) -> str:
    design, r2 = result.design, result.scores.r2
    text = f"The model passes {sum(check.outcome is Outcome.FINE for check in checks)} checks"
    if handled := [check.title.lower() for check in checks if check.outcome is Outcome.HANDLED]:
        text += f" and allows for {phrases.listing(handled)}"
    text += "."
    if design.spec.intercept:
        share = "over 99%" if r2 > 0.99 else f"{max(r2, 0):.0%}"
        text += f" It accounts for {share} of the variation in {design.encoding.target.label}."
    if (rows := len(design.training)) < FEW_ROWS:
        text += f" With {rows} rows, only a gross fault would show."
    return text
