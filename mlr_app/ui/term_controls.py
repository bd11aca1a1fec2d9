"""The folded-away choices: the form of each term, and which rows count."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from mlr_app import limits, phrases
from mlr_app.analysis.design.features import labels_of
from mlr_app.analysis.design.spec import LARGEST_HOLD_OUT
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
        **_field(workspace, "degree"),
    )
    for kind in TERM_KINDS:
        _term_control(workspace, kind)
    st.toggle("Intercept", **_field(workspace, "intercept"))


def row_controls(workspace: Workspace) -> None:
    spec = workspace.spec
    st.slider(
        "Hold out for testing",
        0.0,
        LARGEST_HOLD_OUT,
        step=0.05,
        format="percent",
        help="These rows take no part in the fit, so they show how it does on new data.",
        **_field(workspace, "hold_out"),
    )
    if spec.hold_out:
        st.number_input("Seed of the split", 0, **_field(workspace, "seed"))
    kinds = workspace.table.kinds
    numeric = [name for name in kinds if kinds[name] is Kind.NUMBER and name != spec.target]
    choice = bound("weights", spec.weights, partial(_weigh_by, workspace))
    meaning = "Precisions, not counts: a row of weight 2 has half the variance."
    st.selectbox("Weights", numeric, index=None, placeholder="Equal", help=meaning, **choice)
    if spec.excluded_lines:
        st.caption(f"Excluded: {phrases.name_lines(spec.excluded_lines)}.")
        rows = phrases.count(len(spec.excluded_lines), "row")
        st.button(f"Restore {rows}", on_click=lambda: workspace.change_spec(excluded_lines=()))


def _field(workspace: Workspace, name: str) -> dict[str, Any]:
    value = getattr(workspace.spec, name)
    return bound(name, value, lambda new: workspace.change_spec(**{name: new}))


def _term_control(workspace: Workspace, kind: TermKind) -> None:
    """A list to pick entries from and, where the setting is a number, a box for each."""
    table, spec = workspace.table, workspace.spec
    columns = [n for n in (spec.target, *spec.features) if spec.role_of(table, n) in kind.suits]
    chosen = {kind.written(entry): entry for entry in getattr(spec, kind.field)}
    offers = {name: _offers(table, kind, name, columns) for name in columns[:MOST_OFFERS]}
    if sum(map(len, offers.values())) > MOST_OFFERS:
        first = st.selectbox(f"{kind.title}: list those of", columns, index=None)
        offers = {first: _offers(table, kind, first, [first, *columns])} if first else {}
    entries = {kind.written(entry): entry for each in offers.values() for entry in each} | chosen
    if not (entries or columns):
        return

    def store(picked: dict[str, Any]) -> None:
        changed: dict[str, Any] = {kind.field: tuple(picked.values())}
        workspace.choose(spec=replace(spec, **changed).suited_to(table))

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


def _offers(table: Table, kind: TermKind, name: str, columns: list[str]) -> list[Any]:
    if kind.setting is None:
        return [name]
    if isinstance(kind.setting, range):
        return [(name, kind.first)]
    if kind.setting is Partner.FEATURE:
        return [(name, other) for other in columns[columns.index(name) + 1 :] if other != name]
    return [(name, level) for level in _levels(table, name)]


@remembered(100)
def _levels(table: Table, name: str) -> list[str]:
    return labels_of(table, name)[1][: limits.LEVELS]


def _weigh_by(workspace: Workspace, name: str | None) -> None:
    spec = workspace.spec
    workspace.choose(spec=replace(spec.without(name) if name else spec, weights=name))
