"""One file and the choices made about it. All else is derived, so nothing shown can be stale."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.design.defaults import complete_spec, default_features
from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.solvers.kinds import make_solver, settings_of
from mlr_app.memo import remembered
from mlr_app.paths import HOME
from mlr_app.reading import Kind, ReadOptions, Table, read_table
from mlr_app.ui.choices import Choices
from mlr_app.ui.samples import SAMPLES
from mlr_core import Solver


@dataclass(eq=False)
class Workspace:
    name: str
    data: bytes = field(repr=False)
    sample: str | None = None
    choices: Choices = field(default_factory=Choices)
    _table: tuple[ReadOptions, Table] | None = field(default=None, repr=False)
    _analysis: Analysis | None = field(default=None, repr=False)

    @classmethod
    def of_sample(cls, sample: str) -> Self:
        spec, path = SAMPLES[sample].spec, HOME / "data" / f"{sample}.csv"
        return cls(path.name, path.read_bytes(), sample, Choices(spec=spec))

    def close(self) -> None:
        """Free the memory now: Streamlit keeps old callbacks, and with them this object."""
        self.data, self._table, self._analysis = b"", None, None

    def choose(self, **changes: Any) -> None:
        """Every change of a choice comes through here."""
        self.choices = replace(self.choices, **changes)

    @property
    def table(self) -> Table:
        return self._read(self.choices.options)

    def _read(self, options: ReadOptions) -> Table:
        if self._table is None or self._table[0] != options:
            self._table = options, read_table(self.data, options)
        return self._table[1]

    def reread(self, options: ReadOptions) -> None:
        """Read the file another way. If that fails, nothing changes."""
        were_default = self.choices.spec and not self.sample and self.has_default_features
        table = self._read(options)
        self.choose(options=options)
        if were_default and table.kinds[self.spec.target] is Kind.NUMBER:
            self.restore_features()  # a column may now be mostly gaps

    @property
    def spec(self) -> Spec:
        """The user's model or, while there is none that suits the table, the default one."""
        table, chosen = self.table, self.choices.spec
        return chosen if chosen and set(chosen.columns) <= set(table.kinds) else _default(table)

    def change_spec(self, **changes: Any) -> None:
        self.choose(spec=replace(self.spec, **changes))

    def change_view(self, **changes: Any) -> None:
        self.choose(view=replace(self.choices.view, **changes))

    def choose_target(self, target: str) -> None:
        """Default features follow the target; features that the user picked stay."""
        features = self.spec.features
        if self.has_default_features or features == (target,):
            features = self._default_features(target)
        self.choose(spec=self.spec.with_columns(target, features))

    def choose_features(self, features: list[str]) -> None:
        self.choose(spec=self.spec.with_columns(self.spec.target, tuple(features)))

    @property
    def has_default_features(self) -> bool:
        return set(self.spec.features) == set(self._default_features(self.spec.target))

    def restore_features(self) -> None:
        self.choose_features(list(self._default_features(self.spec.target)))

    def _default_features(self, target: str) -> tuple[str, ...]:
        return default_features(self.table, target, self.spec.weights).features

    @property
    def solver(self) -> Solver:
        return self.choices.solver_named(self.choices.solver_name)

    def use_solver(self, solver: Solver) -> None:
        self.choose(**vars(self.choices.with_solver(solver)))

    def tune(self, **settings: Any) -> None:
        self.use_solver(
            make_solver(self.choices.solver_name, **settings_of(self.solver) | settings)
        )

    @property
    def analysis(self) -> Analysis:
        """Of the chosen solver. Pages other than Fit show its `at_optimum`."""
        known, table, spec = self._analysis, self.table, self.spec
        if known is None or (known.table, known.spec) != (table, spec):
            known = Analysis(table, spec, source=self.name)
        self._analysis = known.with_solver(self.solver)
        return self._analysis


@remembered()
def _default(table: Table) -> Spec:
    return complete_spec(table, Spec("", (), fill_gaps=None))
