"""A project's choices as keywords of `analyse`, giving way to those that a caller names."""

from collections.abc import Mapping
from typing import Any

from mlr_app.analysis.design.spec import Spec
from mlr_app.project.choices import Choices
from mlr_app.project.plain import to_plain
from mlr_app.reading import Table

ERRORS = {"robust", "cluster", "newey_west"}  # any one takes the place of the others


def model_keywords(
    choices: Choices, table: Table, asked: Spec, given: Mapping[str, Any]
) -> dict[str, Any]:
    """`asked` has the `given` keywords. The terms of a column that they drop go with it."""
    if (spec := choices.spec) is None:
        return dict(given)
    target = table.find(asked.target) if "target" in given else spec.target
    features = tuple(map(table.find, asked.features)) if "features" in given else spec.features
    spec = spec.with_columns(target, features)
    if ERRORS & given.keys():
        spec = spec.with_errors()
    if asked.weights and "features" not in given:
        spec = spec.without(table.find(asked.weights))
    return {**to_plain(spec), **given, "features": given.get("features", spec.features)}
