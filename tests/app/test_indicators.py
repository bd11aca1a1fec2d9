"""Models of many levels, whose design matrix is held without its zeros."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from mlr_app.api import analyse
from mlr_core.sparse import SparseRows


def shops(rows=3000, levels=260, commonest=0.0):
    rng = np.random.default_rng(levels)
    shop = np.where(rng.random(rows) < commonest, 7, np.arange(rows) % levels)
    frame = pd.DataFrame(
        {
            "year": rng.uniform(1990, 2020, rows),
            "area": rng.lognormal(4, 0.5, rows),
            "shop": [f"s{number:03}" for number in shop],
            "open": rng.choice(["no", "yes"], rows, p=[0.02, 0.98]),
            "w": rng.uniform(0.5, 2, rows),
            "chain": rng.integers(40, size=rows),
        }
    )
    noise = rng.normal(size=levels)[shop] + rng.normal(size=rows)
    return frame.assign(y=frame["year"] / 9 + np.log(frame["area"]) + noise)


@pytest.mark.parametrize(
    "terms",
    [
        {},
        {"intercept": False},
        {"powers": {"year": 3}, "splines": {"area": 3}, "logged": ["area"]},
        {"interactions": [("shop", "year"), ("open", "area")]},
        {"interactions": [("open", "shop")], "references": {"shop": "s100"}},
    ],
)
@pytest.mark.parametrize("commonest", [0, 0.5])
def test_the_sparse_matrix_is_the_dense_one(terms, commonest):
    features = ["year", "area", "shop", "open"]
    design = analyse(shops(commonest=commonest), "y", features, hold_out=0.1, **terms).design
    for part in (design.training, design.held_out):
        assert isinstance(part.X, SparseRows)
        assert np.array_equal(part.X, design.encoding.matrix(part.columns))


@pytest.mark.parametrize(
    ("errors", "peers"),
    [({}, {}), ({"robust": True}, {"cov_type": "HC3"}), ({"cluster": "chain"}, None)],
)
def test_the_statistics_match_statsmodels(errors, peers):
    frame = shops(levels=120)
    peers = (
        {"cov_type": "cluster", "cov_kwds": {"groups": frame["chain"]}} if peers is None else peers
    )
    ours = analyse(frame, "y", ["shop", "area"], weights="w", **errors)
    theirs = smf.wls("y ~ shop + area", frame, weights=frame["w"]).fit(**peers)
    assert isinstance(ours.design.training.X, SparseRows)
    assert ours.coefficients["estimate"].tolist() == pytest.approx(theirs.params.tolist(), 1e-8)
    assert ours.coefficients["std_error"].tolist() == pytest.approx(theirs.bse.tolist(), 1e-8)


def test_a_level_that_fills_most_rows_keeps_the_summary_sparse():
    part = analyse(shops(30_000, commonest=0.96), "y", ["shop", "year"]).design.training
    summary = part.X.summary(part.y, None)
    expected = np.cov(np.column_stack([part.X, part.y]).T, ddof=0)
    assert summary.covariance == pytest.approx(expected, rel=1e-9, abs=1e-14)


@pytest.mark.parametrize("solver", ["auto", "qr", "gd", "sgd", "lasso"])
def test_every_result_is_given(solver, tmp_path):
    frame = shops(6500, 100)
    frame["y"] += frame["area"] ** 2 / 1000
    analysis = analyse(frame, "y", ["area", "shop"], solver=solver)
    assert isinstance(analysis.design.training.X, SparseRows)
    assert "The residuals bend with area" in analysis.at_optimum.summary()
    assert analysis.figures["scene"].data
    analysis = analysis.at_optimum
    predicted = analysis.predict(frame[:50])["prediction"]
    assert predicted.tolist() == pytest.approx(analysis.result.fitted[:50].tolist())
    analysis.workbook(tmp_path / "fit.xlsx")
