"""Table + Spec -> Design: the rows that count, as numbers that a solver can fit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlr_app import phrases
from mlr_app.analysis.design.encoding import Encoding, learn_encoding
from mlr_app.analysis.design.features import Feature, Positions, learn_feature, learn_features
from mlr_app.analysis.design.indicators import compact_matrix
from mlr_app.analysis.design.rows import select_rows
from mlr_app.analysis.design.spec import Spec
from mlr_app.errors import InputError
from mlr_app.memo import lazy
from mlr_app.reading import ALL_ROWS, Question, Table
from mlr_core import Matrix, Problem, Vector, hold_out
from mlr_core.sparse import Rows

PLOTTED_ROWS = 2_000
SQUARABLE = 1e120  # leaves room to square residuals, small ones too, and to sum them


class OpenQuestion(InputError):
    """A column that the model needs can be read in two ways, and the user has yet to choose."""

    def __init__(self, question: Question) -> None:
        super().__init__(question.text)
        self.question = question


@dataclass(frozen=True, eq=False)
class Part:
    """The training rows, or the held-out ones."""

    lines: np.ndarray  # where each row stands in the file
    columns: dict[str, Vector]  # each feature's `values`
    X: Rows
    y: Vector  # logged, if the target is
    weights: Vector | None
    clusters: np.ndarray | None  # each row's, numbered from 0

    def __len__(self) -> int:
        return len(self.y)

    @lazy
    def plotted(self) -> np.ndarray:
        """The positions of the rows that charts draw: all of them, or a fixed random sample."""
        return sample_positions(len(self), PLOTTED_ROWS)


@dataclass(frozen=True, eq=False, repr=False)
class Design:
    """The rows that count, and the terms made of them. Statistics use `problem`, their summary."""

    table: Table
    spec: Spec
    encoding: Encoding
    training: Part
    held_out: Part | None
    gaps: dict[str, int]  # how many rows each column's gaps cost
    notes: tuple[str, ...]

    @lazy
    def problem(self) -> Problem:
        return self.problem_of(self.training)

    @lazy
    def held_out_problem(self) -> Problem | None:
        return None if self.held_out is None else self.problem_of(self.held_out)

    @property
    def has_enough_rows(self) -> bool:
        return self.problem.has_enough_rows

    @property
    def estimable(self) -> np.ndarray:
        """False for each term that is constant, or depends on earlier ones."""
        return self.problem.estimable

    @property
    def dependencies(self) -> dict[int, Vector]:
        """Each term that is not estimable, as multiples of the intercept and the other terms."""
        return self.problem.dependencies

    @property
    def correlations(self) -> Matrix:
        return self.problem.summary.standardised(centred=True).gram[:-1, :-1]

    def standardise(self, slopes: Vector) -> Vector:
        """In standard deviations of the target for one of the term, over any leading axes."""
        scale = self.problem.standardised.scale
        return np.asarray(slopes * scale[:-1] / scale[-1])

    def __repr__(self) -> str:
        return f"<Design: {len(self.training):,} rows of {len(self.encoding.terms):,} terms>"

    def problem_of(self, part: Part) -> Problem:
        intercept, basis = self.spec.intercept, self.encoding.basis
        return Problem(part.X, part.y, part.weights, fit_intercept=intercept, basis=basis)


def build_design(table: Table, spec: Spec) -> Design:
    """Pick the rows, learn the encoding and build the matrix.

    Parameters
    ----------
    table : Table
    spec : Spec

    Returns
    -------
    Design
    """
    refuse_open_questions(table, spec.columns)
    spec.validate(table)
    selection = select_rows(table, spec)
    training, held_out = split_rows(selection.usable, spec)
    target = learn_feature(table, spec.target, spec, training)
    _refuse_unfit_target(target, rows=int(selection.usable.sum()))

    features = learn_features(table, spec, training)
    columns = {feature.name: feature.values(table, feature.column) for feature in features}
    encoding = learn_encoding(target, features, spec, _take(columns, training))
    if held_out.size:
        selection.notes.append(
            f"{phrases.count(held_out.size, 'row')} held out of the fit, to test it."
        )
        unseen = np.any([np.isnan(values) for values in columns.values()], axis=0)
        selection.leave_out(unseen, "held out, with a label that no fitted row has")
        held_out = held_out[~unseen[held_out]]

    def part(rows: Positions) -> Part:
        chosen, y = _take(columns, rows), table.numbers(spec.target)[rows]
        return Part(
            lines=table.frame.index.to_numpy()[rows],
            columns=chosen,
            X=compact_matrix(encoding, chosen),
            y=np.log(y) if spec.logs_target else y,
            weights=table.numbers(spec.weights)[rows] if spec.weights else None,
            clusters=pd.factorize(table.frame[spec.cluster].iloc[rows])[0]
            if spec.cluster
            else None,
        )

    tested = part(held_out) if held_out.size else None
    return Design(
        table, spec, encoding, part(training), tested, selection.gaps, (*selection.notes,)
    )


def sample_positions(rows: int, most: int) -> np.ndarray:
    """All positions, or the same random choice of them on every call."""
    return np.sort(np.random.default_rng(0).choice(rows, min(rows, most), replace=False))


def refuse_open_questions(table: Table, columns: tuple[str, ...]) -> None:
    for question in table.receipt.questions:
        if question.column in (None, *columns):
            raise OpenQuestion(question)


def _refuse_unfit_target(target: Feature, rows: int) -> None:
    if target.low == target.high:
        raise InputError(
            f'"{target.name}" is {target.show(target.low)} in all the usable rows ({rows:,}), '
            "so there is nothing to explain. Choose a target that varies."
        )
    size = max(-target.low, target.high)
    if not 1 / SQUARABLE <= size <= SQUARABLE:
        raise InputError(
            f'"{target.name}" has values of about {size:.0e}, whose squared errors cannot be '
            "computed. Express it in other units."
        )


def split_rows(usable: np.ndarray, spec: Spec) -> tuple[Positions, np.ndarray]:
    """The positions of the training rows, and of the held-out ones."""
    rows = np.flatnonzero(usable)
    if not spec.hold_out:
        return ALL_ROWS if usable.all() else rows, rows[:0]
    training, held_out = hold_out(len(rows), spec.hold_out, spec.seed)
    return rows[training], rows[held_out]


def _take(columns: dict[str, Vector], rows: Positions) -> dict[str, Vector]:
    return {name: values[rows] for name, values in columns.items()}
