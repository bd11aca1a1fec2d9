"""Which rows count: the user's conditions and exclusions, then gaps and impossible values."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from mlr_app import phrases
from mlr_app.analysis.design.features import labels_of
from mlr_app.analysis.design.spec import COMPARISONS, Condition, NeedsChoice, Remedy, Spec
from mlr_app.errors import InputError
from mlr_app.reading import Kind, Table, names


@dataclass(eq=False)
class Selection:
    table: Table
    usable: np.ndarray  # a mask of the table's rows
    gaps: dict[str, int] = field(default_factory=dict)  # how many rows each column's gaps cost
    notes: list[str] = field(default_factory=list)

    def leave_out(self, rows: np.ndarray, reason: str) -> int:
        """Give the number of rows that this costs."""
        lines = self.table.frame.index[rows & self.usable]
        if len(lines):
            lost = phrases.count(len(lines), "row")
            self.notes.append(f"{lost} left out ({reason}): {phrases.name_lines(lines)}.")
            self.usable &= ~rows
        return len(lines)


def select_rows(table: Table, spec: Spec) -> Selection:
    selection = Selection(table, np.ones(len(table.frame), dtype=bool))
    if spec.excluded_lines:
        excluded = table.frame.index.isin(spec.excluded_lines)
        if absent := sorted(set(spec.excluded_lines) - set(table.frame.index[excluded])):
            raise InputError(f"There is no data row to exclude at {phrases.name_lines(absent)}.")
        selection.leave_out(excluded, "excluded by you")
    for condition in spec.where:
        selection.leave_out(~meets(table, condition), f"not {' '.join(condition)}")
    _leave_out_gaps(selection, spec)
    if spec.weights:
        cause = "is negative at {}, and weights must be 0 or more. Use other weights"
        _require(selection, spec, (spec.weights, ">=", "0"), cause)
        selection.leave_out(table.numbers(spec.weights) == 0, "a weight of zero")
    for name in spec.logged:
        cause = "has no logarithm at {}, where it is zero or negative. Use it unlogged"
        _require(selection, spec, (name, ">", "0"), cause)
    if not selection.usable.any():
        gaps = table.frame[list(selection.gaps)].isna().mean().nlargest(3)
        causes = [f'"{name}" is {share:.1%} blank.' for name, share in gaps.items()]
        remedy = "Choose other columns." if causes else "Keep more of them."
        raise InputError(
            " ".join(["No rows are left to fit.", *(causes or selection.notes), remedy])
        )
    return selection


def meets(table: Table, condition: Condition) -> np.ndarray:
    """A mask of the rows for which it is true, which it never is for a gap."""
    name, sign, text = condition
    compare, known = COMPARISONS[sign], table.frame[name].notna().to_numpy()
    if table.kinds[name] is Kind.LABEL:
        if sign not in ("=", "!="):
            raise InputError(f'"{name}" holds labels, which have no order. Use = or !=.')
        codes, labels = labels_of(table, name)
        if len(found := names.matches(labels, text)) != 1:
            raise InputError(f'No row has "{text}" in "{name}". It has {phrases.quoted(labels)}.')
        return np.asarray(known & compare(codes, labels.index(found[0])))
    try:
        if table.kinds[name] is Kind.DATE:  # at the value's own precision: a day is the whole day
            moment = np.datetime64(text.strip())
            if not np.isnat(moment):
                times = table.on_clock(name).frame[name].to_numpy(moment.dtype)
                return np.asarray(known & compare(times, moment))
        elif math.isfinite(number := float(text)):
            return np.asarray(known & compare(table.numbers(name), number))
    except ValueError:
        pass
    example = "2025-03-31" if table.kinds[name] is Kind.DATE else "1250.5"
    raise InputError(f'"{name}" cannot be compared with "{text}". Write it like {example}.')


def _leave_out_gaps(selection: Selection, spec: Spec) -> None:
    table, inputs = selection.table, spec.inputs
    essential = dict.fromkeys(filter(None, [spec.target, spec.weights, spec.cluster]))

    def leave_out(name: str) -> None:
        if table.kinds[name] is not Kind.NUMBER or np.isnan(table.extent(name).low):
            blank = table.frame[name].isna().to_numpy()
            if lost := selection.leave_out(blank, f'no value for "{name}"'):
                selection.gaps[name] = lost

    for name in essential:
        leave_out(name)
    rows = int(selection.usable.sum())
    for name in () if spec.fill_gaps else inputs:
        leave_out(name)
    if spec.fill_gaps is None and (complete := int(selection.usable.sum())) < rows / 2:
        gappiest = table.frame[list(inputs)].isna().sum().nlargest(3)
        answers = [Remedy("Fill the gaps, and use every row", replace(spec, fill_gaps=True))]
        if complete:
            label = f"Use only the {phrases.count(complete, 'complete row')}"
            answers.append(Remedy(label, replace(spec, fill_gaps=False)))
        raise NeedsChoice(
            f"Only {complete:,} of {rows:,} rows are complete. The most gaps are in "
            f"{phrases.quoted(gappiest[gappiest > 0].index)}. Choose fewer features, "
            "or say what to do with the gaps.",
            spec,
            *answers,
        )


def _require(selection: Selection, spec: Spec, condition: Condition, cause: str) -> None:
    table, (name, sign, bound) = selection.table, condition
    values = table.numbers(name)
    failing = selection.usable & ~COMPARISONS[sign](values, float(bound)) & ~np.isnan(values)
    if failing.any():
        lines = table.frame.index[failing]
        remedy = Remedy.excluding(spec, lines.tolist())
        if len(lines) > phrases.LINES_NAMED and not np.isnan(values).any():  # a rule is shorter
            written = "1970-01-01" if table.kinds[name] is Kind.DATE else bound
            remedy = replace(remedy, spec=spec.adding("where", (name, sign, written)))
        text = f'"{name}" {cause.format(phrases.name_lines(lines))}, or exclude those rows.'
        raise NeedsChoice(text, spec, remedy)
