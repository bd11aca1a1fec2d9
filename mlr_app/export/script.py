"""A short Python script that reads the same file in the same way, and makes the same fit."""

from dataclasses import fields, replace
from typing import Any

import msgspec

from mlr_app.analysis.analysis import Analysis

SCRIPT = '''\
"""Reproduces a fit from MLR Lab. Run it beside the data file, with mlr-lab installed."""

from mlr_app.api import analyse
from mlr_core import {solver_class}

analysis = analyse(
    {file!r},
{keywords}    solver={solver_class}({settings}),
)
print(analysis.summary())
'''


def python_script(analysis: Analysis, file: str) -> bytes:
    """A user's text appears only inside string literals."""
    solver = analysis.result.fixed_solver
    spec = replace(analysis.spec, fill_gaps=bool(analysis.spec.fill_gaps))
    keywords = _changed(spec) | _changed(analysis.table.receipt.options)
    return SCRIPT.format(
        file=file,
        keywords="".join(f"    {name}={value!r},\n" for name, value in keywords.items()),
        solver_class=type(solver).__name__,
        settings=", ".join(f"{name}={value!r}" for name, value in _changed(solver).items()),
    ).encode()


def _changed(record: Any) -> dict[str, Any]:
    """The fields that differ from their defaults, as values whose `repr` needs no import."""
    defaults = {field.name: field.default for field in fields(record) if field.init}
    changed = {
        name: vars(record)[name] for name in defaults if vars(record)[name] != defaults[name]
    }
    plain: dict[str, Any] = msgspec.to_builtins(changed, enc_hook=lambda number: number.item())
    return plain
