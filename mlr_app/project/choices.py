"""All that a user has chosen about a table, as one value. It holds no data and nothing derived.

Every field is undone, linked and saved by its name and type. So a new one needs a default, for the
project files that lack it, and a released one keeps its name.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.lab.sandbox import Sandbox
from mlr_app.analysis.solvers.kinds import SOLVERS, kind_of, name_of
from mlr_app.errors import refuse_unknown
from mlr_app.reading import ReadOptions
from mlr_core import Descent, Solver


@dataclass(frozen=True)
class View:
    """What the Fit page draws. A choice that is empty, or no longer suits, gets the default."""

    axes: tuple[str, ...] = ()
    coefficients: tuple[str, ...] = ()
    colour: str = ""
    sticks: bool = False
    ghost: bool = True
    by_hand: bool = False
    kept: tuple[Solver, ...] = ()  # descents, to be run beside the chosen one
    penalty: Literal["ridge", "lasso", "elastic-net"] = "lasso"  # the one on the Compare page
    extra_features: tuple[str, ...] = ()  # shown beside the strongest, on Explain and Predict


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
    spec: Spec | None = None  # None while the target is a guess
    solver_name: str = "gd"
    solvers: tuple[Solver, ...] = ()  # those that have been tuned; each keeps its own settings
    view: View = View()
    pin: Pin | None = None
    remedy: AppliedRemedy | None = None
    lesson: str | None = None
    sandbox: Sandbox = field(default_factory=Sandbox)
    typed: tuple[tuple[str, float | str], ...] = ()  # a feature's number, or its level

    def __post_init__(self) -> None:
        refuse_unknown("solver", [self.solver_name], SOLVERS)

    def solver_named(self, name: str) -> Solver:
        return next((each for each in self.solvers if name_of(each) == name), SOLVERS[name].default)

    def without_starts(self) -> Self:
        """For a model of other columns, in which a start's numbers would mean something else."""

        def cleared(solvers: tuple[Solver, ...]) -> Iterator[Solver]:
            return (replace(s, start=None) if isinstance(s, Descent) else s for s in solvers)

        view = replace(self.view, kept=tuple(dict.fromkeys(cleared(self.view.kept))))
        tuned = tuple(s for s in cleared(self.solvers) if s != kind_of(s).default)
        return replace(self, solvers=tuned, view=view)

    def with_solver(self, solver: Solver) -> Self:
        """The same settings give an equal value, in whatever order they were made."""
        chosen = name_of(solver)
        solvers = {name: self.solver_named(name) for name in SOLVERS} | {chosen: solver}
        tuned = tuple(each for name, each in solvers.items() if each != SOLVERS[name].default)
        return replace(self, solver_name=chosen, solvers=tuned)
