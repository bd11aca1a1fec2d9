"""Seeded splits of the rows."""

import operator
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from mlr_core.inputs import FitError, Indices, Matrix, Vector, require_number, require_whole
from mlr_core.problem import Problem
from mlr_core.summary import Summary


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


@dataclass(frozen=True, eq=False)
class Folds:
    """The rows dealt at random into folds of equal size, and the summary of each."""

    labels: Indices
    summaries: list[Summary]

    @classmethod
    def of(cls, problem: Problem, folds: int, seed: int) -> "Folds":
        require_whole(folds, "The number of folds", 2)
        require_whole(seed, "The seed", 0)
        count = problem.summary.count
        if count < 3:
            raise FitError("Cross-validation needs at least 3 rows. Add rows.")
        # Single bytes stay in the cache while they are shuffled and searched.
        turns = np.arange(min(folds, count), dtype=np.min_scalar_type(folds))
        labels = np.random.default_rng(seed).permutation(
            np.tile(turns, count // len(turns) + 1)[:count]
        )
        parts = (take(problem, np.flatnonzero(labels == k)) for k in range(min(folds, count)))
        rounding = problem.summary.rounding
        return cls(labels, [replace(Summary.of(*part), rounding=rounding) for part in parts])

    def training(self, fold: int) -> Summary:
        """The summary of all other folds. Adding them cannot cancel, as subtracting one could."""
        return reduce(operator.add, self.summaries[:fold] + self.summaries[fold + 1 :])

    @property
    def shares(self) -> Vector:
        """Each fold's part of the total weight."""
        total = sum(summary.total_weight for summary in self.summaries)
        return np.array([summary.total_weight / total for summary in self.summaries])


def take(problem: Problem, indices: Indices) -> tuple[Matrix, Vector, Vector | None]:
    X, y, weights = problem.rows
    part = X.T.take(indices, axis=1).T if X.flags.f_contiguous else X.take(indices, axis=0)
    return part, y[indices], None if weights is None else weights[indices]
