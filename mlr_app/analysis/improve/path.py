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
from mlr_app.analysis.improve.fit import EXACT, READABLE_SIZE
from mlr_app.analysis.improve.folds import Fold, deal_folds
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
    """By how many standard errors a model's squared error is lower than that of three others."""

    given: float = 0.0  # the user's model
    prepared: float = 0.0  # the same, with its gaps filled and its labels pooled
    average: float = 0.0  # the target's mean alone


@dataclass(frozen=True)
class Step:
    """A point on the path."""

    change: str
    spec: Spec = field(repr=False)
    size: int  # its features and interactions
    rmse: float  # on unseen rows, in the target's own units
    lead: Lead = field(repr=False)


@dataclass(frozen=True)
class SearchPath:
    steps: tuple[Step, ...]  # the first is the user's model
    is_finished: bool = False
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
        is_close = last.rmse <= (1 + WIDEST_TIE) * first.rmse
        is_cut = last.size <= READABLE_SIZE < first.size
        could_be_chance = last.lead.prepared > -TIED and (is_close or is_cut)
        is_tie = could_be_chance or last.rmse <= (1 + TIE) * first.rmse
        wins = last.rmse <= first.rmse or (is_tie and last.size < first.size)
        return len(self.steps) - 1 if wins else self.prepared

    @property
    def gain(self) -> float:
        """The share by which the error falls: zero unless it is more than chance explains."""
        step = self.steps[self.chosen]
        if min(step.lead.given, step.lead.average) <= CLEAR:
            return 0.0
        gain = 1 - step.rmse / self.steps[0].rmse
        return gain if gain > TIE else 0.0


@dataclass(eq=False)
class Scorer:
    """Turns what the folds now predict into a step."""

    space: Space
    folds: list[Fold]

    def __post_init__(self) -> None:
        self.tested = np.concatenate([fold.tested for fold in self.folds])
        self.of_average = self._squares([fold.average() for fold in self.folds])
        self.as_given = self.as_prepared = self._squares([fold.predictions for fold in self.folds])

    def prepare(self) -> None:
        for fold in self.folds:
            fold.prepare()
        self.as_prepared = self._squares([fold.predictions for fold in self.folds])

    def advance(self, *, to_the_end: bool) -> None:
        for fold in self.folds:
            while fold.advance() and to_the_end:
                pass

    def step(self, change: str, formula: Formula, spec: Spec) -> Step:
        squares = self._squares([fold.predictions for fold in self.folds])
        others = self.as_given, self.as_prepared, self.of_average
        lead = Lead(*(_lead(squares, each) for each in others))
        return Step(change, spec, formula.size, self.rmse(squares), lead)

    def rmse(self, squares: Vector) -> float:
        return float(np.sqrt(squares.sum() / np.sum(self.space.sample.roots[self.tested] ** 2)))

    def _squares(self, predictions: list[Vector]) -> Vector:
        y, roots = self.space.sample.y, self.space.sample.roots
        squares: Vector = ((y[self.tested] - np.concatenate(predictions)) * roots[self.tested]) ** 2
        is_rounding = squares.mean() <= EXACT * y.var()
        return 0 * squares if is_rounding else squares


def walk(table: Table, spec: Spec) -> Iterator[SearchPath]:
    """The path so far, after each change. Any of them can be used, so the walk can be left."""
    space = Space(table, spec)
    sample = space.sample
    if len(sample) < FEWEST_ROWS or sample.y.min() == sample.y.max():
        yield SearchPath((Step(START, spec, space.given.size, np.nan, Lead()),), is_finished=True)
        return
    scorer = Scorer(space, deal_folds(space))
    steps = _first_steps(scorer)
    path = SearchPath(
        steps,
        prepared=len(steps) - 1,
        average_rmse=scorer.rmse(scorer.of_average),
        rows=sample.rows_to_fit,
        rows_searched=len(sample),
        rows_tested=len(scorer.tested),
        clock=space.clock,
        leaks=tuple(space.leaks),
    )
    yield path

    fits, before = search(space, np.arange(len(sample))), space.start
    fit = next(fits, None)
    while fit:
        following = next(fits, None)
        scorer.advance(to_the_end=not following)  # the last point is where each search stops itself
        step = scorer.step(describe_change(before, fit.formula, spec.target), fit.formula, fit.spec)
        path, before, fit = replace(path, steps=(*path.steps, step)), fit.formula, following
        if fit:
            yield path
    yield replace(path, is_finished=True)


def _first_steps(scorer: Scorer) -> tuple[Step, ...]:
    """To be ready for gaps and new labels is a change only if the table has gaps or rare labels."""
    space = scorer.space
    ready = replace(space.sample.spec, pooled=tuple(f.name for f in space.start.forms if f.pooled))
    if not (preparation := describe_preparation(*_prepared_columns(space))):
        return (scorer.step(START, space.given, ready),)
    start = scorer.step(START, space.given, space.spec)
    scorer.prepare()
    return start, scorer.step(preparation, space.start, ready)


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
