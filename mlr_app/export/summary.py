"""A fit summed up for the terminal: as one JSON object for programs, or as text for people."""

import json
import math
import textwrap
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from typing import Any

import pandas as pd

from mlr_app import phrases
from mlr_app.analysis.checks import Check, Verdict, overview, run_checks
from mlr_app.analysis.comparison import Comparison
from mlr_app.analysis.equation import equation
from mlr_app.analysis.result import Result
from mlr_app.analysis.sentences import sentences
from mlr_app.analysis.solvers import METHODS, name_of
from mlr_app.analysis.statistics import all_scores, coefficient_table, term_tests

Summary = dict[str, Any]
WIDTH = 100


def summarise(result: Result, notes: list[str], comparison: Comparison | None) -> Summary:
    design, solution, held_out = result.design, result.solution, result.held_out_scores
    coefficients = coefficient_table(result).assign(meaning=pd.Series(sentences(result)))
    with ThreadPoolExecutor(1) as pool:  # both go back to the rows, so they take a core each
        metrics = pool.submit(all_scores, result)
        checks = run_checks(result) if result.is_finished else ()
    return {
        "status": solution.status,
        "solver": name_of(result.solver),
        "iterations": len(solution.history.loss) - 1 if solution.history else None,
        "learning_rate": solution.learning_rate,
        "alpha": solution.alpha,
        "target": design.spec.target,
        "features": design.spec.features,
        "rows_read": len(design.table.frame),
        "rows_used": len(design.training),
        "equation": equation(design.encoding, result.estimates),
        "coefficients": coefficients.to_dict("records"),
        "term_tests": term_tests(result).to_dict("records"),
        "metrics": metrics.result(),
        "held_out": held_out and asdict(held_out),
        "overview": asdict(overview(result, checks)) if checks else None,
        "checks": [_describe(check) for check in checks],
        "comparison": comparison,
        "notes": notes,
    }


def as_json(summary: Summary) -> str:
    return json.dumps(_with_nulls(summary), ensure_ascii=False, indent=2, allow_nan=False)


def as_text(summary: Summary) -> str:
    coefficients = pd.DataFrame(summary["coefficients"]).drop(columns="meaning")
    tests = pd.DataFrame(summary["term_tests"]).dropna()
    sections = [
        _headline(summary),
        summary["equation"],
        _table(coefficients),
        _table(tests) if (tests["df"] > 1).any() else "",
        _scores(summary["metrics"]),
        _scores(summary["held_out"], "Held out:  ") if summary["held_out"] else "",
        _checks(summary["overview"], summary["checks"]) if summary["checks"] else "",
        _comparison(summary["comparison"]) if summary["comparison"] else "",
        _bullets("Notes", summary["notes"]),
    ]
    return "\n\n".join(filter(None, sections))


def _describe(check: Check) -> dict[str, Any]:
    remedies = [remedy.label for remedy in check.remedies]
    described = {"name": check.name, "title": check.title, "verdict": check.verdict}
    return described | {"text": check.text, "remedies": remedies, "lines": check.lines}


def _checks(answer: dict[str, str], checks: list[dict[str, Any]]) -> str:
    heading = textwrap.fill(f"{answer['title']}. {answer['text']}", WIDTH)
    return _bullets(heading, [_verdict(check) for check in checks])


def _verdict(check: dict[str, Any]) -> str:
    verdict = f"{check['title']}: {check['verdict']}."
    if check["verdict"] is not Verdict.PROBLEM:
        return verdict
    remedies = f" Try: {'; '.join(check['remedies'])}." if check["remedies"] else ""
    return f"{verdict} {check['text']}{remedies}"


def _comparison(comparison: Comparison) -> str:
    readings = [f"Pinned: {comparison.pinned.description}.", comparison.verdict, *comparison.notes]
    return f"{_bullets('Comparison', readings)}\n\n{comparison.table().to_string()}"


def _headline(summary: Summary) -> str:
    text = f"{METHODS[summary['solver']].title}: {summary['status'].replace('_', ' ')}"
    if summary["iterations"] is not None:
        steps = phrases.count(summary["iterations"], "iteration")
        text += f" after {steps} at learning rate {phrases.number(summary['learning_rate'])}"
    return f"{text}. Fitted to {summary['rows_used']:,} of {summary['rows_read']:,} rows."


def _table(frame: pd.DataFrame) -> str:
    """Terms to the left and numbers to the right, without the columns that are all undefined."""
    columns = []
    for name, values in frame.dropna(axis=1, how="all").items():
        cells = [phrases.HEADINGS[str(name)], *(phrases.cell(str(name), each) for each in values)]
        align = str.ljust if name == "term" else str.rjust
        columns.append([align(cell, max(map(len, cells))) for cell in cells])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def _scores(scores: dict[str, float], lead: str = "") -> str:
    known = [
        f"{phrases.HEADINGS[name]} {phrases.cell(name, value)}"
        for name, value in scores.items()
        if math.isfinite(value)
    ]
    return "\n".join(lead + "   ".join(known[at : at + 4]) for at in range(0, len(known), 4))


def _bullets(title: str, lines: list[str]) -> str:
    wrapped = [
        textwrap.fill(line, WIDTH, initial_indent="- ", subsequent_indent="  ") for line in lines
    ]
    return "\n".join([title, *wrapped]) if lines else ""


def _with_nulls(value: Any) -> Any:
    if isinstance(value, Comparison):
        value = asdict(value)
    if isinstance(value, dict):
        return {key: _with_nulls(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [_with_nulls(entry) for entry in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
