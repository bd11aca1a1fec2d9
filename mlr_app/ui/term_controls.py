"""The folded-away choices: the form of each term."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from mlr_app import limits
from mlr_app.analysis.design.date_parts import DATE_PARTS, part_name
from mlr_app.analysis.design.features import labels_of
from mlr_app.analysis.design.term_kinds import TERM_KINDS, Partner, TermKind
from mlr_app.memo import remembered
from mlr_app.reading import Kind, Table
from mlr_app.ui.widgets import bound, literal
from mlr_app.ui.workspace import Workspace

MOST_OFFERS = 1_000


def term_controls(workspace: Workspace) -> None:
    st.number_input(
        "Polynomial degree",
        1,
        limits.DEGREE,
        help="Adds the powers of every numeric feature up to this one.",
        **spec_field(workspace, "degree"),
    )
    for kind in TERM_KINDS:
        _term_control(workspace, kind)
    st.toggle("Intercept", **spec_field(workspace, "intercept"))


def spec_field(workspace: Workspace, name: str) -> dict[str, Any]:
    value = getattr(workspace.spec, name)
    return bound(name, value, lambda new: workspace.change_spec(**{name: new}))


def _term_control(workspace: Workspace, kind: TermKind) -> None:
    """A list to pick entries from and, where the setting is a number, a box for each."""
    table, spec = workspace.table, workspace.spec
    dates = (name for name, each in table.kinds.items() if each is Kind.DATE)
    known = dict.fromkeys((spec.target, *spec.predictors, *dates))
    columns = [name for name in known if spec.role_of(table, name) & kind.suits]
    chosen = {kind.written(entry): entry for entry in getattr(spec, kind.field)}
    offers = {name: _offers(workspace, kind, name, columns) for name in columns[:MOST_OFFERS]}
    if sum(map(len, offers.values())) > MOST_OFFERS:
        first = st.selectbox(f"{kind.title}: list those of", columns, index=None)
        offers = {first: _offers(workspace, kind, first, [first, *columns])} if first else {}
    entries = {kind.written(entry): entry for each in offers.values() for entry in each} | chosen
    if not (entries or columns):
        return

    def store(picked: dict[str, Any]) -> None:
        changed: dict[str, Any] = {kind.field: tuple(picked.values())}
        for other in TERM_KINDS:  # a feature has one kind of curve
            if (
                other is not kind
                and isinstance(kind.setting, range)
                and other.setting == kind.setting
            ):
                kept = (each for each in getattr(spec, other.field) if each[0] not in picked)
                changed[other.field] = tuple(kept)
        workspace.choose(spec=replace(spec, **changed).suited_to(workspace.table))

    choice = bound(kind.field, list(chosen), lambda new: store({n: entries[n] for n in new}))
    st.multiselect(kind.title, list(entries), placeholder="None", help=kind.help, **choice)
    if isinstance(numbers := kind.setting, range):
        for name, number in chosen.values():
            choice = bound(
                f"{kind.field} {name}",
                number,
                partial(lambda name, new: store(chosen | {name: (name, new)}), name),
            )
            st.number_input(literal(kind.entry.format(name)), numbers[0], numbers[-1], **choice)


def _offers(workspace: Workspace, kind: TermKind, name: str, columns: list[str]) -> list[Any]:
    if kind.setting is None:
        return [name]
    if isinstance(kind.setting, range):
        return [(name, kind.first)]
    if kind.setting is Partner.FEATURE:
        return [(name, other) for other in columns[columns.index(name) + 1 :] if other != name]
    if kind.setting is Partner.PART:
        return [(name, part) for part in DATE_PARTS]
    made = {part_name(*each): each for each in workspace.spec.date_parts}
    return [(name, level) for level in levels_of(workspace.table, *made.get(name, (name,)))]


@remembered(100)
def levels_of(table: Table, name: str, part: str | None = None) -> list[str]:
    return labels_of(table, name, part)[1][: limits.LEVELS]
