"""A class on one server: 30 sessions at once, on loopback, each with its own upload."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pandas as pd
import psutil

from benchmarks.timing import duration, print_table
from benchmarks.visitor import PATIENCE_SECONDS, Visitor
from mlr_app.ui.housekeeping import SWEEP_SECONDS
from tests.browser.dashboard import serving

STUDENTS = 30
ROWS = 50_000
# A session waits two minutes for its browser to return. The test shortens only that.
IMPATIENT = os.environ | {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "2"}


def homework(student: int, slope: int, rows: int) -> bytes:
    """A table that can be told from every other by a column's name and by that column's slope."""
    rng = np.random.default_rng(student)
    X = rng.uniform(0, 100, (rows, 4)).round(2)
    y = X @ [slope, 2, -3, 1] + rng.normal(0, 0.01, rows)
    names = [f"student{student:02}", "b", "c", "d"]
    return pd.DataFrame(X, columns=names).assign(y=y.round(4)).to_csv(index=False).encode()


def attend(address: str, student: int, rows: int, bell: Barrier) -> tuple[Visitor, list[str]]:
    """Work through every page, then hand in a corrected file. Returns all that went wrong."""
    visitor, faults = Visitor(address), []
    first, corrected = (homework(student, slope + student, rows) for slope in (100, 500))
    others = [f"student{other:02}".encode() for other in range(bell.parties) if other != student]

    def look(step: str, slope: int | None = None) -> None:
        shown = visitor.shown().replace(b"\\", b"")
        faults.extend(f"{step}: {error}" for error in visitor.errors())
        if any(name in shown for name in others):
            faults.append(f"{step}: saw another session's data")
        if slope and f"{slope + student} × student{student:02}".encode() not in shown:
            faults.append(f"{step}: did not see its own result")

    bell.wait(PATIENCE_SECONDS)
    visitor.go_to("")
    visitor.upload("homework.csv", first)
    for solver in ("Momentum", "Ridge", "Exact least squares"):
        visitor.choose("Solver", solver)
        look(solver)
    for page in ("data", "compare", "diagnose", "predict"):
        visitor.go_to(page)
        look(page)
    look("first file", slope=100)
    visitor.upload("homework.csv", corrected)
    look("corrected file", slope=500)
    return visitor, faults


def hold_class(address: str, students: int, rows: int) -> tuple[list[Visitor], list[str]]:
    bell = Barrier(students)
    with ThreadPoolExecutor(students) as pool:
        outcomes = list(pool.map(lambda each: attend(address, each, rows, bell), range(students)))
    return [visitor for visitor, _ in outcomes], [each for _, faults in outcomes for each in faults]


def dismiss(visitors: list[Visitor]) -> None:
    for visitor in visitors:
        visitor.leave()
    time.sleep(2 * SWEEP_SECONDS + 3)


def main() -> None:
    rows, all_faults = [], []
    with serving(env=IMPATIENT) as (address, process):

        def memory() -> str:
            return f"{psutil.Process(process.pid).memory_info().rss / 1e6:,.0f} MB"

        for students in (1, STUDENTS, STUDENTS):
            visitors, faults = hold_class(address, students, ROWS)
            waits = [wait for visitor in visitors for wait in visitor.waits]
            typical, slow = map(duration, np.percentile(waits, [50, 95]))
            during = memory()
            dismiss(visitors)
            rows.append((students, len(waits), len(faults), typical, slow, during, memory()))
            all_faults += faults
    header = ["Sessions", "Changes", "Faults", "Median wait", "95th percentile"]
    title = f"Classes in a row on one server, with {ROWS:,} rows each"
    print_table(title, [*header, "Memory in class", "After they leave"], rows)
    if all_faults:
        raise SystemExit("\n".join(all_faults))


if __name__ == "__main__":
    main()
