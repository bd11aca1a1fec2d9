import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlr_core import FitError, LinearRegression, Summary
from tests.core.reference import exact_fit, table, weights_for

LAYOUTS = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "reversed": lambda X: X[::-1].copy()[::-1],
}


def covariance_of(summary):
    return summary.covariance * np.outer(summary.unit, summary.unit)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("columns", [2, 14])
@pytest.mark.parametrize("weighted", [False, True])
def test_matches_numpy_across_blocks(layout, columns, weighted):
    X, y = table(0, 30_011, columns)
    weights = weights_for(y) if weighted else None
    summary = Summary.of(LAYOUTS[layout](X + 1000), y, weights)
    both = np.column_stack([X + 1000, y])
    assert_allclose(summary.mean, np.average(both, axis=0, weights=weights), rtol=1e-12)
    assert_allclose(covariance_of(summary), np.cov(both.T, aweights=weights, ddof=0), atol=1e-12)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("offset", [0, 1e12])
def test_parts_add_up_to_the_whole(seed, offset):
    X, y = table(seed, 500)
    X, weights = X[np.argsort(X[:, 0])] + offset, weights_for(y)
    parts = np.split(np.arange(500), [1, 3, 50 + seed, 400])
    merged = sum(Summary.of(X[part], y[part], weights[part]) for part in parts)
    whole = Summary.of(X, y, weights)
    assert merged.count == 500
    assert merged.total_weight == pytest.approx(weights.sum())
    assert_allclose(merged.mean, whole.mean, rtol=1e-13, atol=1e-15)
    assert_allclose(covariance_of(merged), covariance_of(whole), atol=1e-12)


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_chunks_fit_like_the_whole(unit):
    X, y = table(1, 40)
    X[:20, 0] = 0  # constant within a chunk
    summary = sum(Summary.of(X[i : i + 10] * unit, y[i : i + 10]) for i in range(0, 40, 10))
    model = LinearRegression().fit_summary(pickle.loads(pickle.dumps(summary)))
    assert_allclose([model.intercept_, *model.coef_ * unit], exact_fit(X, y)[0], rtol=1e-12)


def test_rows_that_mislead_the_sample_cost_no_digits():
    X, y = table(2, 400)
    weights = np.where(np.arange(400) < 300, 1e-30, 1.0)
    X[:300] += 1e8
    expected = np.cov(np.column_stack([X, y]).T, aweights=weights, ddof=0)
    assert_allclose(covariance_of(Summary.of(X, y, weights)), expected, rtol=1e-10)


def test_a_summary_alone_refuses_what_it_cannot_solve_accurately():
    X, y = table(3)
    X[:, 1] = X[:, 0] + 1e-6 * X[:, 1]
    with pytest.raises(FitError, match="fit from the rows"):
        LinearRegression().fit_summary(Summary.of(X, y))


def test_different_widths_do_not_add():
    X, y = table(4)
    with pytest.raises(FitError, match="columns"):
        Summary.of(X, y) + Summary.of(X[:, :2], y)
