"""Whole files in and out, with a message where that fails."""

import os
from contextlib import suppress
from pathlib import Path

from mlr_app.errors import InputError


def read_file(path: Path, limit: int) -> bytes:
    """Up to one byte past the limit, which is enough for the reader to refuse the file."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from error


def write_file(path: Path, content: bytes) -> None:
    """Replace the file whole, or leave it as it was."""
    target = _real(path)
    draft = target.with_name(f".mlr-lab.{os.getpid()}.tmp")
    try:
        draft.touch(target.stat().st_mode if target.exists() else 0o666)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        remedy = "Check the path, and that the disk has room."
        raise InputError(f"{path} cannot be written: {error.strerror}. {remedy}") from error
    finally:
        with suppress(OSError):  # it is gone already, or was never made
            draft.unlink()


def refuse_overwriting(source: Path, outputs: list[Path]) -> None:
    taken = [_real(source)]
    for path in outputs:
        if _real(path) in taken:
            raise InputError(f"{path} is named twice, and would be overwritten. Use another name.")
        if os.path.exists(path) and not path.is_file():  # noqa: PTH110 (Path's can raise)
            raise InputError(f"{path} is not a regular file. Use another name.")
        taken.append(_real(path))


def _real(path: Path) -> Path:
    """Unlike `Path.resolve`, this leaves a bad path to be reported when it is opened."""
    return Path(os.path.realpath(path))
