"""One file and the choices made about it. All else is derived, so nothing shown can be stale."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Any, Self

from mlr_app import phrases
from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.design.defaults import default_features, default_target
from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.solvers.kinds import make_solver, settings_of, suited
from mlr_app.errors import InputError
from mlr_app.memo import lazy, remembered
from mlr_app.paths import HOME
from mlr_app.project.choices import Choices
from mlr_app.project.columns import following_defaults, has_default_features, without_columns
from mlr_app.reading import Kind, ReadOptions, Table, read_table
from mlr_app.ui.samples import SAMPLES
from mlr_core import Solver


@dataclass(eq=False)
class Workspace:
    name: str
    file: bytes | None = field(repr=False)  # None once it is lost, or let go
    sample: str | None = None
    choices: Choices = field(default_factory=Choices)
    remarks: list[str] = field(default_factory=list)  # on what the action under way has changed
    _table: tuple[tuple[bytes, ReadOptions], Table] | None = field(default=None, repr=False)
    _analysis: Analysis | None = field(default=None, repr=False)

    @classmethod
    def of_sample(cls, name: str, choices: Choices | None = None) -> Self:
        sample, path = SAMPLES[name], HOME / "data" / f"{name}.csv"
        file = b"" if sample.generate else path.read_bytes()
        return cls(path.name, file, name, choices or sample.choices)

    @property
    def data(self) -> bytes:
        if self.file is None:
            raise InputError(
                f"{self.name} could not be restored from this browser. Upload the same file again, "
                "and your choices come back with it, or choose other data."
            )
        generate = self.sample and SAMPLES[self.sample].generate
        return generate(self.choices) if generate else self.file

    @lazy
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def put_aside(self) -> None:
        """Free all that can be derived again."""
        self._table = self._analysis = None

    def close(self) -> None:
        """Free the memory now: Streamlit keeps old callbacks, and with them this object."""
        self.file = None
        self.put_aside()

    def choose(self, **changes: Any) -> None:
        self.choices = replace(self.choices, **changes)

    @property
    def table(self) -> Table:
        return self.read(self.choices.options)

    def read(self, options: ReadOptions) -> Table:
        source = self.data, options
        if self._table is None or self._table[0] != source:
            self._table = source, (_read_as_written if self.sample else read_table)(*source)
        return self._table[1]

    def reread(self, options: ReadOptions) -> None:
        """Read the file another way. If that fails, nothing changes."""
        follows = not self.sample and self.has_default_features and not self.missing_columns
        sheet, table = self.table.receipt.options.sheet, self.read(options)
        self.choose(options=options)
        if (spec := self.choices.spec) is None:
            return
        if follows and not self.missing_columns and table.kinds[spec.target] is Kind.NUMBER:
            spec = following_defaults(spec, table)  # a column may now be mostly gaps
        if table.receipt.options.sheet != sheet and spec.excluded_lines:
            lines, spec = phrases.name_lines(spec.excluded_lines), replace(spec, excluded_lines=())
            self.remarks.append(f"No longer excluded, as this is another sheet: {lines}.")
        self.choose(spec=spec)

    @property
    def spec(self) -> Spec:
        """As much of the user's model as the table has columns for, or else the default one."""
        table, chosen = self.table, self.choices.spec
        if chosen is None or self.target_is_guess:
            return _default(table)
        missing = self.missing_columns
        return without_columns(chosen, missing) if missing else chosen

    @property
    def target_is_guess(self) -> bool:
        return self.choices.spec is None or self.choices.spec.target not in self.table.kinds

    @property
    def missing_columns(self) -> list[str]:
        """Those of the user's model that this reading lacks. They return when it is undone."""
        wanted = self.choices.spec.columns if self.choices.spec else ()
        return [name for name in wanted if name not in self.table.kinds]

    def change_spec(self, **changes: Any) -> None:
        self.choose(spec=replace(self.spec, **changes))

    def change_view(self, **changes: Any) -> None:
        self.choose(view=replace(self.choices.view, **changes))

    def choose_target(self, target: str) -> None:
        """Default features follow the target; features that the user picked stay."""
        features = self.spec.features
        if self.has_default_features or features == (target,):
            features = self._default_features(target)
        self._choose_columns(target, features)

    def choose_features(self, features: list[str]) -> None:
        self._choose_columns(self.spec.target, tuple(features))

    def _choose_columns(self, target: str, features: tuple[str, ...]) -> None:
        if (target, features) != (self.spec.target, self.spec.features):
            self.choices = self.choices.without_starts()
        self.choose(spec=self.spec.with_columns(target, features))

    @property
    def has_default_features(self) -> bool:
        return has_default_features(self.spec, self.table)

    def restore_features(self) -> None:
        self.choose_features(list(self._default_features(self.spec.target)))

    def _default_features(self, target: str) -> tuple[str, ...]:
        return default_features(self.table, target, self.spec.weights).features

    @property
    def solver(self) -> Solver:
        return self.choices.solver_named(self.choices.solver_name)

    def use_solver(self, solver: Solver) -> None:
        self.choices = self.choices.with_solver(solver)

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
        solver = self.solver
        if getattr(solver, "start", None):  # only then is the design needed this early
            solver = suited(solver, known.design)
        self._analysis = known.with_solver(solver)
        return self._analysis


def _read_as_written(data: bytes, options: ReadOptions) -> Table:
    """A generated row may look like a total, or a value like a code, but only by chance."""
    table = read_table(data, options)
    if doubts := table.receipt.questions:  # the last answer takes the cells as they are
        return _read_as_written(data, doubts[0].answers[-1].options)
    decided = {*options.keep_lines, *options.skip_lines}
    if lines := sorted({run.first_line for run in table.receipt.skipped} - decided):
        return _read_as_written(data, options.moving(lines, "skip_lines", "keep_lines"))
    return table


@remembered()
def _default(table: Table) -> Spec:
    """Every table has one, so that the controls stand. The fit says what is wrong with it."""
    try:
        target = default_target(table)
    except InputError:
        target = max(reversed(table.kinds), key=lambda name: table.kinds[name] is Kind.NUMBER)
    return Spec(target, default_features(table, target, None).features, fill_gaps=None)
