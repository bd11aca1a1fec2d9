"""The path from the user's model to a better one, with an honest error at every point.

One search reads all the rows and gives the models. Others make their own changes in step with it,
each on part of the rows, and the rows that they leave out give the errors. Every search stops by
its own rule, so those rows choose nothing, except to turn down a path that ends worse.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from mlr_app.analysis.design.features import POOLED_LEVEL
from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.improve.fit import EXACT
from mlr_app.analysis.improve.folds import deal_folds
from mlr_app.analysis.improve.formula import Formula
from mlr_app.analysis.improve.labels import describe_change, describe_preparation
from mlr_app.analysis.improve.search import search
from mlr_app.analysis.improve.space import Space
from mlr_app.reading import Table
from mlr_core import Vector

START = "The model as it was"
FEWEST_ROWS = 20
TIE, WIDEST_TIE = 0.01, 0.05  # of the error: always a tie, and one if it could well be chance
TIED, CLEAR = 1.0, 2.0  # standard errors
BATCHES = 20  # neighbouring rows may err alike, so a standard error comes from runs of them


class Lead(NamedTuple):
    given: float = 0.0
    prepared: float = 0.0
    average: float = 0.0


@dataclass(frozen=True)
class Step:
    """A point on the path."""

    change: str
    spec: Spec = field(repr=False)
    size: int  # its features and interactions
    rmse: float  # on unseen rows, in the target's own units
    # How many standard errors its squared error lies below that of the user's model, of the same
    # with its gaps filled and labels pooled, and of the target's mean alone.
    lead: Lead = field(repr=False)


@dataclass(frozen=True)
class Path:
    steps: tuple[Step, ...]  # the first is the user's model
    is_finished: bool
    prepared: int = 0  # the step from which every new row gets a prediction
    average_rmse: float = np.nan  # of the target's mean alone
    rows: int = 0
    rows_searched: int = 0
    rows_tested: int = 0
    clock: str | None = None  # the column by which the tested rows are the later ones
    leaks: tuple[str, ...] = ()

    @property
    def chosen(self) -> int:
        """The end of the path, unless it predicts worse than the start. Ties go to the smaller."""
        first, last = self.steps[self.prepared], self.steps[-1]
        tie = WIDEST_TIE if last.lead.prepared > -TIED else TIE
        wins = last.rmse <= first.rmse * (1 + tie * (last.size < first.size))
        return len(self.steps) - 1 if wins else self.prepared

    @property
    def gain(self) -> float:
        """The share by which the error falls: zero unless it is more than chance explains."""
        step = self.steps[self.chosen]
        if min(step.lead.given, step.lead.average) <= CLEAR:
            return 0.0
        gain = 1 - step.rmse / self.steps[0].rmse
        return gain if gain > TIE else 0.0


def walk(table: Table, spec: Spec) -> Iterator[Path]:
    """The path so far, after each change. Any of them can be used, so the walk can be left."""
    space = Space(table, spec)
    sample, given = space.sample, space.given
    if len(sample) < FEWEST_ROWS or sample.y.min() == sample.y.max():
        yield Path((Step(START, spec, given.size, np.nan, Lead()),), True)
        return

    folds = deal_folds(space)
    tested = np.concatenate([fold.tested for fold in folds])

    def squares(predictions: list[Vector]) -> Vector:
        misses: Vector = (sample.y[tested] - np.concatenate(predictions)) * sample.roots[tested]
        return misses**2 * bool(np.mean(misses**2) > EXACT * sample.y.var())  # or it is rounding

    def rmse(errors: Vector) -> float:
        return float(np.sqrt(errors.sum() / np.sum(sample.roots[tested] ** 2)))

    def step(change: str, formula: Formula, spec: Spec) -> Step:
        errors = squares([fold.predictions for fold in folds])
        lead = Lead(*(_lead(errors, others) for others in (as_given, as_prepared, of_average)))
        return Step(change, spec, formula.size, rmse(errors), lead)

    as_given = as_prepared = squares([fold.predictions for fold in folds])
    of_average = squares([fold.average() for fold in folds])

    # To be ready for gaps and new labels is a change only if this table has gaps or rare labels.
    ready = replace(sample.spec, pooled=tuple(f.name for f in space.start.forms if f.pooled))
    preparation = describe_preparation(*_prepared_columns(space))
    steps = [step(START, given, spec if preparation else ready)]
    if preparation:
        for fold in folds:
            fold.prepare()
        as_prepared = squares([fold.predictions for fold in folds])
        steps.append(step(preparation, space.start, ready))
    rows = sample.rows_to_fit, len(sample), len(tested)
    facts = len(steps) - 1, rmse(of_average), *rows, space.clock, tuple(space.leaks)
    yield Path(tuple(steps), False, *facts)

    formulas = (fit.formula for fit in search(space, np.arange(len(sample))))
    before, formula = space.start, next(formulas, None)
    while formula:
        following = next(formulas, None)
        for fold in folds:
            while fold.advance() and not following:
                pass  # the last point is where each search ends of its own accord
        change = describe_change(before, formula, spec.target)
        steps.append(step(change, formula, space.spec_of(formula)))
        before, formula = formula, following
        if formula:
            yield Path(tuple(steps), False, *facts)
    yield Path(tuple(steps), True, *facts)


def _prepared_columns(space: Space) -> tuple[list[str], list[str]]:
    """Those whose gaps cost the user's model rows, and those whose rare labels it keeps apart."""
    table, spec = space.table, space.spec
    gappy = [name for name in spec.inputs if not spec.fill_gaps and table.frame[name].hasnans]
    pooled = (form for form in space.start.forms if form not in space.given.forms)
    return gappy, [f.name for f in pooled if POOLED_LEVEL in space.sample.input(f).feature.levels]


def _lead(errors: Vector, others: Vector) -> float:
    """By how many standard errors these squared errors are lower than the others."""
    differences = (others - errors) / (others.mean() + errors.mean() or 1.0)
    falls = np.array(
        [each.mean() for each in np.array_split(differences, min(BATCHES, len(errors)))]
    )
    return float(falls.mean() / (falls.std(ddof=1) or np.inf) * np.sqrt(len(falls)))
