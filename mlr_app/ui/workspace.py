"""One file and the choices made about it. All else is derived, so nothing shown can be stale."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

from mlr_app.analysis.defaults import Choice, default_features, default_target
from mlr_app.analysis.design import Design, build_design
from mlr_app.analysis.result import Result, fit
from mlr_app.analysis.solvers import METHODS, make_solver, name_of, settings_of
from mlr_app.analysis.spec import Spec
from mlr_app.paths import HOME
from mlr_app.reading import Kind, ReadOptions, Table, read_table
from mlr_app.ui.samples import SAMPLES
from mlr_core import Descent, Exact, Solver

T = TypeVar("T")


@dataclass(eq=False)
class Workspace:
    name: str
    data: bytes = field(repr=False)
    sample: str | None = None
    lesson: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    chosen_spec: Spec | None = None
    solver_name: str = "gd"
    tuned_solvers: dict[str, Solver] = field(default_factory=dict)
    # A page's own choices about this file: a pinned model, remedies to undo, rows to score.
    extras: dict[str, Any] = field(default_factory=dict)
    _derived: dict[str, tuple[object, Any]] = field(default_factory=dict, repr=False)

    @classmethod
    def of_sample(cls, sample: str) -> Self:
        spec, path = SAMPLES[sample].spec, HOME / "data" / f"{sample}.csv"
        return cls(path.name, path.read_bytes(), sample, chosen_spec=spec)

    def close(self) -> None:
        """Free the memory now: Streamlit keeps old callbacks, and with them this object."""
        self.data, self.extras, self._derived = b"", {}, {}

    def derive(self, name: str, inputs: object, compute: Callable[[], T]) -> T:
        """`compute()`, remembered until `inputs` change. Only the latest value is kept."""
        known = self._derived.get(name)
        if known is None or known[0] != inputs:
            self._derived.pop(name, None)
            del known  # the old value goes before the new one is built
            known = self._derived[name] = (inputs, compute())
        value: T = known[1]
        return value

    @property
    def table(self) -> Table:
        return self.derive("table", self.options, lambda: read_table(self.data, self.options))

    def reread(self, options: ReadOptions) -> None:
        """Read the file another way. If that fails, nothing changes."""
        table = read_table(self.data, options)
        were_default = self.chosen_spec and not self.sample and self.has_default_features
        self.options, self._derived = options, {"table": (options, table)}
        if were_default and table.kinds[self.spec.target] is Kind.NUMBER:
            self.restore_features()  # a column may now be mostly gaps

    def default_features(self, target: str) -> Choice:
        table = self.table
        return self.derive("defaults", (table, target), lambda: default_features(table, target))

    @property
    def spec(self) -> Spec:
        """The user's model or, while there is none that suits the table, the default one."""
        table = self.table
        if self.chosen_spec and set(self.chosen_spec.columns) <= set(table.kinds):
            return self.chosen_spec
        target = self.derive("target", table, lambda: default_target(table))
        return Spec(target, self.default_features(target).features)

    def change_spec(self, **changes: Any) -> None:
        self.chosen_spec = replace(self.spec, **changes)

    def choose_target(self, target: str) -> None:
        """Default features follow the target; features that the user picked stay."""
        spec = self.spec
        features = spec.features
        if self.has_default_features or features == (target,):
            features = self.default_features(target).features
        self.chosen_spec = spec.with_columns(target, features)

    def choose_features(self, features: list[str]) -> None:
        self.chosen_spec = self.spec.with_columns(self.spec.target, tuple(features))

    @property
    def has_default_features(self) -> bool:
        spec = self.spec
        defaults = set(self.default_features(spec.target).features)
        return set(spec.features) == defaults - {spec.weights}

    def restore_features(self) -> None:
        spec = self.spec
        defaults = self.default_features(spec.target).features
        self.choose_features([name for name in defaults if name != spec.weights])

    def solver_named(self, name: str) -> Solver:
        """Each solver keeps its own hyperparameters."""
        return self.tuned_solvers.get(name, METHODS[name].default)

    @property
    def solver(self) -> Solver:
        return self.solver_named(self.solver_name)

    def use_solver(self, solver: Solver) -> None:
        self.solver_name = name_of(solver)
        self.tuned_solvers[self.solver_name] = solver

    def tune(self, **settings: Any) -> None:
        self.use_solver(make_solver(self.solver_name, **settings_of(self.solver) | settings))

    @property
    def design(self) -> Design:
        table, spec = self.table, self.spec
        return self.derive("design", (table, spec), lambda: build_design(table, spec))

    @property
    def result(self) -> Result:
        """What the chosen solver reached."""
        return self._fit("result", self.solver)

    @property
    def settled(self) -> Result:
        """The fit for statistics, predictions and exports: a descent gives way to the optimum."""
        return self._fit("optimum", Exact()) if isinstance(self.solver, Descent) else self.result

    @property
    def descent_fell_short(self) -> bool:
        """Whether it has been run, and missed the optimum. Asking does not run it."""
        known = self._derived.get("result")
        if known is None or known[0] != (self.design, self.solver):
            return False
        return isinstance(self.solver, Descent) and not self.result.is_finished

    def _fit(self, name: str, solver: Solver) -> Result:
        design = self.design
        return self.derive(name, (design, solver), lambda: fit(design, solver))
