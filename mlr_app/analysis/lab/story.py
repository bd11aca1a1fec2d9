"""What the Fit page says in plain words: what is happening, and how it ends."""

import math

from mlr_app import phrases
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.solvers.kinds import kind_of

LONGEST_LIST = 36  # characters: with more, the sentence would not fit a line


def beginning(result: Result) -> str:
    encoding, title = result.design.encoding, kind_of(result.solver).title
    names = [phrases.shorten(feature.label, 24) for feature in encoding.features]
    features = phrases.listing(names)
    if len(features) > LONGEST_LIST:
        features = f"{len(names):,} features"
    predicts = f"predicts {phrases.shorten(encoding.target.label, 40)} from {features}"
    surface = _surface(result)
    if result.descent:
        return (
            f"{title} moves the {surface}, step by step, until it {predicts} "
            "with the least error, or loss."
        )
    if result.is_least_squares:
        return f"One calculation finds the {surface} that {predicts} with the least squared error."
    return f"{title} finds a {surface} that {predicts}, with a penalty that keeps its slopes small."


def ending(result: Result) -> str:
    """Of a fit that finished."""
    if result.steps is not None:
        how = f"It arrives at the best fit in {phrases.count(result.steps, 'step')}."
    elif result.is_least_squares:
        how = "This is the best fit to these rows."
    else:
        chosen = ", which cross-validation chose" if result.solution.path else ""
        how = f"This is the fit at penalty {phrases.number(result.solution.alpha or 0)}{chosen}."
    target = phrases.shorten(result.design.encoding.target.label, 40)
    scores, held_out = result.scores, result.held_out_scores
    unseen = f", or {phrases.number(held_out.rmse, 3)} on the held-out rows" if held_out else ""
    r2 = f", and R² is {scores.r2:.3f}" if math.isfinite(scores.r2) else ""
    return f"{how} Its typical error in {target} is {phrases.number(scores.rmse, 3)}{unseen}{r2}."


def by_hand(result: Result) -> str:
    return (
        f"Drag the handles to move the {_surface(result)}. "
        "The grey sticks are its errors: shorten them, and the loss falls."
    )


def _surface(result: Result) -> str:
    encoding = result.design.encoding
    is_flat = not any(term.is_curve or term.features[1:] for term in encoding.terms)
    if len(encoding.features) == 1:
        return "line" if is_flat else "curve"
    return "plane" if is_flat else "surface"
