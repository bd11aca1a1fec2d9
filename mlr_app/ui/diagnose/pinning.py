"""Pin a model, and see how the current one stands beside it."""

import streamlit as st

from mlr_app import phrases
from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.comparison import Comparison, compare
from mlr_app.errors import InputError
from mlr_app.memo import remembered
from mlr_app.project.choices import Pin
from mlr_app.ui.diagnose.tables import side_by_side
from mlr_app.ui.widgets import bullets, literal
from mlr_app.ui.workspace import Workspace


def pin_and_compare(workspace: Workspace) -> None:
    current, pin = workspace.analysis.at_optimum, workspace.choices.pin
    here = Pin(current.spec, current.solver)  # so tuning a descent makes no new model
    differs = pin is not None and pin != here
    with st.container(horizontal=True):
        st.button(
            "Pin this model instead" if differs else "Pin this model",
            icon=":material/keep:",
            type="secondary" if pin else "primary",
            disabled=pin == here,
            on_click=lambda: workspace.choose(pin=here),
        )
        if pin and differs:
            label = "Go back to the pinned model"
            st.button(label, icon=":material/undo:", on_click=_restore, args=(workspace, pin))

    if pin is None:
        st.markdown("Pin this model, then change it. The two are compared here, on the same rows.")
    elif not differs:
        st.markdown("Pinned. Now change the features or terms in the sidebar, or apply a remedy.")
    else:
        with st.spinner("Refitting both models"):
            _show(_compared(current, pin), current.spec.target)


@remembered()
def _compared(current: Analysis, pin: Pin) -> Comparison:
    if gone := [name for name in pin.spec.columns if name not in current.table.kinds]:
        raise InputError(
            f"The pinned model needs {phrases.quoted(gone)}, which the table no longer has. "
            "Pin another model."
        )
    return compare(current.with_spec(pin.spec).with_solver(pin.solver), current)


def _show(comparison: Comparison, target: str) -> None:
    st.subheader(literal(comparison.verdict), anchor=False)
    scores, words = st.columns([1, 2], gap="medium")
    with scores:
        side_by_side(comparison.table())
    rows = phrases.count(comparison.rows, "row")
    scores.caption(literal(f"On {rows}. Errors are in the units of {target}."))
    words.markdown(f"**Pinned** &ensp; {literal(comparison.pinned.description)}")
    words.markdown(f"**Current** &ensp; {literal(comparison.current.description)}")
    words.markdown(bullets(comparison.notes))


def _restore(workspace: Workspace, pin: Pin) -> None:
    if pin.solver != workspace.analysis.at_optimum.solver:
        workspace.use_solver(pin.solver)
    workspace.choose(spec=pin.spec)
