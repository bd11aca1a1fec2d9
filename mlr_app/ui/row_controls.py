"""The folded-away choices about rows: conditions, gaps, exclusions, the hold-out and weights."""

from dataclasses import replace
from functools import partial

import streamlit as st

from mlr_app import phrases
from mlr_app.analysis.design.rows import meets
from mlr_app.analysis.design.spec import COMPARISONS, LARGEST_HOLD_OUT, Condition
from mlr_app.errors import InputError
from mlr_app.project.columns import following_defaults
from mlr_app.reading import Kind
from mlr_app.ui.term_controls import levels_of, spec_field
from mlr_app.ui.widgets import attempt, bound, optional_choice
from mlr_app.ui.workspace import Workspace

MOST_LISTED = 50


def row_controls(workspace: Workspace) -> None:
    spec = workspace.spec
    _conditions(workspace)
    if spec.excluded_lines:
        _excluded(workspace)
    st.toggle(
        "Fill gaps",
        help="Keep the rows with a blank feature. A number takes the median, with a marker that it "
        "was blank, and a label gets a level of its own.",
        **bound(
            "fill gaps", bool(spec.fill_gaps), lambda new: workspace.change_spec(fill_gaps=new)
        ),
    )
    st.slider(
        "Hold out for testing",
        0.0,
        LARGEST_HOLD_OUT,
        step=0.05,
        format="percent",
        help="These rows take no part in the fit, so they show how it does on new data.",
        **spec_field(workspace, "hold_out"),
    )
    if spec.hold_out:
        st.number_input("Seed of the split", 0, **spec_field(workspace, "seed"))
    kinds = workspace.table.kinds
    numeric = {name: name for name in kinds if kinds[name] is Kind.NUMBER and name != spec.target}
    meaning = "Precisions, not counts: a row of weight 2 has half the variance."
    weigh = partial(_weigh_by, workspace)
    optional_choice(
        "Weights", numeric, "Equal weights", "weights", spec.weights, weigh, help=meaning
    )


def _conditions(workspace: Workspace) -> None:
    table, held = workspace.table, {" ".join(each): each for each in workspace.spec.where}
    if held:
        choice = bound(
            "where", list(held), lambda new: workspace.change_spec(where=(*map(held.get, new),))
        )
        st.multiselect("Only rows where", list(held), **choice)
    name = st.selectbox(
        "And where" if held else "Only rows where",
        list(table.kinds),
        index=None,
        placeholder="Choose a column",
        key=f"where column {len(held)}",
    )
    if name is None:
        return
    is_label = table.kinds[name] is Kind.LABEL
    with st.form("condition", border=False):
        left, right = st.columns([2, 3], gap="xsmall")
        signs = list(COMPARISONS)[: 2 if is_label else None]
        left.selectbox("Comparison", signs, key="where sign", label_visibility="collapsed")
        if is_label:
            levels = levels_of(table, name)
            right.selectbox("Value", levels, key="where value", label_visibility="collapsed")
        else:
            example = "2025-03-31" if table.kinds[name] is Kind.DATE else "A number"
            right.text_input(
                "Value", placeholder=example, key="where value", label_visibility="collapsed"
            )
        st.form_submit_button("Keep these rows", on_click=attempt, args=(_add, workspace, name))


def _add(workspace: Workspace, name: str) -> None:
    sign, value = st.session_state["where sign"], st.session_state["where value"]
    condition: Condition = (name, sign, str(value).strip())
    if not meets(workspace.table, condition).any():
        raise InputError(f"No row has {' '.join(condition)}. Choose another value.")
    spec = workspace.spec.adding("where", condition)
    is_constant = sign == "=" and workspace.table.kinds[name] is not Kind.DATE
    workspace.choose(spec=spec.without(name) if is_constant else spec)


def _excluded(workspace: Workspace) -> None:
    lines = workspace.spec.excluded_lines
    if len(lines) <= MOST_LISTED:
        choice = bound(
            "excluded", [*lines], lambda new: workspace.change_spec(excluded_lines=(*new,))
        )
        st.multiselect("Excluded rows", lines, format_func="line {}".format, **choice)
    else:
        st.caption(f"Excluded: {phrases.name_lines(lines)}.")
    rows = phrases.count(len(lines), "row")
    st.button(f"Restore {rows}", on_click=lambda: workspace.change_spec(excluded_lines=()))


def _weigh_by(workspace: Workspace, name: str | None) -> None:
    """The column that was the weights is a default feature again."""
    spec, follows = workspace.spec, workspace.has_default_features
    spec = replace(spec.without(name) if name else spec, weights=name)
    workspace.choose(spec=following_defaults(spec, workspace.table) if follows else spec)
