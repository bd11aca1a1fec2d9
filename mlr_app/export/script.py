"""A short Python script that reads the same file in the same way, and makes the same fit."""

from dataclasses import fields
from typing import Any

import numpy as np

from mlr_app.analysis.result import Result

SCRIPT = '''\
"""Reproduces a fit from MLR Lab. Run it beside the data file, with mlr-lab installed."""

from pathlib import Path

from mlr_app.api import ReadOptions, Spec, build_design, coefficient_table, fit, read_table
from mlr_core import {solver_class}

file = Path({file})
options = {options}
spec = {spec}
solver = {solver}

table = read_table(file.read_bytes(), options)
result = fit(build_design(table, spec), solver)

print(coefficient_table(result).to_string(index=False))
print("Fitted rows:", result.scores)
'''
HELD_OUT = 'print("Held-out rows:", result.held_out_scores)\n'
WIDTH = 72


def python_script(result: Result, source_name: str) -> str:
    """A user's text appears only inside string literals."""
    design, solver = result.design, result.fixed_solver
    script = SCRIPT.format(
        solver_class=type(solver).__name__,
        file=repr(source_name),
        options=_call(design.table.receipt.options),
        spec=_call(design.spec),
        solver=_call(solver),
    )
    return script + HELD_OUT * bool(design.held_out)


def _call(record: Any) -> str:
    """The source of a dataclass, without the fields that have their defaults."""
    arguments = [
        f"{field.name}={_plain(getattr(record, field.name))!r}"
        for field in fields(record)
        if field.init and getattr(record, field.name) != field.default
    ]
    inside = ", ".join(arguments)
    if len(inside) > WIDTH:
        inside = "\n" + "".join(f"    {argument},\n" for argument in arguments)
    return f"{type(record).__name__}({inside})"


def _plain(value: object) -> object:
    """Enums and NumPy's scalars as the built-in values whose `repr` needs no import."""
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    if isinstance(value, str):
        return str(value)
    return value.item() if isinstance(value, np.generic) else value
