"""A formula fitted to some of the rows, and what a change to it would be worth.

Worth is in units of deviance: n log(MSE before / MSE after), of the leave-one-out errors. Growth
must pay for part of its own standard error, so that a few lucky rows cannot buy a term. Every term
has a price too, so that the smaller model wins a tie.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.improve.formula import Block, Formula
from mlr_app.analysis.improve.projection import Projection, Residuals
from mlr_app.analysis.improve.space import Space
from mlr_app.memo import lazy
from mlr_core import Matrix, Vector

CAUTION = 0.8  # standard errors
TERM_PRICE, COLUMN_PRICE = 1.0, 0.5
SEARCH_PRICE = 2.0  # of a term that the user did not ask for, as it is the best of many
# Shares of the squared error that must be removed, however many rows there are.
TERM_TIE, COLUMN_TIE, CROWDED_TIE = 0.002, 0.0003, 0.03
READABLE_SIZE = 24  # features and interactions; each one more is crowded
FULLEST = 0.7  # columns a row
# Clamping a true trend costs about half the target's variance, summed over all the rows. This many
# variances of squared error make that negligible.
LOOSE_FIT = 5
EXACT = 1e-14  # of the target's variance: an error this small is rounding


@dataclass(frozen=True, eq=False)
class Fit:
    space: Space
    rows: np.ndarray  # positions in the sample
    formula: Formula
    may_crowd: bool = False  # whether the rows are known to need more than a readable size

    @lazy
    def projection(self) -> Projection:
        return Projection.of(self._columns(self.formula.blocks), self._y * self._roots)

    @lazy
    def places(self) -> dict[Block, np.ndarray]:
        """Each block's positions among the columns."""
        widths = [self.space.sample.width(block) for block in self.formula.blocks]
        ends = zip(self.formula.blocks, widths, accumulate(widths), strict=True)
        return {block: np.arange(end - width, end) for block, width, end in ends}

    @property
    def columns(self) -> int:
        return sum(map(len, self.places.values()))

    @lazy
    def squares(self) -> Vector:
        """Each row's squared leave-one-out error, on the scale that is fitted."""
        return self._squares(self.projection.residuals)

    @property
    def original_squares(self) -> Vector:
        """The same in the target's own units, which alone can judge its logarithm."""
        errors, y = self.projection.residuals.left_out, self.space.sample.y[self.rows]
        if self.formula.logs_target:
            errors = (y - _unlogged(np.log(y) - errors / self._roots)) * self._roots
        return errors**2 + _rounding(y - y.mean())

    @lazy
    def rounding(self) -> float:
        return _rounding(self.projection.y)

    @lazy
    def clamped(self) -> tuple[str, ...]:
        """Curves and products soon run wild, and a logarithm has no value at zero.

        A line may run on, and so may time, and a model that fits too closely to be held back.
        """
        space, formula, target = self.space, self.formula, self.space.spec.target
        shaped = {form.name for form in formula.forms if formula.logs_target or not form.is_line}
        quantities = [form.name for form in formula.forms if not form.is_category]
        held = (shaped | formula.paired).intersection(quantities) - {space.clock}
        if (held or formula.logs_target) and space.clock not in formula.named:
            held.add(target)
        if np.nansum(self.squares) < LOOSE_FIT * np.mean(self.projection.y**2):
            held &= {form.name for form in formula.forms if form.logged}
        return tuple(name for name in (target, *quantities) if name in {*held, *space.spec.clamped})

    @property
    def spec(self) -> Spec:
        spec = self.formula.spec(self.space.sample.spec, self.space.table)
        return replace(spec, clamped=self.clamped, searched=True)

    def predict(self, rows: np.ndarray, clamped: tuple[str, ...]) -> Vector:
        """Other rows of the sample, in the target's own units."""
        sample = self.space.sample
        X = np.vstack([sample.new_columns(b, rows, self.rows, clamped) for b in self.places])
        predictions = self.projection.coefficients @ X + self._offset
        if sample.spec.target in clamped:
            predictions = predictions.clip(self._values.min(), self._values.max())
        return _unlogged(predictions) if self.formula.logs_target else predictions

    def worth(self, other: Formula) -> float:
        """Of changing to another formula of the same target."""
        kept, new = set(other.blocks), [block for block in other.blocks if block not in self.places]
        gone = [at for block, at in self.places.items() if block not in kept]
        removed, added = np.concatenate([np.empty(0, int), *gone]), self._columns(new)
        growth = len(added) - len(removed)
        if growth > max(min(self.space.most_columns, FULLEST * len(self.rows)) - self.columns, 0):
            return -np.inf
        after = self.projection.changed(removed, added)
        squares = self._squares(after)
        if any(len(block) == 2 for block in new):  # an interaction needs rows in all its cells
            df = after.leverage.sum() - self.projection.residuals.leverage.sum()
            if df < growth - 0.5 or np.isnan(squares).sum() > np.isnan(self.squares).sum():
                return -np.inf
        gain, error = fall_in_deviance(self.squares, squares)
        is_simpler = growth < 0 or other.curves < self.formula.curves
        price = self._price(other) - self._price(self.formula)
        price += growth * (self.column_price if growth > 0 else COLUMN_PRICE)
        return gain - CAUTION * error * (not is_simpler) - price

    @property
    def term_price(self) -> float:
        return max(TERM_PRICE, TERM_TIE * len(self.rows))

    @property
    def column_price(self) -> float:
        return max(COLUMN_PRICE, COLUMN_TIE * len(self.rows))

    def _price(self, formula: Formula) -> float:
        unasked = sum(form.name not in self.space.given.named for form in formula.forms)
        crowding = 0 if self.may_crowd else max(formula.size - READABLE_SIZE, 0)
        return (
            self.term_price * (formula.size + formula.curves)
            + SEARCH_PRICE * (unasked + len(formula.pairs) + formula.curves)
            + CROWDED_TIE * len(self.rows) * crowding
        )

    def _columns(self, blocks: Sequence[Block]) -> Matrix:
        columns = [self.space.sample.columns(block).take(self.rows, axis=1) for block in blocks]
        return np.asarray(np.vstack([np.empty((0, len(self.rows))), *columns]) * self._roots)

    def _squares(self, residuals: Residuals) -> Vector:
        return residuals.left_out**2 + self.rounding

    @lazy
    def _roots(self) -> Vector:
        return self.space.sample.roots.take(self.rows)

    @lazy
    def _values(self) -> Vector:
        y = self.space.sample.y.take(self.rows)
        return np.log(y) if self.formula.logs_target else y

    @property
    def _offset(self) -> float:
        return float(self._values.mean()) * self.formula.intercept

    @property
    def _y(self) -> Vector:
        return self._values - self._offset


def fall_in_deviance(before: Vector, after: Vector) -> tuple[float, float]:
    """From squared errors, with its standard error, over the rows that have both."""
    known = ~np.isnan(before + after)
    if known.sum() < 3:
        return -np.inf, 0.0
    before, after = before[known], after[known]
    differences = before / before.mean() - after / after.mean()
    fall = len(before) * (np.log(before.sum()) - np.log(after.sum()))
    return float(fall), float(np.sqrt(differences @ differences))


def _rounding(y: Vector) -> float:
    return EXACT * float(np.mean(y**2)) + 1e-290


def _unlogged(values: Vector) -> Vector:
    return np.exp(np.minimum(values, 300))  # so that its square is finite
