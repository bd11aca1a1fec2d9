"""A greedy search on some of the rows: at each step, the change that is worth most."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from mlr_app.analysis.improve.elimination import Elimination
from mlr_app.analysis.improve.fit import FULLEST, READABLE_SIZE, Fit, fall_in_deviance
from mlr_app.analysis.improve.formula import Formula
from mlr_app.analysis.improve.space import Change, Space
from mlr_core import Vector

MOST_CHANGES = 40
LOOKAHEAD = 6  # changes, on each scale of the target
ROOMY_SIZE = 18  # a crowded model is cut to this, which leaves room for interactions
COST_OF_CUTTING = 0.15  # the most that this may add to the squared error
FEWEST_TRIED, MOST_TRIED = 5, 20  # of the changes that look promising, at each step
CHANCE_GAIN = 1.5  # a column, in a quick guess


def search(space: Space, rows: np.ndarray) -> Iterator[Fit]:
    """The fit after each change."""
    start = Fit(space, rows, space.start)
    fits = _descend(start)
    if not space.can_log_target:
        return fits
    # A logarithm may pay only once the features are logged too, so both scales get a head start.
    rescaled = Fit(space, rows, replace(space.start, logs_target=not space.start.logs_target))
    others = _descend(rescaled)
    (ahead, squares), (others_ahead, other_squares) = _head(start, fits), _head(rescaled, others)
    if fall_in_deviance(squares, other_squares)[0] > start.term_price:
        return chain([replace(rescaled)], map(replace, others_ahead), others)
    return chain(map(replace, ahead), fits)  # copies again, so that the lists gain no matrices


def _head(last: Fit, fits: Iterator[Fit]) -> tuple[list[Fit], Vector]:
    """The first few, as copies that hold no matrices, and the squared errors after them."""
    head = []
    for fit in islice(fits, LOOKAHEAD):
        head.append(replace(fit))
        last = fit
    return head, last.original_squares


def _descend(fit: Fit) -> Iterator[Fit]:
    if fit.formula.size > 1 and fit.columns > FULLEST * len(fit.rows):
        yield (fit := replace(fit, formula=_strongest_features(fit)))
    if fit.formula.size > READABLE_SIZE:
        most_error = (1 + COST_OF_CUTTING) * float(np.nanmean(fit.squares))
        if formula := Elimination.of(fit).cut(ROOMY_SIZE, most_error):
            yield (fit := replace(fit, formula=formula))
        else:
            fit = replace(fit, may_crowd=True)

    failed: set[Change] = set()
    visited = {frozenset(fit.formula.blocks)}
    for _ in range(MOST_CHANGES):
        formula = _best_change(fit, failed)
        if formula is None or frozenset(formula.blocks) in visited:
            return
        visited.add(frozenset(formula.blocks))
        yield (fit := replace(fit, formula=formula))


def _best_change(fit: Fit, failed: set[Change]) -> Formula | None:
    formula, elimination = fit.formula, Elimination.of(fit)
    strongest, pruned = elimination.ranking(), elimination.pruned()
    worths = {pruned: fit.worth(pruned)} if pruned != formula else {}
    found = False
    for tried, change in enumerate(_promising(fit, strongest, failed)[:MOST_TRIED]):
        if found and tried >= FEWEST_TRIED:
            break
        other = change.apply(formula)
        worths[other] = fit.worth(other)
        found |= worths[other] > 0
        (failed.discard if worths[other] > 0 else failed.add)(change)
    if max(worths.values(), default=0) <= 0:
        worths = {other: fit.worth(other) for other in _simplifications(fit)}
    return max((each for each in worths if worths[each] > 0), key=worths.__getitem__, default=None)


def _strongest_features(full: Fit) -> Formula:
    """Forward selection, where the rows are too few to tell what a drop would cost."""
    forms, sample = list(full.formula.forms), full.space.sample
    fit = replace(full, formula=replace(full.formula, forms=(), pairs=(), intercept=True))
    while forms:
        guesses = _guesses(fit, (Change((form,)) for form in forms))
        (form,) = max(guesses, key=guesses.__getitem__).forms
        larger = fit.formula.having(form)
        is_full = sum(map(sample.width, larger.blocks)) > FULLEST * len(fit.rows) / 2
        if fit.formula.forms and (is_full or fit.worth(larger) <= 0):
            break
        forms.remove(form)
        fit = replace(fit, formula=larger)
    return replace(fit.formula, intercept=full.formula.intercept)


def _promising(fit: Fit, strongest: list[str], failed: set[Change]) -> list[Change]:
    """The best first by a quick guess, with those that have disappointed before at the end."""
    guesses = _guesses(fit, fit.space.changes(fit.formula, strongest, fit.rows))
    hopeful = [change for change, guess in guesses.items() if guess > 0]
    return sorted(hopeful, key=lambda change: (change in failed, -guesses[change]))


def _guesses(fit: Fit, changes: Iterable[Change]) -> dict[Change, float]:
    """Each change's gain beyond chance, if it overlapped with no other feature."""
    space, residuals = fit.space, fit.projection.residuals.values
    scaled = np.zeros(len(space.sample), np.float32)
    scaled[fit.rows] = residuals / np.sqrt(np.mean(residuals**2) + fit.rounding)
    share, guesses = len(fit.rows) / len(space.sample), {}
    for change in changes:
        along = space.probe(change) @ scaled
        growth = len(along) - (len(fit.places[change.replaces]) if change.replaces else 0)
        price = max(growth, 0) * (CHANCE_GAIN + fit.column_price)
        guesses[change] = float(along @ along) / share - price
    return guesses


def _simplifications(fit: Fit) -> Iterator[Formula]:
    """Judged row by row, these find the terms that only fit a few odd rows."""
    formula = fit.formula
    if formula.size <= 2 * READABLE_SIZE:
        yield from map(formula.without, formula.removable)
    plain = (fit.space.predictors[form.name] for form in formula.forms)
    yield from (formula.having(form) for form in plain if form not in formula.forms)
