"""Where rows follow one another in time, does each error echo the one before?"""

import re

import numpy as np
import scipy

from mlr_app.analysis.checks.check import SIGNIFICANCE, CheckKind, Finding, Outcome
from mlr_app.analysis.checks.trial import Trial
from mlr_app.analysis.design.matrix import Design
from mlr_app.analysis.design.spec import Remedy
from mlr_app.reading import Kind, Table
from mlr_core import Vector

SMALLEST_CORRELATION = 0.3
# Plurals such as "hours" and "years" name durations, not moments.
TIME_NAME = re.compile(
    r"(^|[\W_])(date|datetime|time|timestamp|year|yr|quarter|month|week|day|hour|minute|period)"
    r"($|[\W_])|^t$|日期|时间|年份|月份",
    re.IGNORECASE,
)
FEWEST_CLUSTERS = 20
SORTED_SHARE = 0.9  # of the steps between rows of the same date


def autocorrelation(trial: Trial) -> Finding:
    design = trial.design
    clock = time_column(design.table, design.spec.target, design.training.lines)
    if clock is None:
        return Finding(Outcome.SKIPPED, "No date or time column puts the rows in order.")
    residuals = trial.result.weighted_residuals
    total, steps = residuals @ residuals, np.diff(residuals)
    correlation = float(residuals[1:] @ residuals[:-1] / total)
    p_value = float(2 * scipy.special.ndtr(-abs(correlation) * np.sqrt(len(residuals))))

    durbin_watson = float(steps @ steps / total)
    outcome, text = Outcome.FINE, f"In order of {clock}, one error says little about the next."
    remedies: tuple[Remedy, ...] = ()
    if p_value < SIGNIFICANCE and abs(correlation) >= SMALLEST_CORRELATION:
        habit, errors = ("follow", "small") if correlation > 0 else ("reverse", "large")
        text = (
            f"In order of {clock}, each error tends to {habit} the one before "
            f"(correlation {correlation:.2f})."
        )
        if _allows_for_it(trial.design):
            outcome, text = Outcome.HANDLED, f"{text} The standard errors allow for that."
        else:
            outcome, text = Outcome.PROBLEM, f"{text} Standard errors are likely too {errors}."
            remedies = _remedies(trial, clock, correlation)
    return Finding(outcome, text, remedies, (clock,), statistic=durbin_watson, p_value=p_value)


def _allows_for_it(design: Design) -> bool:
    clusters = design.training.clusters
    keeps_neighbours = clusters is not None and np.mean(clusters[1:] == clusters[:-1]) > 0.5
    return bool(design.spec.newey_west or keeps_neighbours)


def _remedies(trial: Trial, clock: str, correlation: float) -> tuple[Remedy, ...]:
    """Errors that allow for it, with Andrews's number of lags, and clusters where times repeat."""
    spec, rows = trial.design.spec, len(trial.design.training)
    if not trial.shown.is_least_squares:
        return ()
    persistence = (2 * correlation / (1 - min(correlation**2, 0.95))) ** 2
    lags = int(np.clip(1.1447 * (persistence * rows) ** (1 / 3), 1, rows // 4))
    remedies = [
        Remedy(f"Use Newey-West errors with {lags} lags", spec.with_errors(newey_west=lags))
    ]
    times = trial.design.table.frame[clock]
    if not times.hasnans and FEWEST_CLUSTERS <= times.nunique() <= rows / 4:
        remedies.append(Remedy(f"Cluster the errors by {clock}", spec.with_errors(cluster=clock)))
    return tuple(remedies)


def time_column(table: Table, target: str, lines: np.ndarray) -> str | None:
    """A column of dates or times that runs one way down the file."""
    for name, kind in table.kinds.items():
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
        if name == target or not (kind is Kind.DATE or TIME_NAME.search(words)):
            continue
        column = table.frame[name].dropna()
        column = column.cat.codes if kind is Kind.LABEL else column
        runs_one_way = column.is_monotonic_increasing or column.is_monotonic_decreasing
        if not runs_one_way or column.empty or column.iloc[0] == column.iloc[-1]:
            continue
        times = column.reindex(lines).to_numpy()
        y = table.frame[target].reindex(lines).to_numpy()
        if not _sorted_by_target(y, tied=times[1:] == times[:-1]):
            return name
    return None


def _sorted_by_target(y: Vector, tied: np.ndarray) -> bool:
    """Whether it is mostly the target that orders the rows, as in a ranking for each year."""
    steps = np.diff(y)[tied]
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(tied.mean() > 0.5 and max(rises, falls) > SORTED_SHARE * (rises + falls))


AUTOCORRELATION = CheckKind(
    "autocorrelation",
    "Autocorrelation",
    "The rows are not independent",
    "Independent errors cross zero at random. Long runs on one side mean that the rows hold less "
    "information than their number suggests.",
    autocorrelation,
)
