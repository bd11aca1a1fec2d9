"""Five one-click lessons on generated data."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from mlr_app.analysis.design.spec import Spec
from mlr_app.ui.samples import SAMPLES
from mlr_app.ui.session import session
from mlr_app.ui.workspace import Workspace
from mlr_core import SGD, Exact, GradientDescent, Solver


@dataclass(frozen=True)
class Lesson:
    title: str
    look_for: str
    sample: str
    solver: Solver
    model: dict[str, Any] = field(default_factory=dict)  # changes to the sample's own spec

    @property
    def spec(self) -> Spec:
        return replace(SAMPLES[self.sample].spec, **self.model)


LESSONS = {
    "rate": Lesson(
        "Rate too high",
        "Each step jumps over the valley and lands higher on the far side, so the plane flaps ever "
        "more wildly. Drag the learning rate left, and watch the zigzag turn inward.",
        "deliveries",
        GradientDescent(learning_rate=1.2, iterations=80),
        # These two features overlap enough for the zigzag to travel along the valley.
        {"target": "distance_km", "features": ("minutes", "stops")},
    ),
    "scaling": Lesson(
        "Unscaled features",
        "Distance runs to 150 and stops only to about 12, so a rate that is safe for one crawls "
        "for the other, and the intercept hardly moves. Press Standardise features, under the "
        "charts, and the descent arrives.",
        "deliveries",
        GradientDescent(learning_rate=0.0001, standardise=False),
    ),
    "valley": Lesson(
        "A narrow valley",
        "Height and arm span nearly repeat each other, so the path drops into a long valley and "
        "then creeps along its floor. Switch the solver to Momentum, which gathers speed and "
        "crosses it.",
        "bodies",
        GradientDescent(learning_rate=0.3, iterations=300),
    ),
    "noise": Lesson(
        "SGD noise",
        "Each step follows a single random row, so the path reaches the bottom quickly and then "
        "never stops jittering. Under Settings, raise the batch size to 10, and it calms down.",
        "deliveries",
        SGD(learning_rate=0.12, iterations=400, batch_size=1, decay=0.0),
    ),
    "overfitting": Lesson(
        "Overfitting",
        "Ten powers let the curve chase the noise in a few rows, so it does far worse on the "
        "held-out ones. Switch the solver to Ridge, and the curve and the held-out error settle.",
        "harvest",
        Exact(),
        {"degree": 10, "hold_out": 0.4, "seed": 5},
    ),
}


def lesson_bar() -> None:
    with st.popover("Lessons", icon=":material/school:", key="lessons", on_change="rerun"):
        for name, lesson in LESSONS.items():
            st.button(lesson.title, type="tertiary", on_click=_start, args=(name,))


def open_lesson(current: Workspace) -> Lesson | None:
    """A lesson's words are about its own run, so they go when the model or the solver changes."""
    lesson = LESSONS.get(current.choices.lesson or "")
    if lesson and (current.sample, current.solver) == (lesson.sample, lesson.solver):
        return lesson if current.spec == lesson.spec else None
    return None


def lesson_workspace(name: str) -> Workspace:
    lesson = LESSONS[name]
    opened = Workspace.of_sample(lesson.sample)
    opened.choose(lesson=name, spec=lesson.spec)
    opened.use_solver(lesson.solver)
    return opened


def _start(name: str) -> None:
    session().workspace = lesson_workspace(name)
    st.session_state.lessons = False  # closes the menu
