"""The few ways in which pages show a choice, a chart or a user's text."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePath
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from mlr_app.analysis.design.matrix import OpenQuestion
from mlr_app.analysis.design.spec import NeedsChoice, Remedy
from mlr_app.analysis.solvers.kinds import kind_of
from mlr_app.errors import OUT_OF_MEMORY, InputError
from mlr_app.figures.style import CONFIG
from mlr_app.reading import Question, ReadOptions
from mlr_app.ui.components import component
from mlr_app.ui.session import session, workspace
from mlr_app.ui.workspace import Workspace
from mlr_core import FitError

FIGURE = Path(__file__).with_name("web") / "figure.js"

# An underscore inside a word is inert, and screen readers would speak its backslash.
_PUNCTUATION = re.compile(r"(?!(?<=[^\W_])_[^\W_])[!-/:-@\[-`{-~]")
# Streamlit makes links, emoji and arrows of these even when they are escaped.
_STILL_READ = re.compile(r":(?=[\w+/-]+:|//)|www(?=\.)|@|<(?=[-=])|-(?=[->])|[>~](?==)", re.I)
_WORD_JOINER = "\u2060"


def literal(text: str) -> str:
    """Markdown that shows `text` as it is. Labels, captions and alerts all read Markdown."""
    inert = _STILL_READ.sub(rf"\g<0>{_WORD_JOINER}", " ".join(text.split()))
    return _PUNCTUATION.sub(r"\\\g<0>", inert)


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {literal(line)}" for line in lines)


def attempt(action: Callable[..., object], *arguments: object) -> None:
    """Run a callback. If it is refused, the page says why and the old choice stands."""
    try:
        action(*arguments)
    except (InputError, FitError) as error:
        session().refusal = str(error)
    except MemoryError:
        session().refusal = OUT_OF_MEMORY


def bound(key: str, value: object, store: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments for a widget that shows `value` and hands each change to `store`.

    The workspace is then the only home of a choice: it outlives the page, and a lesson, a link
    or a remedy can change it.
    """
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: attempt(store, st.session_state[key])}


def optional_choice(
    label: str,
    titles: Mapping[Any, str],
    nothing: str,
    key: str,
    value: object,
    store: Callable[[Any], object],
    **looks: Any,
) -> None:
    """A list in which None is an entry. Escape would clear a list that may be left empty."""
    shown = {"": nothing, **titles}
    if value is not None:
        shown.setdefault(value, str(value))
    choice = bound(
        key, "" if value is None else value, lambda new: store(None if new == "" else new)
    )
    st.selectbox(
        label, list(shown), format_func=lambda each: shown.get(each, each), **looks, **choice
    )


def download_button(label: str, build: Callable[[], bytes], name: str, **looks: Any) -> None:
    """`build` runs on a click, outside the script's thread, and the page is not run again."""
    st.download_button(label, build, name, on_click="ignore", icon=":material/download:", **looks)


def named(source: str, ending: str) -> str:
    """A download's name, from that of the user's file."""
    stem = re.sub(r"\W+", "-", PurePath(source).stem)
    return f"{stem}-{ending}"


def show_chart(chart: go.Figure, key: str, on_pick: Callable[[float], None] | None = None) -> None:
    """`st.plotly_chart` would send every visitor a second copy of Plotly.

    A click on a row's point offers to exclude it. `on_pick` is told where a click or a drag ended,
    as a share of the way across the plot.
    """

    def handler(event: str, act: Callable[[Any], None] | None) -> Callable[[], None]:
        def handle() -> None:
            if act and (value := st.session_state[key][event]) is not None:
                attempt(act, value)

        return handle

    data = {
        "figure": chart.to_json(validate=False),
        "height": chart.layout.height,
        "config": CONFIG,
        "pickable": on_pick is not None,
    }
    component(FIGURE)(
        key=key,
        data=data,
        height=chart.layout.height,
        on_excluded_change=handler("excluded", _exclude),
        on_picked_change=handler("picked", on_pick),
    )


def _exclude(line: int) -> None:
    current = workspace()
    current.choose(spec=Remedy.excluding(current.spec, [int(line)]).spec)
    st.toast(f"Line {line} is excluded. *Rows and weights*, in the sidebar, lists it.")


def optimum_note(current: Workspace) -> None:
    """Say so where a page's numbers are not those that the Fit page shows."""
    analysis = current.analysis
    has_run = "result" in vars(analysis)  # asking must not run it
    if has_run and analysis.at_optimum is not analysis and not analysis.result.is_finished:
        st.markdown(
            f":primary[:material/info:] {kind_of(analysis.solver).title} did not reach the "
            "optimum on the Fit page, so this page uses the exact least-squares fit."
        )


def ask(question: Question, answer_with: Callable[[ReadOptions], object]) -> None:
    """Put an ambiguous reading to the user, with a button for each answer."""
    st.warning(literal(question.text), icon=":material/help:")
    with st.container(horizontal=True):
        for answer in question.answers:
            key = f"answer {question.text} {answer.label}"
            st.button(
                literal(answer.label), key, on_click=attempt, args=(answer_with, answer.options)
            )


@contextmanager
def refusals_shown() -> Iterator[None]:
    """End the block with a message, where input is refused, and carry on after it."""
    try:
        yield
    except OpenQuestion as error:
        ask(error.question, workspace().reread)
    except NeedsChoice as error:
        st.warning(literal(str(error)), icon=":material/help:")
        with st.container(horizontal=True):
            for remedy in error.remedies:
                st.button(
                    literal(remedy.label), on_click=partial(workspace().choose, spec=remedy.spec)
                )
    except (InputError, FitError) as error:
        st.error(literal(str(error)), icon=":material/error:")
    except MemoryError:
        st.error(OUT_OF_MEMORY, icon=":material/error:")
