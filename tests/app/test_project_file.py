"""The project file, in the dashboard, the command and Python."""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from click.testing import CliRunner

from mlr_app import limits
from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.solvers.kinds import SOLVERS
from mlr_app.api import analyse
from mlr_app.cli import main
from mlr_app.errors import InputError
from mlr_app.project.choices import Choices, Pin, View
from mlr_app.project.file import MANIFEST, Project, dump_project, parse_project
from mlr_app.project.plain import from_plain, to_plain
from mlr_app.reading import Kind, ReadOptions
from mlr_app.ui.session import Session
from mlr_app.ui.workspace import Workspace
from mlr_core import SGD, Adam, Exact, Ridge

FIXTURE = Path(__file__).parents[1] / "fixtures" / "project-v1.mlrlab"
# What the fixture was saved with.
CHOICES = Choices(
    ReadOptions(missing=("age=-200",), kinds=(("floor", Kind.LABEL),)),
    Spec(
        "sales",
        ("size", "age", "floor"),
        powers=(("size", 2),),
        logged=("sales",),
        excluded_lines=(3,),
        robust=True,
    ),
    "qr",
    (Adam(learning_rate=0.05, iterations=7), SGD(seed=4), Ridge(alpha=0.5)),
    View(axes=("age", "size"), sticks=True),
    Pin(Spec("sales", ("size",)), Exact("svd")),
    typed=(("size", 40.5), ("floor", "2")),
)


def rows():
    with zipfile.ZipFile(FIXTURE) as archive:
        return pd.read_csv(archive.open("data/shop.csv"), na_values=[-200]).drop(index=1)


def estimates(*options):
    outcome = CliRunner().invoke(main, ["fit", str(FIXTURE), "--json", *options])
    assert outcome.exit_code == 0, outcome.stderr
    return pd.DataFrame(json.loads(outcome.stdout)["coefficients"])


def edited(change=lambda manifest: None, data=None):
    packed = io.BytesIO()
    with zipfile.ZipFile(FIXTURE) as old, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as new:
        manifest = json.loads(old.read(MANIFEST))
        change(manifest)
        new.writestr(MANIFEST, json.dumps(manifest))
        new.writestr("data/shop.csv", data or old.read("data/shop.csv"))
    return packed.getvalue()


def test_format_1_opens_whole_in_the_dashboard():
    session = Session(Workspace.of_sample("deliveries"))
    session.open_file("any name.zip", FIXTURE.read_bytes())
    assert (session.refusal, session.workspace.name) == ("", "shop.csv")
    assert session.workspace.choices == CHOICES


@pytest.mark.parametrize(
    ("options", "formula", "errors"),
    [
        ("", "np.log(sales) ~ size + I(size**2) + age + C(floor)", "HC3"),
        ("--feature age", "np.log(sales) ~ age", "HC3"),
        ("--target age", "age ~ size + I(size**2) + C(floor)", "HC3"),
        ("--power size 1 --log size", "sales ~ np.log(size) + age + C(floor)", "HC3"),
        ("--feature 2 --newey-west 0", "np.log(sales) ~ age", "HC1"),
    ],
)
def test_the_command_fits_a_project_and_its_options_override(options, formula, errors):
    ours, theirs = estimates(*options.split()), smf.ols(formula, rows()).fit(cov_type=errors)
    assert sorted(ours["estimate"]) == pytest.approx(sorted(theirs.params), rel=1e-7)
    assert sorted(ours["std_error"]) == pytest.approx(sorted(theirs.bse), rel=1e-7)


def test_each_solver_has_the_projects_settings_unless_others_are_given():
    assert analyse(FIXTURE).solver == Exact("qr")
    assert analyse(FIXTURE, solver="adam", iterations=9).solver == Adam(0.05, 9)
    assert analyse(FIXTURE, solver="sgd").solver == SGD(seed=4)
    assert analyse(FIXTURE, solver="sgd", seed=1).solver == SGD(seed=1)


def test_a_model_of_a_dates_parts_alone_gains_no_features(tmp_path):
    days = pd.date_range("2025-01-01", periods=40)
    data = pd.DataFrame({"day": days, "x": np.sin(range(40)), "y": np.cos(range(40))})
    spec = Spec("y", (), date_parts=(("day", "weekday"),))
    project = Project("days.csv", data.to_csv(index=False).encode(), Choices(spec=spec))
    (tmp_path / "days.mlrlab").write_bytes(dump_project(project))
    assert analyse(tmp_path / "days.mlrlab").spec == spec


def test_a_start_for_other_terms_gives_way_as_it_does_in_the_dashboard(tmp_path):
    choices = CHOICES.with_solver(Adam(start=(1.0, 2.0)))
    project = replace(parse_project(FIXTURE), choices=choices)
    (tmp_path / "shop.mlrlab").write_bytes(dump_project(project))
    assert analyse(tmp_path / "shop.mlrlab").solver == Adam()
    assert analyse(tmp_path / "shop.mlrlab", features="age").solver == Adam(start=(1.0, 2.0))


@pytest.mark.parametrize("brief", [False, True])
@pytest.mark.parametrize("solver", SOLVERS)
def test_choices_come_back_equal_from_json(solver, brief):
    choices = replace(CHOICES, pin=Pin(CHOICES.spec, SOLVERS[solver].default))
    choices = choices.with_solver(Adam(learning_rate=np.float64(0.1), start=(1.0, 2.0)))
    assert from_plain(json.loads(json.dumps(to_plain(choices, brief=brief))), Choices) == choices


def test_a_samples_project_opens_as_the_sample_unless_its_data_differs():
    session, houses = Session(Workspace.of_sample("deliveries")), Workspace.of_sample("houses")
    for data, sample in ((houses.data, "houses"), (houses.data.replace(b"7", b"8"), None)):
        session.open_file("p", dump_project(Project("houses.csv", data, houses.choices, "houses")))
        assert (session.workspace.sample, session.workspace.data) == (sample, data)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda m: m.update(version=2, choices=5), "Upgrade"),
        (lambda m: m.update(data="data/other.csv"), "damaged"),
        (lambda m: m.pop("name"), "damaged"),
        (lambda m: m["choices"]["spec"].update(offset="age"), '"offset"'),
        (lambda m: m["choices"]["spec"].update(degree="two"), "spec.degree"),
        (lambda m: m["choices"]["spec"].update(hold_out=3), "held-out share"),
        (lambda m: m["choices"].update(solver_name="newton"), "newton"),
        (lambda m: m["choices"]["solvers"][0].update(iterations=10**9), "limit"),
        (lambda m: m["choices"]["solvers"][0].update(learning_rate=-1), "rate"),
        (lambda m: m["choices"]["options"].update(decimal="x"), "decimal mark"),
    ],
)
def test_a_project_that_cannot_be_used_says_why(change, said):
    with pytest.raises(InputError, match=said):
        parse_project(edited(change))


def test_the_upload_limit_holds_for_the_unpacked_data(monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", limits.MEGABYTE)
    with pytest.raises(InputError, match="limit of 1 MB"):
        parse_project(edited(data=b"1,2\n" * limits.MEGABYTE))


def test_a_damaged_project_leaves_the_work_in_place():
    whole, session = FIXTURE.read_bytes(), Session(Workspace.of_sample("deliveries"))
    for damaged in (whole[:-40], whole[:200] + bytes(50) + whole[250:]):
        session.refusal = ""
        session.open_file("shop.mlrlab", damaged)
        assert "damaged" in session.refusal
        assert session.workspace.sample == "deliveries"


def test_a_zipped_table_is_no_project():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("table.csv", "x,y\n1,2\n5,3\n3,9\n")
    session = Session(Workspace.of_sample("deliveries"))
    session.open_file("table.zip", packed.getvalue())
    assert session.workspace.spec.columns == ("y", "x")
