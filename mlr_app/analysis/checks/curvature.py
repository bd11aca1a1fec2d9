"""Is the shape right? Try the terms that the model lacks, and see whether one is missed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from heapq import nlargest
from itertools import chain, combinations, count

import numpy as np
import scipy

from mlr_app import limits
from mlr_app.analysis.checks.check import SIGNIFICANCE, CheckKind, Finding, Outcome
from mlr_app.analysis.checks.trial import Trial
from mlr_app.analysis.design.features import BLANK, Feature
from mlr_app.analysis.design.spec import Remedy
from mlr_app.analysis.design.terms import Variable
from mlr_app.memo import lazy
from mlr_core import Vector

SMALLEST_GAIN = 0.05  # the share of the squared error that one more term would remove
PAIRED_TERMS = 10  # only the strongest are tried in pairs
WIDEST_INTERACTION = 12  # in terms
SHORTLIST, TESTED_CANDIDATES = 100, 5
LEAST_FREEDOM = 0.01  # a term that leaves some row less of its 1 - leverage only singles it out
NEW_SHARE = 1e-9  # a column with less of its own than this is already in the model


@dataclass(frozen=True, eq=False)
class Candidate:
    """A column that the model might be missing."""

    values: Vector
    symptom: str
    columns: tuple[str, ...] = ()
    offer: Callable[[], Remedy | None] = lambda: None  # few of the thousands tried are asked

    @lazy
    def remedy(self) -> Remedy | None:
        return self.offer()


@dataclass(frozen=True)
class Missed:
    candidate: Candidate
    gain: float
    f_statistic: float
    p_value: float


def curvature(trial: Trial) -> Finding:
    found = _missed_terms(trial)
    if not found:
        return Finding(Outcome.FINE, "No missing curve or interaction stands out.")
    # The fitted value often stands in for one feature, which is more use to name.
    named = (each for each in found if each.candidate.remedy and each.gain > 0.8 * found[0].gain)
    worst = next(named, found[0])
    close = [each.candidate.remedy for each in found if each.gain > worst.gain / 2]
    remedies = _log_of_feature(trial, worst) + tuple(dict.fromkeys(filter(None, close)))[:2]
    log = trial.log_remedy(_largest_gain)
    # A logarithm changes what every coefficient means, so it leads only when it is the whole cure.
    cures = log and trial.logged and not _missed_terms(trial.logged)
    remedies = log + remedies if cures else remedies + log
    text = f"{worst.candidate.symptom} That pattern is {worst.gain:.0%} of the squared error."
    return Finding(
        Outcome.PROBLEM,
        text,
        remedies,
        worst.candidate.columns,
        statistic=worst.f_statistic,
        p_value=worst.p_value,
    )


def _largest_gain(trial: Trial) -> float:
    return max((each.gain for each in _missed_terms(trial)), default=0.0)


def _missed_terms(trial: Trial) -> list[Missed]:
    """The candidates that clearly help, and by enough to matter. The most helpful is first."""
    if trial.is_perfect:
        return []
    tried = count()
    offers = zip(chain(_powers(trial), _interactions(trial), _overall(trial)), tried, strict=False)
    candidates = nlargest(SHORTLIST, (each for each, _ in offers), partial(_promise, trial))
    tests = next(tried)
    columns = np.array([each.values for each in candidates]) * trial.roots
    lengths = np.einsum("ij,ij->i", columns, columns)
    own = lengths - np.sum(trial.span.coordinates(columns) ** 2, axis=1)
    own[own <= NEW_SHARE * lengths] = np.inf
    gains = (columns @ trial.residuals) ** 2 / own / trial.sum_of_squares

    found = []
    for index in np.argsort(-gains.round(9), kind="stable")[:TESTED_CANDIDATES]:
        if gains[index] >= SMALLEST_GAIN:
            f_statistic, p_value = _test_addition(trial, candidates[index].values)
            if p_value * tests < SIGNIFICANCE:
                found.append(Missed(candidates[index], float(gains[index]), f_statistic, p_value))
    return found


def _promise(trial: Trial, candidate: Candidate) -> float:
    """A quick lower bound on its gain, which ignores how much of it the model has already."""
    column = candidate.values * trial.roots
    return float((column @ trial.residuals) ** 2 / (column @ column or 1))


def _test_addition(trial: Trial, values: Vector) -> tuple[float, float]:
    """F and p for one more column: the weaker of the classical test and the HC3 one.

    Unequal variance or a single wild row would pass the first, and a few lucky rows the second.
    """
    direction = trial.unexplained(values)
    direction /= np.linalg.norm(direction)
    effect, df = direction @ trial.residuals, trial.residual_df - 1
    residuals = trial.residuals - effect * direction
    leverage = trial.leverage + direction**2
    free = trial.free
    if (1 - leverage < LEAST_FREEDOM * (1 - trial.leverage))[free].any():
        return 0.0, 1.0
    robust = np.sum((direction * residuals)[free] ** 2 / (1 - leverage[free]) ** 2)
    with np.errstate(divide="ignore"):
        f_statistic = float(effect**2 / np.maximum(residuals @ residuals / df, robust))
    return f_statistic, float(scipy.special.fdtrc(1, df, f_statistic))


def _powers(trial: Trial) -> Iterator[Candidate]:
    """The next two powers of each quantity, since a square alone would miss an S."""
    spec = trial.design.spec
    for variable in trial.design.encoding.variables:
        if variable.level is not None or variable.is_curve:
            continue
        name, values = variable.feature.name, _values(trial, variable)
        degree = spec.degree_of(name)
        power = values**degree
        for higher in range(degree + 1, min(degree + 2, limits.DEGREE) + 1):
            power = power * values
            offer = partial(_higher_degree, trial, name, higher)
            yield Candidate(power, f"The residuals bend with {name}.", (name,), offer)


def _higher_degree(trial: Trial, name: str, degree: int) -> Remedy | None:
    spec = trial.design.spec
    label = {2: "the square", 3: "the cube"}.get(degree, f"power {degree}")
    remedy = Remedy(f"Add {label} of {name}", spec.with_degree(name, degree))
    if df := dict(spec.splines).get(name):
        more = min(df + 2, limits.DEGREE)
        remedy = Remedy(f"Let the curve of {name} bend more", spec.with_degree(name, more))
    is_new = remedy.spec != spec
    return remedy if is_new and _has_room(trial, degree - spec.degree_of(name)) else None


def _interactions(trial: Trial) -> Iterator[Candidate]:
    design, spec = trial.design, trial.design.spec
    strengths = np.abs(trial.result.standardised_slopes)
    terms = [design.encoding.terms[index] for index in np.argsort(-strengths)]
    strongest = [term.factors[0] for term in terms if term.is_first_order]
    strongest = [each for each in strongest if each.feature.part != BLANK][:PAIRED_TERMS]
    strongest.sort(key=lambda variable: variable.level is not None)
    present = {frozenset(pair) for pair in spec.interactions}
    values = {variable: _values(trial, variable) for variable in strongest}
    for first, second in combinations(strongest, 2):
        pair = (first.feature.name, second.feature.name)
        if pair[0] != pair[1] and frozenset(pair) not in present:
            yield Candidate(
                values[first] * values[second],
                f"How {spec.target} goes with {pair[0]} depends on {pair[1]}, "
                "which the model ignores.",
                pair,
                partial(_interaction, trial, first.feature, second.feature),
            )


def _interaction(trial: Trial, first: Feature, second: Feature) -> Remedy | None:
    width = max(len(first.levels) - 1, 1) * max(len(second.levels) - 1, 1)
    if width > WIDEST_INTERACTION or not _has_room(trial, width):
        return None
    remedied = trial.design.spec.adding("interactions", (first.name, second.name))
    return Remedy(f"Add the interaction {first.name} × {second.name}", remedied)


def _overall(trial: Trial) -> Iterator[Candidate]:
    """A missing intercept, and Ramsey's RESET: a bend that belongs to no one feature."""
    spec = trial.design.spec
    if not spec.intercept:
        offer = partial(Remedy, "Add an intercept", replace(spec, intercept=True))
        yield Candidate(np.ones(len(trial.y)), "The data do not pass through zero.", (), offer)
    yield Candidate(_scaled(trial, trial.fitted) ** 2, "The residuals bend with the fitted value.")


def _log_of_feature(trial: Trial, missed: Missed) -> tuple[Remedy, ...]:
    """A feature's logarithm in its place, if that does as well as one more power would."""
    spec = trial.design.spec
    if len(missed.candidate.columns) != 1:
        return ()
    (name,) = missed.candidate.columns
    own = trial.design.encoding.involving(name)
    if len(own) > 1 or not trial.can_log(name):
        return ()
    X = np.array(trial.X)
    X[:, own[0]] = np.log(trial.design.training.columns[name][trial.rows])
    if replace(trial, X=X).sum_of_squares > (1 - missed.gain) * trial.sum_of_squares:
        return ()
    return (Remedy(f"Use the logarithm of {name}", spec.adding("logged", name)),)


def _values(trial: Trial, variable: Variable) -> Vector:
    values = variable.evaluate(trial.design.training.columns[variable.feature.name][trial.rows])
    return values.astype(float) if variable.level is not None else _scaled(trial, values)


def _scaled(trial: Trial, values: Vector) -> Vector:
    """Centred as the model would centre it, and of a size whose powers cannot overflow."""
    centred = values - values.mean() if trial.design.spec.intercept else values
    return centred / (np.abs(centred).max() or 1.0)


def _has_room(trial: Trial, more: int) -> bool:
    rows, terms = trial.design.training.X.shape
    return bool(terms + more <= min(limits.TERMS, limits.DESIGN_CELLS // rows, rows - 2))


CURVATURE = CheckKind(
    "curvature",
    "Curvature",
    "The model misses a pattern",
    "A residual is the actual value less the fitted one. If the model has the right shape, they "
    "scatter around zero and the line of their averages is flat.",
    curvature,
    why_skip=Trial.why_no_noise,
)
