"""Backward elimination on the inverse of the cross-products, without going back to the rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mlr_app.analysis.improve.fit import Fit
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

    def prune(self, roomy_size: int) -> Formula:
        """Drop the terms that do not earn their price, which is higher beyond this size."""
        while True:
            worths = {block: self._worth(block, roomy_size) for block in self.formula.removable}
            weakest = sorted((b for b in worths if worths[b] > 0), key=lambda b: -worths[b])
            if not weakest:
                return self.formula
            # A drop changes the others' worth, so only some go before all are weighed again.
            for block in weakest[: 1 + len(weakest) // 4]:
                if block in self.formula.removable and self._worth(block, roomy_size) > 0:
                    self._drop(block)

    def _worth(self, block: Block, roomy_size: int) -> float:
        """Of dropping it, by generalised cross-validation."""
        fit, width = self.fit, len(self.fit.places[block])
        spare = max(len(fit.rows) - self.columns, 0.5)
        rise = np.log1p(self._loss(block) / self.rss) - 2 * np.log1p(width / spare)
        crowding = fit.crowded_price * (self.formula.size > roomy_size)
        return float(fit.term_price + width * fit.column_price + crowding - len(fit.rows) * rise)

    def _loss(self, block: Block) -> float:
        at = self.fit.places[block]
        if len(at) == 1:
            return abs(float(self.coefficients[at[0]] ** 2 / self.covariance[at[0], at[0]]))
        b = self.coefficients[at]
        return abs(float(b @ np.linalg.solve(self.covariance[at[:, None], at], b)))

    def _drop(self, block: Block) -> None:
        at = self.fit.places[block]
        self.rss += self._loss(block)
        shares = np.linalg.solve(self.covariance[at[:, None], at], self.covariance[at])
        self.coefficients -= self.coefficients[at] @ shares
        self.covariance -= self.covariance[at].T @ shares
        self.formula, self.columns = self.formula.without(block), self.columns - len(at)
