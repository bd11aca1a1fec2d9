"""Has the model learned too much from these rows, or too little? Other checks miss both."""

import numpy as np

from mlr_app import phrases
from mlr_app.analysis.checks.check import CheckKind, Finding, Outcome
from mlr_app.analysis.checks.trial import FEWEST_RESIDUAL_DF, Trial
from mlr_app.analysis.inference.fitting import FULL_LEVERAGE, Result
from mlr_app.analysis.inference.statistics import model_statistics
from mlr_app.analysis.inference.uncertainty import CONFIDENCE

# Leave-one-out error over the fitted error. It passes 1.4 at about 3.5 rows a coefficient, and
# the allowance is for how widely it scatters when there are few residual degrees of freedom.
LARGEST_OPTIMISM, ALLOWANCE = 1.4, 6
LARGEST_EXCESS = 1.5  # a penalised fit's error, over the noise that least squares finds


def overfitting(trial: Trial) -> Finding:
    result = trial.result
    freedom = np.where(result.leverage > FULL_LEVERAGE, np.nan, 1 - result.leverage)
    seen = (result.weighted_residuals / result.sigma) ** 2
    unseen = seen / freedom**2
    worst = np.nanargmax(unseen)  # one wild row is the influence check's business
    if result.residual_df > 1:
        seen[worst] = unseen[worst] = np.nan
    optimism = float(np.sqrt(np.nanmean(unseen) / max(np.nanmean(seen), 1e-12)))
    if optimism < LARGEST_OPTIMISM + ALLOWANCE / result.residual_df and not _is_crowded(result):
        text = "Rows left out of the fit are predicted nearly as well as those in it."
        return Finding(Outcome.FINE, text, statistic=optimism)
    text = (
        f"With {result.rank:,} coefficients on {len(seen):,} rows, least squares misses a row left "
        f"out of the fit by {phrases.number(optimism, 2)} times the error that its scores show."
    )
    if not trial.shown.is_least_squares:
        return Finding(Outcome.HANDLED, f"{text} The penalty holds that back.", statistic=optimism)
    text += " Try fewer terms, a lower degree or a penalty."
    return Finding(Outcome.PROBLEM, text, statistic=optimism)


def _is_crowded(result: Result) -> bool:
    """Under two rows a coefficient, which overfits however the few residuals happen to fall."""
    return result.rank > max(result.residual_df, FEWEST_RESIDUAL_DF)


def _why_skip(trial: Trial) -> str:
    result = trial.result
    has_residuals = trial.design.has_enough_rows and not result.is_perfect
    is_plain = has_residuals and result.residual_df < FEWEST_RESIDUAL_DF and _is_crowded(result)
    return "" if is_plain else trial.why_no_residuals()


def underfitting(trial: Trial) -> Finding:
    shown, test = trial.shown, model_statistics(trial.result)
    excess = np.sqrt(shown.scores.mse * shown.mean_weight) / trial.result.sigma
    outcome, text = Outcome.PROBLEM, "These features explain no more than chance could."
    if excess >= LARGEST_EXCESS:
        text = f"The penalty makes the error {excess:,.1f} times the noise. Try a smaller alpha."
    elif not test.f_p_value > 1 - CONFIDENCE:
        if shown.standardised_slopes.any():
            outcome, text = Outcome.FINE, "The features explain more than chance could."
        else:
            text = "The penalty sets every coefficient to zero. Try a smaller alpha."
    return Finding(outcome, text, statistic=test.f_statistic, p_value=test.f_p_value)


OVERFITTING = CheckKind(
    "overfitting",
    "Overfitting",
    "The model is overfitted",
    "Each row is predicted by a fit to all the others. Too many terms make that error far larger.",
    overfitting,
    why_skip=_why_skip,
)
UNDERFITTING = CheckKind(
    "underfitting",
    "Little explained",
    "The model explains little",
    "The F test sets the whole model against the target's mean alone.",
    underfitting,
)
