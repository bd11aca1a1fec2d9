"""The ellipsoid that the fitted rows fill, which tells an unusual combination of usual values."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mlr_app.analysis.design import Design
from mlr_app.analysis.uncertainty import Whitening
from mlr_core import Matrix

# Along a direction in which the rows never vary, any real departure is then far outside.
THINNEST = 1e-10
SLACK = 1.001


@dataclass(frozen=True, eq=False)
class Region:
    distance: Whitening  # a row's squared length is its Mahalanobis distance
    limit: float

    @classmethod
    def of(cls, design: Design) -> Self:
        """Span the quantities, and the terms that are tied to others.

        Other terms stay out, since one row of a rare category would stretch the region to hold
        anything.
        """
        spanned = np.array([term.is_plain_quantity for term in design.encoding.terms])
        for index, multipliers in design.problem.dependencies.items():
            spanned |= multipliers[1:] != 0
            spanned[index] = True
        columns = np.flatnonzero(spanned)
        means, scales, correlations = design.problem.summary.moments(centred=True)
        variances, directions = np.linalg.eigh(correlations[np.ix_(columns, columns)])
        axes = directions / np.sqrt(variances.clip(min=THINNEST))
        matrix = np.zeros((len(spanned) + 1, max(len(columns), 1)))
        matrix[1 + columns, : len(columns)] = axes / scales[columns, None]
        distance = Whitening(means[:-1], matrix)
        return cls(distance, SLACK * float(distance.squared_lengths(design.training.X).max()))

    def excludes(self, X: Matrix) -> np.ndarray:
        return self.distance.squared_lengths(X) > self.limit
