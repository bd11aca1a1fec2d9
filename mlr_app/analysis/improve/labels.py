"""Each change on the path, in a few words."""

from mlr_app import phrases
from mlr_app.analysis.improve.formula import Form, Formula

NAMED = 3


def describe_preparation(gappy: list[str], pooled: list[str]) -> str:
    """Empty if there is nothing to do."""
    parts = {"fill the gaps in": gappy, "pool the rare labels of": pooled}
    text = "; ".join(
        f"{lead} {phrases.listing(parts[lead], NAMED)}" for lead in parts if parts[lead]
    )
    return text[:1].upper() + text[1:]


def describe_change(before: Formula, after: Formula, target: str) -> str:
    if after.logs_target != before.logs_target:
        return f"Use {'the logarithm of' if after.logs_target else 'the unlogged'} {target}"
    for pair in set(after.pairs) - set(before.pairs):
        return f"Add the interaction {' × '.join(pair)}"
    for form in set(after.forms) - set(before.forms):
        if form.name in before.named:
            return _reshaping(form)
        return f"Add {_label(form)}, as a curve" if form.spline else f"Add {_label(form)}"
    dropped = [form.name for form in before.forms if form not in after.forms]
    dropped += [" × ".join(pair) for pair in before.pairs if pair not in after.pairs]
    return f"Drop {phrases.listing(dropped, NAMED)}"


def _reshaping(form: Form) -> str:
    if form.is_category:
        return f"Treat {form.name} as a category"
    if form.spline:
        return f"Curve {_label(form)}, with {phrases.count(form.spline - 1, 'bend')}"
    return f"Use the logarithm of {form.name}" if form.logged else f"Straighten {form.name}"


def _label(form: Form) -> str:
    return f"log({form.name})" if form.logged else form.name
