"""The target and features that a table gets when the user names none."""

import numpy as np
import pandas as pd
import pytest

from mlr_app.analysis.design.defaults import default_features, default_target
from mlr_app.errors import InputError
from mlr_app.reading import read_table

SCATTERED = [126, 908, 35, 4497, 60, 1182]


def table_of(columns):
    return read_table(pd.DataFrame(columns).to_csv(index=False).encode())


def is_feature(name, values):
    a, y = np.random.default_rng(0).normal(size=(2, len(values)))
    choice = default_features(table_of({name: values, "a": a, "y": y}), "y")
    assert len(choice.features) + len(choice.left_out) == 2
    return len(choice.features) == 2


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, range(1, 7)) for name in ["", "No.", "Observation", "Student", "index"]),
        *((name, range(1, 41)) for name in ["Week No", "row"]),
        ("", SCATTERED),
        ("CustomerId", [7, 7, 3, 9]),
        ("Order number", [10577, 10234, 48800, 20011]),
        ("flat", [2, 2, 2, 2]),
        ("name", ["Ann", "Bo", "Cy", "Di"]),
        ("patchy", [1.5, None, 2.5, None, 4.5]),
    ],
)
def test_left_out(name, values):
    assert not is_feature(name, values)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, range(1, 41)) for name in ["month", "t", "Age", "x1", "temperature", "X"]),
        ("patchy", [1.5, None, 2.5, 4.5, None, 7.0]),
        ("dose", range(1, 7)),
        ("Price index", [100, 103, 108, 107]),
        ("votes_no", SCATTERED),
        ("paid", SCATTERED),
    ],
)
def test_kept(name, values):
    assert is_feature(name, values)


def test_unnamed_column_is_an_index_only_in_first_place():
    table = table_of({"a": np.linspace(0, 1, 6), "": SCATTERED})
    assert default_target(table) == "column 2"


def test_row_numbers_serve_when_there_is_nothing_else():
    table = table_of({"No": range(1, 7), "y": SCATTERED})
    assert default_features(table, "y").features == ("No",)


def test_target_is_the_last_column_worth_predicting():
    assert default_target(table_of({"y": SCATTERED, "flat": 1, "id": range(6)})) == "y"
    with pytest.raises(InputError, match="No column can be the target"):
        default_target(table_of({"flat": 1, "id": range(6)}))


@pytest.mark.parametrize(
    ("names", "target"),
    [
        (["y", "a", "b"], "y"),
        (["a", "Target", "y"], "Target"),
        (["a", "b", "flag"], "b"),
        (["a", "y", "flag"], "y"),
        (["flag"], "flag"),
    ],
)
def test_a_named_target_wins_and_a_flag_loses(names, target):
    columns = {name: [0, 1, None, 1, 0, 1] if name == "flag" else SCATTERED for name in names}
    assert default_target(table_of(columns | {"kind": list("pqpqpq")})) == target


def test_a_last_column_that_counts_the_rows_is_no_default_target():
    assert default_target(table_of({"a": SCATTERED, "b": SCATTERED, "n": range(1, 7)})) == "b"


def test_a_count_is_left_out_under_a_name_that_ends_in_id():
    assert not is_feature("userid", range(1, 7))
    assert is_feature("paid", SCATTERED)


def test_a_mostly_blank_column_is_the_target_only_by_name_or_for_want_of_another():
    sparse, half = [None, 2.5, None, None, 7.5, None], [1.5, 2.5, 4, None, None, None]
    assert default_target(table_of({"a": SCATTERED, "b": half, "refund": sparse})) == "b"
    assert default_target(table_of({"won": [0, 1] * 3, "refund": sparse})) == "won"
    assert default_target(table_of({"a": SCATTERED, "y": sparse})) == "y"
    assert default_target(table_of({"kind": list("pqpqpq"), "refund": sparse})) == "refund"


def test_a_name_that_ends_in_id_is_one_if_measurements_would_have_tied():
    rng = np.random.default_rng(0)
    for ids in (rng.permutation(20) + 1001, rng.choice(9000, 500, replace=False)):
        assert not is_feature("customerid", ids)
        assert is_feature("rank", ids)
    assert is_feature("unpaid", rng.choice(9000, 60, replace=False) + 1000)
    assert is_feature("unpaid", rng.choice(9000, 500) + 1000)
    assert is_feature("bid", rng.choice(200, 60, replace=False) + 100)


def test_a_column_with_an_open_question_is_not_passed_over_as_blank():
    assert is_feature("dose", ["trace", 2.5, "trace", 4.5, 6.1] * 4)


def test_gaps_in_rows_that_a_condition_leaves_out_cost_no_column(fitted, shop):
    shop["age"] = shop["age"].mask(shop["size"] < 55)
    assert "age" in fitted(shop, "--where size >= 55").features
    assert "age" not in fitted(shop, "--where size >= 21").features
