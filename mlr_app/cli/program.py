"""The command as a process: its output is UTF-8, and arrives whole or ends with status 2."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO

import click

from mlr_app.cli.terminal import Refusal
from mlr_app.errors import OUT_OF_MEMORY


class Program(click.Group):
    """Click alone answers a full disk with a traceback and a closed pipe with silence.

    Both exit with 1, which here means that a descent diverged.
    """

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            # Python's own stream is in the locale's code page, and under -u it drops short writes.
            sys.stdout = os.fdopen(1, "w", encoding="utf-8", errors="replace", closefd=False)
            return super().__call__(*args, **kwargs)
        except OSError:  # not even the message could be written
            _abandon(sys.stderr)
            raise SystemExit(Refusal.exit_code) from None
        except SystemExit as ending:
            if ending.code != 0:
                raise
            sys.stdout.flush()
            os._exit(0)  # taking the libraries apart would be a twentieth of a run

    def make_context(self, *args: Any, **kwargs: Any) -> click.Context:
        with _failures_refused():  # --help and --version print from here
            return super().make_context(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        with _failures_refused():
            return super().invoke(ctx)


@contextmanager
def _failures_refused() -> Iterator[None]:
    try:
        yield
    except MemoryError as error:
        raise Refusal(OUT_OF_MEMORY) from error
    except OSError as error:
        _abandon(sys.stdout)
        raise Refusal(f"The output is incomplete: {error.strerror}. Send it elsewhere.") from error


def _abandon(stream: TextIO) -> None:
    """Or Python tries to flush it again at exit, and changes the status."""
    with suppress(OSError):
        stream.close()
