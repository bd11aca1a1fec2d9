"""No action loses work: undo, corrected files, and what a tab keeps for its next session."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from mlr_app import limits
from mlr_app.errors import InputError
from mlr_app.project.choices import Pin
from mlr_app.reading import Kind, ReadOptions
from mlr_app.ui.keeping.state import dump_state, restore
from mlr_app.ui.routes import UI
from mlr_app.ui.session import Session
from mlr_app.ui.workspace import Workspace
from mlr_core import Exact


def csv(frame):
    return frame.to_csv(index=False).encode()


def workbook(**sheets):
    saved = io.BytesIO()
    with pd.ExcelWriter(saved) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return saved.getvalue()


def remarks(session):
    return " ".join(session.history.present.remarks)


@pytest.fixture
def session():
    return Session(Workspace.of_sample("deliveries"))


@pytest.fixture
def coded(shop):
    shop.loc[[3, 30, 60], "age"] = -200
    return shop


@pytest.fixture
def working(session, coded):
    """A session with many kinds of choice made about a file."""
    session.open_file("shop.csv", csv(coded))
    current = session.workspace
    current.reread(ReadOptions(missing=("age=-200",), kinds=(("floor", Kind.LABEL),)))
    current.choose_features(["size", "age", "area"])
    current.change_spec(
        powers=(("age", 2),),
        interactions=(("size", "area"),),
        references=(("area", "west"),),
        where=(("w", ">", "1"),),
        excluded_lines=(10, 20),
    )
    current.choose(pin=Pin(replace(current.spec, interactions=()), Exact()), typed=(("age", 9.0),))
    current.tune(iterations=77)
    session.commit()
    return session


def test_every_action_is_one_named_step_back_and_forward(session, shop):
    actions = {
        "learning rate": lambda: session.workspace.tune(learning_rate=0.5),
        "switch to Adam": lambda: session.workspace.choose(solver_name="adam"),
        "open House prices": lambda: session.switch_to("houses"),
        "sticks": lambda: session.workspace.change_view(sticks=True),
        "open shop.csv": lambda: session.open_file("shop.csv", csv(shop)),
        "degree": lambda: session.workspace.change_spec(degree=2),
        "target and features": lambda: session.workspace.choose_target("age"),
        "missing values": lambda: session.workspace.reread(ReadOptions(missing=("10",))),
        "open other.csv": lambda: session.open_file("other.csv", b"x,y\n1,2\n5,3\n3,9\n"),
        "target": lambda: session.workspace.change_spec(),
        "close other.csv": session.close_file,
    }

    def seen():
        return session.workspace.data, session.workspace.choices, session.upload

    states = [seen()]
    for name, action in actions.items():
        action()
        session.commit()
        assert session.history.present.action.startswith(name)
        states.append(seen())
    assert not session.commit()
    for state in states[-2::-1]:
        session.undo()
        assert seen() == state
    for state in states[1:]:
        session.redo()
        assert seen() == state


def test_a_new_change_ends_redo_and_old_steps_are_forgotten(session):
    for iterations in range(1, limits.UNDO_STEPS + 20):
        session.workspace.tune(iterations=iterations)
        session.commit()
    for _ in range(2 * limits.UNDO_STEPS):
        session.undo()
    assert session.workspace.solver.iterations == 19
    session.workspace.tune(iterations=5)
    session.redo()
    assert session.workspace.solver.iterations == 5


def test_a_sample_comes_back_as_it_was_left(session):
    session.workspace.change_spec(degree=3)
    session.switch_to("houses")
    session.commit()
    session.switch_to("deliveries")
    assert session.workspace.spec.degree == 3


@pytest.mark.parametrize("name", ["shop.csv", "shop (1).csv"])
def test_a_corrected_file_keeps_every_choice(working, coded, name):
    choices = working.workspace.choices
    coded.loc[50, "sales"] += 1
    working.open_file(name, csv(coded))
    assert (working.workspace.data, working.workspace.choices) == (csv(coded), choices)
    assert remarks(working) == "Your choices for shop.csv are kept."


def test_a_wrong_upload_in_between_loses_nothing(working, coded):
    choices = working.workspace.choices
    working.open_file("wrong.csv", b"p,q\n1,2\n5,3\n3,9\n")
    assert (working.workspace.choices.spec, remarks(working)) == (None, "")
    working.open_file("shop.csv", csv(coded.assign(extra=range(150))))
    assert working.workspace.choices == choices


def test_a_closed_file_is_opened_afresh(working, coded):
    working.close_file()
    working.open_file("shop.csv", csv(coded))
    assert working.workspace.choices.spec is None


def test_renamed_columns_take_their_choices_with_them(working, coded):
    before = working.workspace.analysis.at_optimum.result.estimates
    names = {"age": "years", "floor": "storey", "sales": "income"}
    working.open_file("shop.csv", csv(coded.rename(columns=names)))
    current = working.workspace
    assert current.analysis.at_optimum.result.estimates == pytest.approx(before)
    assert current.table.kinds["storey"] is Kind.LABEL
    assert (current.choices.pin.spec.powers, current.choices.typed) == (
        (("years", 2),),
        (("years", 9.0),),
    )
    assert '"age" is now "years"' in remarks(working)
    assert "no longer" not in remarks(working)


def test_excluded_rows_are_followed_and_a_changed_one_is_named(working, coded):
    coded.loc[18, "sales"] += 1  # line 20
    working.open_file("shop.csv", csv(coded.iloc[2:]))
    assert working.workspace.spec.excluded_lines == (8,)
    assert working.workspace.choices.pin.spec.excluded_lines == (8,)
    assert "line 20" in remarks(working)


def test_what_no_longer_applies_is_named_and_the_rest_stays(working, coded):
    smaller = coded.drop(columns=["w", "floor"]).replace({"west": "south"})
    working.open_file("shop.csv", csv(smaller))
    spec = working.workspace.spec
    assert (spec.where, spec.references, spec.powers) == ((), (), (("age", 2),))
    assert working.workspace.choices.options == ReadOptions(missing=("age=-200",))
    assert all(word in remarks(working) for word in ('"w"', "floor", "west"))
    assert working.workspace.analysis.at_optimum.result.is_finished


def test_a_header_line_that_would_now_hide_the_columns_is_dropped(session, shop):
    session.open_file("shop.csv", b"Shops\n2025\n" + csv(shop))
    session.workspace.reread(ReadOptions(header_line=3))
    session.workspace.choose_features(["age"])
    session.open_file("shop.csv", csv(shop))
    assert (len(session.workspace.table.frame), session.workspace.spec.features) == (150, ("age",))
    assert "header line" in remarks(session)


@pytest.mark.parametrize("renames", [{}, {"age": "years"}])
@pytest.mark.parametrize("is_chosen", [True, False])
def test_a_corrected_workbook_is_read_on_the_same_sheet(session, shop, is_chosen, renames):
    other = shop.assign(sales=5 * shop["sales"])
    sheets = {"first": other, "wanted": shop} if is_chosen else {"wanted": shop, "last": other[:9]}
    session.open_file("book.xlsx", workbook(**sheets))
    if is_chosen:
        session.workspace.reread(ReadOptions(sheet="wanted"))
    session.open_file("book.xlsx", workbook(first=other, wanted=shop[1:].rename(columns=renames)))
    assert session.workspace.table.frame["sales"].tolist() == shop["sales"][1:].tolist()


def test_a_sheet_that_is_gone_is_named(session, shop):
    session.open_file("book.xlsx", workbook(a=shop, b=shop))
    session.workspace.reread(ReadOptions(sheet="b"))
    session.open_file("book.xlsx", workbook(a=shop, c=shop))
    assert "(b) no longer applies" in remarks(session)
    assert 'sheet in use is "a"' in remarks(session)


def test_rows_excluded_on_one_sheet_are_not_excluded_on_another(session, shop):
    session.open_file("book.xlsx", workbook(a=shop, b=shop[::-1]))
    session.workspace.change_spec(excluded_lines=(5,))
    session.workspace.reread(ReadOptions(sheet="b"))
    session.commit()
    assert session.workspace.spec.excluded_lines == ()
    assert "line 5" in remarks(session)


def test_changing_an_answer_about_a_code_keeps_the_terms(session, shop):
    shop.loc[np.arange(150) % 5 < 3, "age"] = -200
    session.open_file("shop.csv", csv(shop))
    current = session.workspace
    current.reread(ReadOptions(not_missing=("-200",)))
    current.change_spec(powers=(("age", 2),), interactions=(("size", "age"),))
    spec = current.spec
    for options in (ReadOptions(missing=("-200",)), ReadOptions(not_missing=("-200",))):
        current.reread(options)
        assert current.spec == spec


def test_a_new_session_gets_the_file_and_every_tables_choices(working):
    own = working.workspace
    working.switch_to("houses")
    working.workspace.change_spec(degree=2)
    working.commit()
    restored = restore(dump_state(working), own.data)
    assert (restored.workspace.sample, restored.workspace.spec.degree) == ("houses", 2)
    assert (restored.upload.data, restored.upload.choices) == (own.data, own.choices)


@pytest.mark.parametrize("file", [None, b"size,sales\n1,2\n5,3\n3,9\n"])
def test_a_lost_file_says_so_and_uploading_it_again_brings_its_choices(working, file):
    own, state = working.workspace, dump_state(working)
    restored = restore(state, file)
    with pytest.raises(InputError, match=r"shop\.csv could not be restored"):
        _ = restored.workspace.analysis
    assert dump_state(restored) == state
    restored.open_file("shop.csv", own.data)
    assert restored.workspace.choices == own.choices


@pytest.mark.parametrize("state", ["lost", '{"sample":"gone","samples":[],"upload":null}'])
def test_choices_that_cannot_be_read_are_not_replaced_by_a_sample(state):
    with pytest.raises(InputError, match="could not be restored"):
        _ = restore(state, None).workspace.table


@pytest.mark.parametrize(
    "options",
    [ReadOptions(header_line=120), ReadOptions(header_line=0), ReadOptions(header_line=50)],
)
def test_no_reading_takes_the_sidebar_down_or_loses_the_model(session, options):
    session.workspace.change_spec(degree=2)
    session.workspace.reread(options)
    app = AppTest.from_file(str(UI / "shell.py"), default_timeout=60)
    app.session_state.session = session
    app.run()
    assert not app.exception
    assert {"Data", "Target", "Weights"} <= {box.label for box in app.sidebar.selectbox}
    assert "minutes" in app.warning[0].value
    session.workspace.reread(ReadOptions())
    assert session.workspace.spec.degree == 2
