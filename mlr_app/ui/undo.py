"""The states that a tab has been in, for undo and redo."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from mlr_app import limits, phrases
from mlr_app.analysis.design.term_kinds import TERM_KINDS
from mlr_app.analysis.solvers.kinds import SOLVERS
from mlr_app.project.choices import Choices
from mlr_app.project.plain import to_plain
from mlr_app.ui.workspace import Workspace

# Any other field is called by its name.
WORDS = {kind.field: kind.title.lower().removesuffix(" of") for kind in TERM_KINDS} | {
    "excluded_lines": "excluded rows",
    "hold_out": "held-out rows",
    "robust": "robust errors",
    "alpha": "penalty",
    "by_hand": "fit by hand",
    "kept": "kept runs",
    "placed": "points",
    "removed": "points",
    "typed": "typed values",
    "extra_features": "features shown",
    "newey_west": "Newey-West errors",
    "cluster": "clustered errors",
    "kinds": "column types",
    "missing": "missing values",
    "not_missing": "missing values",
    "day_first": "date order",
}


@dataclass(frozen=True)
class UndoStep:
    workspace: Workspace
    choices: Choices
    shelf: Mapping[str | None, Workspace]
    action: str = field(default="", compare=False)  # what led here
    remarks: tuple[str, ...] = field(default=(), compare=False)


@dataclass
class UndoHistory:
    past: list[UndoStep]  # the last is the present
    future: list[UndoStep] = field(default_factory=list)

    @property
    def present(self) -> UndoStep:
        return self.past[-1]

    @property
    def workspaces(self) -> list[Workspace]:
        """The most recently used comes first."""
        steps = [*reversed(self.past), *self.future]
        return list(dict.fromkeys(each for step in steps for each in step.shelf.values()))

    def add(self, step: UndoStep) -> None:
        """The oldest steps are forgotten, once there are too many or their files are too large."""
        known = self.workspaces
        self.past, self.future = [*self.past[-limits.UNDO_STEPS :], step], []
        while self._replaced_bytes() > limits.UNDO_BYTES:
            del self.past[0]
        for forgotten in set(known) - set(self.workspaces):
            forgotten.close()

    def back(self) -> None:
        if len(self.past) > 1:
            self.future.append(self.past.pop())

    def forward(self) -> None:
        if self.future:
            self.past.append(self.future.pop())

    def _replaced_bytes(self) -> int:
        replaced = set(self.workspaces) - set(self.present.shelf.values())
        return sum(len(each.file or b"") for each in replaced if not each.sample)


def name_change(before: Choices, after: Choices) -> str:
    """A few words for what differs, such as "learning rate"."""
    if after.remedy and after.remedy != before.remedy:
        return after.remedy.label
    if after.solver_name != before.solver_name:
        return f"switch to {SOLVERS[after.solver_name].title}"

    def compared(choices: Choices) -> dict[str, Any]:
        solver = to_plain(choices.solver_named(choices.solver_name))
        plain: dict[str, Any] = to_plain(replace(choices, solvers=(), pin=None, remedy=None))
        return plain | {"solvers": solver, "pin": choices.pin}

    names = _differing(compared(before), compared(after))
    words = list(dict.fromkeys(WORDS.get(name, name.replace("_", " ")) for name in names))
    return phrases.listing(words[:2]) or "target"  # a guess that is confirmed changes no value


def _differing(before: dict[str, Any], after: dict[str, Any]) -> Iterator[str]:
    for name, new in after.items():
        if isinstance(old := before.get(name), dict) and isinstance(new, dict):
            yield from _differing(old, new)
        elif old != new:
            yield name
