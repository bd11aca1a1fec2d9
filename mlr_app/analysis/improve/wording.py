"""A path in words: each change, what came of them all, and how far to believe it."""

from mlr_app import phrases
from mlr_app.analysis.improve.path import CLEAR, FEWEST_ROWS, TIE, WIDEST_TIE, SearchPath


def title(path: SearchPath) -> str:
    first, chosen = path.steps[0], path.steps[path.chosen]
    if not path.rows_tested:
        return "There is too little to search"
    if path.gain:
        return f"The error on unseen rows falls by {min(path.gain, 0.99):.0%}"
    is_as_good = chosen.rmse <= (1 + WIDEST_TIE) * first.rmse and chosen.lead.average > CLEAR
    if is_as_good and chosen.size < first.size:
        return "No clear gain, but a smaller model does as well"
    return "No clear gain"


def text(path: SearchPath) -> str:
    first, chosen, last = path.steps[0], path.steps[path.chosen], path.steps[-1]
    if not path.rows_tested:
        return f"A search needs {FEWEST_ROWS} rows, in which the target varies, to test itself."
    before, after = (phrases.number(step.rmse) for step in (first, chosen))
    if not first.rmse:
        return "The fit was perfect already. Check that no feature is computed from the target."
    if chosen.lead.average <= CLEAR:
        return (
            f"Nothing that was tried clearly predicts {first.spec.target} better than its average "
            f"does, which misses unseen rows by {phrases.number(path.average_rmse)} (RMSE)."
        )
    if chosen is not last:
        return (
            f"The changes that suit these rows raise the RMSE on unseen ones from {after} to "
            f"{phrases.number(last.rmse)}, so the model keeps its terms."
        )
    if not path.chosen:
        return f"No change is worth its price. The RMSE on unseen rows is {before}."
    doubt = abs(chosen.lead.given) <= CLEAR and abs(chosen.rmse - first.rmse) > TIE * first.rmse
    return (
        f"After {phrases.count(path.chosen, 'change')}, the RMSE goes from {before} to {after}"
        f"{', which could be chance' if doubt else ''}. The model has {chosen.size:,} "
        f"{'feature' if chosen.size == 1 else 'features and interactions'}."
    )


def notes(path: SearchPath) -> list[str]:
    if not path.rows_tested:
        return []
    rest = f"later rows, by {path.clock}" if path.clock else "the rest"
    said = [
        f"Each error comes from running the same search on part of the rows, to the same number of "
        f"changes, and predicting {rest} ({path.rows_tested:,} in all). Errors are in the units of "
        f"{path.steps[0].spec.target}."
    ]
    if path.rows_searched < path.rows:
        said.append(
            f"The search read a sample of {path.rows_searched:,} of the {path.rows:,} rows."
        )
    if path.prepared:
        said.append(
            "So that every model is scored on the same rows, the first was given medians for gaps, "
            "and the commonest label for new ones."
        )
    if path.leaks:
        said.append(
            f"Not tried, for seeming to be made from the target: {phrases.quoted(path.leaks)}. "
            "If such a column is known beforehand, add it as a feature yourself."
        )
    if not path.is_finished:
        said.append("The search was stopped before its end.")
    return said
