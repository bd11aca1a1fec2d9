"""A session as the text that its tab keeps. The user's file is kept apart, under its digest."""

import hashlib
from dataclasses import dataclass

import msgspec

from mlr_app.errors import InputError
from mlr_app.project.choices import Choices
from mlr_app.project.plain import from_plain, to_plain
from mlr_app.ui.samples import FIRST_SAMPLE, SAMPLES
from mlr_app.ui.session import Session
from mlr_app.ui.workspace import Workspace


@dataclass(frozen=True)
class _Upload:
    name: str
    digest: str
    choices: Choices


@dataclass(frozen=True)
class _State:
    sample: str | None  # the one in view; None for the upload
    samples: tuple[tuple[str, Choices], ...]
    upload: _Upload | None


def dump_state(session: Session) -> str | None:
    """None while there is nothing that a new session would lack."""
    own = session.upload
    state = _State(
        session.workspace.sample,
        tuple(
            (name, each.choices)
            for name, each in session.shelf.items()
            if name and each.choices != SAMPLES[name].choices
        ),
        _Upload(own.name, own.digest, own.choices) if own else None,
    )
    if state == _State(FIRST_SAMPLE, (), None):
        return None
    return msgspec.json.encode(to_plain(state, brief=True)).decode()


def restore(text: str, file: bytes | None) -> Session:
    """What cannot be restored stays in view, as a workspace with no file that says so."""
    try:
        state = from_plain(msgspec.json.decode(text), _State)
        shelf: dict[str | None, Workspace] = {
            name: Workspace.of_sample(name, choices) for name, choices in state.samples
        }
        if own := state.upload:
            shelf[None] = _restored(own.name, own.digest, own.choices, file)
        if state.sample and state.sample not in shelf:
            shelf[state.sample] = Workspace.of_sample(state.sample)
        return Session(shelf[state.sample], shelf)
    except (ValueError, KeyError, RecursionError):  # such as after an upgrade
        return Session(_restored("Your work", "", Choices(), None))


def _restored(name: str, digest: str, choices: Choices, file: bytes | None) -> Workspace:
    is_whole = file is not None and hashlib.sha256(file).hexdigest() == digest
    workspace = Workspace(name, file if is_whole else None, choices=choices)
    workspace.digest = digest
    try:
        _ = workspace.table
    except (InputError, MemoryError):
        workspace.close()
    return workspace
