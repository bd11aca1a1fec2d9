"""What the timeline's script can ask for, when a user lets go of something in the picture."""

from typing import Any

import msgspec
import numpy as np

from mlr_app.analysis.lab.contours import Contours
from mlr_app.analysis.lab.runs import MOST_KEPT
from mlr_app.analysis.lab.starts import Handles, Starts
from mlr_app.analysis.solvers.kinds import settings_of
from mlr_app.ui.fit.sandbox import editable_sandbox
from mlr_app.ui.fit.timeline.frames import scene_of
from mlr_app.ui.workspace import Workspace


class Request(msgspec.Struct, tag_field="to", tag=str.lower):
    """One that the page has outgrown by the time it arrives, as by a new solver, does nothing."""


class Tune(Request):
    setting: str
    value: int | float | None

    def carry_out(self, current: Workspace) -> None:
        if self.setting in settings_of(current.solver):
            current.tune(**{self.setting: self.value})


class Start(Request):
    """At a place on the contours."""

    place: tuple[float, float]

    def carry_out(self, current: Workspace) -> None:
        result = current.analysis.result
        contours = Contours.of(result, current.choices.view.coefficients)
        if contours and result.descent:
            starts = Starts.across(contours, result.descent.start_for(result.design.problem))
            current.tune(start=starts.at(np.array(self.place)))


class Shape(Request):
    """Start from the surface whose handles are at these heights."""

    heights: list[float]

    def carry_out(self, current: Workspace) -> None:
        if descent := current.analysis.result.descent:
            handles = Handles.of(scene_of(current), descent)
            if len(handles.vertices) == len(self.heights):
                current.tune(start=handles.starts.at(np.array(self.heights)))


class Hand(Request):
    """Take the surface in hand where the descent starts, or give it back."""

    on: bool

    def carry_out(self, current: Workspace) -> None:
        result, scene = current.analysis.result, scene_of(current)
        if self.on and scene.held and result.descent and result.solution.history:
            # The points are adjusted by the best values of what is not drawn, so start from those.
            vertices = Handles.of(scene, result.descent).vertices
            shape = scene.shape(result.solution.history.parameters_at([0]))[0]
            Shape((scene.basis(scene.grid_terms[vertices]) @ shape).tolist()).carry_out(current)
        current.change_view(by_hand=self.on)


class Keep(Request):
    def carry_out(self, current: Workspace) -> None:
        kept, descent = current.choices.view.kept, current.analysis.result.descent
        if descent and descent not in kept and len(kept) < MOST_KEPT:
            current.change_view(kept=(*kept, descent))


class Forget(Request):
    place: int

    def carry_out(self, current: Workspace) -> None:
        kept = current.choices.view.kept
        current.change_view(kept=kept[: self.place] + kept[self.place + 1 :])


class Edit(Request):
    """A point of the sandbox: one without a row is new, and one without a place is removed."""

    row: int | None
    place: tuple[float, float] | None

    def carry_out(self, current: Workspace) -> None:
        if (sandbox := editable_sandbox(current)) is None:
            return
        if self.place:
            current.choose(sandbox=sandbox.with_point(self.row, *self.place))
        elif self.row is not None:
            current.choose(sandbox=sandbox.without_point(self.row))


def carry_out(message: dict[str, Any], current: Workspace) -> None:
    kinds: Any = Tune | Start | Shape | Hand | Keep | Forget | Edit
    msgspec.convert(message, kinds).carry_out(current)
