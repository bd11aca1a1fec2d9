"""A sample's settings as a URL's query, so that a teacher can share a link.

Only what differs from the sample's defaults is written, and nothing about a user's own file.
"""

import json
from collections.abc import Mapping
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from mlr_app.analysis.solvers import METHODS, settings_of
from mlr_app.analysis.spec import Spec
from mlr_app.errors import InputError
from mlr_app.ui.fit.lessons import LESSONS
from mlr_app.ui.samples import FIRST_SAMPLE, SAMPLES
from mlr_app.ui.workspace import Workspace

SOLVER_PREFIX = "solver."


def query_for(workspace: Workspace) -> dict[str, str]:
    if workspace.sample is None:
        return {}
    solver = workspace.solver_name
    names = {"sample": workspace.sample, "lesson": workspace.lesson, "solver": solver}
    query = _changes(
        names, {"sample": FIRST_SAMPLE, "lesson": None, "solver": Workspace.solver_name}
    )
    query |= _changes(vars(workspace.spec), vars(SAMPLES[workspace.sample].spec))
    settings = _changes(settings_of(workspace.solver), settings_of(METHODS[solver].default))
    return query | {SOLVER_PREFIX + name: value for name, value in settings.items()}


def workspace_for(query: Mapping[str, str]) -> Workspace:
    """The workspace that a link describes. Keys that mean nothing here are ignored."""
    workspace = Workspace.of_sample(_one_of(query, "sample", SAMPLES) or FIRST_SAMPLE)
    workspace.lesson = _one_of(query, "lesson", LESSONS)
    workspace.solver_name = _one_of(query, "solver", METHODS) or workspace.solver_name
    hints = get_type_hints(type(workspace.solver))
    settings = {name: hints[name] for name in settings_of(workspace.solver)}
    workspace.tune(**_read(query, settings, SOLVER_PREFIX))
    workspace.change_spec(**_read(query, get_type_hints(Spec)))
    if workspace.spec != workspace.chosen_spec:
        raise InputError(f"It names a column that {workspace.name} does not have.")
    workspace.spec.validate()
    return workspace


def _changes(values: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, str]:
    return {
        name: value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
        for name, value in values.items()
        if value != defaults[name]
    }


def _one_of(query: Mapping[str, str], key: str, known: Mapping[str, object]) -> str | None:
    if key in query and query[key] not in known:
        raise InputError(f"Its {key} must be one of {', '.join(known)}.")
    return query.get(key)


def _read(query: Mapping[str, str], types: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    values = {}
    for name, hint in types.items():
        if (text := query.get(prefix + name)) is None:
            continue
        try:
            values[name] = text if hint in (str, str | None) else _as_type(json.loads(text), hint)
        except (ValueError, OverflowError, RecursionError) as error:
            raise InputError(f"Its {name.replace('_', ' ')} cannot be read.") from error
    return values


def _as_type(value: Any, hint: Any) -> Any:
    parts = get_args(hint)
    if isinstance(hint, UnionType):  # X | None, where None is always the default
        return _as_type(value, parts[0])
    if get_origin(hint) is tuple and isinstance(value, list):
        hints = parts[:1] * len(value) if parts[-1] is ... else parts
        return tuple(_as_type(*pair) for pair in zip(value, hints, strict=True))
    if type(value) is hint or (hint is float and type(value) is int):
        return hint(value)
    raise ValueError(f"not a {hint}")
