"""What a remedy would do to the cross-validated error. All tables are generated."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mlr_app.analysis.comparison import compare
from mlr_app.analysis.design.spec import Remedy
from mlr_app.api import analyse


def change_of(analysis, **changes):
    return analysis.error_change(Remedy("", replace(analysis.spec, **changes)))


@pytest.mark.parametrize("options", [{}, {"weights": "w", "seed": 3}, {"hold_out": 0.3}])
def test_it_is_the_error_that_a_comparison_gives_afterwards(shop, options):
    before = analyse(shop, "sales", ["size", "age", "area"], **options)
    change = change_of(before, logged=("sales",))
    both = compare(before, before.with_spec(replace(before.spec, logged=("sales",))))
    expected = [each.scores["cross_validated_rmse"] for each in (both.pinned, both.current)]
    assert [change.before, change.after] == pytest.approx(expected)


def test_excluding_hard_rows_is_no_gain(shop):
    before = analyse(shop, "sales", ["size", "age", "area"])
    hardest = before.design.training.lines[np.argsort(-np.abs(before.result.residuals))[:30]]
    remedy = Remedy.excluding(before.spec, hardest.tolist())
    change = before.error_change(remedy)
    assert before.with_spec(remedy.spec).scores["cross_validated_rmse"] < 0.7 * change.before
    assert change.after == pytest.approx(change.before, rel=0.05)


def test_filled_gaps_are_judged_on_the_complete_rows(shop):
    shop.loc[:59, "age"] = np.nan
    shop.loc[:59, "sales"] += np.tile([20, -20], 30)
    before = analyse(shop, "sales", ["size", "age"])
    change = change_of(before, fill_gaps=True)
    assert change.before == pytest.approx(before.scores["cross_validated_rmse"])
    assert change.after == pytest.approx(change.before, rel=0.05)


def test_other_standard_errors_change_no_prediction(shop):
    assert str(change_of(analyse(shop, "sales"), robust=True)) == "predictions unchanged"


def test_a_long_table_is_judged_on_a_sample(shop, monkeypatch):
    monkeypatch.setattr("mlr_app.analysis.checks.error_change.SAMPLE_ROWS", 80)
    before = analyse(shop, "sales", ["size", "age"], excluded_lines=range(2, 12))
    change, whole = change_of(before, features=("age",)), before.scores["cross_validated_rmse"]
    assert change.before != whole and change.before == pytest.approx(whole, rel=0.2)
    assert change.is_harmful


def test_the_first_remedy_is_never_one_that_predicts_much_worse(run):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 2, 400)
    frame = pd.DataFrame({"x": x, "y": np.exp(x + rng.normal(0, 0.3, 400))})
    frame.loc[0] = [4.5, 15]  # which a logged target would miss by far
    analysis = analyse(frame)
    offered = {r.label: analysis.error_change(r) for c in analysis.checks for r in c.remedies}
    assert offered["Use the logarithm of y"].is_harmful
    assert not offered[analysis.next_step.label].is_harmful
    printed = " ".join(run(frame).out.split())
    assert f"Use the logarithm of y ({offered['Use the logarithm of y']})" in printed
    assert "higher" in str(offered["Use the logarithm of y"])
