"""The choice of features: chips for a narrow table, and a searchable checklist for a wide one."""

from pathlib import Path

import streamlit as st

from mlr_app.analysis.exploration import feature_facts
from mlr_app.ui.components import component
from mlr_app.ui.widgets import attempt, bound
from mlr_app.ui.workspace import Workspace

CHECKLIST = Path(__file__).with_name("web") / "checklist.js"
MOST_CHIPS = 10
LONGEST_CHIP = 24  # characters: a chip cuts off the rest, which may be what tells names apart


def feature_list(workspace: Workspace) -> None:
    spec = workspace.spec
    others = [name for name in workspace.table.kinds if name != spec.target]
    if len(others) <= MOST_CHIPS and all(len(name) <= LONGEST_CHIP for name in others):
        choice = bound("features", list(spec.features), workspace.choose_features)
        st.multiselect("Features", others, **choice)
        return

    def store() -> None:
        if (ticked := st.session_state["checklist"]["ticked"]) is None:
            return
        # Order decides which of two redundant features is estimated, so those that stay keep it.
        names = dict.fromkeys([*spec.features, *others])
        workspace.choose_features([name for name in names if name in ticked["names"]])

    data = {"columns": feature_facts(workspace.table, spec.target), "ticked": spec.features}
    component(CHECKLIST)(key="checklist", data=data, on_ticked_change=lambda: attempt(store))
