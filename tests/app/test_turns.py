"""Sessions take turns, and a slow or failed one holds up nobody."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from mlr_app.ui.turns import Turns

PATIENCE = 30


def enter(turns, entered):
    with turns.turn():
        entered.set()


def test_the_next_waits_until_the_first_has_finished():
    turns, entered = Turns(2 * PATIENCE), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        with turns.turn():
            pool.submit(enter, turns, entered)
            assert not entered.wait(0.1)
        assert entered.wait(PATIENCE)


def test_a_slow_page_is_joined_by_the_next():
    turns, entered = Turns(0.01), threading.Event()
    with ThreadPoolExecutor(1) as pool, turns.turn():
        pool.submit(enter, turns, entered)
        assert entered.wait(PATIENCE)


def test_a_page_that_is_stopped_gives_up_its_turn():
    turns, entered = Turns(2 * PATIENCE), threading.Event()
    with pytest.raises(SystemExit), turns.turn():
        raise SystemExit
    with ThreadPoolExecutor(1) as pool:
        pool.submit(enter, turns, entered)
        assert entered.wait(PATIENCE)
