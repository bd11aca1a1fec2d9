"""Minimise `b @ (gram + ridge) @ b / 2 - correlations @ b + threshold * |b|_1`, along a path.

A quick method that suits the number of columns guesses each minimum. Whatever guess then fails the
optimality conditions, or is missing, is left to `active_set`, which is slow and sure.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from mlr_core.inputs import EPSILON, Indices, Mask, Matrix, Vector

BLOCK_ROUNDS = 8  # exchanging many slopes at once is quick but can cycle; one at a time cannot
MOST_ROUNDS, MOST_STEPS = 100, 700
NARROW, WIDE = 16, 200  # columns
SLOWEST_PACE = 0.95  # the share of its gap that a step leaves: beyond it, the solves are quicker
LARGEST_INVERSE = 1e8  # a pivot with a larger inverse would ruin the tableau's digits
NUDGE = 1e-13  # between dependent columns, sends a step far along the flat valley, to a zero


def solve_path(
    gram: Matrix, correlations: Vector, thresholds: Vector, ridges: Vector, tolerance: float
) -> tuple[Matrix, bool]:
    """The slopes at each of the falling thresholds, and whether the last are optimal."""
    quick: Iterable[Vector] = ()
    if len(gram) <= NARROW:
        quick = stacked_path(gram, correlations, thresholds, ridges)
    elif not ridges.any():  # only then is the Hessian the same throughout, as pivoting needs
        quick = pivoted_path(gram, correlations, thresholds)
    elif len(gram) >= WIDE:
        quick = proximal_path(gram, correlations, thresholds, ridges, tolerance)
    slopes, guessed = np.zeros((len(thresholds), len(gram))), 0
    for guessed, guess in enumerate(quick, 1):
        slopes[guessed - 1] = guess

    downhill = correlations - slopes @ gram - ridges[:, None] * slopes
    breaches = _breaches(slopes, np.sign(slopes), downhill, thresholds[:, None], tolerance)
    optimal = np.asarray(~breaches.any(axis=1))
    hessian = gram.copy()
    for i in np.flatnonzero(~optimal).tolist():
        np.fill_diagonal(hessian, gram.diagonal() + ridges[i])
        start = slopes[i if i < guessed else max(i - 1, 0)]
        slopes[i], optimal[i] = active_set(hessian, correlations, thresholds[i], start, tolerance)
    return slopes, bool(optimal[-1])


def _breaches(
    slopes: Vector, signs: Vector, downhill: Vector, threshold: float | Vector, tolerance: float
) -> Mask:
    """Where the penalty does not balance an active slope's gradient, or hold another at zero."""
    slack = tolerance + 8 * EPSILON * np.abs(slopes).sum(axis=-1, keepdims=True)
    held: Mask = np.abs(downhill - threshold * signs) <= slack + threshold * (signs == 0)
    return ~held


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
        breaches = _breaches(slopes, signs, downhill, threshold, tolerance)
        active = signs.nonzero()[0]
        if not breaches[active].any():
            if not breaches.any():
                return slopes, True
            signs[breaches] = np.sign(downhill[breaches])
            continue
        block = hessian[active][:, active]
        block.flat[:: len(active) + 1] *= 1 + NUDGE
        step = np.linalg.solve(block, downhill[active] - threshold * signs[active])
        crossing = (slopes[active] + step) * signs[active] < 0
        if crossing.any():
            reach = -slopes[active[crossing]] / step[crossing]
            slopes[active] += reach.min() * step
            leaving = active[crossing][reach == reach.min()]
            slopes[leaving] = signs[leaving] = 0
        else:
            slopes[active] += step
    return slopes, False


def stacked_path(gram: Matrix, correlations: Vector, thresholds: Vector, ridges: Vector) -> Matrix:
    """Block principal pivoting at every threshold at once, up to the first that does not settle."""
    identity, limits = np.eye(len(gram)), thresholds[:, None]
    hessians = gram * (1 + NUDGE * identity) + ridges[:, None, None] * identity
    signs = np.sign(correlations) * (np.abs(correlations) > limits)
    for _ in range(BLOCK_ROUNDS):
        active = signs != 0
        blocks = np.where(active[:, None] & active[..., None], hessians, identity)
        slopes = _solve_each(blocks, active * correlations - limits * signs)
        downhill, before = correlations - slopes @ gram, signs
        entering = np.sign(downhill) * (np.abs(downhill) > limits)
        signs = np.where(active, signs * (slopes * signs > 0), entering)
        if not (unsettled := (signs != before).any(axis=1)).any():
            break
    slopes += _solve_each(blocks, NUDGE * gram.diagonal() * slopes)  # which undoes the nudge
    return slopes[~np.logical_or.accumulate(unsettled)]


def _solve_each(matrices: Matrix, sides: Matrix) -> Matrix:
    return np.asarray(np.linalg.solve(matrices, sides[..., None])[..., 0], np.float64)


def pivoted_path(hessian: Matrix, correlations: Vector, thresholds: Vector) -> Iterator[Vector]:
    """The minimum at each threshold in turn, for about the cost of one inversion in all.

    This is block principal pivoting: exchange the slopes that break the optimality conditions
    until none does. Rounding builds up, and it ends early at dependent columns.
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
    not too collinear. It ends at the first that has not settled.
    """
    least, most = np.sqrt(np.abs(np.linalg.eigvalsh(gram)[[0, -1], None] + ridges))
    rates, pace = 4 / (most + least) ** 2, (most - least) / (most + least)
    rows = np.flatnonzero(pace <= SLOWEST_PACE)
    slopes, before = np.zeros((2, len(thresholds), len(gram)))
    unsettled = np.ones(len(thresholds), dtype=bool)
    for _ in range(MOST_STEPS):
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
