"""A corrected file takes over every choice that still applies, and names those that do not."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from functools import cache, partial
from typing import Any

import pandas as pd

from mlr_app import phrases
from mlr_app.analysis.design.date_parts import part_name
from mlr_app.analysis.design.features import labels_of
from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.design.term_kinds import TERM_KINDS, Partner
from mlr_app.errors import InputError
from mlr_app.project.choices import Choices
from mlr_app.project.columns import (
    following_defaults,
    has_default_features,
    renamed,
    without_columns,
)
from mlr_app.reading import ReadOptions, Table

Read = Callable[[ReadOptions], Table]
SAME_TABLE = 0.6  # the share of its columns that a corrected table must have kept
COLUMNS_IN_VIEW = ("axes", "coefficients", "extra_features")
ROWS_COMPARED = 10_000
SAME_VALUES = 0.9  # the share of its values that a renamed column must have kept


@dataclass(frozen=True)
class Correction:
    choices: Choices
    remarks: tuple[str, ...]


def correct(choices: Choices, old: Table, read: Read, *, same_name: bool) -> Correction | None:
    """The choices about `old`, for the file that `read` reads. None if that is another table."""
    wanted = choices.options
    if len(old.receipt.sheets) > 1:  # the reader might now decide on another
        wanted = replace(wanted, sheet=old.receipt.options.sheet)
    likeness = cache(partial(_likeness, old, read))
    if not same_name and likeness(wanted) < SAME_TABLE and likeness(ReadOptions()) < SAME_TABLE:
        return None
    if likeness(options := _usable(wanted, likeness)) < SAME_TABLE:
        return None
    if names := _new_names(old, read(options)):
        wanted = _renamed_options(wanted, names)
        options = _usable(wanted, likeness)

    new, kept = read(options), set(_entries(options))
    remarks = [f'"{before}" is now "{after}".' for before, after in names.items()]
    remarks += [
        f"The reading choice {name.replace('_', ' ')} ({_written(entry)}) no longer applies."
        for name, entry in _entries(wanted)
        if (name, entry) not in kept
    ]
    if wanted.sheet != options.sheet and new.receipt.sheets:
        remarks.append(f'The sheet in use is "{new.receipt.options.sheet}".')
    spec, pin = choices.spec, choices.pin
    if spec:
        spec, lost = _moved(spec, old, new, names)
        remarks += lost
    if spec and choices.spec and has_default_features(choices.spec, old):
        before, spec = spec.features, following_defaults(spec, new)
        if changed := sorted({*before} ^ {*spec.features}):
            remarks.append(f"The default features now differ in {phrases.quoted(changed)}.")
    if pin:
        pinned, lost = _moved(pin.spec, old, new, names)
        remarks += [f"Pinned model: {remark}" for remark in lost if remark not in remarks]
        pin = replace(pin, spec=pinned) if pinned else None
    shown = {name: renamed(getattr(choices.view, name), names) for name in COLUMNS_IN_VIEW}
    view = replace(choices.view, **shown)
    typed = tuple((names.get(name, name), value) for name, value in choices.typed)
    moved = replace(choices, options=options, spec=spec, pin=pin, view=view, typed=typed)
    return Correction(replace(moved, remedy=None), tuple(remarks))


def _likeness(old: Table, read: Read, options: ReadOptions) -> float:
    """The share of the old columns that this reading finds, and -1 if it is refused."""
    try:
        new = read(options)
    except InputError:
        return -1
    shared = len(old.kinds.keys() & new.kinds)
    return shared and (shared + len(_new_names(old, new))) / len(old.kinds)


def _usable(wanted: ReadOptions, likeness: Callable[[ReadOptions], float]) -> ReadOptions:
    """Without each override that the file refuses, or that now hides its columns."""
    if likeness(wanted) >= SAME_TABLE:
        return wanted
    options = ReadOptions()
    for name, entry in sorted(_entries(wanted), key=lambda each: each[0] != "sheet"):
        known = getattr(options, name)
        change: dict[str, Any] = {name: (*known, entry) if isinstance(known, tuple) else entry}
        needed = min(max(likeness(options), 0), SAME_TABLE)
        if likeness(more := replace(options, **change)) >= needed:
            options = more
    return options


def _entries(options: ReadOptions) -> Iterator[tuple[str, Any]]:
    for field in fields(options):
        if (value := getattr(options, field.name)) != field.default:
            yield from ((field.name, e) for e in (value if isinstance(value, tuple) else [value]))


def _written(entry: object) -> str:
    return " as ".join(entry) if isinstance(entry, tuple) else str(entry)


def _renamed_options(options: ReadOptions, names: dict[str, str]) -> ReadOptions:
    markers = (marker.rpartition("=") for marker in (*options.missing, *options.not_missing))
    moved = {f"{old}={code}": f"{names[old]}={code}" for old, _, code in markers if old in names}
    return replace(renamed(options, names | moved), sheet=options.sheet)


def _new_names(old: Table, new: Table) -> dict[str, str]:
    """A column is renamed if a new one has its values, or stands in its place with most of them."""
    fresh = [name for name in new.kinds if name not in old.kinds]
    in_place = dict(zip(old.kinds, new.kinds, strict=False))
    names = {}
    for name in (name for name in old.kinds if name not in new.kinds):
        column = old.frame[name]
        twins = [each for each in fresh if new.frame[each].array.equals(column.array)]
        other = in_place.get(name, name)
        if other in fresh and _has_most_values(new.frame[other], column):
            twins.insert(0, other)
        if twins:
            names[name] = twins[0]
            fresh.remove(twins[0])
    return names


def _has_most_values(new: pd.Series, old: pd.Series) -> bool:
    """Compared as text: a type that the user gave the column does not yet apply to its new name."""
    found, wanted = (
        Counter(str(value).removesuffix(".0") for value in column.dropna().head(ROWS_COMPARED))
        for column in (new, old)
    )
    return (found & wanted).total() >= SAME_VALUES * wanted.total()


def _moved(
    spec: Spec, old: Table, new: Table, names: dict[str, str]
) -> tuple[Spec | None, list[str]]:
    parts = {part_name(n, part): part_name(names.get(n, n), part) for n, part in spec.date_parts}
    spec = renamed(spec, names | parts)
    if spec.target not in new.kinds:
        return None, [f'The target, "{spec.target}", is gone, and the model with it.']
    gone = [name for name in old.kinds if name not in new.kinds and name not in names]
    remarks = [
        f'"{name}" is gone, so the model is without it.'
        for name in gone
        if without_columns(spec, [name]) != spec
    ]
    spec = without_columns(spec, gone)
    suited = _with_known_levels(spec.suited_to(new), new)
    remarks += [
        f'{kind.title} "{kind.written(entry)}" no longer applies.'
        for kind in TERM_KINDS
        for entry in getattr(spec, kind.field)
        if entry not in getattr(suited, kind.field)
    ]
    lines = _new_lines(spec.excluded_lines, old, new, names)
    if changed := [line for line in spec.excluded_lines if line not in lines]:
        remarks.append(f"No longer excluded, being changed or gone: {phrases.name_lines(changed)}.")
    return replace(suited, excluded_lines=tuple(sorted(lines.values()))), remarks


def _with_known_levels(spec: Spec, table: Table) -> Spec:
    def is_known(name: str, level: str) -> bool:
        return name not in table.kinds or level in labels_of(table, name)[1]

    kept: dict[str, Any] = {
        kind.field: tuple(entry for entry in getattr(spec, kind.field) if is_known(*entry))
        for kind in TERM_KINDS
        if kind.setting is Partner.LEVEL
    }
    return replace(spec, **kept)


def _new_lines(
    lines: tuple[int, ...], old: Table, new: Table, names: dict[str, str]
) -> dict[int, int]:
    """Where each row now is, going by its values. Equal rows are paired in their order."""
    if not lines:
        return {}
    before = old.frame.rename(columns=names)
    shared = [name for name in before.columns if name in new.kinds]

    def keyed(frame: pd.DataFrame) -> pd.DataFrame:
        rows = pd.util.hash_pandas_object(frame[shared], index=False)
        keys = pd.DataFrame({"row": rows, "repeat": rows.groupby(rows).cumcount()})
        return keys.rename_axis("line").reset_index()

    excluded = keyed(before).loc[lambda rows: rows["line"].isin(lines)]
    pairs = excluded.merge(keyed(new.frame), on=["row", "repeat"])
    return dict(zip(pairs["line_x"].tolist(), pairs["line_y"].tolist(), strict=True))
