"""An analysis for the terminal: as one JSON object for programs, or as text for people."""

import textwrap
from collections.abc import Sequence
from typing import Any, Self

import msgspec
import pandas as pd

from mlr_app import phrases
from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.checks.check import Check
from mlr_app.analysis.checks.verdict import is_overfitted
from mlr_app.analysis.comparison import Comparison
from mlr_app.analysis.solvers.kinds import kind_of, name_of
from mlr_app.analysis.wording.effects import caveat, importance_meaning, leading_effects
from mlr_app.analysis.wording.notes import SEARCHED
from mlr_app.analysis.wording.tables import written_scores, written_table

WIDTH = 100
FEATURES_TOLD, LINES_TOLD = 8, 100


class PrintedSummary(str):
    """The text, which a notebook shows as HTML."""

    _analysis: Analysis

    def __new__(cls, analysis: Analysis) -> Self:
        summary = super().__new__(cls, as_text(analysis))
        summary._analysis = analysis
        return summary

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return self._analysis._repr_html_()


def as_json(
    analysis: Analysis,
    comparison: Comparison | None = None,
    profiled: Sequence[str] = (),
    options: str = "",
) -> str:
    """`options` are the command's, for fitting an improved model again."""
    solution, verdict = analysis.result.solution, analysis.verdict
    content = {
        "status": solution.status,
        "solver": name_of(analysis.solver),
        "iterations": analysis.result.steps,
        "learning_rate": solution.learning_rate,
        "alpha": solution.alpha,
        "objective": solution.objective.formula,
        "target": analysis.spec.target,
        "features": analysis.spec.features,
        "rows_read": len(analysis.table.frame),
        "rows_used": len(analysis.design.training),
        "equation": analysis.equation,
        "coefficients": analysis.coefficients.assign(meaning=analysis.sentences),
        "term_tests": analysis.term_tests,
        "importance": analysis.importance,
        "effects": analysis.effects,
        "profiles": {name: analysis.profile(name) for name in profiled},
        "anova": analysis.anova,
        "metrics": analysis.scores,
        "held_out": analysis.held_out_scores or None,
        "overview": {"verdict": verdict.outcome, "title": verdict.title, "text": verdict.text},
        "checks": [_check_entry(analysis, check) for check in analysis.checks],
        "next_step": analysis.next_step and analysis.next_step.label,
        "searched": analysis.spec.searched,
        "improvement": _improvement_entry(analysis, options),
        "comparison": comparison,
        "notes": analysis.notes,
    }
    return msgspec.json.format(msgspec.json.encode(content, enc_hook=_built_in)).decode()


def as_text(
    analysis: Analysis,
    comparison: Comparison | None = None,
    profiled: Sequence[str] = (),
    options: str = "",
) -> str:
    tests = analysis.term_tests.dropna()
    sections = [
        *_improvement(analysis, options),
        _first_line(analysis),
        analysis.equation,
        textwrap.fill(SEARCHED, WIDTH) if analysis.spec.searched else "",
        _table(analysis.coefficients),
        _table(tests) if (tests["df"] > 1).any() else "",
        _table(anova) if len(anova := analysis.anova) else "",
        _scores(analysis.scores),
        _scores(analysis.held_out_scores, "Held out:  "),
        *(_explanation(analysis) if analysis.result.is_finished else ()),
        *(f"Profile of {name}\n{_table(analysis.profile(name))}" for name in profiled),
        _checks(analysis),
        _comparison(comparison) if comparison else "",
        _bullets("Notes", analysis.notes) if analysis.notes else "",
    ]
    return "\n\n".join(filter(None, sections))


def _built_in(value: Any) -> Any:
    return value.to_dict("records") if isinstance(value, pd.DataFrame) else value.item()


def _check_entry(analysis: Analysis, check: Check) -> dict[str, Any]:
    return {
        "name": check.name,
        "title": check.title,
        "verdict": check.outcome,
        "text": check.text,
        "remedies": [remedy.label for remedy in check.remedies],
        "remedy_errors": [analysis.error_change(remedy) for remedy in check.remedies],
        "lines": check.lines,
    }


def _improvement_entry(analysis: Analysis, options: str) -> dict[str, Any] | None:
    if (found := analysis.improvement) is None:
        return None
    return {
        "title": found.title,
        "text": found.text,
        "gain": found.gain,
        "chosen": found.path.chosen,
        "steps": found.steps,
        "average_rmse": found.path.average_rmse,
        "rows_tested": found.path.rows_tested,
        "time_column": found.path.clock,
        "notes": found.notes,
        "options": options,
    }


def _improvement(analysis: Analysis, options: str) -> list[str]:
    if (found := analysis.improvement) is None:
        return []
    step = [each.spec for each in found.path.steps].index(analysis.spec)
    again = f"These options fit it again:\n{options}" if options else ""
    return [
        _bullets(f"Improve: {found.title}. {found.text}", found.notes),
        found.written_steps,
        f"All that follows is of the model at step {step}. {again}".rstrip(),
    ]


def _checks(analysis: Analysis) -> str:
    lines = [_check_line(analysis, check) for check in analysis.checks]
    first = f" Try this first: {analysis.next_step.label}." if analysis.next_step else ""
    if is_overfitted(analysis.checks) and not analysis.spec.searched:
        first = " Try this first: Improve (--improve)."
    return _bullets(f"{analysis.verdict}{first}", lines)


def _check_line(analysis: Analysis, check: Check) -> str:
    line = f"{check.title}: {check.outcome}."
    if check.is_problem and check.text not in analysis.verdict.text:
        line += f" {check.text}"
    if check.is_problem and check.remedies:
        offers = (f"{each.label} ({analysis.error_change(each)})" for each in check.remedies)
        line += f" Try: {'; '.join(offers)}."
    if len(check.lines) > phrases.LINES_NAMED:
        line += f" The lines are {phrases.listing(map(str, check.lines), LINES_TOLD)}."
    return line


def _explanation(analysis: Analysis) -> list[str]:
    importance, told = analysis.importance, leading_effects(analysis.result, FEATURES_TOLD)
    title = importance_meaning(analysis.design.encoding)
    if len(importance) > FEATURES_TOLD:
        title += f" The strongest {FEATURES_TOLD} of {len(importance):,}; --json has all."
    sentences = [sentence for each in told.values() for sentence in each]
    return [
        f"{textwrap.fill(title, WIDTH)}\n{_table(importance[:FEATURES_TOLD])}",
        _bullets(f"Average effects. {caveat(analysis.result)}", sentences),
    ]


def _comparison(comparison: Comparison) -> str:
    readings = [f"Pinned: {comparison.pinned.description}.", comparison.verdict, *comparison.notes]
    return f"{_bullets('Comparison', readings)}\n\n{comparison.table().to_string()}"


def _first_line(analysis: Analysis) -> str:
    solution, steps = analysis.result.solution, analysis.result.steps
    text = f"{kind_of(analysis.solver).title}: {solution.status.replace('_', ' ')}"
    if steps is not None:
        rate = phrases.number(solution.learning_rate or 0)
        text += f" after {phrases.count(steps, 'iteration')} at learning rate {rate}"
    text += f". Fitted to {len(analysis.design.training):,} of {len(analysis.table.frame):,} rows."
    guess = f'Predicting "{analysis.spec.target}" (a guess; --target names another). '
    return guess + text if analysis.target_is_guess else text


def _table(frame: pd.DataFrame) -> str:
    """Names to the left, and numbers to the right."""
    names, *numbers = zip(*written_table(frame), strict=True)
    columns = [_aligned(names, "<"), *(_aligned(cells, ">") for cells in numbers)]
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def _aligned(cells: tuple[str, ...], side: str) -> list[str]:
    width = max(map(len, cells))
    return [f"{cell:{side}{width}}" for cell in cells]


def _scores(scores: dict[str, float], lead: str = "") -> str:
    known = [f"{heading} {cell}" for heading, cell in written_scores(scores).items()]
    return "\n".join(lead + "   ".join(known[at : at + 4]) for at in range(0, len(known), 4))


def _bullets(title: str, lines: list[str]) -> str:
    wrapped = [
        textwrap.fill(line, WIDTH, initial_indent="- ", subsequent_indent="  ") for line in lines
    ]
    return "\n".join([textwrap.fill(title, WIDTH), *wrapped])
