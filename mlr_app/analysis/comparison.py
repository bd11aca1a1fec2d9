"""Two models of one target, side by side on the same rows. What is not comparable is NaN."""

import math
from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from mlr_app import phrases
from mlr_app.analysis.design import Design, build_design
from mlr_app.analysis.result import Result, fit
from mlr_app.analysis.solvers import METHODS, name_of, settled_solver
from mlr_app.analysis.spec import Spec
from mlr_app.analysis.statistics import FOLDS, model_statistics
from mlr_app.analysis.uncertainty import CONFIDENCE, Whitening
from mlr_app.errors import InputError
from mlr_app.reading import Table
from mlr_core import FitError, Matrix, Solver, Vector, out_of_fold_predictions

NOTICEABLE = 0.01  # a smaller change in the error is a tie
OUTSIDE_SHARE = 1e-9  # a direction with no more than this outside a model lies within it


@dataclass(frozen=True)
class Errors:
    """In the target's original units, even if it is logged."""

    cross_validated_rmse: float
    rmse: float
    mae: float


@dataclass(frozen=True)
class Contender:
    description: str
    coefficients: int
    scores: dict[str, float]  # keyed as `phrases.HEADINGS` is


@dataclass(frozen=True)
class FTest:
    df: int
    residual_df: int
    f_statistic: float
    p_value: float


@dataclass(frozen=True)
class Comparison:
    """Plain values throughout, so that `asdict` makes it ready for JSON."""

    rows: int
    pinned: Contender
    current: Contender
    f_test: FTest | None
    verdict: str
    notes: list[str]

    def table(self) -> pd.DataFrame:
        """The scores as text, one to a row, without those that neither model has."""
        cells = pd.DataFrame(
            {
                title: {"Coefficients": f"{model.coefficients:,}"}
                | {phrases.HEADINGS[key]: phrases.cell(key, x) for key, x in model.scores.items()}
                for title, model in (("Pinned", self.pinned), ("Current", self.current))
            }
        )
        return cells[(cells != "").any(axis=1)]


def compare(
    table: Table, pinned_spec: Spec, pinned_solver: Solver, spec: Spec, solver: Solver
) -> Comparison:
    """Refit both to the rows that both are fitted to. A descent gives way to its optimum."""
    if pinned_spec.target != spec.target:
        raise InputError(
            f'The pinned model predicts "{pinned_spec.target}" and this one "{spec.target}", '
            "so they cannot be compared. Give them the same target."
        )
    designs, notes = _on_same_rows(table, pinned_spec, spec)
    pinned, current = (
        fit(design, settled_solver(chosen))
        for design, chosen in zip(designs, (pinned_solver, solver), strict=True)
    )
    hidden, caveats = _incomparable(pinned_spec, spec)
    weights = designs[0].training.weights if pinned_spec.weights == spec.weights else None
    first, second = (_contender(result, weights, hidden) for result in (pinned, current))
    f_test, reading = _f_test(pinned, current)
    if pinned.is_penalised or current.is_penalised:
        caveats.append("A penalised fit has no adjusted R², AIC or BIC.")
    notes = [reading, *notes, *_differences(pinned, current), *caveats]
    both_perfect = all(each.is_perfect and not each.is_penalised for each in (pinned, current))
    verdict = "Both models fit perfectly." if both_perfect else _verdict(first, second)
    return Comparison(len(designs[0].training), first, second, f_test, verdict, notes)


def original_errors(result: Result, weights: Vector | None) -> Errors:
    design = result.design
    try:
        folds = min(FOLDS, len(design.training))
        unseen = out_of_fold_predictions(
            design.problem, result.fixed_solver, folds, design.spec.seed
        )
    except FitError:
        unseen = np.full(len(design.training), np.nan)
    with np.errstate(over="ignore"):
        values = np.array([design.training.y, unseen, result.fitted])
        values = np.exp(values) if design.spec.logs_target else values
        misses = np.abs(values[1:] - values[0])
        cross_validated, rmse = np.sqrt(np.average(misses**2, axis=1, weights=weights))
    return Errors(
        float(cross_validated), float(rmse), float(np.average(misses[1], weights=weights))
    )


def _on_same_rows(table: Table, *specs: Spec) -> tuple[list[Design], list[str]]:
    """Both take the last one's seed once the rows are settled, so that their folds match too."""
    designs = [build_design(table, spec) for spec in specs]
    first, second = (design.training.lines for design in designs)
    seed = specs[-1].seed
    if np.array_equal(first, second):
        return [replace(each, spec=replace(each.spec, seed=seed)) for each in designs], []
    del designs
    shared = first[np.isin(first, second)]
    if not shared.size:
        raise InputError("The two models have no row in common. Choose columns with fewer gaps.")
    rows = replace(table, frame=table.frame.loc[shared])
    whole = [replace(spec, excluded_lines=(), hold_out=0.0, seed=seed) for spec in specs]
    note = (
        f"The pinned model has {phrases.count(len(first), 'row')} and the current one "
        f"{len(second):,}, so both were refitted to the {len(shared):,} that they share."
    )
    return [build_design(rows, spec) for spec in whole], [note]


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


def _contender(result: Result, weights: Vector | None, hidden: set[str]) -> Contender:
    statistics = model_statistics(result)
    scores = asdict(original_errors(result, weights)) | {
        "r2": result.scores.r2,
        "adjusted_r2": statistics.adjusted_r2,
        "aic": statistics.aic,
        "bic": statistics.bic,
    }
    count = np.count_nonzero(result.estimates) if result.is_penalised else result.rank
    return Contender(_describe(result), int(count), scores | dict.fromkeys(hidden, math.nan))


def _whole_terms(result: Result) -> list[str]:
    """A category is one term here, whatever its number of levels."""
    names = (
        term.name if term.is_power else " × ".join(each.feature.label for each in term.factors)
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
    if result.is_penalised:
        alpha = phrases.number(result.solution.alpha or 0, 3)
        parts.append(f"{METHODS[name_of(result.solver)].title.lower()} with alpha {alpha}")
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


def _f_test(pinned: Result, current: Result) -> tuple[FTest | None, str]:
    """The test of what the larger model adds, and how to read it or why there is none."""
    first, second = pinned.design.spec, current.design.spec
    if pinned.is_penalised or current.is_penalised:
        return None, "There is no F test, because a penalty biases the estimates on purpose."
    if first.logs_target != second.logs_target:
        return None, "There is no F test between a target and its logarithm."
    if first.weights != second.weights:
        return None, "There is no F test between models with different weights."
    small, large = sorted((pinned, current), key=lambda result: result.rank)
    added = _added_directions(small.design, large.design)
    if added is None:
        return None, "There is no F test, because neither model is a special case of the other."
    if not len(added):
        return None, "There is no F test, because the two are the same model on these rows."
    larger, robust = "current" if large is current else "pinned", first.robust or second.robust
    if robust:
        large = fit(replace(large.design, spec=replace(large.design.spec, robust=True)))
    if large.uncertainty is None:
        return None, large.withheld

    # Wald's form, which with classical errors is the usual ratio of sums of squares.
    contrasts = added @ large.design.problem.hessian_root[int(not large.design.spec.intercept) :]
    root = contrasts @ large.uncertainty.parameter_root
    shortest = np.linalg.lstsq(root, contrasts @ large.solution.parameters)[0]
    df, spare = len(added), large.degrees_of_freedom
    f_statistic = float(shortest @ shortest) / df
    test = FTest(df, spare, f_statistic, float(special.fdtrc(df, spare, f_statistic)))
    p_value = phrases.p_value(test.p_value)
    return test, (
        f"What the {larger} model adds explains "
        f"{'more' if test.p_value < 1 - CONFIDENCE else 'no more'} than chance would: "
        f"{'robust ' if robust else ''}F({df}, {spare}) = {phrases.number(f_statistic)}, "
        f"p {p_value if '<' in p_value else f'= {p_value}'}."
    )


def _added_directions(small: Design, large: Design) -> Matrix | None:
    """What `large` has beyond `small`, in its whitened coordinates. None if they are not nested.

    Judged from the numbers, so that a number is seen to be nested in its categories.
    """
    inner, outer, weights = (
        Whitening.of(small.problem),
        Whitening.of(large.problem),
        large.training.weights,
    )
    cosines = np.zeros((outer.matrix.shape[1], inner.matrix.shape[1]))
    for rows, block in outer.blocks(large.training.X):
        if weights is not None:
            block *= weights[rows, None]
        for within, other in inner.blocks(small.training.X[rows]):
            cosines += block[within].T @ other
    directions, shared, _ = np.linalg.svd(cosines)
    return directions.T[len(shared) :] if (1 - shared**2 < OUTSIDE_SHARE).all() else None
