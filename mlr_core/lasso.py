"""Minimise `b @ hessian @ b / 2 - correlations @ b + threshold * |b|_1`, at falling thresholds."""

from collections.abc import Iterator

import numpy as np

from mlr_core.inputs import EPSILON, Indices, Matrix, Vector

BLOCK_ROUNDS = 8  # exchanging many slopes at once is quick but can cycle; one at a time cannot
MOST_ROUNDS = 100
WIDE = 200  # columns: with fewer, a solve at each penalty is quick
SLOWEST_PACE = 0.7  # the share of its gap that a step leaves: beyond it, the solves are quicker
LARGEST_INVERSE = 1e8  # a pivot with a larger inverse would ruin the tableau's digits


def active_set(
    hessian: Matrix, correlations: Vector, threshold: float, start: Vector, tolerance: float
) -> tuple[Vector, bool]:
    """The minimum, and whether its optimality conditions hold to the tolerance.

    With the signs fixed this is a quadratic. Walk towards its minimum, dropping any slope that
    reaches zero on the way; once there, admit the slopes whose gradient beats the threshold. Every
    move lowers the objective, and unlike coordinate descent it is not slowed by collinearity.
    """
    slopes, signs = start.copy(), np.sign(start)
    for _ in range(100 + 20 * len(correlations)):
        downhill = correlations - hessian @ slopes
        slack = tolerance + 8 * EPSILON * np.abs(slopes).sum()
        active = signs.nonzero()[0]
        unbalanced = downhill[active] - threshold * signs[active]
        if np.abs(unbalanced).max(initial=0) <= slack:
            entering = (np.abs(downhill) > threshold + slack) & (signs == 0)
            if not entering.any():
                return slopes, True
            signs[entering] = np.sign(downhill[entering])
            continue
        block = hessian[active][:, active]
        # Between dependent columns this sends the step far along the flat valley, to a zero.
        block.flat[:: len(active) + 1] *= 1 + 1e-13
        step = np.linalg.solve(block, unbalanced)
        crossing = (slopes[active] + step) * signs[active] < 0
        if crossing.any():
            reach = -slopes[active[crossing]] / step[crossing]
            slopes[active] += reach.min() * step
            leaving = active[crossing][reach == reach.min()]
            slopes[leaving] = signs[leaving] = 0
        else:
            slopes[active] += step
    return slopes, False


def pivoted_path(hessian: Matrix, correlations: Vector, thresholds: Vector) -> Iterator[Vector]:
    """The minimum at each threshold in turn, for about the cost of one inversion in all.

    This is block principal pivoting: exchange the slopes that break the optimality conditions
    until none does. Rounding builds up, so check the results. It ends early at dependent columns.
    """
    tableau = _Tableau(hessian, correlations)
    for threshold in thresholds.tolist():
        for rounds in range(MOST_ROUNDS):
            signs = tableau.signs
            values = tableau.sides[0] - threshold * tableau.sides[1]
            wrong = np.where(signs, values * signs < 0, np.abs(values) > threshold * (1 + 1e-12))
            pivots = wrong.nonzero()[0]
            if not len(pivots):
                yield np.where(signs, values, 0)
                break
            pivots = pivots if rounds < BLOCK_ROUNDS else pivots[-1:]
            if not tableau.exchange(pivots, np.where(signs, 0, np.sign(values))[pivots]):
                return
        else:
            return


def proximal_path(
    gram: Matrix, correlations: Vector, thresholds: Vector, ridges: Vector, tolerance: float
) -> Iterator[Vector]:
    """The minimum at each threshold and ridge in turn, by soft-thresholded heavy-ball steps.

    One matrix product moves them all, which beats a solve for each where the columns are many and
    not too collinear. It ends at the first that has not settled, so check the results.
    """
    if len(gram) < WIDE:
        return
    least, most = np.sqrt(np.abs(np.linalg.eigvalsh(gram)[[0, -1], None] + ridges))
    rates, pace = 4 / (most + least) ** 2, (most - least) / (most + least)
    rows = np.flatnonzero(pace <= SLOWEST_PACE)
    slopes, before = np.zeros((2, len(thresholds), len(gram)))
    unsettled = np.ones(len(thresholds), dtype=bool)
    for _ in range(MOST_ROUNDS):
        now, rate = slopes[rows], rates[rows, None]
        ahead = now + rate * (correlations - now @ gram - ridges[rows, None] * now)
        ahead += pace[rows, None] ** 2 * (now - before[rows])
        reach = rate * thresholds[rows, None]
        before[rows], slopes[rows] = now, ahead - ahead.clip(-reach, reach)
        unsettled[rows] = (np.abs(slopes[rows] - now) > rate * tolerance / 4).any(axis=1)
        if not len(rows := rows[unsettled[rows]]):
            break
    yield from slopes[~np.logical_or.accumulate(unsettled)]


class _Tableau:
    """The Hessian under Goodnight's sweep operator, swept on the slopes whose sign is not 0.

    `sides` holds the correlations and the signs, swept alike. `sides[0] - threshold * sides[1]`
    is then the value of each active slope, and the downhill gradient of each other one.
    """

    def __init__(self, hessian: Matrix, correlations: Vector) -> None:
        self.signs = np.zeros(len(hessian))
        self.sides = np.array([correlations, self.signs])
        # The tableau is `base - left.T @ right`: few of its rows are ever needed, so updates wait.
        self._base, self._waiting = hessian, 0
        self._left, self._right = np.empty((2, *hessian.shape))

    def exchange(self, pivots: Indices, signs: Vector) -> bool:
        """Admit these slopes with these signs, or drop those given 0. False if that is singular."""
        count, waiting = len(pivots), self._waiting
        if waiting + count > len(self._left):
            self._base, waiting = self._base - self._left[:waiting].T @ self._right[:waiting], 0
        own, leaving = (np.arange(count), pivots), signs == 0
        rows = self._base[pivots] - self._left[:waiting, pivots].T @ self._right[:waiting]
        rows[own] -= 2 * leaving  # what the product leaves out of a swept row's diagonal
        try:
            inverse = np.linalg.inv(rows[:, pivots])
        except np.linalg.LinAlgError:
            return False
        rows[own] += 2 * leaving - 1
        added = slice(waiting, waiting + count)
        self._left[added], self._right[added], self._waiting = rows, inverse @ rows, added.stop
        self.sides[1, pivots] += signs
        self.sides -= self.sides[:, pivots] @ self._right[added]
        self.sides[1, pivots] -= self.signs[pivots]
        self.signs[pivots] = signs
        return bool(np.abs(inverse).max() < LARGEST_INVERSE)
