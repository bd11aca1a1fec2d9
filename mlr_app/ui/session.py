"""What one browser tab holds. Nothing is kept anywhere that another tab could see."""

from dataclasses import dataclass, field, replace

import streamlit as st

from mlr_app.errors import InputError
from mlr_app.project.choices import Choices
from mlr_app.project.correction import correct
from mlr_app.project.file import Project, parse_project
from mlr_app.reading import ReadOptions
from mlr_app.ui.samples import FIRST_SAMPLE, SAMPLES
from mlr_app.ui.undo import UndoHistory, UndoStep, name_change
from mlr_app.ui.workspace import Workspace


@dataclass(eq=False)
class Session:
    """Actions change `workspace` or its choices. `commit` then makes one step of all they did."""

    workspace: Workspace
    # Each sample that has been open, by name, and the user's own file, under None.
    shelf: dict[str | None, Workspace] = field(default_factory=dict)
    unread: Workspace | None = None  # a refused file, which other read options may yet open
    refusal: str = ""  # why the last action changed nothing

    def __post_init__(self) -> None:
        self.history = UndoHistory([self._step()])

    @property
    def upload(self) -> Workspace | None:
        return self.shelf.get(None)

    def commit(self) -> bool:
        """Whether anything has changed since the last step."""
        before, step = self.history.present, self._step()
        if step == before:
            return False
        remarks, self.workspace.remarks = tuple(self.workspace.remarks), []
        self.history.add(replace(step, action=self._action_since(before), remarks=remarks))
        self._put_others_aside()
        return True

    def undo(self) -> None:
        self.commit()
        self.history.back()
        self._return_to(self.history.present)

    def redo(self) -> None:
        self.commit()
        self.history.forward()
        self._return_to(self.history.present)

    def switch_to(self, sample: str | None) -> None:
        """Each table comes back as it was left."""
        self.workspace = self.shelf.get(sample) or Workspace.of_sample(sample or FIRST_SAMPLE)

    def open_file(self, name: str, data: bytes, options: ReadOptions | None = None) -> None:
        """Work on a table or a project. A bad one leaves the previous work in place."""
        self.commit()
        self._drop_unread()
        opened = Workspace(name, data)
        opened.choose(options=options or ReadOptions())
        try:
            if project := parse_project(data):
                opened = _workspace_of(project)
            else:
                self.unread = opened
                if options or not self._continue_earlier_work(opened):
                    opened.choose(solver_name=self.workspace.choices.solver_name)
            if len(opened.table.kinds) == 1 and not opened.table.receipt.questions:
                raise InputError("It has only one column. Check the separator, or add a feature.")
        except InputError as error:
            self.refusal = f"{name} was not opened. {error}"
            return
        self.workspace, self.unread = opened, None
        self.commit()

    def close_file(self) -> None:
        self._drop_unread()
        if self.shelf.pop(None, None) is self.workspace:
            self.switch_to(FIRST_SAMPLE)

    def close(self) -> None:
        """Let go of the user's files."""
        self._drop_unread()
        for each in self.history.workspaces:
            each.close()

    def _continue_earlier_work(self, opened: Workspace) -> bool:
        """On the last file of this name, even if another came between, or on the one in use."""
        if self.upload is None:
            return False
        namesakes = [w for w in self.history.workspaces if w.name == opened.name and not w.sample]
        for earlier in dict.fromkeys([*namesakes[:1], self.upload]):
            if earlier.digest == opened.digest:
                opened.choices = earlier.choices
                return True
            same_name = earlier.name == opened.name
            if earlier.file and (
                found := correct(earlier.choices, earlier.table, opened.read, same_name=same_name)
            ):
                opened.choices = found.choices
                if earlier.choices != Choices(solver_name=earlier.choices.solver_name):
                    but = ", with these changes." if found.remarks else "."
                    opened.remarks = [f"Your choices for {earlier.name} are kept{but}"]
                opened.remarks += found.remarks
                return True
        return False

    def _step(self) -> UndoStep:
        self.shelf[self.workspace.sample] = self.workspace
        return UndoStep(self.workspace, self.workspace.choices, dict(self.shelf))

    def _return_to(self, step: UndoStep) -> None:
        self.workspace, self.shelf = step.workspace, dict(step.shelf)
        self.workspace.choices = step.choices
        self._put_others_aside()

    def _action_since(self, before: UndoStep) -> str:
        current, old, new = self.workspace, before.choices, self.workspace.choices
        if None in before.shelf and not self.upload:
            return f"close {before.shelf[None].name}"
        if current is not before.workspace:
            return f"open {SAMPLES[current.sample].title if current.sample else current.name}"
        if old.spec is None and new.spec:
            old = replace(old, spec=replace(current, choices=old).spec)
        return name_change(old, new)

    def _put_others_aside(self) -> None:
        for each in set(self.history.workspaces) - {self.workspace, self.upload}:
            each.put_aside()

    def _drop_unread(self) -> None:
        if self.unread:
            self.unread.close()
        self.unread = None


def _workspace_of(project: Project) -> Workspace:
    """A sample's project opens as that sample, unless the sample has changed since."""
    if project.sample in SAMPLES:
        sample = Workspace.of_sample(project.sample, project.choices)
        if sample.data == project.data:
            return sample
    return Workspace(project.name, project.data, choices=project.choices)


def session() -> Session:
    if "session" not in st.session_state:
        st.session_state.session = Session(Workspace.of_sample(FIRST_SAMPLE))
    current: Session = st.session_state.session
    return current


def workspace() -> Workspace:
    return session().workspace
