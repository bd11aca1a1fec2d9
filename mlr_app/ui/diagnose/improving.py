"""The Improve tab: run the search a change at a time, and take any model on its path."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, field

import streamlit as st

from mlr_app import phrases
from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.improve import wording
from mlr_app.analysis.improve.path import SearchPath, walk
from mlr_app.figures.improvement import HEIGHT, path_figure, step_at
from mlr_app.memo import remembered
from mlr_app.project.choices import AppliedRemedy
from mlr_app.reading import Table
from mlr_app.ui.widgets import attempt, bound, bullets, literal, show_chart
from mlr_app.ui.workspace import Workspace

TAB, IMPROVE = "diagnose tab", "Improve"
SECONDS_A_CHANGE = 0.2
ICON = ":material/auto_fix_high:"


@dataclass(eq=False)
class Search:
    """A search that moves only while its page is open, so it needs no thread to be stopped."""

    start: Spec
    path: SearchPath | None = None
    walking: Iterator[SearchPath] | None = None
    # A new run of the page can begin before the last one has ended.
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def advance(self) -> None:
        with self._lock:
            if walking := self.walking:
                try:
                    self.path = next(walking)
                except BaseException:
                    self.stop()
                    raise
                if self.path.is_finished:
                    self.stop()

    def stop(self) -> None:
        self.walking = None


def improve_button(workspace: Workspace, label: str, *, is_primary: bool) -> None:
    def begin() -> None:
        st.session_state[TAB] = IMPROVE
        if not (search.walking or (search.path and search.path.is_finished)):
            search.path, search.walking = None, walk(workspace.table, search.start)

    search = _search_of(workspace)
    st.button(label, type="primary" if is_primary else "secondary", icon=ICON, on_click=begin)


def improve_tab(workspace: Workspace) -> None:
    search = _search_of(workspace)
    if search.walking:
        _searching(search)
    elif search.path:
        _outcome(workspace, search.start, search.path)
    else:
        st.markdown(
            "Search for a better equation: fewer or other features, curves, interactions and "
            "logarithms. It is tested on rows that it never saw, and you choose what to keep."
        )
        improve_button(workspace, "Start the search", is_primary=True)


def _search_of(workspace: Workspace) -> Search:
    """A model that was taken from a path keeps that path in sight."""
    taken = workspace.choices.remedy
    is_on_path = taken and taken.check == IMPROVE and taken.after == workspace.spec
    return _search_from(workspace.table, taken.before if taken and is_on_path else workspace.spec)


@remembered(3)
def _search_from(table: Table, start: Spec) -> Search:
    return Search(start)


@st.fragment(run_every=SECONDS_A_CHANGE)
def _searching(search: Search) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Stop", icon=":material/stop:", on_click=search.stop)
        status = st.empty()
    status.markdown(_progress(search.path))
    attempt(search.advance)
    if not search.walking:
        st.rerun()
    if path := search.path:
        status.markdown(_progress(path))
        chart, changes = st.columns([3, 2], gap="medium")
        with chart:
            show_chart(path_figure(path, len(path.steps) - 1, is_growing=True), "path so far")
        lines = (f"{at}\\. {literal(step.change)}" for at, step in enumerate(path.steps) if at)
        changes.container(height=HEIGHT, border=False, autoscroll=True).markdown("\n\n".join(lines))


def _progress(path: SearchPath | None) -> str:
    return (
        f"Searching… {phrases.count(len(path.steps) - 1, 'change')} so far"
        if path
        else "Searching…"
    )


def _outcome(workspace: Workspace, start: Spec, path: SearchPath) -> None:
    specs = [start, *(step.spec for step in path.steps[1:])]
    current = specs.index(workspace.spec) if workspace.spec in specs else 0

    def take(at: int) -> None:
        label = f"Improve, to step {at}" if at else "Back to the model before Improve"
        if specs[at] != workspace.spec:
            workspace.choose(spec=specs[at], remedy=AppliedRemedy(label, IMPROVE, start, specs[at]))

    with st.container(gap="xxsmall"):
        st.subheader(literal(wording.title(path)), anchor=False)
        st.markdown(literal(wording.text(path)))
    with st.container(horizontal=True):
        if path.chosen:
            st.button(
                f"Using the model at step {current}"
                if current == path.chosen
                else f"Use the model at step {path.chosen}",
                "take the best",
                type="primary" if path.gain else "secondary",
                icon=":material/check:",
                disabled=current == path.chosen,
                on_click=attempt,
                args=(take, path.chosen),
            )
        if not path.is_finished:
            improve_button(workspace, "Search to the end", is_primary=False)
    notes = wording.notes(path)
    if len(specs) > 1:
        chart, changes = st.columns([3, 2], gap="medium")
        with chart:
            show_chart(path_figure(path, current), "path", lambda at: take(step_at(path, at)))
        entries = [
            f"{at}\\. {literal(step.change)} &ensp;:gray[RMSE {phrases.number(step.rmse)}]"
            for at, step in enumerate(path.steps)
        ]
        changes.container(height=HEIGHT, border=False).radio(
            "Take the model at any step",
            range(len(specs)),
            format_func=entries.__getitem__,
            **bound("step of the path", current, take),
        )
        notes.append("The lowest point of a bumpy path is partly luck, and flatters its model.")
    st.caption(bullets(notes))
