"""Choices about columns that have since been renamed, or have gone.

Fields are searched by value, so these work for any record that names columns.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from mlr_app.analysis.design.date_parts import part_name
from mlr_app.analysis.design.defaults import default_features
from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.design.term_kinds import TERM_KINDS, Role
from mlr_app.reading import Table

T = TypeVar("T")


def renamed(value: T, names: Mapping[str, str]) -> T:
    found: Any = value
    if isinstance(found, str):
        found = names.get(found, found)
    elif isinstance(found, tuple):
        found = tuple(renamed(each, names) for each in found)
    elif is_dataclass(found) and not isinstance(found, type):
        found = replace(found, **{key: renamed(each, names) for key, each in _items(found)})
    return found  # type: ignore[no-any-return]


def without_columns(spec: Spec, gone: Collection[str]) -> Spec:
    """Without each entry, and each single choice, that names one of them. The target stays."""
    gone = {*gone, *(part_name(name, part) for name, part in spec.date_parts if name in gone)}
    kept: dict[str, Any] = {}
    for name, value in _items(spec):
        if isinstance(value, tuple):
            kept[name] = tuple(each for each in value if not _mentions(each, gone))
        elif name != "target" and _mentions(value, gone):
            kept[name] = getattr(Spec, name)
    return replace(spec, **kept)


def has_default_features(spec: Spec, table: Table) -> bool:
    return set(spec.features) == set(default_features(table, spec.target, spec.weights).features)


def following_defaults(spec: Spec, table: Table) -> Spec:
    """With the table's default features, and any others that the user has given a term."""
    terms = tuple(getattr(spec, kind.field) for kind in TERM_KINDS if kind.suits & Role.FEATURE)
    shaped = (name for name in spec.features if _mentions(terms, [name]))
    wanted = {*default_features(table, spec.target, spec.weights).features, *shaped}
    if wanted == set(spec.features):
        return spec
    return replace(spec, features=tuple(name for name in table.kinds if name in wanted))


def _mentions(value: Any, names: Collection[str]) -> bool:
    if is_dataclass(value):
        value = tuple(each for _, each in _items(value))
    if isinstance(value, tuple):
        return any(_mentions(each, names) for each in value)
    return isinstance(value, str) and value in names


def _items(record: Any) -> Iterator[tuple[str, Any]]:
    return ((field.name, getattr(record, field.name)) for field in fields(record) if field.init)
