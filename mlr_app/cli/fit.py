"""`mlr-lab fit`."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource
from click.shell_completion import split_arg_string

from mlr_app import limits
from mlr_app.analysis.comparison import compare
from mlr_app.api import Analysis, unfitted
from mlr_app.cli.file_options import FILE_OPTIONS, contents_of, paths_from
from mlr_app.cli.improving import reproducing_options
from mlr_app.cli.model_options import MODEL_OPTIONS, keywords_from
from mlr_app.cli.read_options import READ_OPTIONS, read_options_from
from mlr_app.cli.terminal import FILE, Progress, refusals, say
from mlr_app.export.summary import as_json, as_text
from mlr_app.files import refuse_overwriting, write_file
from mlr_app.reading import Table
from mlr_core import Status


@click.command("fit", params=[*MODEL_OPTIONS, *READ_OPTIONS, *FILE_OPTIONS])
@click.argument("file", type=FILE)
@click.option("--improve", is_flag=True, help="Search for a better equation, and fit that.")
@click.option("--compare-with", metavar="OPTIONS", help="Another model's options, in quotes.")
@click.option("--profile", multiple=True, metavar="COL", help="The prediction along a feature.")
@click.option("--json", "for_programs", is_flag=True, help="Print one object, at full precision.")
def fit_command(
    file: Path, improve: bool, compare_with: str | None, for_programs: bool, **given: Any
) -> None:
    """Fit a model to FILE, a table or a project. COL is a name, or a position from 1.

    Exit status: 0 fitted, 1 diverged, 2 input refused.
    """
    with refusals(given), Progress("Reading and fitting") as progress:
        paths = paths_from(given)
        refuse_overwriting(file, list(paths.values()))
        reading = _typed(vars(read_options_from(given)))
        options = _typed(keywords_from(given)) | reading
        analysis = unfitted(
            file, improve=improve and progress.search, progress=progress.read, **options
        )

        comparison = None
        if compare_with is not None:
            progress.step = "Comparing"
            analysis = replace(analysis)  # without any design that a search or a project made
            is_partly_read = not improve and {"target", "features"} <= options.keys()
            if is_partly_read and file.stat().st_size > limits.WHOLE_FILE_BYTES:
                other = _other_model(compare_with, analysis, file, reading)
            else:
                other = _other_model(compare_with, analysis, analysis.table, {})
            comparison = compare(other, analysis)

        _work_out(analysis, progress)
        again = reproducing_options(analysis.spec, options) if improve else ""
        render = as_json if for_programs else as_text
        summary = render(analysis, comparison, given["profile"], again)

        progress.step = "Writing"
        for path, content in contents_of(paths, analysis).items():
            write_file(path, content)
    say(summary)
    if analysis.result.solution.status is Status.DIVERGED:
        raise SystemExit(1)


def _work_out(analysis: Analysis, progress: Progress) -> None:
    """The slow parts of any summary, on two cores. NumPy lets Python run on while it computes."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(import_module, "scipy.special")
        _ = analysis.result
        progress.step = "Checking"
        pool.submit(lambda: analysis.scores)
        _ = analysis.checks, analysis.coefficients, analysis.term_tests, analysis.importance


def _typed(options: dict[str, Any]) -> dict[str, Any]:
    """Without the defaults, which must not override a project's choices."""
    source = click.get_current_context().get_parameter_source
    return {name: options[name] for name in options if source(name) is ParameterSource.COMMANDLINE}


def _other_model(
    options: str, analysis: Analysis, data: Path | Table, reading: dict[str, Any]
) -> Analysis:
    """The one that other options describe, without its fit. By default it has the same target."""
    other = click.Command("fit", params=[*MODEL_OPTIONS], add_help_option=False)
    given = keywords_from(other.make_context("--compare-with", split_arg_string(options)).params)
    given.setdefault("target", analysis.spec.target)
    return unfitted(data, **given, **reading)
