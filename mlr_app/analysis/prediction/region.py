"""The ellipsoid that the fitted rows fill, which tells an unusual combination of usual values."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mlr_app.analysis.design.matrix import Design
from mlr_app.analysis.inference.uncertainty import Whitening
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
        """Just large enough to hold every fitted row."""
        means, scales, correlations = design.problem.summary.standardised(centred=True)
        correlations = correlations[:-1, :-1]
        axes = _quantities_given_labels(design, correlations)
        if not design.estimable.all():
            axes = np.hstack([axes, _broken_ties(correlations)])
        matrix = np.zeros((len(axes) + 1, max(axes.shape[1], 1)))
        matrix[1:, : axes.shape[1]] = axes / scales[:-1, None]
        distance = Whitening(means[:-1], matrix)
        return cls(
            distance, SLACK * float(distance.squared_lengths(design.training.X).max() + 1e-6)
        )

    def excludes(self, X: Matrix) -> np.ndarray:
        return self.distance.squared_lengths(X) > self.limit


def _quantities_given_labels(design: Design, correlations: Matrix) -> Matrix:
    """Axes for how far a row's quantities lie from those that are usual for its labels.

    The labels get no axes, since one row of a rare label would stretch the region to hold anything.
    """
    terms = design.encoding.terms
    quantities = np.array([term.is_first_order and term.is_numeric for term in terms])
    indicators = np.array([term.is_first_order for term in terms]) & ~quantities
    departures = np.eye(len(terms))[:, quantities]
    departures[indicators] = -np.linalg.lstsq(
        correlations[np.ix_(indicators, indicators)],
        correlations[np.ix_(indicators, quantities)],
        rcond=THINNEST,
    )[0]
    variances, directions = np.linalg.eigh(departures.T @ correlations @ departures)
    return np.asarray(departures @ directions / np.sqrt(variances.clip(min=THINNEST)))


def _broken_ties(correlations: Matrix) -> Matrix:
    """Axes for breaking a rule that all fitted rows obey, such as total = wages + rent."""
    variances, directions = np.linalg.eigh(correlations)
    return np.asarray(directions[:, variances < THINNEST] / np.sqrt(THINNEST))
