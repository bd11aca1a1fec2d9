"""Say how each dependent column is made from earlier ones."""

import numpy as np

from mlr_core.basis import Basis
from mlr_core.factor import Factor
from mlr_core.inputs import Vector
from mlr_core.summary import Standardised


def find_dependencies(
    factor: Factor, standardised: Standardised, noise: Vector, basis: Basis | None
) -> dict[int, Vector]:
    """Each dependent raw term as a combination of the intercept and earlier estimable ones."""
    found: dict[int, Vector] = {}
    for column in np.flatnonzero(~factor.estimable).tolist():
        relation, doubt = _relation(column, factor, standardised, noise)
        if basis is not None:
            relation, doubt = basis.conversion @ relation, np.abs(basis.conversion) @ doubt
            dependent_parts = relation[1 : column + 1] * ~factor.estimable[:column]
            for earlier in np.flatnonzero(dependent_parts).tolist():
                doubt += doubt[earlier + 1] * np.abs(found[earlier])
                relation += relation[earlier + 1] * found[earlier]
                relation[earlier + 1] = 0
        relation[column + 1] = 0
        found[column] = np.where(np.abs(relation) <= doubt, 0, -relation)
    return found


def _relation(
    column: int, factor: Factor, standardised: Standardised, noise: Vector
) -> tuple[Vector, Vector]:
    """Parameters, with 1 for this column, whose fit is zero; and a bound on the error of each."""
    centre, scale = standardised.centre[:-1], standardised.scale[:-1]
    shares = factor.inverse @ factor.root[:, column]
    if not shares.any():  # a constant
        relation = np.append(-centre[column], np.arange(len(centre)) == column)
        return relation, 1e-14 * np.abs(relation)
    sensitivity = np.linalg.norm(factor.inverse[:, : factor.estimable[:column].sum()], axis=1)
    doubt = (noise[column] + noise @ np.abs(shares)) * sensitivity
    doubt = np.minimum(doubt, 1e-3 * np.abs(shares).max())
    units = np.where(np.abs(shares) > doubt, scale[column], 0) / scale
    slopes, doubt = -shares * units, doubt * units
    slopes[column], doubt[column] = 1, 1e-14
    return np.append(-centre @ slopes, slopes), np.append(np.abs(centre) @ doubt, doubt)
