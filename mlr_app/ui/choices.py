"""All that a user has chosen about a table, as one value. It holds no data and nothing derived."""

from dataclasses import dataclass, field, replace
from typing import Self

from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.solvers.kinds import SOLVERS, name_of
from mlr_app.reading import ReadOptions
from mlr_core import Solver


@dataclass(frozen=True)
class View:
    """What the Fit page draws. A choice that is empty, or no longer suits, gets the default."""

    axes: tuple[str, ...] = ()
    coefficients: tuple[str, ...] = ()
    colour: str = ""
    sticks: bool = False
    ghost: bool = True
    penalty: str = "lasso"  # the one on the Compare page


@dataclass(frozen=True)
class Pin:
    spec: Spec
    solver: Solver


@dataclass(frozen=True)
class AppliedRemedy:
    label: str
    check: str
    before: Spec
    after: Spec


@dataclass(frozen=True)
class Choices:
    options: ReadOptions = field(default_factory=ReadOptions)
    spec: Spec | None = None  # None until the user leaves the default model
    solver_name: str = "gd"
    solvers: tuple[Solver, ...] = ()  # those that have been tuned; each keeps its own settings
    view: View = View()
    pin: Pin | None = None
    remedy: AppliedRemedy | None = None
    lesson: str | None = None
    typed: tuple[tuple[str, float | str], ...] = ()  # a feature's number, or its level

    def solver_named(self, name: str) -> Solver:
        return next((each for each in self.solvers if name_of(each) == name), SOLVERS[name].default)

    def with_solver(self, solver: Solver) -> Self:
        name = name_of(solver)
        others = (each for each in self.solvers if name_of(each) != name)
        return replace(self, solver_name=name, solvers=(*others, solver))
