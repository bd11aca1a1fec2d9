"""What one browser tab holds. Nothing is kept anywhere that another tab could see."""

from dataclasses import dataclass, replace

import streamlit as st

from mlr_app.errors import InputError
from mlr_app.reading import ReadOptions
from mlr_app.ui.choices import Choices
from mlr_app.ui.samples import FIRST_SAMPLE
from mlr_app.ui.workspace import Workspace


@dataclass
class Session:
    workspace: Workspace
    upload: Workspace | None = None  # the user's own table waits here while a sample is open
    unread: Workspace | None = None  # a refused file, which other read options may yet open
    refusal: str = ""  # why the last action changed nothing

    def open_file(self, name: str, data: bytes, options: ReadOptions | None = None) -> None:
        """Work on a new file. A bad one leaves the previous work in place."""
        opened = Workspace(name, data, choices=Choices(options or ReadOptions()))
        try:
            if not opened.spec.features and len(opened.table.kinds) == 1:
                raise InputError("It has only one column. Check the separator, or add a feature.")
        except InputError as error:
            self.unread, self.refusal = opened, f"{name} was not opened. {error}"
            return
        opened.choose(solver_name=self.workspace.choices.solver_name)
        if self.upload and self.upload.name == name and self.upload.choices.spec:
            # A corrected file keeps its model, but its rows may have moved.
            opened.choose(spec=replace(self.upload.choices.spec, excluded_lines=()))
        self.close()
        self.workspace = self.upload = opened

    def close(self) -> None:
        """Let go of the user's files."""
        for each in filter(None, [self.upload, self.unread]):
            each.close()
        self.upload = self.unread = None


def session() -> Session:
    if "session" not in st.session_state:
        st.session_state.session = Session(Workspace.of_sample(FIRST_SAMPLE))
    current: Session = st.session_state.session
    return current


def workspace() -> Workspace:
    return session().workspace
