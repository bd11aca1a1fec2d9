"""Two models of one target, side by side on the same rows. What is not comparable is NaN."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from mlr_app import phrases
from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.checks.error_change import NOTICEABLE
from mlr_app.analysis.design.encoding import Encoding
from mlr_app.analysis.design.matrix import refuse_open_questions, split_rows
from mlr_app.analysis.design.rows import select_rows
from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.inference.statistics import model_statistics, out_of_fold
from mlr_app.analysis.inference.uncertainty import (
    BLOCK_NUMBERS,
    CONFIDENCE,
    FTest,
    Uncertainty,
    Whitening,
    wald,
)
from mlr_app.analysis.wording.models import describe_model, describe_solver, whole_terms
from mlr_app.analysis.wording.tables import written_scores
from mlr_app.errors import InputError
from mlr_app.reading import Table
from mlr_core import Matrix, Vector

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


@dataclass(frozen=True, eq=False)
class Span:
    """What an F test needs of a least-squares fit. It holds no design matrix."""

    table: Table
    spec: Spec
    encoding: Encoding
    whitening: Whitening
    hessian_root: Matrix
    parameters: Vector
    uncertainty: Uncertainty | None
    why_no_inference: str
    is_perfect: bool

    @classmethod
    def of(cls, result: Result) -> Self:
        design = result.design
        return cls(
            design.table,
            design.spec,
            design.encoding,
            result.whitening,
            design.problem.hessian_root[int(not design.spec.intercept) :],
            result.solution.parameters,
            result.uncertainty,
            result.why_no_inference,
            result.is_perfect,
        )

    @property
    def rank(self) -> int:
        return int(self.whitening.matrix.shape[1])

    def whitened(self, lines: np.ndarray) -> Matrix:
        """These rows in coordinates in which the weighted cross-products are the identity."""
        frame = self.table.frame.loc[lines, list(self.spec.columns)]
        rows = replace(self.table, frame=frame)
        X = self.encoding.matrix(self.encoding.values(rows))
        whitened = self.whitening.whiten(X)
        weights = self.spec.weights
        return whitened * np.sqrt(rows.numbers(weights))[:, None] if weights else whitened


def compare(pinned: Analysis, current: Analysis) -> Comparison:
    """On the rows that both are fitted to, and with the current one's folds.

    They are fitted in turn, so that unless the caller holds a fit there is one design at a time.
    """
    specs = pinned.spec, current.spec
    if pinned.spec.target != current.spec.target:
        raise InputError(
            f'The pinned model predicts "{pinned.spec.target}" and this one '
            f'"{current.spec.target}", so they cannot be compared. Give them the same target.'
        )
    lines = [_training_lines(each) for each in (pinned, current)]
    shared = lines[0][np.isin(lines[0], lines[1])]
    if not shared.size:
        raise InputError("The two models have no row in common. Choose columns with fewer gaps.")
    hidden, caveats = _incomparable(*specs)

    def weigh(analysis: Analysis, own: np.ndarray, other: Spec) -> tuple[Contender, Span | None]:
        spec = _with_errors_of_either(_on_lines(analysis, shared, len(own)), other)
        fitted = analysis if analysis is current and spec == current.spec else None
        result = (fitted or replace(analysis, spec=spec)).at_optimum.result
        weights = result.design.training.weights if spec.weights == other.weights else None
        parts = (
            describe_model(analysis.spec, other),
            describe_solver(result.solver, result.solution),
        )
        count = result.rank if result.is_least_squares else np.count_nonzero(result.estimates)
        scores = _scores(result, weights, current.spec.seed) | dict.fromkeys(hidden, math.nan)
        contender = Contender("; ".join(filter(None, parts)), int(count), scores)
        return contender, Span.of(result) if result.is_least_squares else None

    first, first_span = weigh(pinned, lines[0], current.spec)
    second, second_span = weigh(current, lines[1], pinned.spec)
    f_test, reading = _f_test(first_span, second_span, shared)
    notes = [reading]
    if any(len(each) > len(shared) for each in lines):
        notes.append(
            f"The pinned model has {phrases.count(len(lines[0]), 'row')} and the current one "
            f"{len(lines[1]):,}, so both were refitted to the {len(shared):,} that they share."
        )
    notes += [*_differences(*specs), *caveats]
    if not (first_span and second_span):
        notes.append("A penalised fit has no adjusted R², AIC or BIC.")
    if any(spec.searched for spec in specs):
        notes.append("A model that a search found on these rows looks better here than it is.")
    both_perfect = all(span and span.is_perfect for span in (first_span, second_span))
    verdict = "Both models fit perfectly." if both_perfect else _verdict(first, second)
    return Comparison(len(shared), first, second, f_test, verdict, notes)


def _training_lines(analysis: Analysis) -> np.ndarray:
    table, spec = analysis.table, analysis.spec
    refuse_open_questions(table, spec.columns)
    spec.validate(table)
    return table.frame.index.to_numpy()[split_rows(select_rows(table, spec).usable, spec)[0]]


def _on_lines(analysis: Analysis, lines: np.ndarray, own_rows: int) -> Spec:
    if own_rows == len(lines):
        return analysis.spec
    others = analysis.table.frame.index.difference(pd.Index(lines))
    return replace(analysis.spec, excluded_lines=tuple(others.tolist()), hold_out=0.0)


def _with_errors_of_either(spec: Spec, other: Spec) -> Spec:
    """If either model distrusts classical errors, so does the F test."""
    if spec.errors or not other.errors:
        return spec
    return spec.with_errors(robust=other.robust, cluster=other.cluster, newey_west=other.newey_west)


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


def _scores(result: Result, weights: Vector | None, seed: int) -> dict[str, float]:
    """The errors are in the target's original units, even if it is logged."""
    with np.errstate(over="ignore"):
        values = np.array([result.design.training.y, out_of_fold(result, seed), result.fitted])
        values = np.exp(values) if result.design.spec.logs_target else values
        misses = np.abs(values[1:] - values[0])
        unseen, rmse = np.sqrt(np.average(misses**2, axis=1, weights=weights)).tolist()
    statistics = model_statistics(result)
    return {
        "cross_validated_rmse": unseen,
        "rmse": rmse,
        "mae": float(np.average(misses[1], weights=weights)),
        "r2": result.scores.r2,
        "adjusted_r2": statistics.adjusted_r2,
        "aic": statistics.aic,
        "bic": statistics.bic,
    }


def _differences(pinned: Spec, current: Spec) -> list[str]:
    terms = {"pinned": whole_terms(pinned), "current": whole_terms(current)}
    shared = set(terms["pinned"]) & set(terms["current"])
    own = {role: [name for name in names if name not in shared] for role, names in terms.items()}
    return [f"Only the {role} model has {phrases.listing(own[role])}." for role in own if own[role]]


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


def _f_test(
    pinned: Span | None, current: Span | None, lines: np.ndarray
) -> tuple[FTest | None, str]:
    """The test of what the larger model adds, and how to read it or why there is none."""
    if not (pinned and current):
        return None, "There is no F test, because a penalty biases the estimates on purpose."
    if pinned.spec.logs_target != current.spec.logs_target:
        return None, "There is no F test between a target and its logarithm."
    if pinned.spec.weights != current.spec.weights:
        return None, "There is no F test between models with different weights."
    small, large = sorted((pinned, current), key=lambda each: each.rank)
    added = _added_directions(small, large, lines)
    if added is None:
        return None, "There is no F test, because neither model is a special case of the other."
    if not len(added):
        return None, "There is no F test, because the two are the same model on these rows."
    if large.uncertainty is None:
        return None, large.why_no_inference

    # Wald's form, which with classical errors is the usual ratio of sums of squares.
    contrasts = added @ large.hessian_root
    root = contrasts @ large.uncertainty.parameter_root
    test = wald(contrasts @ large.parameters, root, large.uncertainty.residual_df)
    p_value = phrases.p_value(test.p_value)
    return test, (
        f"What the {'current' if large is current else 'pinned'} model adds explains "
        f"{'more' if test.p_value < 1 - CONFIDENCE else 'no more'} than chance would: "
        f"{'robust ' if large.spec.errors else ''}F({test.df}, {test.residual_df}) = "
        f"{phrases.number(test.f_statistic)}, p {p_value if '<' in p_value else f'= {p_value}'}"
        f"{' (optimistic, after a search)' if small.spec.searched or large.spec.searched else ''}."
    )


def _added_directions(small: Span, large: Span, lines: np.ndarray) -> Matrix | None:
    """What `large` has beyond `small`, in its whitened coordinates. None if they are not nested.

    Judged from the numbers, so that a number is seen to be nested in its categories.
    """
    height = max(2 * BLOCK_NUMBERS // (len(large.parameters) + len(small.parameters)), 2000)
    cosines = np.zeros((large.rank, small.rank))
    for start in range(0, len(lines), height):
        block = lines[start : start + height]
        cosines += large.whitened(block).T @ small.whitened(block)
    directions, shared, _ = np.linalg.svd(cosines)
    return directions.T[len(shared) :] if (1 - shared**2 < OUTSIDE_SHARE).all() else None
