"""A model in words that tell it from another: what the other lacks always comes first."""

from collections.abc import Iterable, Iterator

from mlr_app import phrases
from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.solvers.kinds import kind_of, settings_of
from mlr_core import Exact, Solution, Solver


def whole_terms(spec: Spec) -> list[str]:
    """A category is one term here, whatever its number of levels, and so is a curve."""

    def label(name: str) -> str:
        return f"log({name})" if name in spec.logged else name

    def shaped(name: str) -> str:
        if name in spec.categorical:
            return f"{name} (as a category)"
        if df := dict(spec.splines).get(name):
            return f"{label(name)} (a spline with {df} df)"
        degree = dict(spec.powers).get(name, 1)
        return f"{label(name)} (to degree {degree})" if degree > 1 else label(name)

    products = (" × ".join(sorted(map(label, pair))) for pair in spec.interactions)
    return list(dict.fromkeys([*map(shaped, spec.predictors), *products]))


def describe_model(spec: Spec, other: Spec) -> str:
    target = f"log({spec.target})" if spec.logs_target else spec.target
    ours, theirs = _lists(spec), _lists(other)
    terms = _own_first(whole_terms(spec), whole_terms(other))
    lists = (f"{lead} {_own_first(words, theirs[lead])}" for lead, words in ours.items() if words)
    return "; ".join([f"{target} from {terms}", *lists, *_settings(spec, other)])


def describe_solver(solver: Solver, solution: Solution) -> str:
    """Empty for the usual one."""
    if solver == Exact():
        return ""
    usual = settings_of(kind_of(solver).default)
    settings = {name: each for name, each in settings_of(solver).items() if each != usual[name]}
    if solution.alpha:
        settings["alpha"] = f"{solution.alpha:.{3 if solution.path else 12}g}"
    written = phrases.listing(f"{name.replace('_', ' ')} {each}" for name, each in settings.items())
    name = solution.objective.name if solution.alpha else f"solved by {kind_of(solver).title}"
    return f"{name} with {written}" if written else name


def _lists(spec: Spec) -> dict[str, list[str]]:
    return {
        "rare labels pooled in": list(spec.pooled),
        "measured from": [f"{level} in {name}" for name, level in spec.references],
        "never extrapolating": list(spec.clamped),
        "straight in": [name for name, degree in spec.powers if degree == 1 < spec.degree],
        "where": [" ".join(condition) for condition in spec.where],
        "without": [f"line {line}" for line in spec.excluded_lines],
    }


def _settings(spec: Spec, other: Spec) -> Iterator[str]:
    said = {
        f"polynomials of degree {spec.degree}": spec.degree > 1,
        "no intercept": not spec.intercept,
        f"weighted by {spec.weights}": spec.weights,
        "gaps filled": spec.fill_gaps,
        f"{100 * spec.hold_out:.10g}% of rows held out": spec.hold_out,
        f"seed {spec.seed}": spec.seed != other.seed,
        f"errors {spec.errors}": spec.errors,
        "found by a search": spec.searched,
    }
    return (words for words, holds in said.items() if holds)


def _own_first(words: Iterable[str], others: Iterable[str]) -> str:
    """So that a difference is never lost in "and 12 more"."""
    words, shared = list(words), set(others)
    is_cut = len(words) > phrases.LISTED
    return phrases.listing(sorted(words, key=shared.__contains__) if is_cut else words)
