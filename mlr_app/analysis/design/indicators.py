"""The design matrix without its zeros, for a model whose terms are mostly a category's levels."""

from collections import defaultdict

import numpy as np

from mlr_app.analysis.design.encoding import Encoding, without_levels
from mlr_app.analysis.design.terms import Term, Variable
from mlr_core import Basis, Vector
from mlr_core.sparse import Rows, SparseRows

SPARSITY = 16  # with fewer terms than this for each stored cell, a dense product is as quick
ABSENT = -1


def compact_matrix(encoding: Encoding, columns: dict[str, Vector]) -> Rows:
    """`encoding.matrix(columns)`, for rows without gaps: sparse, if that is the quicker."""
    groups = _exclusive_terms(encoding.terms)
    if SPARSITY * (len(groups) + 1) > len(encoding.terms):
        return encoding.matrix(columns)
    # The terms of a group differ only in their levels, so any one's quantities serve for all.
    basis, variables = encoding.basis, without_levels(encoding.variables, columns)
    firsts = tuple(basis.monomials[group[0]] for group in groups)
    values = Basis(firsts, basis.centres).expand(variables).T
    places = np.empty(values.shape, np.intp)
    for slot, group in enumerate(groups):
        found = _term_of_each_row(encoding, group, columns)
        places[slot] = np.where(found == ABSENT, group[0], found)
        values[slot] *= found != ABSENT
    return SparseRows(places, values, len(encoding.terms))


def _exclusive_terms(terms: tuple[Term, ...]) -> list[list[int]]:
    """Groups of positions, of which a row has at most one.

    A category's commonest level stands alone, so that it can be centred if it is in most rows.
    """
    groups = defaultdict(list)
    for position, term in enumerate(terms):
        key = (
            each.name if each.level is None else (each.feature.name, _is_commonest(each))
            for each in term.factors
        )
        groups[*key].append(position)
    return list(groups.values())


def _is_commonest(indicator: Variable) -> bool:
    return indicator.level == indicator.feature.typical


def _term_of_each_row(
    encoding: Encoding, group: list[int], columns: dict[str, Vector]
) -> np.ndarray:
    factors = encoding.terms[group[0]].factors
    categories = [each.feature for each in factors if each.level is not None]
    lookup = np.full([len(category.levels) for category in categories], ABSENT)
    for position in group:
        levels = (each.level for each in encoding.terms[position].factors)
        lookup[*(level for level in levels if level is not None)] = position
    return np.asarray(lookup[*(columns[each.name].astype(np.intp) for each in categories)])
