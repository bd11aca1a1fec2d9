"""The choices about a sample as a URL's query, so that a teacher can share a link.

Only what differs from the sample's defaults is written, and nothing about a user's own file. The
model's fields go by their own names, and those of other records as `view.sticks` or `adam.beta1`.
"""

from collections.abc import Mapping
from dataclasses import is_dataclass, replace
from typing import Any, get_type_hints

import msgspec

from mlr_app.analysis.solvers.kinds import SOLVERS, make_solver
from mlr_app.errors import InputError, refuse_unknown
from mlr_app.project.choices import Choices
from mlr_app.project.plain import from_plain, to_plain
from mlr_app.ui.fit.lessons import LESSONS
from mlr_app.ui.samples import FIRST_SAMPLE, SAMPLES
from mlr_app.ui.workspace import Workspace

SPELLED_OUT = ("spec", "solver_name", "solvers")


def query_for(workspace: Workspace) -> dict[str, str]:
    if workspace.sample is None:
        return {}
    choices, first = workspace.choices, SAMPLES[workspace.sample].choices
    if workspace.sample == FIRST_SAMPLE and choices == first:
        return {}
    query = {"sample": workspace.sample}
    if choices.solver_name != first.solver_name:
        query["solver"] = choices.solver_name
    if choices.spec:
        query |= _changes(choices.spec, first.spec)
    for name, kind in SOLVERS.items():
        prefix = _prefix(name, choices.solver_name)
        query |= _changes(choices.solver_named(name), kind.default, prefix)
    return query | _changes(replace(choices, **_spelled_out(first)), first)


def workspace_for(query: Mapping[str, str]) -> Workspace:
    """The workspace that a link describes. Keys that mean nothing here are ignored."""
    for key, known in (("sample", [*SAMPLES]), ("lesson", [*LESSONS]), ("solver", [*SOLVERS])):
        refuse_unknown(key, [query[key]] if key in query else [], known)
    sample = query.get("sample", FIRST_SAMPLE)
    workspace, first = Workspace.of_sample(sample), SAMPLES[sample].choices
    choices = replace(first, **_read(query, first) | _spelled_out(first))
    chosen = query.get("solver", first.solver_name)
    for name, kind in SOLVERS.items():
        settings = _read(query, kind.default, _prefix(name, chosen))
        choices = choices.with_solver(make_solver(name, **settings))
    workspace.choices = replace(choices, solver_name=chosen)
    if model := _read(query, first.spec):
        spec = replace(SAMPLES[sample].spec, **model)
        spec.validate(workspace.table)
        workspace.choose(spec=spec)
    _ = workspace.table  # so that read options which fail are refused here
    return workspace


def _prefix(solver: str, chosen: str) -> str:
    return "solver." if solver == chosen else f"{solver}."


def _spelled_out(choices: Choices) -> dict[str, Any]:
    return {name: getattr(choices, name) for name in SPELLED_OUT}


def _values(record: Any) -> dict[str, Any]:
    return {name: getattr(record, name) for name in to_plain(record) if hasattr(record, name)}


def _changes(record: Any, default: Any, prefix: str = "") -> dict[str, str]:
    query: dict[str, str] = {}
    for name, old in _values(default).items():
        if (new := getattr(record, name)) == old:
            continue
        if is_dataclass(old):
            query |= _changes(new, old, f"{prefix}{name}.")
        else:
            plain = to_plain(new, brief=True)
            text = plain if isinstance(plain, str) else msgspec.json.encode(plain).decode()
            query[prefix + name] = text
    return query


def _read(query: Mapping[str, str], default: Any, prefix: str = "") -> dict[str, Any]:
    values = {}
    for name, old in _values(default).items():
        if is_dataclass(old) and not isinstance(old, type):
            values[name] = replace(old, **_read(query, old, f"{prefix}{name}."))
        elif (text := query.get(prefix + name)) is not None:
            try:
                values[name] = _parsed(text, get_type_hints(type(default))[name])
            except (ValueError, RecursionError) as error:
                raise InputError(f"Its {name.replace('_', ' ')} cannot be read.") from error
    return values


def _parsed(text: str, hint: Any) -> Any:
    """Text stands as it is. Any other value is JSON."""
    try:
        return from_plain(text, hint)
    except InputError:
        return from_plain(msgspec.json.decode(text), hint)
