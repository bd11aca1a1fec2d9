"""The dashboard's state, without a browser."""

import weakref
from dataclasses import replace
from urllib.parse import parse_qsl

import pytest

from mlr_app import limits
from mlr_app.analysis.lab.advice import advise
from mlr_app.analysis.lab.runs import chosen_run
from mlr_app.errors import InputError
from mlr_app.project.choices import Pin
from mlr_app.reading import ReadOptions
from mlr_app.ui.fit.lessons import LESSONS, lesson_workspace
from mlr_app.ui.link import query_for, workspace_for
from mlr_app.ui.samples import SAMPLES
from mlr_app.ui.session import Session
from mlr_app.ui.workspace import Workspace
from mlr_core import Adam, FitError, Ridge, Status

TABLE = b"a,b,y\n1,5,0\n4,1,10\n2,2,5\n7,3,14\n9,4,17\n"


@pytest.fixture
def session():
    session = Session(Workspace.of_sample("deliveries"))
    session.open_file("mine.csv", TABLE)
    return session


@pytest.mark.parametrize("sample", SAMPLES)
def test_every_sample_fits(sample):
    assert Workspace.of_sample(sample).analysis.at_optimum.result.scores.r2 > 0.3


def test_a_bad_file_leaves_the_work_in_place(session):
    before = session.workspace
    session.open_file("empty.csv", b"")
    assert session.workspace is before
    assert "empty.csv" in session.refusal


def test_a_corrected_file_keeps_the_model_and_gives_the_corrected_result(session):
    session.workspace.choose_features(["a"])
    before = session.workspace.analysis.at_optimum.result.estimates
    session.open_file("mine.csv", TABLE.replace(b",17", b",27"))
    assert session.workspace.spec.features == ("a",)
    assert session.workspace.analysis.at_optimum.result.estimates[1] > before[1] + 0.5


def test_replaced_files_are_kept_for_undo_within_a_limit_and_their_tables_are_not(
    session, monkeypatch
):
    monkeypatch.setattr(limits, "UNDO_BYTES", len(TABLE))
    replaced = session.workspace
    table = weakref.ref(replaced.analysis.result.design.table)
    session.open_file("second.csv", TABLE)
    assert (table(), replaced.file) == (None, TABLE)
    session.open_file("third.csv", TABLE)
    assert replaced.file is None
    session.undo()
    session.undo()
    assert (session.workspace.name, session.workspace.data) == ("second.csv", TABLE)


def test_a_failed_reading_changes_nothing(session):
    table = session.workspace.table
    with pytest.raises(InputError):
        session.workspace.reread(ReadOptions(header_line=99))
    assert session.workspace.table is table


def test_a_change_recomputes_only_what_depends_on_it(session):
    workspace = session.workspace
    design, result = workspace.analysis.design, workspace.analysis.result
    assert workspace.analysis.result is result
    workspace.tune(learning_rate=0.01)
    assert workspace.analysis.design is design
    assert workspace.analysis.result.solution.learning_rate == 0.01
    assert workspace.analysis.at_optimum.result.estimates == pytest.approx([3, 2, -1])


def test_default_features_follow_the_target(session):
    session.workspace.choose_target("a")
    assert session.workspace.spec.features == ("b", "y")


def test_the_default_features_can_be_had_back(session):
    workspace = session.workspace
    workspace.choose_features([])
    assert not workspace.has_default_features
    workspace.restore_features()
    assert workspace.has_default_features
    assert workspace.spec.features == ("a", "b")


@pytest.mark.parametrize(("picked", "features"), [(None, ("a", "y")), (["b"], ("b",))])
def test_default_features_follow_a_new_reading_and_picked_ones_stay(session, picked, features):
    rows = (f"{n * 7 % 11},{n % 4 if n < 8 else -1},{n * 5 % 13},{n * n % 17}" for n in range(40))
    session.open_file("coded.csv", "\n".join(["a,b,c,y", *rows]).encode())
    workspace = session.workspace
    workspace.choose_target("c")
    assert "b" in workspace.spec.features
    if picked:
        workspace.choose_features(picked)
    workspace.reread(ReadOptions(missing=("-1",)))
    assert (workspace.spec.target, workspace.spec.features) == ("c", features)


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_link_restores_every_setting(lesson):
    shared = lesson_workspace(lesson)
    shared.change_spec(logged=(shared.spec.target,), excluded_lines=(3, 4), robust=True)
    shared.choose(spec=shared.spec.with_degree(shared.spec.features[0], 2))
    opened = workspace_for(query_for(shared))
    assert (opened.spec, opened.solver, opened.choices.lesson) == (
        shared.spec,
        shared.solver,
        lesson,
    )


def test_a_link_holds_the_view_the_reading_the_pin_and_every_solver():
    shared = Workspace.of_sample("houses")
    shared.tune(learning_rate=0.3, start=(1.0, 2.0), cost="mse")
    shared.use_solver(Ridge(alpha=2.0))
    shared.reread(ReadOptions(missing=("45",), decimal="."))
    shared.change_view(axes=("district", "area_m2"), sticks=True, colour="1")
    shared.choose(pin=Pin(shared.spec, Ridge()), typed=(("area_m2", 80.0), ("district", "centre")))
    assert workspace_for(query_for(shared)).choices == shared.choices


def test_a_link_of_the_first_release_opens_the_same_run():
    link = 'sample=houses&solver=adam&logged=["price"]&weights=area_m2&solver.beta1=0.5&x=1'
    opened = workspace_for(dict(parse_qsl(link)))
    assert opened.spec == replace(SAMPLES["houses"].spec, logged=("price",), weights="area_m2")
    assert opened.solver == Adam(beta1=0.5)


def test_a_link_says_nothing_about_an_upload(session):
    session.workspace.choose_features(["a"])
    assert query_for(session.workspace) == {}


@pytest.mark.parametrize(
    "query",
    [
        {"sample": "../pyproject"},
        {"solver.iterations": str(limits.ITERATIONS + 1)},
        {"solver.iterations": "1.5"},
        {"solver.learning_rate": "NaN"},
        {"degree": "99"},
        {"view.penalty": "gd"},
        {"options.header_line": "999"},
        {"features": '["nothing"]'},
        {"features": "[" * 5000},
        {"powers": '[["stops"]]'},
    ],
)
def test_a_bad_link_is_refused(query):
    with pytest.raises((InputError, FitError)):
        workspace_for(query)


@pytest.mark.parametrize(
    ("lesson", "status", "solver", "cure"),
    [
        ("rate", Status.DIVERGED, "gd", {"learning_rate": 1.0}),
        ("scaling", Status.NOT_CONVERGED, "gd", {"standardise": True, "learning_rate": None}),
        ("valley", Status.NOT_CONVERGED, "momentum", {}),
        ("noise", Status.NOT_CONVERGED, "sgd", {"batch_size": 10}),
    ],
)
def test_each_lesson_shows_its_trouble_and_its_cure_works(lesson, status, solver, cure):
    workspace = lesson_workspace(lesson)
    assert workspace.analysis.result.solution.status is status
    workspace.choose(solver_name=solver)
    workspace.use_solver(replace(workspace.solver, **cure))
    assert workspace.analysis.result.solution.status is Status.OK


def test_the_page_agrees_with_the_noise_lesson():
    result = lesson_workspace("noise").analysis.result
    assert "jittering" in advise(result).text
    assert chosen_run(result).outlook.startswith("Not there")


def test_ridge_cures_the_overfitting_lesson():
    workspace = lesson_workspace("overfitting")
    overfitted = workspace.analysis.result
    workspace.choose(solver_name="ridge")
    assert overfitted.held_out_scores.rmse > 3 * overfitted.scores.rmse
    assert workspace.analysis.result.held_out_scores.rmse < overfitted.held_out_scores.rmse / 3
