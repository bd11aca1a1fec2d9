"""The Explain page and typed predictions, on every kind of term and fit."""

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from mlr_app.analysis.design.spec import Spec
from mlr_app.paths import HOME
from mlr_app.ui.grids import cell_formats
from mlr_app.ui.session import Session
from mlr_app.ui.workspace import Workspace
from tests.app.models import ELABORATE, as_bytes, dated

GAPPY = Spec(
    "sales",
    ("size", "age", "area", "day", "twice", "fixed", "floor"),
    splines=(("size", 3),),
    date_parts=(("day", "month"),),
    interactions=(("size", "month(day)"),),
    fill_gaps=True,
)


@pytest.fixture
def page_of(shop, monkeypatch):
    monkeypatch.setattr("streamlit.page_link", lambda *_, **__: None)  # it needs the navigation
    rows = dated(shop).assign(twice=2 * shop["floor"], fixed=3)

    def page_of(name, tab, spec, solver="auto"):
        if spec.fill_gaps:
            rows.loc[::9, "age"] = np.nan
        workspace = Workspace("shop.csv", as_bytes(rows))
        workspace.choose(spec=spec, solver_name=solver)
        app = AppTest.from_file(str(HOME / "pages" / f"{name}.py"), default_timeout=60)
        app.session_state.session, app.session_state[f"{name} tab"] = Session(workspace), tab
        app.session_state["all effects"] = app.session_state["meanings"] = True
        assert not app.run().exception
        return app, workspace

    return page_of


@pytest.mark.parametrize(("spec", "solver"), [(ELABORATE, "gd"), (GAPPY, "auto"), (GAPPY, "lasso")])
def test_every_tab_is_drawn(page_of, spec, solver):
    for tab, said in (("Effects", "on average"), ("Profiler", "Predicted"), ("Coefficients", "**")):
        app, _ = page_of("explain", tab, spec, solver)
        assert any(said in each.value for each in app.markdown)


def test_a_cleared_box_is_not_zero_and_an_ignored_input_says_so(page_of):
    app, workspace = page_of("predict", "Type values", GAPPY)
    captions = [each.value for each in app.caption]
    assert sum("ignores this" in each for each in captions) == 2
    assert not [each for each in app.selectbox if "month" in each.label or "blank" in each.label]
    app.number_input("typed age number").set_value(None).run()
    assert "median was used" in app.warning[0].value

    app, workspace = page_of("predict", "Type values", Spec("sales", ("size",)))
    app.number_input("typed size number").set_value(None).run()
    assert workspace.choices.typed == (("size", ""),)
    assert "no value for size" in app.error[0].value


def test_the_kind_of_standard_errors_is_chosen_beside_the_table(page_of):
    app, workspace = page_of("explain", "Coefficients", Spec("sales", ("size",)))

    def rerun(widget, value):
        app.session_state["explain tab"] = "Coefficients"
        assert not widget.set_value(value).run().exception
        return workspace.spec.errors

    assert rerun(app.button_group("errors"), "Newey-West") == "Newey-West, with 4 lags"
    assert rerun(app.number_input("lags"), 2) == "Newey-West, with 2 lags"
    assert rerun(app.button_group("errors"), "Clustered") == "Newey-West, with 2 lags"
    assert rerun(app.selectbox("cluster"), "area") == 'clustered by "area"'
    assert rerun(app.button_group("errors"), "Classical") == ""


def test_a_grid_tells_small_numbers_apart_and_gives_days_no_time():
    days = pd.to_datetime(["2024-01-01", None])
    rows = pd.DataFrame({"x": [0.0000104, 0.0000143], "day": days})
    formats = cell_formats(rows.assign(moment=days + pd.Timedelta(hours=9)))
    form = {name: each["type_config"]["format"] for name, each in formats.items()}
    assert [float(form["x"] % value) for value in rows["x"]] == [0.0000104, 0.0000143]
    assert form.keys() == {"x", "day"} and form["day"] == "YYYY-MM-DD"
