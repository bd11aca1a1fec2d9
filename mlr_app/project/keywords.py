"""The keywords of `analyse` as records. They override a project's choices, where there is one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self, TypeVar, get_args, get_origin, get_type_hints

import msgspec

from mlr_app.analysis.design.defaults import complete_spec
from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.solvers.kinds import SOLVERS, make_solver, name_of, settings_of
from mlr_app.analysis.solvers.settings import SETTINGS
from mlr_app.errors import InputError, refuse_unknown
from mlr_app.project.choices import Choices
from mlr_app.reading import ReadOptions, Table
from mlr_core import Solver

Record = TypeVar("Record", Spec, ReadOptions)

MODEL, READING = (sorted(field.name for field in fields(each)) for each in (Spec, ReadOptions))
ERRORS = {"robust", "cluster", "newey_west"}  # any one takes the place of the others
WITH_VALUES = ("where", "references")  # these hold cells, which may be given as numbers or dates


@dataclass(frozen=True)
class Keywords:
    model: dict[str, Any]
    reading: dict[str, Any]
    settings: dict[str, Any]  # of the solver
    labels: Sequence[object]  # of a DataFrame's columns, which need not be text

    @classmethod
    def of(cls, given: Mapping[str, Any], labels: Sequence[object]) -> Self:
        refuse_unknown("option", given, [*MODEL, *READING, *SETTINGS])
        plain = {name: _plain(value) for name, value in given.items()}
        model = {name: plain.pop(name) for name in MODEL if name in plain}
        reading = {name: plain.pop(name) for name in READING if name in plain}
        return cls(model, reading, plain, labels)

    def read_options(self, saved: Choices) -> ReadOptions:
        return _record(ReadOptions, vars(saved.options) | self.reading, self.labels)

    @property
    def draft(self) -> Spec:
        """With its names as they were typed, and empty where the table will decide."""
        fill_gaps = False if "features" in self.model else None
        unset = {"target": "", "features": (), "fill_gaps": fill_gaps}
        return _record(Spec, unset | self.model, self.labels)

    def spec(self, table: Table) -> Spec:
        draft = self.draft
        spec = complete_spec(table, draft)
        wants_none = "features" in self.model and not draft.features  # a date's parts may do
        return replace(spec, features=()) if wants_none else spec

    def over(self, spec: Spec, table: Table) -> Self:
        """Laid over a saved model. The terms of a column that they drop go with it."""
        given, asked = self.model, self.draft
        target = table.find(asked.target) if "target" in given else spec.target
        features = tuple(map(table.find, asked.features)) if "features" in given else spec.features
        spec = spec.with_columns(target, features)
        if ERRORS & given.keys():
            spec = spec.with_errors()
        if asked.weights and "features" not in given:
            spec = spec.without(table.find(asked.weights))
        return replace(self, model=vars(spec) | given)

    def solver(self, given: str | Solver | None, saved: Choices) -> Solver:
        """A name stands for that solver with its saved settings, and the model's seed if given."""
        solver, settings = given or saved.solver_name, self.settings
        if isinstance(solver, str):
            refuse_unknown("solver", [solver], SOLVERS)
            solver = saved.solver_named(solver)
            if "seed" in self.model and "seed" in settings_of(solver):
                settings = settings | {"seed": self.draft.seed}
        name, settings = name_of(solver), settings_of(solver) | settings
        if "scaling" in self.settings and not settings.get("standardise", True):
            raise InputError(
                "A scaling contradicts standardise=False (--no-scale). Drop one of them."
            )
        return make_solver(name, **settings)


def keywords_for(wanted: Record, given: Record) -> str:
    """What to pass to turn the given record into the wanted one."""
    new, old = msgspec.to_builtins(wanted), msgspec.to_builtins(given)
    return ", ".join(f"{name}={value!r}" for name, value in new.items() if value != old[name])


def _record(kind: type[Record], given: Mapping[str, Any], labels: Sequence[object]) -> Record:
    """A number is a name only if it is among the `labels`: as text it could be a position."""

    def conformed(value: Any, hint: Any, has_values: bool) -> Any:
        slots: tuple[Any, ...] = get_args(hint)
        if get_origin(hint) is not tuple:
            is_text = str in (hint, *slots) and (has_values or value in labels)
            return str(value) if is_text and value is not None else value
        if not isinstance(value, tuple):  # a name stands for a list of one
            value = () if value is None else (value,)
        slots = slots[:1] * len(value) if slots[-1] is ... else slots
        if len(slots) != len(value):
            return value
        return tuple(conformed(*pair, has_values) for pair in zip(value, slots, strict=True))

    hints = get_type_hints(kind)
    values = {name: conformed(given[name], hints[name], name in WITH_VALUES) for name in given}
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"An option cannot be used. {str(error).replace('$.', '')}") from None


def _plain(value: Any) -> Any:
    """NumPy's and pandas' values as Python's own, and collections as tuples: a dict's of pairs."""
    value = value.tolist() if hasattr(value, "tolist") else value
    value = list(value.items()) if isinstance(value, Mapping) else value
    return tuple(map(_plain, value)) if isinstance(value, list | tuple | set | range) else value
