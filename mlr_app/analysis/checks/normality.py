"""Do the residuals follow a bell curve, as prediction intervals assume?"""

import math

import numpy as np

from mlr_app.analysis.checks.check import CheckKind, Finding, Outcome
from mlr_app.analysis.checks.trial import Trial

LARGEST_SKEW = 0.8
LARGEST_KURTOSIS = 2.0  # in excess of a normal distribution's
# Jarque and Bera's p runs small on few rows, where this gives about one false alarm in 100.
SIGNIFICANCE = 0.0005
ENOUGH_FOR_COEFFICIENTS = 100  # df rows, for averaging to make the estimates normal anyway


def normality(trial: Trial) -> Finding:
    skew, kurtosis = _shape(trial)
    statistic = len(trial.standardised) * (skew**2 / 6 + kurtosis**2 / 24)
    p_value = math.exp(-statistic / 2)
    if p_value >= SIGNIFICANCE or _departure(trial) < 1:
        text = "The residuals show no marked skew or heavy tails."
        return Finding(Outcome.FINE, text, statistic=statistic, p_value=p_value)

    symptom = "Very large errors are more common than a bell curve allows."
    if abs(skew) >= LARGEST_SKEW:
        side = "above" if skew > 0 else "below"
        symptom = f"The residuals are lopsided: the largest misses lie {side} the fit."
    effect = "Prediction intervals and p-values may mislead."
    if not trial.shown.is_least_squares:
        effect = "The typical error understates the worst ones."
    elif trial.residual_df >= ENOUGH_FOR_COEFFICIENTS:
        effect = "Prediction intervals may mislead; with this many rows, p-values suffer little."
    remedies = trial.log_remedy(_departure)
    return Finding(
        Outcome.PROBLEM, f"{symptom} {effect}", remedies, statistic=statistic, p_value=p_value
    )


def _shape(trial: Trial) -> tuple[float, float]:
    """The skew and the excess kurtosis."""
    scores = trial.standardised - trial.standardised.mean()
    scores /= scores.std() or 1.0
    squares = scores**2
    return float(np.mean(squares * scores)), float(np.mean(squares**2) - 3)


def _departure(trial: Trial) -> float:
    """From 1 up, it is large enough to matter. Light tails only make intervals cautious."""
    skew, kurtosis = _shape(trial)
    return max(abs(skew) / LARGEST_SKEW, kurtosis / LARGEST_KURTOSIS)


NORMALITY = CheckKind(
    "normality",
    "Non-normal residuals",
    "Be wary of the prediction intervals",
    "Residuals from a bell curve follow the dashed line. A bow means skew, and ends that peel "
    "away mean heavy tails.",
    normality,
    why_skip=Trial.why_no_noise,
)
