"""Choices as the values that JSON has, and back."""

from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass
from typing import Any, TypeVar, get_type_hints

import msgspec

from mlr_app.analysis.solvers.kinds import SOLVERS, make_solver, name_of, settings_of
from mlr_app.errors import InputError, refuse_unknown
from mlr_core import FitError, Solver

T = TypeVar("T")


def to_plain(value: Any, *, brief: bool = False) -> Any:
    """A solver is its name and settings. `brief` leaves out whatever has its default."""
    if isinstance(value, tuple):
        return [to_plain(each, brief=brief) for each in value]
    if not is_dataclass(value):
        return msgspec.to_builtins(value, enc_hook=lambda number: number.item())
    if isinstance(value, Solver):
        name = name_of(value)
        defaults = settings_of(SOLVERS[name].default)
        return {"name": name} | _record(settings_of(value), defaults, brief)
    defaults = {field.name: field.default for field in fields(value) if field.init}
    return _record({name: getattr(value, name) for name in defaults}, defaults, brief)


def from_plain(plain: object, kind: type[T]) -> T:
    """A missing field gets its default. An unknown one is refused, as it might change the fit."""
    try:
        value = msgspec.convert(plain, kind, dec_hook=_solver)
    except (msgspec.ValidationError, FitError) as error:
        raise InputError(f"{str(error).replace('$.', '').rstrip('.')}.") from error
    _refuse_unknown_fields(plain, to_plain(value))
    return value


def _record(values: Mapping[str, Any], defaults: Mapping[str, Any], brief: bool) -> dict[str, Any]:
    return {
        name: to_plain(value, brief=brief)
        for name, value in values.items()
        if not brief or value != defaults.get(name, MISSING)
    }


def _solver(_: type, plain: object) -> Solver:
    settings = dict(msgspec.convert(plain, dict[str, Any]))
    name = str(settings.pop("name", ""))
    refuse_unknown("solver", [name], SOLVERS)
    default = SOLVERS[name].default
    refuse_unknown("setting", settings, settings_of(default))
    hints = get_type_hints(type(default))
    return make_solver(
        name, **{key: msgspec.convert(settings[key], hints[key]) for key in settings}
    )


def _refuse_unknown_fields(given: object, understood: Any) -> None:
    if isinstance(given, dict):
        for name, value in given.items():
            if name not in understood:
                raise InputError(f'This version of MLR Lab has no choice called "{name}".')
            _refuse_unknown_fields(value, understood[name])
    elif isinstance(given, list):
        for pair in zip(given, understood, strict=False):
            _refuse_unknown_fields(*pair)
