"""What a check hands back."""

import math
from dataclasses import dataclass
from enum import StrEnum

from mlr_app.analysis.spec import Spec

SIGNIFICANCE = 0.01  # for a whole check, however many things it tries

# In the order to mend them: a wrong shape or a mistyped row sets off the later checks too.
TITLES = {
    "curvature": "Curvature",
    "influence": "Influential rows",
    "variance": "Unequal variance",
    "normality": "Non-normal residuals",
    "collinearity": "Collinearity",
    "autocorrelation": "Autocorrelation",
}


class Verdict(StrEnum):
    FINE = "fine"
    PROBLEM = "problem"
    HANDLED = "handled"  # the fault is there, and the fit allows for it
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Remedy:
    label: str
    spec: Spec


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    text: str
    remedies: tuple[Remedy, ...] = ()  # the best first
    columns: tuple[str, ...] = ()  # where the fault shows
    lines: tuple[int, ...] = ()  # the rows at fault
    statistic: float = math.nan
    p_value: float = math.nan  # of the statistic alone, before allowing for the others tried


@dataclass(frozen=True, kw_only=True)
class Check(Finding):
    name: str

    @property
    def title(self) -> str:
        return TITLES[self.name]

    @property
    def is_problem(self) -> bool:
        return self.verdict is Verdict.PROBLEM
