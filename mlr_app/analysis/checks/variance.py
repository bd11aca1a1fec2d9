"""Are the errors about the same size everywhere?"""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from mlr_app.analysis.checks.check import SIGNIFICANCE, CheckKind, Finding, Outcome
from mlr_app.analysis.checks.trial import Trial
from mlr_app.analysis.design.spec import Remedy
from mlr_app.analysis.design.terms import Variable
from mlr_app.analysis.inference.fitting import FULL_LEVERAGE
from mlr_core import Vector

SMALLEST_RATIO = 1.5  # of the typical errors at the two ends
LARGEST_QUOTED_RATIO = 100
FEWEST_ROWS = 4  # at each end
TESTED_DIRECTIONS = 5


@dataclass(frozen=True)
class SpreadTrend:
    along: Variable | None  # None is the fitted value
    ratio: float  # the typical error at the high end, over that at the low end
    statistic: float
    p_value: float

    @property
    def size(self) -> float:
        return abs(math.log(self.ratio))


def variance(trial: Trial) -> Finding:
    trend = _steepest_trend(trial)
    if trend is None:
        return Finding(Outcome.FINE, "The errors are of a similar size throughout.")
    spec = trial.design.spec
    remedies = trial.log_remedy(_size_of_trend)
    outcome, effect = Outcome.PROBLEM, "Standard errors, p-values and intervals assume one size."
    if not trial.shown.is_least_squares:
        effect = "One typical error does not describe every prediction."
    elif spec.errors and trial.result.uncertainty:
        outcome = Outcome.HANDLED
        effect = "The standard errors allow for that, but prediction intervals assume one size."
    elif trial.result.leverage.max() > FULL_LEVERAGE:
        effect += " Robust errors are undefined here, because a row has leverage 1."
    else:
        remedies += (Remedy("Use robust errors", spec.with_errors(robust=True)),)
    return Finding(
        outcome,
        f"{_describe(trend)} {effect}",
        remedies,
        (trend.along.feature.name,) if trend.along else (),
        statistic=trend.statistic,
        p_value=trend.p_value,
    )


def _size_of_trend(trial: Trial) -> float:
    trend = _steepest_trend(trial)
    return trend.size if trend else 0.0


def _steepest_trend(trial: Trial) -> SpreadTrend | None:
    """Glejser's test, n·R² of the residuals' sizes, along each variable and the fitted value.

    Breusch and Pagan's squares would give a few large residuals too much say, and find less.
    """
    terms = trial.design.encoding.terms
    plain = [index for index, term in enumerate(terms) if term.is_first_order]
    variables = [*(terms[index].factors[0] for index in plain), None]
    columns = [*(trial.span.X[:, index] for index in plain), trial.fitted]
    sizes = _direction(np.abs(trial.standardised))
    correlations = np.array([_direction(column[trial.free]) @ sizes for column in columns])
    statistics = len(sizes) * correlations**2

    for index in np.argsort(-statistics.round(6), kind="stable")[:TESTED_DIRECTIONS]:
        p_value = float(scipy.special.chdtrc(1, statistics[index]))
        ratio, p_of_ends = _compare_ends(trial.standardised, _direction(columns[index][trial.free]))
        trend = SpreadTrend(variables[index], ratio, float(statistics[index]), p_value)
        is_clear = max(p_value, p_of_ends) * len(variables) < SIGNIFICANCE
        if is_clear and trend.size >= math.log(SMALLEST_RATIO):
            return trend
    return None


def _direction(values: Vector) -> Vector:
    """Centred and of length 1, or else zero. Its squares cannot overflow on the way."""
    centred = values - values.mean()
    centred /= max(np.abs(centred).max(), np.finfo(float).tiny)
    return np.asarray(centred / (math.sqrt(centred @ centred) or 1))


def _compare_ends(residuals: Vector, centred: Vector) -> tuple[float, float]:
    """The typical error in the top third over that in the bottom third, and p for their F test.

    Glejser's test alone is too easily convinced by a rare level or a few outlying values.
    """
    bottom, top = np.quantile(centred, [1 / 3, 2 / 3])
    ends = (centred <= bottom, centred >= top) if bottom < top else (centred <= 0, centred > 0)
    low, high = (np.abs(residuals[end]).clip(min=1e-12) for end in ends)
    if min(len(low), len(high)) < FEWEST_ROWS:
        return 1.0, 1.0
    tail = scipy.special.fdtrc(len(high), len(low), np.mean(high**2) / np.mean(low**2))
    return float(high.mean() / low.mean()), float(2 * min(tail, 1 - tail))


def _describe(trend: SpreadTrend) -> str:
    ratio = max(trend.ratio, 1 / trend.ratio)
    times = f"{ratio:.1f}" if ratio < LARGEST_QUOTED_RATIO else f"over {LARGEST_QUOTED_RATIO}"
    if trend.along is None or trend.along.level is None:
        subject = trend.along.feature.name if trend.along else "the fitted value"
        wide, narrow = ("high", "low") if trend.ratio > 1 else ("low", "high")
    else:
        subject, level = trend.along.feature.name, trend.along.feature.levels[trend.along.level]
        wide, narrow = (level, "not") if trend.ratio > 1 else (f"not {level}", level)
    return f"Errors are {times} times as large where {subject} is {wide} as where it is {narrow}."


VARIANCE = CheckKind(
    "variance",
    "Unequal variance",
    "The uncertainty is misjudged",
    "If errors are the same size everywhere, the line of their averages is flat.",
    variance,
    why_skip=Trial.why_no_noise,
)
