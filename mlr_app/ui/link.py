"""A sample's settings as a URL's query, so that a teacher can share a link.

Only what differs from the sample's defaults is written, and nothing about a user's own file.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, get_type_hints

import msgspec

from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.solvers.kinds import SOLVERS, settings_of
from mlr_app.errors import InputError, refuse_unknown
from mlr_app.ui.choices import Choices
from mlr_app.ui.fit.lessons import LESSONS
from mlr_app.ui.samples import FIRST_SAMPLE, SAMPLES
from mlr_app.ui.workspace import Workspace

SOLVER_PREFIX = "solver."
FIRST = {"sample": FIRST_SAMPLE, "lesson": None, "solver": Choices.solver_name}


def query_for(workspace: Workspace) -> dict[str, str]:
    if workspace.sample is None:
        return {}
    solver, lesson = workspace.choices.solver_name, workspace.choices.lesson
    query = _changes({"sample": workspace.sample, "lesson": lesson, "solver": solver}, FIRST)
    query |= _changes(vars(workspace.spec), vars(SAMPLES[workspace.sample].spec))
    settings = _changes(settings_of(workspace.solver), settings_of(SOLVERS[solver].default))
    return query | {SOLVER_PREFIX + name: value for name, value in settings.items()}


def workspace_for(query: Mapping[str, str]) -> Workspace:
    """The workspace that a link describes. Keys that mean nothing here are ignored."""
    for key, known in (("sample", [*SAMPLES]), ("lesson", [*LESSONS]), ("solver", [*SOLVERS])):
        refuse_unknown(key, [query[key]] if key in query else [], known)
    workspace = Workspace.of_sample(query.get("sample", FIRST_SAMPLE))
    workspace.choose(
        lesson=query.get("lesson"), solver_name=query.get("solver", Choices.solver_name)
    )
    workspace.tune(**_read(query, type(workspace.solver), SOLVER_PREFIX))
    spec = replace(workspace.spec, **_read(query, Spec))
    spec.validate(workspace.table)
    workspace.choose(spec=spec)
    return workspace


def _changes(values: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, str]:
    return {
        name: value if isinstance(value, str) else msgspec.json.encode(value).decode()
        for name, value in values.items()
        if value != defaults[name]
    }


def _read(query: Mapping[str, str], record: type, prefix: str = "") -> dict[str, Any]:
    values = {}
    for name, hint in get_type_hints(record).items():
        if (text := query.get(prefix + name)) is not None:
            try:
                is_text = hint in (str, str | None)
                values[name] = text if is_text else msgspec.json.decode(text, type=hint)
            except (ValueError, RecursionError) as error:
                raise InputError(f"Its {name.replace('_', ' ')} cannot be read.") from error
    return values
