import inspect
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model
from sklearn.base import clone, is_regressor
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import mlr_core
from mlr_core import (
    ConvergenceWarning,
    DataConversionWarning,
    FitError,
    GradientDescent,
    LinearRegression,
    NotFittedError,
    Problem,
    Ridge,
)
from tests.core.reference import exact_fit, table

X, y = table(0)


def test_the_core_imports_only_numpy_and_the_standard_library():
    code = (
        "import sys, numpy; before = set(sys.modules); import mlr_core;"
        "print(*{name.split('.')[0] for name in set(sys.modules) - before})"
    )
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert set(imported) - sys.stdlib_module_names - {"numpy"} == {"mlr_core"}


def test_works_in_a_pipeline_and_cross_validation():
    ours, peer = (
        cross_val_score(make_pipeline(StandardScaler(), model), X, y)
        for model in (LinearRegression(), linear_model.LinearRegression())
    )
    assert is_regressor(LinearRegression())
    assert_allclose(ours, peer)


FAILING_CHECKS = {
    "check_estimators_unfitted": "NotFittedError",  # ours, as the core cannot inherit theirs
    "check_sample_weight_equivalence_on_dense_data": "Too few rows",  # it fits 30 columns to 15
    "check_sample_weight_equivalence_on_sparse_data": "Too few rows",
}


@pytest.mark.filterwarnings("ignore:Estimator LinearRegression does not inherit")
def test_scikit_learn_s_estimator_checks():
    results = check_estimator(LinearRegression(), on_fail=None, on_skip=None)
    failed = {r["check_name"]: str(r["exception"]) for r in results if r["status"] == "failed"}
    assert len(results) > 50
    assert failed.keys() == FAILING_CHECKS.keys()
    assert all(reason in failed[name] for name, reason in FAILING_CHECKS.items())


def test_whole_weights_give_the_coefficients_of_repeated_rows():
    counts = np.arange(60) % 4
    repeated = LinearRegression().fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert_allclose(LinearRegression().fit(X, y, counts).coef_, repeated.coef_, rtol=1e-13)


def test_the_default_one_hot_pipeline():
    labels = np.random.default_rng(0).choice(list("abcde"), size=(60, 2))
    ours = make_pipeline(OneHotEncoder(), LinearRegression()).fit(labels, y)
    dense = OneHotEncoder(drop="first", sparse_output=False)
    peer = make_pipeline(dense, linear_model.LinearRegression()).fit(labels, y)
    assert_allclose(ours.predict(labels), peer.predict(labels))
    assert list(ours[-1].dependencies_) == [4, 9]


def test_a_target_in_a_column_is_flattened_with_a_warning():
    with pytest.warns(DataConversionWarning):
        model = LinearRegression().fit(X, y[:, None])
    assert_allclose(model.predict(X), LinearRegression().fit(X, y).predict(X))


def test_records_print_briefly():
    problem, descent = Problem(*table(0, 300, 40)), GradientDescent(1e-4)
    solution = descent.solve(problem)
    records = [problem, problem.summary, solution, descent.fan(problem, np.full(30, 0.01))]
    assert max(len(repr(each)) for each in [*records, Ridge().solve(problem)]) < 600
    assert "positions=<array 1001 x 41>" in repr(solution)


def test_every_public_name_has_a_docstring():
    public = [getattr(mlr_core, name) for name in mlr_core.__all__]
    public += [value for name, value in vars(mlr_core.metrics).items() if "_error" in name]
    owners = [each for each in public if inspect.isclass(each) or inspect.isfunction(each)]
    members = [
        getattr(owner, name)
        for owner in owners
        for name, value in vars(owner).items()
        if name[0] != "_" and hasattr(value, "__get__")
    ]
    assert [each for each in owners + members if not inspect.getdoc(each)] == []


def test_grid_search_reaches_the_solver_s_settings():
    grid = {"degree": [1, 2], "solver": [Ridge()], "solver__alpha": [1e-3, 100]}
    search = GridSearchCV(LinearRegression(), grid).fit(X, y + 3 * X[:, 0] ** 2)
    assert (search.best_estimator_.degree, search.best_estimator_.solver) == (2, Ridge(1e-3))
    assert not hasattr(clone(search.best_estimator_), "coef_")
    with pytest.raises(FitError, match="Unknown setting"):
        LinearRegression().set_params(alpha=1)


def test_columns_are_matched_by_name():
    frame = pd.DataFrame(X, columns=list("abcd"))
    model = pickle.loads(pickle.dumps(LinearRegression().fit(frame, pd.Series(y))))
    assert_allclose(model.predict(frame[list("dcba")].assign(note="text")), model.predict(X))
    with pytest.raises(FitError, match="'c'"):
        model.predict(frame.drop(columns="c"))
    assert not hasattr(model.fit(X, y), "feature_names_in_")


@pytest.mark.parametrize("intercept", [True, False])
def test_degree(intercept):
    years = X[:, :2] + 2000 * intercept
    model = LinearRegression(degree=2, fit_intercept=intercept).fit(years, y)
    monomials = [(0,), (1,), (0, 0), (1, 1)]
    expected, rss, _ = exact_fit(years, y, intercept=intercept, monomials=monomials)
    assert_allclose([model.intercept_, *model.coef_], expected, rtol=1e-12)
    assert_allclose(((y - model.predict(years)) ** 2).sum(), rss, rtol=1e-13)


@pytest.mark.parametrize("dtype", [np.int8, np.uint64, np.float32, object, bool])
def test_any_numeric_type_is_fitted_in_double_precision(dtype):
    whole = np.round(np.abs(X) * 2 if dtype is bool else np.abs(X) * 30).astype(dtype)
    model = LinearRegression().fit(whole, y.tolist())
    assert_allclose(model.coef_, exact_fit(whole.astype(float), y)[0][1:], rtol=1e-14)


def test_input_is_left_untouched():
    frozen, target = X.copy(), y.copy()
    frozen.flags.writeable = target.flags.writeable = False
    assert LinearRegression("qr").fit(frozen, target, np.abs(y)).score(X, y) > 0.5


def test_an_unfinished_descent_warns_and_keeps_its_history():
    with pytest.warns(ConvergenceWarning, match="iterations"):
        model = LinearRegression(GradientDescent(0.01, 5)).fit(X, y)
    assert (model.status_, len(model.history_.loss)) == ("not_converged", 6)


def spoiled(values, bad):
    values = values.copy()
    values[17] = bad
    return values


@pytest.mark.parametrize("degree", [1, 2])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((X[:, 0], y), "reshape"),
        ((X, y[1:]), "59 values for 60 rows"),
        ((X, X), "one value per row"),
        ((X[:0], y[:0]), "no rows"),
        ((spoiled(X, np.nan), y), r"X\[17, 0\]"),
        ((spoiled(X, np.inf), y), "infinity"),
        ((X, spoiled(y, -np.inf)), r"y\[17\]"),
        ((spoiled(X.astype(object), "text"), y), "real numbers"),
        ((spoiled(X.astype(object), pd.NA), y), "missing"),
        ((np.ma.masked_less(X, 0), y), "masked"),
        ((X + 1j, y), "real numbers"),
        (([[1, 2], [3]], [1, 2]), "real numbers"),
        ((X, y, -np.abs(y)), "negative"),
        ((X, y, spoiled(np.abs(y), np.nan)), "finite"),
        ((X, y, 0 * y), "zero"),
        ((X, y, 0 * y + 1e308), "too large"),
        ((X, y * 1e-320), "other units"),
    ],
)
def test_bad_input_is_refused(arguments, message, degree):
    with pytest.raises(FitError, match=message):
        LinearRegression(degree=degree).fit(*arguments)


def test_misuse_is_refused():
    with pytest.raises(NotFittedError):
        LinearRegression().predict(X)
    with pytest.raises(FitError, match="expecting 4"):
        LinearRegression().fit(X, y).predict(X[:, :2])
    with pytest.raises(FitError, match="NaN"):
        LinearRegression().fit(X, y).predict(spoiled(X, np.nan))
    with pytest.raises(FitError, match="Choose from"):
        LinearRegression("lu").fit(X, y)
    with pytest.raises(FitError, match="not a solver"):
        LinearRegression(Ridge).fit(X, y)
    with pytest.raises(FitError, match="Lower the degree"):
        LinearRegression(degree=3).fit(X * 1e150, y)
