"""Do a few rows steer the fit? Every row is looked at, since one in a million can."""

from dataclasses import replace

import numpy as np
from scipy import special

from mlr_app.analysis.checks.check import SIGNIFICANCE, Finding, Remedy, Verdict
from mlr_app.analysis.checks.trial import Trial, standardised_residuals
from mlr_app.analysis.result import FULL_LEVERAGE, Result
from mlr_app.phrases import name_lines
from mlr_core import Vector

SMALLEST_SHIFT = 1.5  # DFFITS: how far a row pulls the fit, in standard errors
SHARE_ALONE, SHARE_TOGETHER = 0.15, 0.5  # of the squared error, for one outlier and for them all
REMOTE_LEVERAGE = 0.9
LARGEST_QUOTED_SHIFT = 1_000


def influence(trial: Trial) -> Finding:
    result, spare = trial.result, trial.result.degrees_of_freedom
    standardised = standardised_residuals(result)
    outliers = _outliers(result, np.abs(standardised))
    squares, leverage = standardised[outliers] ** 2, result.leverage[outliers]
    # The rest of the rows may fit perfectly, which leaves a rounding error to divide by.
    studentised = np.sqrt(squares * (spare - 1) / (spare - squares).clip(min=1e-12))
    shifts = studentised * np.sqrt(leverage / (1 - leverage))
    shares = squares * (1 - leverage) / spare
    matter = (shifts >= SMALLEST_SHIFT) | (shares >= SHARE_ALONE) | (shares.sum() >= SHARE_TOGETHER)
    if not matter.any():
        text = "No row both strays from the rest and steers the fit."
        return Finding(Verdict.FINE, text + _pinned_note(result))

    part, spec = trial.design.training, trial.design.spec
    lines, shift = tuple(part.lines[outliers[matter]].tolist()), float(shifts.max())
    rows = name_lines(lines) if len(lines) == 1 else f"these {len(lines):,} rows"
    excluded = tuple(sorted({*spec.excluded_lines, *lines}))
    remedy = Remedy(f"Exclude {rows}", replace(spec, excluded_lines=excluded))
    rest = np.delete(part.y, outliers[matter])
    leaves_a_fit = len(rest) > part.X.shape[1] and rest.min() < rest.max()
    remedies = (remedy,) if leaves_a_fit else ()
    text = _describe(lines, shift, float(shares[matter].sum()))
    return Finding(Verdict.PROBLEM, text, remedies, lines=lines, statistic=shift)


def outlier_limit(result: Result, among: int) -> float:
    """The standardised residual that none of so many rows should pass by chance (Bonferroni)."""
    spare = result.degrees_of_freedom
    t = special.stdtrit(spare - 1, SIGNIFICANCE / 2 / among)
    return float(np.sqrt(spare * t**2 / (spare - 1 + t**2)))


def _outliers(result: Result, sizes: Vector) -> np.ndarray:
    """A remote row drags the fit onto itself, so the remote ones are also tested on their own."""
    outlying = sizes > outlier_limit(result, len(sizes))
    remote = np.flatnonzero(result.leverage > REMOTE_LEVERAGE)
    if remote.size:
        outlying[remote] = sizes[remote] > outlier_limit(result, remote.size)
    return np.flatnonzero(outlying)


def _describe(lines: tuple[int, ...], shift: float, share: float) -> str:
    s, up_to = ("s", "") if len(lines) == 1 else ("", "up to ")
    size = (
        f"{up_to}{shift:.1f}" if shift < LARGEST_QUOTED_SHIFT else f"over {LARGEST_QUOTED_SHIFT:,}"
    )
    effect = f"move{s} the fit by {size} standard errors"
    if shift < SMALLEST_SHIFT:
        effect = f"make{s} up {share:.0%} of the squared error"
    return (
        f"{name_lines(lines).capitalize()} stray{s} from the other rows and {effect}. "
        "Look for a typing error, and exclude only rows that are wrong or do not belong."
    )


def _pinned_note(result: Result) -> str:
    lines = result.design.training.lines[result.leverage > FULL_LEVERAGE]
    if not lines.size:
        return ""
    return f" The fit must pass through {name_lines(lines)} (leverage 1), which cannot be checked."
