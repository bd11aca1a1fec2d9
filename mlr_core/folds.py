"""Seeded splits of the rows."""

from dataclasses import dataclass

import numpy as np

from mlr_core.inputs import FitError, Indices, Vector, require_number, require_whole
from mlr_core.problem import Problem
from mlr_core.summary import Summary
from mlr_core.threads import map_folds


def hold_out(count: int, fraction: float, seed: int = 0) -> tuple[Indices, Indices]:
    """Split rows at random into a training part and a test part.

    Parameters
    ----------
    count : int
        The number of rows.
    fraction : float
        The part to hold out, in [0, 1). Any fraction above 0 tests at least one row.
    seed : int, default 0

    Returns
    -------
    train, test : ndarray of int
        Sorted indices.
    """
    require_whole(count, "The number of rows", 1)
    require_number(fraction, "The held-out fraction", "[0, 1)")
    require_whole(seed, "The seed", 0)
    size = max(round(count * fraction), int(fraction > 0))
    if size >= count:
        raise FitError("That would leave no rows to train on. Hold out a smaller fraction.")
    held = np.zeros(count, dtype=bool)
    held[np.random.default_rng(seed).choice(count, size, replace=False, shuffle=False)] = True
    return np.flatnonzero(~held), np.flatnonzero(held)


def deal(count: int, folds: int, seed: int) -> Indices:
    """Each row's fold."""
    require_whole(folds, "The number of folds", 2)
    require_whole(seed, "The seed", 0)
    if count < 3:
        raise FitError("Cross-validation needs at least 3 rows. Add rows.")
    # Single bytes stay in the cache while they are shuffled and searched.
    turns = np.arange(min(folds, count), dtype=np.min_scalar_type(folds))
    return np.random.default_rng(seed).permutation(np.tile(turns, count // len(turns) + 1)[:count])


@dataclass(frozen=True, eq=False)
class Folds:
    """The rows dealt at random into folds of equal size, and the summary of each."""

    labels: Indices
    summaries: list[Summary]

    @classmethod
    def of(cls, problem: Problem, folds: int, seed: int) -> "Folds":
        return cls.labelled(problem, deal(problem.summary.count, folds, seed))

    @classmethod
    def labelled(cls, problem: Problem, labels: Indices) -> "Folds":
        """Given each row's fold, numbered from 0."""
        rows = [np.flatnonzero(labels == fold) for fold in range(int(labels.max()) + 1)]
        return cls(labels, map_folds(problem.summarise, rows, len(problem.centre)))

    def training(self, fold: int) -> Summary:
        """The summary of all other folds. Adding them cannot cancel, as subtracting one could."""
        return Summary.pooled(self.summaries[:fold] + self.summaries[fold + 1 :])

    @property
    def shares(self) -> Vector:
        """Each fold's part of the total weight."""
        total = sum(summary.total_weight for summary in self.summaries)
        return np.array([summary.total_weight / total for summary in self.summaries])
