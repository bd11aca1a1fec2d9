"""Do a few rows steer the fit? Every row is looked at, since one in a million can."""

from dataclasses import replace

import numpy as np
from scipy import special

from mlr_app.analysis import phrases
from mlr_app.analysis.checks.check import SIGNIFICANCE, Finding, Remedy, Verdict
from mlr_app.analysis.checks.trial import Trial, standardised_residuals
from mlr_app.analysis.result import FULL_LEVERAGE, Result
from mlr_app.reading import name_lines

SMALLEST_SHIFT = 1.0  # DFFITS: how far a row pulls the fit, in standard errors
SMALLEST_SHARE = 0.5  # of the squared error, for outliers that only matter together
LARGEST_QUOTED_SHIFT = 1_000


def influence(trial: Trial) -> Finding:
    result, lines = trial.result, trial.design.training.lines
    standardised, spare = standardised_residuals(result), result.degrees_of_freedom
    outliers = np.flatnonzero(np.abs(standardised) > outlier_limit(result))
    squares, leverage = standardised[outliers] ** 2, result.leverage[outliers]
    # The rest of the rows may fit perfectly, which leaves a rounding error to divide by.
    studentised = np.sqrt(squares * (spare - 1) / (spare - squares).clip(min=1e-12))
    shifts = studentised * np.sqrt(leverage / (1 - leverage))
    share = float(squares @ (1 - leverage)) / spare
    flagged = outliers if share >= SMALLEST_SHARE else outliers[shifts >= SMALLEST_SHIFT]
    if not flagged.size:
        text = "No row both strays from the rest and steers the fit."
        return Finding(Verdict.FINE, text + _pinned_note(result))

    at_fault, shift = tuple(lines[flagged].tolist()), float(shifts.max())
    one = len(at_fault) == 1
    if shift >= SMALLEST_SHIFT:
        size = f"{shift:,.1f}" if shift < LARGEST_QUOTED_SHIFT else f"over {LARGEST_QUOTED_SHIFT:,}"
        effect = (
            f"{'pulls' if one else 'pull'} it by {'' if one else 'up to '}{size} standard errors"
        )
    else:
        effect = f"{'makes' if one else 'make'} up {share:.0%} of the squared error"
    text = (
        f"{name_lines(at_fault).capitalize()} {'lies' if one else 'lie'} far from the fit and "
        f"{effect}. Look for a typing error, and exclude only rows that are wrong or do not belong."
    )
    spec = trial.design.spec
    rows = name_lines(at_fault) if one else f"these {phrases.count(len(at_fault), 'row')}"
    excluded = tuple(sorted({*spec.excluded_lines, *at_fault}))
    remedy = Remedy(f"Exclude {rows}", replace(spec, excluded_lines=excluded))
    # With the odd rows gone, a target that is otherwise constant would leave nothing to fit.
    remedies = (remedy,) if np.ptp(np.delete(trial.design.training.y, flagged)) else ()
    return Finding(Verdict.PROBLEM, text, remedies, lines=at_fault, statistic=shift)


def outlier_limit(result: Result) -> float:
    """The standardised residual that no row should pass by chance: Bonferroni's outlier test."""
    spare = result.degrees_of_freedom
    t = special.stdtrit(spare - 1, SIGNIFICANCE / 2 / len(result.design.training))
    return float(np.sqrt(spare * t**2 / (spare - 1 + t**2)))


def _pinned_note(result: Result) -> str:
    lines = result.design.training.lines[result.leverage > FULL_LEVERAGE]
    if not lines.size:
        return ""
    return f" The fit must pass through {name_lines(lines)} (leverage 1), which cannot be checked."
