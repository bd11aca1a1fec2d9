"""The notebook's interface, and that every rendering of an analysis says the same."""

import html
import inspect
import json
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from streamlit.testing.v1 import AppTest

from mlr_app import api, phrases
from mlr_app.api import Analysis, InputError, Model, analyse, load_model
from mlr_app.export.report import report_html
from mlr_app.paths import HOME
from mlr_app.ui.session import Session
from mlr_app.ui.workspace import Workspace
from mlr_core import Ridge


def test_a_frame_gives_what_statsmodels_gives(shop):
    shop.index = [f"shop {n}" for n in shop.index]
    analysis = analyse(shop, target="sales", features=["size", "area"], solver="qr")
    theirs = smf.ols("sales ~ area + size", shop).fit()
    ours = analysis.coefficients.set_index("term")
    assert ours.loc["size", ["estimate", "std_error"]].tolist() == pytest.approx(
        [theirs.params["size"], theirs.bse["size"]]
    )
    new = shop.iloc[[7, 3, 7]].assign(size=[50, np.nan, 60])
    predicted = analysis.predict(new)
    assert list(predicted) == ["prediction", "lower", "upper", "note"]
    assert predicted.index.equals(new.index)
    bounds = theirs.get_prediction(new.iloc[[0, 2]]).summary_frame()
    assert predicted["lower"].dropna().tolist() == pytest.approx(bounds["obs_ci_lower"].tolist())
    assert "size" in predicted["note"].iloc[1]


def test_keywords_reach_the_model_the_reader_and_the_solver(shop, tmp_path):
    shop.to_csv(tmp_path / "shop.csv", index=False, sep=";")
    analysis = analyse(
        str(tmp_path / "shop.csv"),
        features=shop.columns[:3],
        solver="ridge",
        alpha=np.float64(0.5),
        logged="SALES",
        powers={"size": np.int64(2)},
        interactions=[("age", "area")],
        separator=";",
    )
    assert (analysis.solver, analysis.source) == (Ridge(0.5), "shop.csv")
    assert analysis.equation.startswith("log(sales) = ")
    assert {"size^2", "age:area[west]"} <= set(analysis.coefficients["term"])
    assert any("minimises MSE / 2 + 0.5" in note for note in analysis.notes)


@pytest.mark.parametrize(
    ("keywords", "said"),
    [
        ({"features": ["sizes"]}, '"size"'),
        ({"target": "sale"}, '"sales"'),
        ({"solver": "rigde"}, 'Did you mean "ridge"'),
        ({"holdout": 0.2}, 'Did you mean "hold_out"'),
        ({"degree": "two"}, "degree"),
        ({"alpha": 1.0}, "setting alpha .* belongs to ridge"),
        ({"solver": "gd", "learning_rate": -1}, "learning rate"),
        ({"solver": "gd", "iterations": "many"}, "iterations"),
        ({"solver": len}, "not a solver"),
        ({"data": np.zeros((5, 2))}, "DataFrame"),
        ({"data": "no such file.csv"}, "cannot be read"),
    ],
)
def test_a_mistake_gets_a_remedy(shop, keywords, said):
    with pytest.raises(InputError, match=said):
        analyse(**{"data": shop} | keywords)


def test_an_analysis_cannot_be_changed_and_is_short_to_show(shop):
    analysis = analyse(shop)
    table = analysis.coefficients
    table["estimate"] = 0.0
    assert analysis.coefficients["estimate"].all()
    with pytest.raises(AttributeError):
        analysis.solver = Ridge()
    for part in (analysis, analysis.result, analysis.design, analysis.model, *analysis.checks):
        assert len(repr(part)) < 400
    assert analysis.with_solver(Ridge()).design is analysis.design


def test_saving_figures_and_the_report(shop, tmp_path):
    analysis = analyse(shop.rename(columns={"age": "<b>age"}))
    analysis.save(tmp_path / "model.json")
    rows = shop.rename(columns={"age": "<b>age"})
    assert load_model(tmp_path / "model.json").predict(rows).equals(analysis.predict(rows))
    assert {"fit", "importance", "profile 1", "curvature"} <= analysis.figures.keys()
    analysis.report(tmp_path / "report.html")
    assert analysis.verdict.title in (tmp_path / "report.html").read_text("utf-8")
    shown = analysis.summary()._repr_html_()
    assert "&lt;b&gt;age" in shown and "<b>" not in shown


def test_every_public_name_has_a_docstring():
    names = [getattr(api, name) for name in api.__all__]
    names += [v for each in (Analysis, Model) for k, v in vars(each).items() if k[0] != "_"]
    documented = [each for each in names if callable(each) or hasattr(each, "__get__")]
    assert [each for each in documented if not inspect.getdoc(each)] == []


@pytest.mark.parametrize("solver", ["auto", "lasso"])
def test_the_page_the_terminal_the_json_and_the_report_agree(
    shop, run, tmp_path, monkeypatch, solver
):
    # A page that is run without the shell has no other page to link to.
    monkeypatch.setattr("streamlit.page_link", lambda *_, **__: None)
    frame = shop.assign(id=range(len(shop)), twice=2 * shop["size"])
    frame.loc[5, "age"] = None
    options = f"--target sales --log sales --hold-out 0.2 --solver {solver}"
    content = json.loads(run(frame, options, "--json --report report.html").out)
    printed = run(frame, options).out
    analysis = analyse("table.csv", "sales", solver=solver, logged="sales", hold_out=0.2)
    assert printed == analysis.summary() + "\n"
    report = (tmp_path / "report.html").read_text("utf-8").split("<script>")[0]

    workspace = Workspace("table.csv", (tmp_path / "table.csv").read_bytes())
    workspace.choose(solver_name=solver, spec=analysis.spec)
    page = page_text(workspace)

    numbers = [(key, x) for row in content["coefficients"] for key, x in row.items()]
    numbers += [*content["metrics"].items(), *content["held_out"].items()]
    expected = [phrases.cell(key, x) for key, x in numbers if isinstance(x, float)]
    expected += [*content["notes"], content["overview"]["title"], content["overview"]["text"]]
    assert len(content["notes"]) >= 4
    for rendering in (printed, html.unescape(report), page):
        words = " ".join(re.sub(r"-\n +", "-", rendering).split())
        assert [each for each in expected if each not in words] == []


def page_text(workspace):
    app = AppTest.from_file(str(HOME / "pages" / "explain.py"), default_timeout=60)
    app.session_state.session, app.session_state["explain tab"] = (
        Session(workspace),
        "Coefficients",
    )
    app.run()
    assert not app.exception
    texts = [
        each.value
        for kind in ("header", "markdown", "caption", "info", "metric")
        for each in app.get(kind)
    ]
    for table in (each.value for each in app.dataframe):
        texts += [phrases.cell(name, value) for name in table for value in table[name]]
    return re.sub(r"\\(.)|\u2060", r"\1", " ".join(texts))


def test_numbers_name_the_columns_and_levels_that_they_label():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({0: random.normal(size=30), 1: [1, 2, 3] * 10, 2: random.normal(size=30)})
    found = analyse(frame, 2, [0, 1], powers={0: 2}, categorical=1, references={1: 3})
    assert found.spec.target == "2"
    assert found.coefficients["term"].tolist() == ["intercept", "0", "0^2", "1[1]", "1[2]"]
    with pytest.raises(InputError, match="target"):
        analyse(frame.set_axis(["a", "b", "c"], axis=1), 2)


def test_a_wide_model_has_a_short_title_and_one_note_of_its_units():
    frame = pd.DataFrame(np.random.default_rng(0).uniform(1, 99, (40, 8)), columns=[*"abcdefgy"])
    frame = frame.round(1).astype(str).add(["%", "%", "%", "%", " kg", "", " m", ""])
    ours = analyse(frame, "y", [*"abcdef"])
    assert [note for note in ours.notes if "without the" in note] == [
        'Numbers are read without the "%" in "a", "b", "c" and 1 more; without the "kg" in "e".'
    ]
    assert b"<h1>y <span>from 6 features</span></h1>" in report_html(ours)


@pytest.mark.parametrize(
    "kind", ["date32", "date64", "timestamp[s]", "timestamp[s, tz=Asia/Tokyo]"]
)
def test_arrow_dates_fit_as_numpy_s_do(kind):
    days = pd.Series(pd.date_range("2024-01-01", periods=30))
    frame = pd.DataFrame({"day": days, "y": np.sqrt(np.arange(30))})
    slopes = [
        analyse(each).coefficients["estimate"][1]
        for each in (frame, frame.astype({"day": f"{kind}[pyarrow]"}))
    ]
    assert slopes[0] == pytest.approx(slopes[1])
