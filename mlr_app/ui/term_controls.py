"""The folded-away choices: the form of each term, and which rows count."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any

import streamlit as st

from mlr_app import limits, phrases
from mlr_app.analysis.features import is_category, labels_of
from mlr_app.analysis.spec import LARGEST_HOLD_OUT
from mlr_app.reading import Kind
from mlr_app.ui.widgets import bound, literal
from mlr_app.ui.workspace import Workspace


def term_controls(workspace: Workspace) -> None:
    table, spec = workspace.table, workspace.spec
    categories = [name for name in spec.features if is_category(table, spec, name)]
    quantities = [name for name in spec.features if name not in categories]
    numeric = [name for name in spec.features if table.kinds[name] is not Kind.LABEL]

    st.number_input(
        "Polynomial degree",
        1,
        limits.DEGREE,
        help="Adds the powers of every numeric feature up to this one.",
        **_field(workspace, "degree"),
    )
    _subset(
        "Own degree for",
        quantities,
        [name for name, _ in spec.powers],
        lambda names: workspace.change_spec(
            powers=tuple((name, dict(spec.powers).get(name, 2)) for name in names)
        ),
    )
    for name, degree in spec.powers:
        choice = bound(f"degree of {name}", degree, partial(_set_degree, workspace, name))
        st.number_input(literal(f"Degree of {name}"), 1, limits.DEGREE, **choice)
    _subset(
        "Logarithm of",
        [spec.target, *quantities],
        list(spec.logged),
        lambda names: workspace.change_spec(logged=tuple(names)),
    )
    _interactions(workspace)
    _subset("Treat as categories", numeric, list(spec.categorical), partial(_categorise, workspace))
    if categories:
        _reference_level(workspace, categories)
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
    st.selectbox("Weights", numeric, index=None, placeholder="Equal", **choice)
    if spec.excluded_lines:
        st.caption(f"Excluded: {phrases.name_lines(spec.excluded_lines)}.")
        rows = phrases.count(len(spec.excluded_lines), "row")
        st.button(f"Restore {rows}", on_click=lambda: workspace.change_spec(excluded_lines=()))


def _field(workspace: Workspace, name: str) -> dict[str, Any]:
    value = getattr(workspace.spec, name)
    return bound(name, value, lambda new: workspace.change_spec(**{name: new}))


def _subset(
    label: str, names: list[str], chosen: list[str], store: Callable[[list[str]], None]
) -> None:
    options = list(dict.fromkeys(names + chosen))
    st.multiselect(label, options, placeholder="None", **bound(label, chosen, store))


def _interactions(workspace: Workspace) -> None:
    spec = workspace.spec
    chosen = {" × ".join(pair): pair for pair in spec.interactions}
    pairs = dict(chosen)
    if len(spec.features) ** 2 <= 2 * limits.TERMS:
        pairs |= {" × ".join(pair): pair for pair in combinations(spec.features, 2)}
    elif first := st.selectbox("List the interactions of", spec.features, index=None):  # too many
        pairs |= {f"{first} × {name}": (first, name) for name in spec.features if name != first}
    _subset(
        "Interactions",
        list(pairs),
        list(chosen),
        lambda names: workspace.change_spec(interactions=tuple(pairs[name] for name in names)),
    )


def _reference_level(workspace: Workspace, categories: list[str]) -> None:
    table, references = workspace.table, dict(workspace.spec.references)
    name, several = categories[0], len(categories) > 1
    if several:
        name = st.selectbox("Reference level of", categories)
    levels = workspace.derive("levels", (table, name), lambda: labels_of(table, name)[1])

    def store(level: str | None) -> None:
        chosen = references | {name: level}
        workspace.change_spec(references=tuple(pair for pair in chosen.items() if pair[1]))

    st.selectbox(
        literal(f"Reference level of {name}"),
        levels[: limits.LEVELS],
        index=None,
        placeholder="The first level",
        label_visibility="collapsed" if several else "visible",
        **bound(f"reference of {name}", references.get(name), store),
    )


def _set_degree(workspace: Workspace, name: str, degree: int) -> None:
    workspace.chosen_spec = workspace.spec.with_degree(name, degree)


def _categorise(workspace: Workspace, names: list[str]) -> None:
    """A column that changes sides loses the choices that only its old side has."""
    spec = workspace.spec
    moved = set(names) ^ set(spec.categorical)
    workspace.change_spec(
        categorical=tuple(names),
        logged=tuple(name for name in spec.logged if name not in moved),
        powers=tuple(pair for pair in spec.powers if pair[0] not in moved),
        references=tuple(pair for pair in spec.references if pair[0] not in moved),
    )


def _weigh_by(workspace: Workspace, name: str | None) -> None:
    spec = workspace.spec
    features = tuple(feature for feature in spec.features if feature != name)
    workspace.chosen_spec = replace(spec.with_columns(spec.target, features), weights=name)
