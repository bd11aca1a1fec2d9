"""The rows that a search reads, and the columns that any formula makes of them."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from mlr_app.analysis.design.features import Feature, learn_feature
from mlr_app.analysis.design.matrix import refuse_open_questions, sample_positions, split_rows
from mlr_app.analysis.design.rows import select_rows
from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.design.terms import Variable, variables_of
from mlr_app.analysis.improve.formula import Block, Form, Formula
from mlr_app.memo import lazy
from mlr_app.reading import ALL_ROWS, Table
from mlr_core import Matrix, Vector

MOST_ROWS = 10_000  # a term that needs more rows than this to show changes the error very little


@dataclass(frozen=True, eq=False)
class RowSample:
    """Knots, medians and pooled labels are learned once, from features alone, for all the folds."""

    table: Table
    spec: Spec  # the user's, with its gaps filled
    usable: np.ndarray  # a mask of the whole table's rows that such a model fits or holds out
    rows_to_fit: int  # of which it is a sample
    _inputs: dict[Form, "Input"] = field(default_factory=dict)
    _blocks: dict[Block, Matrix] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Table, spec: Spec) -> Self:
        """Of the rows that a model with its gaps filled is fitted to: never a held-out one."""
        spec = replace(spec, fill_gaps=True)
        refuse_open_questions(table, spec.columns)
        spec.validate(table)
        usable = select_rows(table, spec).usable
        rows = np.arange(len(usable))[split_rows(usable, spec)[0]]
        frame = table.frame.iloc[rows[sample_positions(len(rows), MOST_ROWS)]]
        return cls(replace(table, frame=frame), spec, usable, len(rows))

    def __len__(self) -> int:
        return len(self.table.frame)

    @lazy
    def y(self) -> Vector:
        return self.table.numbers(self.spec.target)

    @lazy
    def roots(self) -> Vector:
        """Of the weights, whose mean is 1."""
        weights = self.table.numbers(self.spec.weights) if self.spec.weights else np.ones(len(self))
        return np.asarray(np.sqrt(weights / weights.mean()))

    def input(self, form: Form) -> "Input":
        if form not in self._inputs:
            spec = Formula((form,)).spec(replace(self.spec, references=(), clamped=()), self.table)
            feature = learn_feature(self.table, form.column, spec, ALL_ROWS, form.part)
            values = feature.values(self.table, form.column)
            gaps = self.table.frame[form.column].isna().to_numpy() & (not form.is_category)
            line = Variable(feature).evaluate(values)
            centre = float(line.mean()) * self.spec.intercept
            spread = float(np.abs(line - centre).max()) or 1.0
            variables = variables_of(feature, all_levels=False)
            self._inputs[form] = Input(form, feature, variables, values, gaps, centre, spread)
        return self._inputs[form]

    def width(self, block: Block) -> int:
        if len(block) == 2:
            return len(self.input(block[0]).variables) * len(self.input(block[1]).variables)
        return len(self.columns(block))

    def columns(self, block: Block) -> Matrix:
        """One row for each of the block's columns. Only a feature's own are kept."""
        if block in self._blocks:
            return self._blocks[block]
        if len(block) == 2:
            return _product(*(self.columns((form,))[: self._lines(form)] for form in block))
        columns = self.input(block[0]).columns() if block else np.ones((1, len(self)))
        return self._blocks.setdefault(block, columns)

    def new_columns(
        self, block: Block, rows: np.ndarray, fitted: np.ndarray, clamped: Collection[str]
    ) -> Matrix:
        """The same for some rows, as a model that was fitted to others would read them."""
        if not block:
            return np.ones((1, len(rows)))
        factors = [self.input(f).new_columns(rows, fitted, f.name in clamped) for f in block]
        if len(block) == 1:
            return factors[0]
        return _product(*(each[: self._lines(f)] for each, f in zip(factors, block, strict=True)))

    def _lines(self, form: Form) -> int:
        return len(self.input(form).variables)


@dataclass(frozen=True, eq=False)
class Input:
    """A form's values in the sample."""

    form: Form
    feature: Feature
    variables: list[Variable]
    values: Vector
    gaps: np.ndarray
    centre: float
    spread: float

    def columns(self) -> Matrix:
        return self._evaluate(self.values, self.gaps)

    def new_columns(self, rows: np.ndarray, fitted: np.ndarray, clamped: bool) -> Matrix:
        values, seen = self.values[rows], self.values[fitted]
        if self.form.is_category:
            counts = np.bincount(seen.astype(int), minlength=len(self.feature.levels))
            values = np.where(counts[values.astype(int)], values, counts.argmax())
        elif clamped:
            values = values.clip(seen.min(), seen.max())
        return self._evaluate(values, self.gaps[rows])

    def _evaluate(self, values: Vector, gaps: np.ndarray) -> Matrix:
        """The variables, then any powers, then the marker of filled gaps."""
        columns = [variable.evaluate(values) for variable in self.variables]
        if not self.form.is_category:
            columns[0] = (columns[0] - self.centre) / self.spread
            columns += [columns[0] ** power for power in range(2, self.form.degree + 1)]
        return np.array([*columns, gaps] if self.gaps.any() else columns, dtype=float)


def _product(first: Matrix, second: Matrix) -> Matrix:
    return np.asarray(first[:, None] * second).reshape(-1, first.shape[1])
