"""The top of the Fit page: what is happening, the solver, and the menus that hold all else."""

import streamlit as st

from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.lab import story
from mlr_app.ui.fit.lessons import lesson_bar, open_lesson
from mlr_app.ui.fit.solver_controls import solver_menu, solver_settings
from mlr_app.ui.fit.view_controls import view_controls
from mlr_app.ui.widgets import literal
from mlr_app.ui.workspace import Workspace


def heading(current: Workspace, result: Result | None) -> None:
    """There is no `result` when the fit was refused. Another solver may yet accept it."""
    lesson = open_lesson(current)
    with st.container(horizontal=True, vertical_alignment="center", key="fit-controls"):
        title = f"Lesson: {lesson.title}" if lesson else "Linear regression"
        st.title(title, anchor=False, width="content")
        if lesson:
            close = {"lesson": None}
            icon = ":material/close:"
            st.button("Close", type="tertiary", icon=icon, on_click=current.choose, kwargs=close)
        st.space("stretch")
        solver_menu(current)
        _settings_menu(current, result)
        lesson_bar()
    with st.container(key="fit-caption"):
        if lesson:
            st.markdown(lesson.look_for)
        elif result:
            st.markdown(literal(story.beginning(result)))


def _settings_menu(current: Workspace, result: Result | None) -> None:
    with st.popover("Settings", icon=":material/tune:", key="settings", on_change="rerun") as menu:
        if menu.open:
            with st.container(width=420):
                solver_settings(current, result)
                if result:
                    st.markdown("**The picture**")
                    view_controls(current)
