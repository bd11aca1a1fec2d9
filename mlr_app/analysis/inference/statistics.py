"""The textbook statistics of a fit: one table per coefficient, one per term, one record per model.

What is undefined is NaN, so the same columns always come back.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.inference.uncertainty import FTest, row_lengths, wald
from mlr_app.memo import remembered
from mlr_core import FitError, Vector, cross_validated_error, out_of_fold_predictions

FOLDS = 10


@dataclass(frozen=True)
class ModelStatistics:
    adjusted_r2: float = np.nan
    residual_std_error: float = np.nan
    model_df: float = np.nan
    residual_df: float = np.nan
    f_statistic: float = np.nan
    f_p_value: float = np.nan
    aic: float = np.nan
    bic: float = np.nan


@remembered()
def coefficient_table(result: Result) -> pd.DataFrame:
    """One row for each coefficient. A term that cannot be estimated keeps its row.

    Parameters
    ----------
    result : Result

    Returns
    -------
    DataFrame
        `term`, `estimate`, `std_error`, `t`, `p_value`, `lower` and `upper` (95%), `standardised`
        and `vif`, indexed by position, with 0 for the intercept.
    """
    design, uncertainty, estimates = result.design, result.uncertainty, result.estimates
    errors, margins, p_values = np.full((3, len(estimates)), np.nan)
    if uncertainty:
        errors = row_lengths(design.problem.to_raw(uncertainty.parameter_root.T).T)
        errors[np.isnan(estimates) | (errors == 0)] = np.nan
        margins = uncertainty.t_quantile * errors
        p_values = uncertainty.p_values(estimates / errors)
    standardised = np.where(np.isnan(estimates), np.nan, [np.nan, *result.standardised_slopes])
    table = pd.DataFrame(
        {
            "term": design.encoding.names,
            "estimate": estimates,
            "std_error": errors,
            "t": estimates / errors,
            "p_value": p_values,
            "lower": estimates - margins,
            "upper": estimates + margins,
            "standardised": standardised,
            "vif": [np.nan, *result.vif],
        }
    )
    return table if design.spec.intercept else table.iloc[1:]


@remembered()
def term_tests(result: Result) -> pd.DataFrame:
    """An F test for dropping each feature, and each interaction, whole.

    A feature goes with all its levels, powers and interactions, so that its test depends on
    neither the reference level nor where zero lies.
    """
    encoding = result.design.encoding
    rows = []
    for group in dict.fromkeys(term.features for term in encoding.terms):
        test = joint_test(result, encoding.involving(*group))
        rows.append((":".join(group), test.df, test.f_statistic, test.p_value))
    return pd.DataFrame(rows, columns=["term", "df", "f_statistic", "p_value"])


@remembered()
def model_statistics(result: Result) -> ModelStatistics:
    """AIC and BIC count the error variance as a parameter, as R does."""
    design, n = result.design, len(result.design.training)
    if not (result.is_least_squares and result.is_finished and result.residual_df):
        return ModelStatistics()
    adjusted_r2 = 1 - result.sigma**2 / (result.tss / (n - design.spec.intercept))
    descriptive = (
        adjusted_r2,
        result.sigma,
        result.rank - design.spec.intercept,
        result.residual_df,
    )
    if result.is_perfect:
        return ModelStatistics(*descriptive)

    deviance = n * (np.log(2 * np.pi * result.rss / n) + 1)
    if design.training.weights is not None:
        deviance -= np.log(design.training.weights).sum()
    test, k = _overall_test(result), result.rank + 1
    aic, bic = float(deviance + 2 * k), float(deviance + np.log(n) * k)
    return ModelStatistics(*descriptive, test.f_statistic, test.p_value, aic, bic)


def _overall_test(result: Result) -> FTest:
    """Under classical errors, Wald's test of every slope is the ratio of the mean squares."""
    design, df = result.design, result.rank - result.design.spec.intercept
    if design.spec.errors or not df:
        return joint_test(result, np.arange(len(design.estimable)))
    return FTest.of(result.ess / df / result.sigma**2, df, result.residual_df)


def anova_table(result: Result) -> pd.DataFrame:
    """The target's sum of squares, split as least squares splits it. Other fits have no rows.

    The ratio of the mean squares is an F test only under classical errors.
    """
    model = model_statistics(result)
    df = np.array([model.model_df, model.residual_df, model.model_df + model.residual_df])
    squares = np.array([result.ess, result.rss, result.tss])
    test = (np.nan, np.nan) if result.design.spec.errors else (model.f_statistic, model.f_p_value)
    table = pd.DataFrame(
        {
            "source": ["Regression", "Residual", "Total"],
            "df": df,
            "sum_of_squares": squares,
            "mean_square": squares / np.where(df > 0, df, np.nan) * [1, 1, np.nan],
            "f_statistic": [test[0], np.nan, np.nan],
            "p_value": [test[1], np.nan, np.nan],
        }
    )
    return table.dropna(subset="df").astype({"df": int})


@remembered()
def cross_validated_rmse(result: Result) -> float:
    """The error to expect on new rows; NaN when the rows are too few to leave some out."""
    problem, seed = result.design.problem, result.design.spec.seed
    try:
        return float(np.sqrt(cross_validated_error(problem, result.fixed_solver, FOLDS, seed)))
    except FitError:
        return np.nan


def out_of_fold(result: Result, seed: int) -> Vector:
    """Each row's prediction from a fit to the other folds."""
    try:
        return out_of_fold_predictions(result.design.problem, result.fixed_solver, FOLDS, seed)
    except FitError:
        return np.full(len(result.design.training), np.nan)


def joint_test(result: Result, terms: np.ndarray) -> FTest:
    """That these terms are all zero. Tables share their tests, so each is made once."""
    tested, uncertainty = 1 + terms[result.design.estimable[terms]], result.uncertainty
    if uncertainty is None:
        return FTest(tested.size, result.residual_df)
    made, key = _tests_made(result), tested.tobytes()
    if key not in made:
        slopes = result.least_squares.solution.parameters[tested]
        made[key] = wald(slopes, uncertainty.parameter_root[tested], uncertainty.residual_df)
    return made[key]


@remembered()
def _tests_made(result: Result) -> dict[bytes, FTest]:
    return {}
