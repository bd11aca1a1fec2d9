"""Do a few rows steer the fit? Every row is looked at, since one in a million can."""

import numpy as np
import scipy

from mlr_app.analysis.checks.check import SIGNIFICANCE, CheckKind, Finding, Outcome
from mlr_app.analysis.checks.trial import Trial
from mlr_app.analysis.design.spec import Remedy
from mlr_app.analysis.inference.fitting import FULL_LEVERAGE, Result
from mlr_app.analysis.inference.uncertainty import CONFIDENCE, row_lengths
from mlr_app.phrases import name_lines
from mlr_core import Vector

SMALLEST_SHIFT = 1.5  # DFFITS: how far a row pulls the fit, in standard errors
SHARE_ALONE, SHARE_TOGETHER = 0.15, 0.5  # of the squared error, for one outlier and for them all
REMOTE_LEVERAGE = 0.9
LARGEST_QUOTED_SHIFT = 1_000
LONE_VARIANCE = 4  # a row supports a slope alone if its variance is this many times larger without
SMALLEST_FALL = 0.25  # in R², for a row to be said to make it


def influence(trial: Trial) -> Finding:
    result, df = trial.result, trial.result.residual_df
    standardised = result.standardised_residuals
    outliers = _outliers(result, np.abs(standardised))
    squares, leverage = standardised[outliers] ** 2, result.leverage[outliers]
    # The rest of the rows may fit perfectly, which leaves a rounding error to divide by.
    studentised = np.sqrt(squares * (df - 1) / (df - squares).clip(min=1e-12))
    shifts = studentised * np.sqrt(leverage / (1 - leverage))
    shares = squares * (1 - leverage) / df
    matter = (shifts >= SMALLEST_SHIFT) | (shares >= SHARE_ALONE) | (shares.sum() >= SHARE_TOGETHER)
    if not matter.any():
        if finding := _lone_support(result) or _lone_score(result):
            return finding
        text = "No row both strays from the rest and steers the fit."
        return Finding(Outcome.FINE, text + _pinned_note(result))

    part, spec = trial.design.training, trial.design.spec
    lines, shift = tuple(part.lines[outliers[matter]].tolist()), float(shifts.max())
    remedy = Remedy.excluding(spec, lines)
    rest = np.delete(part.y, outliers[matter])
    leaves_a_fit = len(rest) > part.X.shape[1] and rest.min() < rest.max()
    remedies = (remedy,) if leaves_a_fit else ()
    text = _describe(lines, shift, float(shares[matter].sum()))
    return Finding(Outcome.PROBLEM, text, remedies, lines=lines, statistic=shift)


def outlier_limit(result: Result, among: int) -> float:
    """The standardised residual that none of so many rows should pass by chance (Bonferroni)."""
    df = result.residual_df
    t = scipy.special.stdtrit(df - 1, SIGNIFICANCE / 2 / among)
    return float(np.sqrt(df * t**2 / (df - 1 + t**2)))


def _outliers(result: Result, sizes: Vector) -> np.ndarray:
    """A remote row drags the fit onto itself, so the remote ones are also tested on their own."""
    outlying = sizes > outlier_limit(result, len(sizes))
    remote = np.flatnonzero(result.leverage > REMOTE_LEVERAGE)
    if remote.size:
        outlying[remote] = sizes[remote] > outlier_limit(result, remote.size)
    return np.flatnonzero(outlying)


def _lone_support(result: Result) -> Finding | None:
    """A slope that is clear with one remote row, and neither sharp nor clear without it.

    Such a row lies close to the fit, which it made, so its residual gives nothing away.
    """
    design, part, df = result.design, result.design.training, result.residual_df
    terms, critical = design.encoding.terms, scipy.special.stdtrit(df, (1 + CONFIDENCE) / 2)
    numeric = np.flatnonzero([term.is_numeric for term in terms] & design.estimable)
    remote = np.flatnonzero(result.leverage >= 1 - 1 / LONE_VARIANCE)
    if not (remote.size and numeric.size):
        return None
    roots = result.whitening.matrix[1:][numeric]
    lengths = row_lengths(roots)
    t = result.solution.parameters[1:][numeric] / (result.sigma * lengths)
    # Rows x slopes: each row's share in each slope, and from it the fit without that row.
    whitened = result.whitening.whiten(part.X[remote])
    whitened *= 1 if part.weights is None else np.sqrt(part.weights[remote, None])
    shares = whitened @ (roots / lengths[:, None]).T
    freedom = (1 - result.leverage[remote, None]).clip(min=1 - FULL_LEVERAGE)
    inflation = 1 + shares**2 / freedom
    moved = shares * result.weighted_residuals[remote, None] / result.sigma / freedom
    is_clear_without = np.abs(t - moved) / np.sqrt(inflation) > critical
    lone = (np.abs(t) > critical) & (inflation >= LONE_VARIANCE) & ~is_clear_without
    if not lone.any():
        return None
    row, slope = np.unravel_index(np.argmax(lone * np.abs(t)), lone.shape)
    line, term = int(part.lines[remote[row]]), terms[numeric[slope]]
    text = (
        f"The slope of {term.name} rests on line {line} alone: the other rows do not show it. "
        "Check that row, or get more like it."
    )
    return Finding(Outcome.PROBLEM, text, (Remedy.excluding(design.spec, [line]),), lines=(line,))


def _lone_score(result: Result) -> Finding | None:
    """An R² that is mostly one far target, which its own label or several slopes reach for."""
    part, spec = result.design.training, result.design.spec
    weights = np.ones(len(part)) if part.weights is None else part.weights
    deviations = part.y - np.average(part.y, weights=weights) * spec.intercept
    row = int(np.argmax(weights * deviations**2))
    own = weights[row] * deviations[row] ** 2 / (1 - spec.intercept * weights[row] / weights.sum())
    total, df = result.tss - own, len(part) - 1 - spec.intercept
    if own * df <= total * scipy.special.stdtrit(df, SIGNIFICANCE / 2 / len(part)) ** 2:
        return None
    left = result.rss - np.nan_to_num(result.standardised_residuals[row] * result.sigma) ** 2
    r2, without = result.scores.r2, max(1 - left / total, 0) if total > 0 else 0
    if r2 - without < max(SMALLEST_FALL, r2 / 2):
        return None
    line = int(part.lines[row])
    text = (
        f"R² rests on line {line} alone: it is {r2:.2f} with that row, and {without:.2f} without. "
        "Check that row, or get more like it."
    )
    return Finding(Outcome.PROBLEM, text, (Remedy.excluding(spec, [line]),), lines=(line,))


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


INFLUENCE = CheckKind(
    "influence",
    "Influential rows",
    "The results lean on a few rows",
    "Leverage is how unusual a row's features are. A row beyond the dashed lines is further from "
    "the fit than chance explains, and the further right it is, the harder it pulls.",
    influence,
)
