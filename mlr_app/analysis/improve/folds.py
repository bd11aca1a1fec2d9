"""The same search, run on part of the rows and scored on rows that it never reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from mlr_app.analysis.improve.fit import Fit
from mlr_app.analysis.improve.search import search
from mlr_app.analysis.improve.space import Space
from mlr_app.reading import Kind
from mlr_core import Vector

FOLDS = 5
ENOUGH_TESTED = 2_000  # rows: more folds would add more to the time than to the precision
LATER_SHARES = (0.6, 0.8, 1.0)  # rows in time order are tested between these, from all before


@dataclass(eq=False)
class Fold:
    space: Space
    training: np.ndarray
    tested: np.ndarray
    fits: Iterator[Fit]
    predictions: Vector  # of the tested rows, by the model that its search has reached

    @classmethod
    def of(cls, space: Space, training: np.ndarray, tested: np.ndarray) -> Self:
        """It starts at the user's own model, which may not be fitted to rows with gaps."""
        frame, spec = space.sample.table.frame, space.spec
        complete = training[frame[list(spec.inputs)].notna().all(axis=1).to_numpy()[training]]
        fitted = training if spec.fill_gaps or not complete.size else complete
        predictions = Fit(space, fitted, space.given).predict(tested, spec.clamped)
        return cls(space, training, tested, search(space, training), predictions)

    def prepare(self) -> None:
        fit = Fit(self.space, self.training, self.space.start)
        self.predictions = fit.predict(self.tested, self.space.spec.clamped)

    def advance(self) -> bool:
        """Make one more change, if the search finds one."""
        fit = next(self.fits, None)
        if fit:
            self.predictions = fit.predict(self.tested, fit.clamped)
        return fit is not None

    def average(self) -> Vector:
        """What the target's mean alone predicts."""
        sample, rows = self.space.sample, self.training
        return np.full(
            len(self.tested), np.average(sample.y[rows], weights=sample.roots[rows] ** 2)
        )


def deal_folds(space: Space) -> list[Fold]:
    rows = len(space.sample)
    if space.clock:
        order = _in_time_order(space, space.clock)
        ends = [round(share * rows) for share in LATER_SHARES]
        splits = [(order[:start], order[start:end]) for start, end in pairwise(ends)]
    else:
        labels = _shuffled_labels(space)
        count = int(np.clip(np.ceil(FOLDS * ENOUGH_TESTED / rows), 1, labels.max() + 1))
        splits = [
            (np.flatnonzero(labels != at), np.flatnonzero(labels == at)) for at in range(count)
        ]
    return [Fold.of(space, *split) for split in splits]


def _in_time_order(space: Space, clock: str) -> np.ndarray:
    """A file may run from the newest row to the oldest."""
    times = space.sample.table.frame[clock].dropna()
    times = times.cat.codes if space.table.kinds[clock] is Kind.LABEL else times
    order = np.arange(len(space.sample))
    return order if times.is_monotonic_increasing else order[::-1]


def _shuffled_labels(space: Space) -> np.ndarray:
    """Each row's fold. The rows of a cluster are not independent, so they stay together."""
    groups = np.arange(len(space.sample))
    if cluster := space.spec.cluster:
        clusters = space.sample.table.frame[cluster].factorize()[0]
        groups = clusters if clusters.max() + 1 >= FOLDS else groups
    places = np.random.default_rng(space.spec.seed).permutation(int(groups.max()) + 1)
    return np.asarray(places[groups] % FOLDS)
