"""What a check is, and what it hands back."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum

from mlr_app.analysis.checks.trial import Trial
from mlr_app.analysis.design.matrix import Design, build_design
from mlr_app.analysis.design.spec import Remedy
from mlr_app.errors import InputError

SIGNIFICANCE = 0.01  # for a whole check, however many things it tries
TRIED_CELLS = 10_000


class Outcome(StrEnum):
    PROBLEM = "problem"
    HANDLED = "handled"  # the fault is there, and the fit allows for it
    FINE = "fine"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Finding:
    outcome: Outcome
    text: str
    remedies: tuple[Remedy, ...] = field(default=(), repr=False)  # the best first
    columns: tuple[str, ...] = ()  # where the fault shows
    lines: tuple[int, ...] = field(default=(), repr=False)  # the rows at fault
    statistic: float = math.nan
    p_value: float = math.nan  # of the statistic alone, before allowing for the others tried


@dataclass(frozen=True)
class CheckKind:
    name: str
    title: str
    headline: str  # of the verdict, when this is the worst problem
    guide: str  # how to read the evidence
    run: Callable[[Trial], Finding]
    why_skip: Callable[[Trial], str] = Trial.why_no_residuals

    def check(self, trial: Trial) -> "Check":
        reason = self.why_skip(trial)
        finding = Finding(Outcome.SKIPPED, reason) if reason else self.run(trial)
        remedies = tuple(each for each in finding.remedies if _can_apply(each, trial.design))
        return Check(name=self.name, kind=self, **vars(replace(finding, remedies=remedies)))


def _can_apply(remedy: Remedy, design: Design) -> bool:
    """A small table may lack the rows for a remedy's terms, and costs nothing to try."""
    if design.table.frame.size > TRIED_CELLS:
        return True
    try:
        return build_design(design.table, remedy.spec).has_enough_rows
    except InputError:
        return False


@dataclass(frozen=True, kw_only=True)
class Check(Finding):
    name: str
    kind: CheckKind = field(repr=False)

    @property
    def title(self) -> str:
        return self.kind.title

    @property
    def is_problem(self) -> bool:
        return self.outcome is Outcome.PROBLEM
