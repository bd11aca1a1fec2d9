"""MLR Lab from Python. `analyse` is the way in; the other names are the steps beneath it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import pandas as pd

from mlr_app import limits
from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.design.defaults import complete_spec
from mlr_app.analysis.design.matrix import OpenQuestion, build_design
from mlr_app.analysis.design.spec import NeedsChoice, Spec
from mlr_app.analysis.inference.fitting import fit
from mlr_app.analysis.inference.statistics import coefficient_table
from mlr_app.analysis.prediction.model import Model
from mlr_app.analysis.solvers.kinds import SOLVERS, make_solver, name_of, settings_of, suited
from mlr_app.analysis.solvers.settings import SETTINGS
from mlr_app.errors import InputError, refuse_unknown
from mlr_app.export.model_file import parse_model
from mlr_app.files import read_file
from mlr_app.project.choices import Choices
from mlr_app.project.file import parse_project
from mlr_app.project.overrides import model_keywords
from mlr_app.reading import ReadOptions, Table, read_table, table_from_frame
from mlr_core import FitError, Solver

__all__ = [
    "Analysis",
    "InputError",
    "Model",
    "ReadOptions",
    "Spec",
    "analyse",
    "build_design",
    "coefficient_table",
    "fit",
    "load_model",
    "read_table",
]

Record = TypeVar("Record", Spec, ReadOptions)


def analyse(
    data: pd.DataFrame | str | Path | Table,
    target: str | None = None,
    features: Sequence[str] | None = None,
    solver: str | Solver | None = None,
    *,
    improve: bool | Callable[[int], object] = False,
    all_columns: bool = False,
    progress: Callable[[float], object] = float,
    **options: Any,
) -> Analysis:
    """Fit a linear regression to a table.

    Parameters
    ----------
    data : DataFrame, path or Table
        A project file brings its own choices, which any given here override.
    target : str, optional
        By default a column named `target` or `y`, or else the last usable numeric one.
    features : list of str, optional
        By default all other usable columns.
    solver : str or a solver of `mlr_core`
        `auto` (the default), `normal`, `qr`, `svd`, `gd`, `momentum`, `adam`, `sgd`, `ridge`,
        `lasso` or `elastic-net`.
    improve : bool or callable
        Give the best model that `Analysis.improve` finds from this one. A callable is its progress.
    all_columns : bool
        Read all of a large file, though the target and the features are named.
    progress : callable
        Is told the share of a text file that has been read.
    **options
        Any field of `Spec` (such as `logged=["rent"]` or `powers={"area": 2}`), of `ReadOptions`
        (`sheet="2025"`) or of the solver (`alpha=0.1`).

    Returns
    -------
    Analysis

    Raises
    ------
    InputError
        With the cause and a remedy, for anything that cannot be fitted.
    """
    model, reading = ({field.name for field in fields(each)} for each in (Spec, ReadOptions))
    refuse_unknown("option", options, [*sorted(model), *sorted(reading), *SETTINGS])
    named = {"target": target, "features": features}
    given = {name: value for name, value in named.items() if value is not None}
    given |= {name: options[name] for name in options.keys() & model}
    project = parse_project(Path(data)) if isinstance(data, str | Path) else None
    saved = project.choices if project else Choices(solver_name="auto")
    overrides = {name: options[name] for name in options.keys() & reading}
    read_options = _record(ReadOptions, vars(saved.options) | overrides)
    if project:
        data = read_table(project.data, read_options)
        given = model_keywords(saved, data, _draft(given), given)
    draft = _draft(given)

    solver = solver or saved.solver_name
    name, settings = (
        (solver, {}) if isinstance(solver, str) else (name_of(solver), settings_of(solver))
    )
    refuse_unknown("solver", [name], SOLVERS)
    settings = settings_of(saved.solver_named(name)) | settings
    settings |= {key: _plain(options[key]) for key in options.keys() - model - reading}
    if name == solver and "seed" in options.keys() & settings_of(SOLVERS[name].default):
        settings["seed"] = draft.seed
    if "scaling" in options and not settings.get("standardise", True):
        raise InputError("--scaling and --no-scale contradict each other. Drop one of them.")
    try:
        chosen = make_solver(name, **settings)
        wanted = draft.columns if target and features and not (all_columns or improve) else ()
        table, source = _read(data, read_options, wanted, progress)
        spec = complete_spec(table, draft)
        if "features" in given and not draft.features:  # as in a model of a date's parts alone
            spec = replace(spec, features=())
        source, is_guess = project.name if project else source, "target" not in given
        analysis = Analysis(table, spec, chosen, source=source, target_is_guess=is_guess)
        if improve:
            analysis = analysis.improve(improve if callable(improve) else int).best
        if project and "start" not in options:
            analysis = analysis.with_solver(suited(chosen, analysis.design))
        _ = analysis.result  # so that a refusal comes from this call, and not from a later line
    except OpenQuestion as error:
        for answer in error.question.answers:
            error.add_note(f"{answer.label}: {_keywords(answer.options, read_options)}")
        raise
    except NeedsChoice as error:
        for remedy in error.remedies:
            error.add_note(f"{remedy.label}: {_keywords(remedy.spec, error.spec)}")
        raise
    except FitError as error:
        raise InputError(str(error)) from error
    return analysis


def load_model(path: str | Path) -> Model:
    """Open a model file.

    Parameters
    ----------
    path : path
        As `Analysis.save`, `mlr-lab fit --save` or the dashboard wrote it.

    Returns
    -------
    Model
    """
    return parse_model(read_file(Path(path), limits.MODEL_FILE_BYTES))


def _read(
    data: object, options: ReadOptions, wanted: Sequence[str], progress: Callable[[float], object]
) -> tuple[Table, str]:
    if isinstance(data, pd.DataFrame):
        return table_from_frame(data, options), "table"
    if isinstance(data, str | Path):
        return read_table(Path(data), options, wanted, progress), Path(data).name
    if isinstance(data, Table):
        return data, "table"
    raise InputError(f"The data is a {type(data).__name__}. Give a DataFrame or a file's path.")


def _draft(given: Mapping[str, object]) -> Spec:
    fill_gaps = False if "features" in given else None
    return _record(Spec, {"target": "", "features": (), "fill_gaps": fill_gaps, **given})


def _record(kind: type[Record], given: Mapping[str, object]) -> Record:
    """From keywords, where a name stands for a list of one, and a dictionary for its pairs."""
    lists = {field.name for field in fields(kind) if str(field.type).startswith("tuple")}
    values = {name: _plain(value) for name, value in given.items()}
    for name in lists & values.keys():
        value = values[name]
        values[name] = (value,) if isinstance(value, str) else value or ()
    if all(isinstance(each, tuple) for each in values.get("where", [None])):
        values["where"] = [tuple(map(str, each)) for each in values["where"]]
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"An option cannot be used. {str(error).replace('$.', '')}") from None


def _keywords(wanted: Record, given: Record) -> str:
    """What to pass to turn the given record into the wanted one."""
    new, old = msgspec.to_builtins(wanted), msgspec.to_builtins(given)
    return ", ".join(f"{name}={value!r}" for name, value in new.items() if value != old[name])


def _plain(value: Any) -> Any:
    """NumPy's and pandas' values as Python's own, and collections as tuples."""
    value = value.tolist() if hasattr(value, "tolist") else value
    value = list(value.items()) if isinstance(value, Mapping) else value
    return tuple(map(_plain, value)) if isinstance(value, list | tuple | set | range) else value
