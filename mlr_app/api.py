"""MLR Lab from Python. `analyse` is the way in; the other names are the steps beneath it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from mlr_app import limits
from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.design.matrix import OpenQuestion, build_design
from mlr_app.analysis.design.spec import NeedsChoice, Spec
from mlr_app.analysis.inference.fitting import fit
from mlr_app.analysis.inference.statistics import coefficient_table
from mlr_app.analysis.prediction.model import Model
from mlr_app.analysis.solvers.kinds import suited
from mlr_app.errors import InputError
from mlr_app.export.model_file import parse_model
from mlr_app.files import read_file
from mlr_app.project.choices import Choices
from mlr_app.project.file import parse_project
from mlr_app.project.keywords import Keywords, keywords_for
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


def analyse(
    data: pd.DataFrame | str | Path | Table,
    target: str | None = None,
    features: Sequence[str] | None = None,
    solver: str | Solver | None = None,
    *,
    improve: bool | Callable[[int], object] = False,
    all_columns: bool = False,
    progress: Callable[[float], object] | None = None,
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
    progress : callable, optional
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
    named = {"target": target, "features": features}
    given = {name: each for name, each in named.items() if each is not None} | options
    analysis = unfitted(
        data, solver=solver, improve=improve, all_columns=all_columns, progress=progress, **given
    )
    with _remedies_noted(analysis.table.receipt.given):
        _ = analysis.result  # so that a refusal comes from this call, and not from a later line
    return analysis


def unfitted(
    data: pd.DataFrame | str | Path | Table,
    *,
    solver: str | Solver | None = None,
    improve: bool | Callable[[int], object] = False,
    all_columns: bool = False,
    progress: Callable[[float], object] | None = None,
    **given: Any,
) -> Analysis:
    """What `analyse` fits. A comparison fits its two in turn, to hold one design at a time."""
    keywords = Keywords.of(given, list(data.columns) if isinstance(data, pd.DataFrame) else [])
    project = parse_project(Path(data)) if isinstance(data, str | Path) else None
    saved = project.choices if project else Choices(solver_name="auto")
    read_options = keywords.read_options(saved)
    with _remedies_noted(read_options):
        chosen = keywords.solver(solver, saved)
        if project:
            table, source = read_table(project.data, read_options), project.name
            keywords = keywords.over(saved.spec, table) if saved.spec else keywords
        else:
            draft, needs_all = keywords.draft, all_columns or improve
            wanted = draft.columns if draft.target and draft.features and not needs_all else ()
            table, source = _read(data, read_options, wanted, progress)
        is_guess = "target" not in keywords.model
        analysis = Analysis(
            table, keywords.spec(table), chosen, source=source, target_is_guess=is_guess
        )
        if improve:
            analysis = analysis.improve(improve if callable(improve) else None).best
        if project and "start" not in given:
            analysis = analysis.with_solver(suited(chosen, analysis.design))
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
    data: object,
    options: ReadOptions,
    wanted: Sequence[str],
    progress: Callable[[float], object] | None,
) -> tuple[Table, str]:
    if isinstance(data, pd.DataFrame):
        return table_from_frame(data, options), "table"
    if isinstance(data, str | Path):
        return read_table(Path(data), options, wanted, progress), Path(data).name
    if isinstance(data, Table):
        return data, "table"
    raise InputError(f"The data is a {type(data).__name__}. Give a DataFrame or a file's path.")


@contextmanager
def _remedies_noted(read_options: ReadOptions) -> Iterator[None]:
    """Every refusal is an `InputError`, with a note of the keywords for each answer to it."""
    try:
        yield
    except OpenQuestion as error:
        for answer in error.question.answers:
            error.add_note(f"{answer.label}: {keywords_for(answer.options, read_options)}")
        raise
    except NeedsChoice as error:
        for remedy in error.remedies:
            error.add_note(f"{remedy.label}: {keywords_for(remedy.spec, error.spec)}")
        raise
    except FitError as error:
        raise InputError(str(error)) from error
