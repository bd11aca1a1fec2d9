"""Two models of one target, side by side on the same rows. What is not comparable is NaN."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mlr_app import phrases
from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.inference.statistics import model_statistics, out_of_fold
from mlr_app.analysis.inference.uncertainty import CONFIDENCE, FTest, wald
from mlr_app.analysis.wording.tables import written_scores
from mlr_app.errors import InputError
from mlr_core import Matrix, Vector

NOTICEABLE = 0.01  # a smaller change in the error is a tie
OUTSIDE_SHARE = 1e-9  # a direction with no more than this outside a model lies within it


@dataclass(frozen=True)
class Contender:
    description: str
    coefficients: int
    scores: dict[str, float]  # keyed as `phrases.HEADINGS` is


@dataclass(frozen=True)
class Comparison:
    rows: int
    pinned: Contender
    current: Contender
    f_test: FTest | None
    verdict: str
    notes: list[str]

    def table(self) -> pd.DataFrame:
        """The scores as text, one to a row, without those that neither model has."""
        models = {"Pinned": self.pinned, "Current": self.current}
        cells = {
            title: {"Coefficients": f"{model.coefficients:,}"} | written_scores(model.scores)
            for title, model in models.items()
        }
        return pd.DataFrame(cells).fillna("")


def compare(pinned: Analysis, current: Analysis) -> Comparison:
    """On the rows that both are fitted to, and with the current one's folds."""
    if pinned.spec.target != current.spec.target:
        raise InputError(
            f'The pinned model predicts "{pinned.spec.target}" and this one '
            f'"{current.spec.target}", so they cannot be compared. Give them the same target.'
        )
    hidden, caveats = _incomparable(pinned.spec, current.spec)
    pair, notes = _on_same_rows(pinned.at_optimum, current.at_optimum)
    results = [each.result for each in pair]
    weights = results[0].design.training.weights
    weights = weights if pinned.spec.weights == current.spec.weights else None
    first, second = (_contender(each, weights, current.spec.seed, hidden) for each in results)
    f_test, reading = _f_test(*pair)
    if not all(each.is_least_squares for each in results):
        caveats.append("A penalised fit has no adjusted R², AIC or BIC.")
    notes = [reading, *notes, *_differences(*results), *caveats]
    both_perfect = all(each.is_perfect and each.is_least_squares for each in results)
    verdict = "Both models fit perfectly." if both_perfect else _verdict(first, second)
    return Comparison(len(results[0].design.training), first, second, f_test, verdict, notes)


def original_errors(result: Result, weights: Vector | None, seed: int) -> dict[str, float]:
    """In the target's original units, even if it is logged."""
    with np.errstate(over="ignore"):
        values = np.array([result.design.training.y, out_of_fold(result, seed), result.fitted])
        values = np.exp(values) if result.design.spec.logs_target else values
        misses = np.abs(values[1:] - values[0])
        unseen, rmse = np.sqrt(np.average(misses**2, axis=1, weights=weights)).tolist()
    mae = float(np.average(misses[1], weights=weights))
    return {"cross_validated_rmse": unseen, "rmse": rmse, "mae": mae}


def _on_same_rows(*pair: Analysis) -> tuple[list[Analysis], list[str]]:
    first, second = (each.design.training.lines for each in pair)
    if np.array_equal(first, second):
        return list(pair), []
    shared, table = first[np.isin(first, second)], pair[0].table
    if not shared.size:
        raise InputError("The two models have no row in common. Choose columns with fewer gaps.")
    rows = replace(table, frame=table.frame.loc[shared])
    note = (
        f"The pinned model has {phrases.count(len(first), 'row')} and the current one "
        f"{len(second):,}, so both were refitted to the {len(shared):,} that they share."
    )
    whole = [replace(each.spec, excluded_lines=(), where=(), hold_out=0.0) for each in pair]
    return [Analysis(rows, s, each.solver) for s, each in zip(whole, pair, strict=True)], [note]


def _incomparable(first: Spec, second: Spec) -> tuple[set[str], list[str]]:
    """The scores that do not mean the same for both models, and why."""
    hidden, reasons = set(), []
    if first.logs_target != second.logs_target:
        hidden |= {"r2", "adjusted_r2", "aic", "bic"}
        reasons.append("R², AIC and BIC are left out, because only one model logs the target.")
    elif first.logs_target:
        reasons.append(f"R², AIC and BIC are for log({first.target}); the errors are not logged.")
    if first.weights != second.weights:
        hidden |= {"r2", "adjusted_r2"}
        reasons.append("The weights differ, so errors are unweighted and R² is left out.")
    if first.intercept != second.intercept:
        hidden |= {"r2", "adjusted_r2"}
        reasons.append("R² is left out, because it means something else without an intercept.")
    return hidden, reasons


def _contender(result: Result, weights: Vector | None, seed: int, hidden: set[str]) -> Contender:
    statistics = model_statistics(result)
    scores = original_errors(result, weights, seed) | {
        "r2": result.scores.r2,
        "adjusted_r2": statistics.adjusted_r2,
        "aic": statistics.aic,
        "bic": statistics.bic,
    }
    count = result.rank if result.is_least_squares else np.count_nonzero(result.estimates)
    return Contender(_describe(result), int(count), scores | dict.fromkeys(hidden, math.nan))


def _whole_terms(result: Result) -> list[str]:
    """A category is one term here, whatever its number of levels."""
    names = (
        term.name if term.is_curve else " × ".join(each.feature.label for each in term.factors)
        for term in result.design.encoding.terms
    )
    return list(dict.fromkeys(names))


def _differences(pinned: Result, current: Result) -> list[str]:
    terms = {"pinned": _whole_terms(pinned), "current": _whole_terms(current)}
    shared = set(terms["pinned"]) & set(terms["current"])
    own = {role: [name for name in names if name not in shared] for role, names in terms.items()}
    return [f"Only the {role} model has {phrases.listing(own[role])}." for role in own if own[role]]


def _describe(result: Result) -> str:
    spec, target = result.design.spec, result.design.encoding.target
    parts = [f"{target.label} from {phrases.listing(_whole_terms(result))}"]
    if not spec.intercept:
        parts.append("no intercept")
    if spec.weights:
        parts.append(f"weighted by {spec.weights}")
    if result.solution.alpha:
        alpha = phrases.number(result.solution.alpha, 3)
        parts.append(f"{result.solution.objective.name} with alpha {alpha}")
    return "; ".join(parts)


def _verdict(pinned: Contender, current: Contender) -> str:
    before, after = (model.scores["cross_validated_rmse"] for model in (pinned, current))
    if math.isnan(before + after):
        return "There are too few rows to tell which model predicts new ones better."
    low, high = sorted((before, after))
    if low >= (1 - NOTICEABLE) * high:
        return "The two models predict new rows about equally well."
    return (
        f"The {'current' if after < before else 'pinned'} model predicts new rows better: "
        f"its cross-validated error is {1 - low / high:.0%} lower."
    )


def _f_test(pinned: Analysis, current: Analysis) -> tuple[FTest | None, str]:
    """The test of what the larger model adds, and how to read it or why there is none."""
    first, second = pinned.spec, current.spec
    if not (pinned.result.is_least_squares and current.result.is_least_squares):
        return None, "There is no F test, because a penalty biases the estimates on purpose."
    if first.logs_target != second.logs_target:
        return None, "There is no F test between a target and its logarithm."
    if first.weights != second.weights:
        return None, "There is no F test between models with different weights."
    small, large = sorted((pinned, current), key=lambda each: each.result.rank)
    added = _added_directions(small.result, large.result)
    if added is None:
        return None, "There is no F test, because neither model is a special case of the other."
    if not len(added):
        return None, "There is no F test, because the two are the same model on these rows."
    larger, wary = (
        "current" if large is current else "pinned",
        large.spec if large.spec.errors else small.spec,
    )
    errors = large.spec.with_errors(
        robust=wary.robust, cluster=wary.cluster, newey_west=wary.newey_west
    )
    result = large.with_spec(errors).result
    if result.uncertainty is None:
        return None, result.why_no_inference

    # Wald's form, which with classical errors is the usual ratio of sums of squares.
    contrasts = added @ result.design.problem.hessian_root[int(not large.spec.intercept) :]
    root = contrasts @ result.uncertainty.parameter_root
    test = wald(contrasts @ result.solution.parameters, root, result.uncertainty.residual_df)
    p_value = phrases.p_value(test.p_value)
    return test, (
        f"What the {larger} model adds explains "
        f"{'more' if test.p_value < 1 - CONFIDENCE else 'no more'} than chance would: "
        f"{'robust ' if errors.errors else ''}F({test.df}, {test.residual_df}) = "
        f"{phrases.number(test.f_statistic)}, "
        f"p {p_value if '<' in p_value else f'= {p_value}'}."
    )


def _added_directions(small: Result, large: Result) -> Matrix | None:
    """What `large` has beyond `small`, in its whitened coordinates. None if they are not nested.

    Judged from the numbers, so that a number is seen to be nested in its categories.
    """
    inner, outer, weights = small.whitening, large.whitening, large.design.training.weights
    cosines = np.zeros((outer.matrix.shape[1], inner.matrix.shape[1]))
    for rows, block in outer.blocks(large.design.training.X):
        if weights is not None:
            block *= weights[rows, None]
        for within, other in inner.blocks(small.design.training.X[rows]):
            cosines += block[within].T @ other
    directions, shared, _ = np.linalg.svd(cosines)
    return directions.T[len(shared) :] if (1 - shared**2 < OUTSIDE_SHARE).all() else None
