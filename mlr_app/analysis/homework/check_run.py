"""Check my run: what a student's own numbers say about the loop that printed them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlr_app import limits, phrases
from mlr_app.analysis.homework.matching import EARLIER_COST, FIRST_COEFFICIENT, Match, best_match
from mlr_app.analysis.homework.pasted import readings
from mlr_app.analysis.homework.slips import Slip
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.lab import history
from mlr_app.analysis.solvers.kinds import kind_of, make_solver, name_of
from mlr_app.analysis.solvers.settings import COST_NAMES, SCALING_NAMES
from mlr_app.errors import InputError
from mlr_app.memo import remembered
from mlr_core import Descent, Solver

SHOWN_DIGITS = 7


@dataclass(frozen=True, eq=False)
class Diagnosis:
    is_match: bool  # every pasted step is accounted for, if only by a slip
    text: str
    slips: tuple[Slip, ...]
    notes: tuple[str, ...]  # on how the numbers were taken
    parting: pd.DataFrame | None  # the first step that differs, side by side
    solver: Solver | None  # the student's convention, where it is not the one in use


@remembered()
def check_run(result: Result, text: str) -> Diagnosis:
    """Compare printed coefficients or costs with every convention and common slip."""
    descent, names = history.run_of(result)[0], history.moving_names(result)
    settings = history.settings_in_use(result)
    if "batch_size" in settings:
        raise InputError(
            "Random batches differ from one program to the next, so their steps cannot be "
            "compared. Choose another descent, or download this run as a NumPy script."
        )
    if len(names) > limits.CHECKED_COEFFICIENTS:
        raise InputError(
            f"A run can be checked with up to {limits.CHECKED_COEFFICIENTS} coefficients, and this "
            f"one has {len(names):,}. Try your loop on fewer features."
        )
    ways = readings(text, len(names), descent.iterations)
    if not ways:
        raise InputError(
            "There are no steps to check in that. Paste costs or coefficients, such as "
            '"step 1: cost 90.64, theta [1.402 0.407]".'
        )
    match = best_match(descent, result.design.problem, settings["learning_rate"], ways)
    is_telling = match.is_whole or match.rows_agreed > 1  # step 0 is alike in many runs
    return Diagnosis(
        is_match=match.is_whole,
        text=_verdict(match, descent),
        slips=match.guess.slips,
        notes=_notes(match, names, descent) if is_telling else (),
        parting=None if match.is_whole else _parting(match, names),
        solver=_adopted(match, result) if is_telling else None,
    )


def _verdict(match: Match, descent: Descent) -> str:
    guess, agreed = match.guess, match.rows_agreed
    title = kind_of(descent).title
    run = (
        f"{title if title == 'Adam' else title.lower()} with {SCALING_NAMES[guess.scaling]}, "
        f"the {COST_NAMES[guess.cost]} as cost and learning rate {phrases.number(guess.rate)}, "
        f"starting at {history.written_start(guess.start)}"
    )
    but = ("", ", but for one thing", ", but for two things")[len(guess.slips)]
    if match.is_whole:
        steps = "Your step matches" if agreed == 1 else f"All {agreed:,} steps that were read match"
        return f"{steps} {run}{but}."
    parting = _step(match, agreed)
    if agreed > 1:
        return f"Up to {_step(match, agreed - 1)} you match {run}{but}. You part at {parting}."
    return (
        f"At {parting} your numbers part from {run}{but}. No other convention or common slip "
        "explains them. Check that the rows, the features, the rate and the start are the same."
    )


def _step(match: Match, row: int) -> str:
    labels, steps = match.reading.labels, match.reading.steps
    return f"step {steps[row]:,}" if labels is None else f"your step {labels[row]:,}"


def _notes(match: Match, names: list[str], descent: Descent) -> tuple[str, ...]:
    reading, guess, notes = match.reading, match.guess, []
    in_order = match.tracks[np.argsort(match.columns)]
    notes.append(f"Read as {phrases.listing(_name(track, names) for track in in_order)}.")
    if reading.labels is None:
        numbers = phrases.listing((f"{step:,}" for step in reading.steps), 3)
        notes.append(f"Taken to be {'steps' if len(reading.steps) > 1 else 'step'} {numbers}.")
    elif reading.labels[0] != reading.steps[0]:
        notes.append(
            f"Your step {reading.labels[0]:,} is step {reading.steps[0]:,} here, where step 0 is "
            "the start."
        )
    if EARLIER_COST in match.tracks:
        notes.append("Your cost is taken before each update, and the coefficients after it.")
    if guess.cost != descent.cost:
        notes.append("The MSE and half of it are a factor of two apart, as are their steps.")
    if names[0] == "intercept" and match.tracks.min() > FIRST_COEFFICIENT:
        notes.append("The intercept is not among your numbers: check that you have one.")
    return tuple(notes)


def _name(track: int, names: list[str]) -> str:
    return "cost" if track < FIRST_COEFFICIENT else names[track - FIRST_COEFFICIENT]


def _parting(match: Match, names: list[str]) -> pd.DataFrame:
    row = match.rows_agreed
    table = {
        "Number": [_name(track, names) for track in match.tracks],
        "Yours": _written(match.reading.values[row, match.columns]),
        "Expected": _written(match.expected[row]),
        "Agrees": np.where(match.agrees[row], "yes", "no"),
    }
    return pd.DataFrame(table).iloc[np.argsort(match.columns)]


def _written(values: np.ndarray) -> list[str]:
    return [phrases.number(value, SHOWN_DIGITS) for value in values.tolist()]


def _adopted(match: Match, result: Result) -> Solver | None:
    guess, in_use = match.guess, history.settings_in_use(result)
    changes = history.scaled_by(guess.scaling) | {
        "cost": guess.cost,
        "learning_rate": guess.rate,
        "start": guess.start,
        "iterations": max(in_use["iterations"], int(match.reading.steps[-1])),
    }
    if not in_use["standardise"] and guess.scaling == "none":
        del changes["scaling"]  # it is not in use
    if in_use | changes == in_use:
        return None
    changes["start"] = guess.start if any(guess.start) else None
    return make_solver(name_of(result.solver), **in_use | changes)
