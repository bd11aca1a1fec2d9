"""Files in, files out, refusals and progress: what both commands need from a terminal."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from mlr_app import phrases
from mlr_app.analysis.design.matrix import OpenQuestion
from mlr_app.analysis.design.spec import NeedsChoice
from mlr_app.cli.model_options import MODEL_OPTIONS
from mlr_app.cli.read_options import flags_for, read_options_from
from mlr_app.errors import InputError
from mlr_core import FitError

FILE = click.Path(dir_okay=False, path_type=Path)
PATIENCE_SECONDS = 1.0

_CONTROLS = {code: "�" for code in [*range(32), *range(127, 160)] if chr(code) not in "\n\t"}


class Refusal(click.ClickException):
    exit_code = 2


def say(text: str, *, aside: bool = False) -> None:
    """Print text that may quote a file, whose control characters must not drive the terminal."""
    click.echo(text.translate(_CONTROLS), err=aside)


@contextmanager
def refusals(given: dict[str, Any]) -> Iterator[None]:
    """Turn refused input into one message and exit status 2."""
    try:
        yield
    except OpenQuestion as error:
        typed = read_options_from(given)
        answers = {each.label: flags_for(each.options, typed) for each in error.question.answers}
        raise _refusal(error, answers) from error
    except NeedsChoice as error:
        answers = {r.label: flags_for(r.spec, error.spec, MODEL_OPTIONS) for r in error.remedies}
        raise _refusal(error, answers) from error
    except (InputError, FitError) as error:
        raise _refusal(error, {}) from error


def _refusal(error: Exception, answers: dict[str, str]) -> Refusal:
    offers = "".join(f"\n  {flags}  ({label})" for label, flags in answers.items())
    lead = " Add one of:" if len(answers) > 1 else " Add:" * len(answers)
    return Refusal(f"{error}{lead}{offers}".translate(_CONTROLS))


class Progress:
    """Once work has taken a second, keeps one line on the terminal that says what is going on."""

    def __init__(self, step: str) -> None:
        self.step = step
        self._done = threading.Event()
        self._ticker = threading.Thread(target=self._tick, daemon=True)

    def __enter__(self) -> "Progress":
        self._ticker.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._ticker.join()

    def read(self, share: float) -> None:
        self.step = f"Reading, {share:.0%}" if share < 1 else "Fitting"

    def search(self, changes: int) -> None:
        self.step = f"Improving, {phrases.count(changes, 'change')} so far"

    def _tick(self) -> None:
        started = time.monotonic()
        if not sys.stderr.isatty() or self._done.wait(PATIENCE_SECONDS):
            return
        while not self._done.wait(0.1):
            click.echo(
                f"\r{self.step}… {time.monotonic() - started:.0f} s\033[K", nl=False, err=True
            )
        click.echo("\r\033[K", nl=False, err=True)
