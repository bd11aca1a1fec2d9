"""Backward elimination on the inverse of the cross-products, without going back to the rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mlr_app.analysis.improve.fit import COLUMN_PRICE, Fit
from mlr_app.analysis.improve.formula import Block, Formula
from mlr_core import Matrix, Vector


@dataclass(eq=False)
class Elimination:
    fit: Fit
    formula: Formula  # what is left
    columns: int
    covariance: Matrix
    coefficients: Vector
    rss: float

    @classmethod
    def of(cls, fit: Fit) -> Self:
        whitener, residuals = fit.projection.whitener, fit.projection.residuals.values
        rss = float(residuals @ residuals) + fit.rounding * len(residuals)
        coefficients = fit.projection.coordinates @ whitener
        return cls(fit, fit.formula, len(whitener), whitener.T @ whitener, coefficients, rss)

    def ranking(self) -> list[str]:
        """The features, by how much the fit would miss them and their interactions."""
        strengths = dict.fromkeys(self.formula.named, 0.0)
        for block in filter(None, self.formula.blocks):
            loss = self._loss(block)
            for form in block:
                strengths[form.name] += loss
        return sorted(strengths, key=lambda name: -strengths[name])

    def pruned(self) -> Formula:
        """Without the terms that do not earn their price."""
        while weakest := [block for block in self._weakest() if self._worth(block) > 0]:
            for block in weakest:
                if self._worth(block) > 0:
                    self._drop(block)
        return self.formula

    def cut(self, size: int, most_error: float) -> Formula | None:
        """Down to a size, unless that takes the mean squared error past a limit."""
        rows = len(self.fit.rows)
        while self.formula.size > size and self.rss / rows <= most_error:
            for block in self._weakest()[: 1 + (self.formula.size - size) // 4]:
                self._drop(block)
        return self.formula if self.rss * rows / (rows - self.columns) ** 2 <= most_error else None

    def _weakest(self) -> list[Block]:
        """A drop changes the others' worth, so only some go before all are weighed again."""
        blocks = sorted(self.formula.removable, key=self._worth, reverse=True)
        return blocks[: 1 + len(blocks) // 8]

    def _worth(self, block: Block) -> float:
        """Of dropping it, by generalised cross-validation."""
        fit, width = self.fit, len(self.fit.places[block])
        residual_df = max(len(fit.rows) - self.columns, 0.5)
        rise = np.log1p(self._loss(block) / self.rss) - 2 * np.log1p(width / residual_df)
        return float(fit.term_price + width * COLUMN_PRICE - len(fit.rows) * rise)

    def _loss(self, block: Block) -> float:
        at = self.fit.places[block]
        if len(at) == 1:
            return abs(float(self.coefficients[at[0]] ** 2 / self.covariance[at[0], at[0]]))
        b = self.coefficients[at]
        return abs(float(b @ np.linalg.solve(self.covariance[at[:, None], at], b)))

    def _drop(self, block: Block) -> None:
        if block not in self.formula.removable:  # it has just become the last
            return
        at = self.fit.places[block]
        self.rss += self._loss(block)
        shares = np.linalg.solve(self.covariance[at[:, None], at], self.covariance[at])
        self.coefficients -= self.coefficients[at] @ shares
        self.covariance -= self.covariance[at].T @ shares
        self.formula, self.columns = self.formula.without(block), self.columns - len(at)
