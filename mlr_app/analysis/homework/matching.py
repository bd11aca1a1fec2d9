"""Which guess, and which reading of a student's numbers, explain each other best.

A pair scores the digits that agree, less its surprise, so that a far-fetched explanation has to
account for more digits than chance would.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mlr_app.analysis.homework.pasted import Reading
from mlr_app.analysis.homework.slips import Guess, follow, guesses
from mlr_core import Descent, Matrix, Problem
from mlr_core.inputs import Indices, Mask

COST, EARLIER_COST, FIRST_COEFFICIENT = range(3)  # the tracks that `follow` returns
SINGLE_PRECISION = 1e-5  # what a loop in 32 bits may have drifted by
FIRST_ROWS = 4  # every guess is tried on these, and the best on the rest
FINALISTS = 100
WORK_BUDGET = 4e7  # in multiplications, for the likeliest reading; the others get less
PASTED_START_SURPRISE = 2.0


@dataclass(frozen=True, eq=False)
class Match:
    reading: Reading
    guess: Guess
    score: float
    columns: Indices  # of the reading: those that were compared
    tracks: Indices  # what each of them was taken to be
    expected: Matrix  # rows x columns
    agrees: Mask

    @property
    def rows_agreed(self) -> int:
        return int(np.logical_and.accumulate(self.agrees.all(axis=1)).sum())

    @property
    def is_whole(self) -> bool:
        return bool(self.agrees.all())

    @property
    def surprise(self) -> float:
        return self.reading.surprise + self.guess.surprise


def best_match(descent: Descent, problem: Problem, rate: float, readings: list[Reading]) -> Match:
    runs, best = guesses(descent, problem, rate), None
    for place, reading in enumerate(readings, start=1):
        tried = runs + _from_first_row(runs, reading)
        if best and best.is_whole and reading.values.size <= best.reading.values.size:
            # With no more digits to explain, only a likelier pair can do better.
            tried = [run for run in tried if run.surprise + reading.surprise < best.surprise]
        if tried:
            tried.sort(key=lambda run: run.surprise)
            with np.errstate(all="ignore"):  # many of the runs diverge
                rank = partial(_ranked, descent, problem, WORK_BUDGET / place)
                leaders = rank(tried, _head(reading))
                found = [replace(each, reading=reading) for each in leaders if not each.is_whole]
                if finalists := [each.guess for each in leaders if each.is_whole]:
                    found += rank(finalists, reading)
            best = max([best, *found] if best else found, key=lambda each: each.score)
    assert best
    return best


def _from_first_row(runs: list[Guess], reading: Reading) -> list[Guess]:
    """A run may start anywhere, as at random, if its step 0 was pasted."""
    count, usual = len(runs[0].start), _usual_tracks(reading, len(runs[0].start))
    start = reading.values[0, usual >= FIRST_COEFFICIENT][:count]
    if reading.steps[0] or len(reading.steps) < 2 or len(start) < count or not start.any():
        return []
    return [
        run._replace(surprise=run.surprise + PASTED_START_SURPRISE, start=each, is_pasted=True)
        for each in dict.fromkeys([tuple(start.tolist()), tuple(np.roll(start, 1).tolist())])
        for run in runs
        if run.start == runs[0].start
    ]


def _head(reading: Reading) -> Reading:
    parts = ("values", "rounding", "steps")
    return replace(reading, **{part: getattr(reading, part)[:FIRST_ROWS] for part in parts})


def _ranked(
    descent: Descent, problem: Problem, budget: float, runs: list[Guess], reading: Reading
) -> list[Match]:
    """The best of as many runs as there is time for, best first."""
    count, values = len(runs[0].start) + 1, reading.values
    work = (reading.steps[-1] + 30) * count**2 / 10 + values.size * 10 + values.shape[1] * count**2
    runs = runs[: max(int(budget / work), FINALISTS // 4)]
    followed = follow(descent, problem, runs, reading.steps)

    noise = SINGLE_PRECISION * np.abs(values) + 1e-12 * np.abs(values).max()
    allowed = np.tile(reading.rounding + noise, (len(runs), 1, 1))
    is_pasted = np.array([run.is_pasted for run in runs])
    allowed[is_pasted] += _drift(reading, count - 1)

    columns, tracks = _pair_up(reading, followed[:, :FIRST_ROWS], allowed[:, :FIRST_ROWS])
    expected = np.take_along_axis(followed, tracks[:, None], axis=2)
    allowed = np.take_along_axis(allowed, columns[:, None], axis=2)
    given = values.T[columns].swapaxes(1, 2)
    agrees = np.abs(given - expected) <= allowed
    digits = np.log10(np.maximum(np.abs(given) / allowed / 2, 1)).sum(axis=2)
    digits[is_pasted, 0] = 0  # it agrees with itself
    scores = (digits * np.logical_and.accumulate(agrees.all(axis=2), axis=1)).sum(axis=1)
    scores -= [run.surprise + reading.surprise for run in runs]
    return [
        Match(reading, runs[at], scores[at], columns[at], tracks[at], expected[at], agrees[at])
        for at in np.argsort(-scores, kind="stable")[:FINALISTS]
    ]


def _drift(reading: Reading, count: int) -> Matrix:
    """How far the rounding of a pasted start may move the later numbers."""
    is_coefficient = _usual_tracks(reading, count) >= FIRST_COEFFICIENT
    shift = np.linalg.norm(reading.rounding[0, is_coefficient])
    return np.where(is_coefficient, shift, 3 * shift * np.sqrt(np.abs(reading.values)))


def _pair_up(reading: Reading, followed: Matrix, allowed: Matrix) -> tuple[Indices, Indices]:
    """For each run, columns and the tracks that they follow, so that any order of them will do."""
    values, count = reading.values[:FIRST_ROWS], followed.shape[2] - FIRST_COEFFICIENT
    agrees = np.abs(values[..., None] - followed[:, :, None]) <= allowed[..., None]
    is_usual = _usual_tracks(reading, count)[:, None] == np.arange(followed.shape[2])
    likeness = np.logical_and.accumulate(agrees, axis=1).sum(axis=1) + is_usual / 2
    runs, pairs = np.arange(len(followed)), []
    for _ in range(min(values.shape[1], count + 1)):
        column, track = np.divmod(likeness.reshape(len(runs), -1).argmax(axis=1), count + 2)
        likeness[runs, column] = likeness[runs, :, track] = -1
        likeness[track < FIRST_COEFFICIENT, :, :FIRST_COEFFICIENT] = -1  # there is one cost
        pairs.append((column, track))
    columns, tracks = np.array(pairs).transpose(1, 2, 0)
    return columns, tracks


def _usual_tracks(reading: Reading, count: int) -> Indices:
    """What the columns are likely to be: a cost, first or last, and the last coefficients."""
    first, width = reading.values[0], reading.values.shape[1]
    has_cost = width == 1 or width > count
    tracks = FIRST_COEFFICIENT + max(count - width, 0) + np.arange(width - has_cost)
    is_last = width == count + 1 and first[-1] > abs(first[0])
    return np.insert(tracks, len(tracks) * is_last, COST) if has_cost else tracks
