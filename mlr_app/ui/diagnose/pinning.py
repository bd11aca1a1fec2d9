"""Pin a model, and see how the current one stands beside it."""

import streamlit as st

from mlr_app import phrases
from mlr_app.analysis.comparison import compare
from mlr_app.analysis.solvers import settled_solver
from mlr_app.analysis.spec import Spec
from mlr_app.errors import InputError
from mlr_app.ui.diagnose.tables import side_by_side
from mlr_app.ui.widgets import bullets, literal
from mlr_app.ui.workspace import Workspace
from mlr_core import Solver

Choice = tuple[Spec, Solver]


def pin_and_compare(workspace: Workspace) -> None:
    current: Choice = (workspace.spec, workspace.solver)
    pinned: Choice | None = workspace.extras.get("pinned")
    differs = pinned is not None and _settled(pinned) != _settled(current)
    with st.container(horizontal=True):
        st.button(
            "Pin this model instead" if differs else "Pin this model",
            icon=":material/keep:",
            type="secondary" if pinned else "primary",
            disabled=pinned is not None and not differs,
            on_click=lambda: workspace.extras.update(pinned=current),
        )
        if pinned and differs:
            st.button(
                "Go back to the pinned model",
                icon=":material/undo:",
                on_click=_restore,
                args=(workspace, pinned),
            )

    if pinned is None:
        st.markdown("Pin this model, then change it. The two are compared here, on the same rows.")
    elif not differs:
        st.markdown("Pinned. Now change the features or terms in the sidebar, or apply a remedy.")
    else:
        _comparison(workspace, _settled(pinned), _settled(current))


def _comparison(workspace: Workspace, pinned: Choice, current: Choice) -> None:
    table = workspace.table
    if gone := [name for name in pinned[0].columns if name not in table.kinds]:
        raise InputError(
            f"The pinned model needs {phrases.quoted(gone)}, which the table no longer has. "
            "Pin another model."
        )
    with st.spinner("Refitting both models"):
        comparison = workspace.derive(
            "comparison", (table, pinned, current), lambda: compare(table, *pinned, *current)
        )
    st.subheader(literal(comparison.verdict), anchor=False)
    scores, words = st.columns([1, 2], gap="medium")
    with scores:
        side_by_side(comparison.table())
    rows = phrases.count(comparison.rows, "row")
    scores.caption(literal(f"On {rows}. Errors are in the units of {current[0].target}."))
    words.markdown(f"**Pinned** &ensp; {literal(comparison.pinned.description)}")
    words.markdown(f"**Current** &ensp; {literal(comparison.current.description)}")
    words.markdown(bullets(comparison.notes))


def _settled(choice: Choice) -> Choice:
    """Tuning a descent makes no new model."""
    spec, solver = choice
    return spec, settled_solver(solver)


def _restore(workspace: Workspace, pinned: Choice) -> None:
    workspace.chosen_spec = pinned[0]
    workspace.use_solver(pinned[1])
