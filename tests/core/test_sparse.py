"""Tables of many indicator columns, against plain dense arithmetic."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlr_core import FitError, Problem, cross_validated_error
from mlr_core.folds import Folds
from mlr_core.sparse import SparseRows
from tests.core.reference import weights_for


def indicators(order="F", rows=1500):
    """Two numbers with large means, and two categories, of which one has rare levels."""
    random = np.random.default_rng(0)
    common, rare = random.integers(60, size=rows), random.geometric(0.12, rows).clip(max=50) - 1
    levels = np.column_stack([np.eye(60)[common][:, 1:], np.eye(50)[rare][:, 1:]])
    X = np.column_stack([random.normal(size=(rows, 2)) + 1e4, levels]).copy(order)
    return X, X @ random.normal(size=X.shape[1]) + random.normal(size=rows)


@pytest.mark.parametrize("order", ["C", "F", "strided"])
@pytest.mark.parametrize("weighted", [True, False])
def test_the_summary_is_numpy_s(order, weighted):
    X, y = indicators("C" if order == "C" else "F")
    X, y = (X[::-2], y[::-2]) if order == "strided" else (X, y)
    weights = weights_for(y) * (np.arange(len(y)) > 3) if weighted else None
    assert SparseRows.of(X, y) is not None
    summary, both = Problem(X, y, weights).summary, np.column_stack([X, y])
    assert_allclose(summary.mean, np.average(both, axis=0, weights=weights), rtol=1e-13)
    assert_allclose(summary.covariance, np.cov(both.T, ddof=0, aweights=weights), atol=1e-13)


def test_cross_validation_equals_refitting():
    X, y = indicators()
    problem = Problem(X, y)
    labels, A = (
        Folds.of(problem, 10, 0).labels,
        np.column_stack([np.ones(len(y)), X - X[0] * (X[0] > 1)]),
    )
    errors = [
        y[held] - A[held] @ np.linalg.lstsq(A[~held], y[~held])[0]
        for held in labels == np.arange(10)[:, None]
    ]
    assert_allclose(cross_validated_error(problem), np.mean(np.concatenate(errors) ** 2), rtol=1e-9)


@pytest.mark.parametrize("case", ["huge", "tiny", "one full row", "one heavy row"])
def test_awkward_values_are_summarised_as_accurately(case):
    X, y = indicators()
    weights, unit = np.ones(len(y)), {"huge": 1e200, "tiny": 1e-200}.get(case, 1)
    if case == "one full row":
        X[1] = 3
    weights[1] = 1e14 if case == "one heavy row" else 1
    expected = np.sqrt(np.cov(X.T, ddof=0, aweights=weights).diagonal())
    assert_allclose(Problem(X * unit, y, weights).summary.deviation[:-1] / unit, expected, 1e-9)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("rows", [[1], slice(None)])
def test_values_that_are_not_finite_are_refused(bad, rows):
    X, y = indicators()
    X[rows, 70] = bad
    with pytest.raises(FitError, match="NaN or infinity"):
        Problem(X, y)
