"""Sessions draw their pages in turn.

Python runs one thread at a time. Thirty that start together would all finish last, and spend a
third of their time handing over. In turn, most finish far sooner.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

TURN_SECONDS = 0.2  # the most that a page delays the next: a slower one carries on beside it


class Turns:
    def __init__(self, seconds: float) -> None:
        self._seconds, self._queue = seconds, threading.Lock()
        self._latest, self._deadline = threading.Event(), 0.0

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait until whoever came before has finished, or has had its time."""
        finished = threading.Event()
        with self._queue:
            self._latest.wait(self._deadline - time.monotonic())
            self._latest, self._deadline = finished, time.monotonic() + self._seconds
        try:
            yield
        finally:
            finished.set()


turn = Turns(TURN_SECONDS).turn
