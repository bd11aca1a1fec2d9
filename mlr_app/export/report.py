"""The report: one HTML file that holds its own styles, scripts and charts, and so works offline."""

import json
from dataclasses import asdict

import jinja2
import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from mlr_app import __version__, phrases
from mlr_app.analysis.checks import Check, Overview, Verdict, overview, run_checks
from mlr_app.analysis.equation import equation
from mlr_app.analysis.result import Result
from mlr_app.analysis.sentences import sentences
from mlr_app.analysis.solvers import METHODS, name_of
from mlr_app.analysis.statistics import all_scores, coefficient_table, term_tests
from mlr_app.figures.diagnostics import check_figure, interval_figure
from mlr_app.figures.predictions import actual_against_fitted
from mlr_app.figures.style import CONFIG
from mlr_core import Status

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("mlr_app.export"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def report_html(result: Result, source_name: str, notes: list[str]) -> bytes:
    design, held_out = result.design, result.held_out_scores
    receipt = design.table.receipt
    checks = run_checks(result) if result.is_finished else ()
    meanings = list(zip(design.encoding.names, sentences(result), strict=True))
    page = TEMPLATES.get_template("report.html").render(
        version=__version__,
        source=source_name,
        spec=design.spec,
        features=phrases.listing(design.spec.features),
        solver=METHODS[name_of(result.solver)].title,
        alpha=phrases.number(result.solution.alpha or 0) if result.is_penalised else "",
        rows=f"{len(design.training):,} of {len(design.table.frame):,} rows",
        overview=overview(result, checks) if checks else _unfinished(result),
        equation=equation(design.encoding, result.estimates),
        scores=_scores(all_scores(result)),
        held_out=_scores(asdict(held_out)) if held_out else {},
        coefficients=_table(coefficient_table(result)),
        term_tests=None if result.withheld else _table(term_tests(result)),
        meanings=meanings if design.spec.intercept else meanings[1:],
        checks=checks,
        receipt=receipt,
        notes=notes,
        charts={name: json.loads(chart.to_json()) for name, chart in _charts(result, checks)},
        config=CONFIG | {"responsive": True},
        plotly=get_plotlyjs(),
    )
    return page.encode(errors="replace")  # a file's name need not be valid text


def _charts(result: Result, checks: tuple[Check, ...]) -> list[tuple[str, go.Figure]]:
    if result.solution.status is Status.DIVERGED:
        return []
    drawn = [check for check in checks if check.verdict is not Verdict.SKIPPED]
    return [
        ("fit", actual_against_fitted(result)),
        ("intervals", interval_figure(result)),
        *((check.name, check_figure(result, check)) for check in drawn),
    ]


def _unfinished(result: Result) -> Overview:
    diverged = result.solution.status is Status.DIVERGED
    headline = "The solver diverged" if diverged else "The solver stopped short of the optimum"
    return Overview(Verdict.PROBLEM, headline, "Do not rely on the numbers at which it stopped.")


def _scores(scores: dict[str, float]) -> dict[str, str]:
    cells = {phrases.HEADINGS[name]: phrases.cell(name, value) for name, value in scores.items()}
    return {heading: cell for heading, cell in cells.items() if cell}


def _table(frame: pd.DataFrame) -> list[list[str]]:
    """The headings, then the rows, without the columns that are all undefined."""
    frame = frame.dropna(axis=1, how="all")
    rows = [list(map(phrases.cell, frame.columns, row)) for row in frame.itertuples(index=False)]
    return [[phrases.HEADINGS[name] for name in frame.columns], *rows]
