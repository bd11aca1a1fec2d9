"""The textbook statistics of a fit: one table per coefficient, one per term, one record per model.

What is undefined or withheld is NaN, so the same columns always come back.
"""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd
from scipy import special

from mlr_app.analysis.result import Result
from mlr_core import FitError, cross_validated_error

FOLDS = 10


@dataclass(frozen=True)
class ModelStatistics:
    adjusted_r2: float = np.nan
    f_statistic: float = np.nan
    f_p_value: float = np.nan
    aic: float = np.nan
    bic: float = np.nan


def coefficient_table(result: Result) -> pd.DataFrame:
    """Indexed by position in `encoding.names`; a term that cannot be estimated keeps its row."""
    problem, uncertainty = result.design.problem, result.uncertainty
    estimates = result.estimates
    errors, margins, p_values = np.full((3, len(estimates)), np.nan)
    if uncertainty:
        root = problem.to_raw(uncertainty.parameter_root.T)
        errors = np.hypot.reduce(root, axis=0, initial=0.0)
        errors[np.isnan(estimates) | (errors == 0)] = np.nan
        margins = uncertainty.t_quantile * errors
        p_values = 2 * special.stdtr(uncertainty.degrees_of_freedom, -np.abs(estimates / errors))

    scale = problem.standardised.scale
    standardised = result.solution.parameters[1:] * scale[:-1] / scale[-1]
    inflation = np.sum((problem.whitener * scale[:-1, None]) ** 2, axis=1) * problem.total_weight
    table = pd.DataFrame(
        {
            "term": result.design.encoding.names,
            "estimate": estimates,
            "std_error": errors,
            "t": estimates / errors,
            "p_value": p_values,
            "lower": estimates - margins,
            "upper": estimates + margins,
            "standardised": np.where(np.isnan(estimates), np.nan, [np.nan, *standardised]),
            "vif": [np.nan, *np.where(problem.estimable, inflation, np.nan)],
        }
    )
    return table if problem.fit_intercept else table.iloc[1:]


def term_tests(result: Result) -> pd.DataFrame:
    """An F test for dropping each feature, and each interaction, whole.

    A feature goes with all its levels, powers and interactions, so that its test depends on
    neither the reference level nor where zero lies.
    """
    terms = result.design.encoding.terms
    names = result.design.spec.features
    involves = {name: np.array([name in term.features for term in terms]) for name in names}
    rows = []
    for group in dict.fromkeys(term.features for term in terms):
        members = np.logical_and.reduce([involves[name] for name in group])
        rows.append((":".join(group), *_wald_test(result, members)))
    return pd.DataFrame(rows, columns=["term", "df", "f_statistic", "p_value"])


def model_statistics(result: Result) -> ModelStatistics:
    """AIC and BIC count the error variance as a parameter, as R does."""
    problem, rows = result.design.problem, len(result.design.training)
    if result.is_penalised or not result.is_finished or not result.degrees_of_freedom:
        return ModelStatistics()
    unexplained = problem.residual_sum_of_squares / problem.total_sum_of_squares
    adjusted_r2 = 1 - unexplained * (rows - problem.fit_intercept) / result.degrees_of_freedom
    if result.is_perfect:
        return ModelStatistics(adjusted_r2)

    deviance = rows * (np.log(2 * np.pi * problem.residual_sum_of_squares / rows) + 1)
    if problem.weights is not None:
        deviance -= np.log(problem.weights).sum()
    _, f_statistic, f_p_value = _wald_test(result, problem.estimable)
    parameters = result.rank + 1
    aic, bic = deviance + 2 * parameters, deviance + np.log(rows) * parameters
    return ModelStatistics(adjusted_r2, f_statistic, f_p_value, float(aic), float(bic))


def cross_validated_rmse(result: Result) -> float:
    """The error to expect on new rows; NaN when the rows are too few to leave some out."""
    settled = result.settled
    folds = min(FOLDS, len(result.design.training))
    try:
        error = cross_validated_error(
            result.design.problem, settled.fixed_solver, folds, result.design.spec.seed
        )
    except FitError:
        return np.nan
    return float(np.sqrt(error))


def all_scores(result: Result) -> dict[str, float]:
    """Every figure about the model as a whole, keyed as `phrases.HEADINGS` is."""
    scores = asdict(result.scores) | asdict(model_statistics(result))
    return scores | {"cross_validated_rmse": cross_validated_rmse(result)}


def _wald_test(result: Result, members: np.ndarray) -> tuple[int, float, float]:
    """Degrees of freedom, F and p for the claim that these terms' coefficients are all zero."""
    tested = 1 + np.flatnonzero(members & result.design.problem.estimable)
    if result.uncertainty is None or not tested.size:
        return tested.size, np.nan, np.nan
    # With covariance R Rᵀ, bᵀ(R Rᵀ)⁻¹b is the squared length of the shortest z with R z = b.
    root = result.uncertainty.parameter_root[tested]
    errors = np.hypot.reduce(root, axis=1, initial=0.0)
    if not errors.all():
        return tested.size, np.nan, np.nan
    slopes = result.settled.solution.parameters[tested]
    shortest = np.linalg.lstsq(root / errors[:, None], slopes / errors)[0]
    f_statistic = float(shortest @ shortest) / tested.size
    p_value = special.fdtrc(tested.size, result.degrees_of_freedom, f_statistic)
    return tested.size, f_statistic, float(p_value)
