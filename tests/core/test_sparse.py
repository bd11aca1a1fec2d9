"""Tables of many indicator columns, against plain dense arithmetic."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlr_core import FitError, Problem, cross_validated_error
from mlr_core.folds import Folds
from mlr_core.sparse import SparseRows
from tests.core.reference import weights_for


def indicators(rows=1500):
    """Two numbers with large means, and two categories, of which one has rare levels."""
    random = np.random.default_rng(0)
    common, rare = random.integers(60, size=rows), random.geometric(0.12, rows).clip(max=50) - 1
    numbers = random.normal(size=(2, rows)) + 1e4
    dense = np.column_stack([*numbers, np.eye(60)[common][:, 1:], np.eye(50)[rare][:, 1:]])
    columns = np.array([[0] * rows, [1] * rows, 1 + common.clip(1), 60 + rare.clip(1)])
    sparse = SparseRows(columns, np.array([*numbers, common > 0, rare > 0]), dense.shape[1])
    return sparse, dense, dense @ random.normal(size=dense.shape[1]) + random.normal(size=rows)


def test_it_stands_for_the_dense_matrix():
    sparse, X, _ = indicators()
    slopes, some = np.random.default_rng(1).normal(size=(X.shape[1], 3)), np.array([7, 3, 900])
    assert np.array_equal(sparse, X)
    assert np.array_equal(sparse[some], X[some])
    assert_allclose(sparse @ slopes, X @ slopes, rtol=1e-13)
    assert_allclose(sparse @ slopes[:, 0], X @ slopes[:, 0], rtol=1e-13)


@pytest.mark.parametrize("weighting", ["none", "positive", "some zero"])
def test_the_summary_is_numpy_s(weighting):
    sparse, X, y = indicators()
    weights = {"positive": weights_for(y), "some zero": weights_for(y) * (np.arange(len(y)) > 3)}
    weights = weights.get(weighting)
    summary, both = Problem(sparse, y, weights).summary, np.column_stack([X, y])
    assert summary.count == (len(y) if weights is None else np.count_nonzero(weights))
    assert_allclose(summary.mean, np.average(both, axis=0, weights=weights), rtol=1e-13)
    assert_allclose(summary.covariance, np.cov(both.T, ddof=0, aweights=weights), atol=1e-13)


def test_a_fit_and_its_cross_validation_never_make_the_rows_dense(monkeypatch):
    sparse, _, y = indicators()
    sparse = SparseRows(sparse.columns[:3], sparse.values[:3], 61)  # no level is rare
    monkeypatch.setattr(SparseRows, "__array__", lambda *_, **__: pytest.fail("made dense"))
    assert 0 < cross_validated_error(Problem(sparse, y)) < y.var()


def test_cross_validation_equals_refitting():
    sparse, X, y = indicators()
    problem = Problem(sparse, y)
    labels, A = (
        Folds.of(problem, 10, 0).labels,
        np.column_stack([np.ones(len(y)), X - X[0] * (X[0] > 1)]),
    )
    errors = [
        y[held] - A[held] @ np.linalg.lstsq(A[~held], y[~held])[0]
        for held in labels == np.arange(10)[:, None]
    ]
    assert_allclose(cross_validated_error(problem), np.mean(np.concatenate(errors) ** 2), rtol=1e-9)


@pytest.mark.parametrize("case", ["huge", "tiny", "one heavy row"])
def test_awkward_values_are_summarised_as_accurately(case):
    sparse, X, y = indicators()
    weights, unit = np.ones(len(y)), {"huge": 1e200, "tiny": 1e-200}.get(case, 1)
    weights[1] = 1e14 if case == "one heavy row" else 1
    expected = np.sqrt(np.cov(X.T, ddof=0, aweights=weights).diagonal())
    sparse.values[:] *= unit
    assert_allclose(Problem(sparse, y, weights).summary.deviation[:-1] / unit, expected, 1e-9)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("slot", [0, 3])
@pytest.mark.parametrize("rows", [[1], slice(None)])
def test_values_that_are_not_finite_are_refused(bad, slot, rows):
    sparse, _, y = indicators()
    sparse.values[slot, rows] = bad
    with pytest.raises(FitError, match="NaN or infinity"):
        Problem(sparse, y)


def test_many_rows_cost_no_digits():
    random, rows = np.random.default_rng(0), 200_000
    level, x = random.integers(40, size=rows), random.integers(1000, size=rows)
    sparse = SparseRows(np.array([0 * level, 1 + level]), np.array([x, np.ones(rows)]), 41)
    covariance = Problem(sparse, random.normal(size=rows)).summary.covariance
    count, total, squares = int((level == 3).sum()), int(x.sum()), int((x**2).sum())
    exact = [(rows * squares - total**2) / rows**2, count * (rows - count) / rows**2]
    assert_allclose(covariance.diagonal()[[0, 4]], exact, rtol=2e-15)
