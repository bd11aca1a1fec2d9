"""The command as a real process, on a machine that is short of something."""

import codecs
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from mlr_app.errors import OUT_OF_MEMORY

MLR_LAB = Path(sys.executable).with_name("mlr-lab")
NAME = "Größe 面积 β"
PRINTERS = [
    ["fit", "rows.csv"],
    ["predict", "model.json", "rows.csv"],
    ["fit", "--help"],
    ["--help"],
]

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's devices and limits")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("program")
    rows = "".join(f"{row % 97 + 0.5},{2 * (row % 97) + row % 5}\n" for row in range(2000))
    (folder / "rows.csv").write_text(f"{NAME},y\n{rows}", "utf-8")
    subprocess.run([MLR_LAB, "fit", "rows.csv", "--save", "model.json"], cwd=folder, check=True)
    return folder


@pytest.fixture
def lab(folder):
    def lab(*words, env=None, **popen):
        popen = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | popen
        return subprocess.run([MLR_LAB, *words], cwd=folder, env=os.environ | (env or {}), **popen)

    return lab


def limited(name, size):
    import resource

    return lambda: resource.setrlimit(getattr(resource, name), (size, size))


def assert_refused(outcome, cause):
    assert outcome.returncode == 2
    assert cause in outcome.stderr.decode().splitlines()[-1]
    assert b"Traceback" not in outcome.stderr


@pytest.mark.parametrize("code_page", ["cp1252", "cp932"])
def test_redirected_output_is_utf8_under_any_code_page(lab, code_page):
    windows = {"PYTHONIOENCODING": code_page}
    assert NAME in lab("fit", "rows.csv", env=windows).stdout.decode()
    summary = json.loads(lab("fit", "rows.csv", "--json", env=windows).stdout.decode())
    assert summary["coefficients"][1]["term"] == NAME
    assert lab("fit", "--help", env=windows).stdout == lab("fit", "--help").stdout
    assert_refused(lab("fit", "面积.csv", env={"PYTHONIOENCODING": "cp1252"}), "cannot be read")


def test_csv_starts_with_the_one_mark_that_tells_excel_its_encoding(lab, folder):
    lab("fit", "rows.csv", "--residuals", "residuals.csv")
    assert (folder / "residuals.csv").read_bytes().startswith(codecs.BOM_UTF8 + b"line,")
    scored = lab("predict", "model.json", "rows.csv").stdout
    assert scored.startswith(codecs.BOM_UTF8 + NAME.encode())


@linux_only
@pytest.mark.parametrize("words", PRINTERS, ids=" ".join)
def test_a_full_disk_and_a_closed_pipe_are_refusals(lab, words):
    with Path("/dev/full").open("wb") as full:
        assert_refused(lab(*words, stdout=full), "No space left")
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed:
        assert_refused(lab(*words, stdout=closed), "Broken pipe")


@linux_only
def test_the_status_is_2_even_when_the_message_cannot_be_written(lab):
    with Path("/dev/full").open("wb") as full:
        assert lab("fit", "rows.csv", stdout=full, stderr=full).returncode == 2


@linux_only
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_short_write_is_a_refusal(lab, tmp_path, unbuffered):
    small_disk = {"preexec_fn": limited("RLIMIT_FSIZE", 20_000)}
    with (tmp_path / "scored.csv").open("wb") as file:
        outcome = lab(*PRINTERS[1], stdout=file, env={"PYTHONUNBUFFERED": unbuffered}, **small_disk)
    assert (tmp_path / "scored.csv").stat().st_size == 20_000
    assert_refused(outcome, "The output is incomplete")


@linux_only
def test_a_file_that_does_not_fit_leaves_its_predecessor(lab, tmp_path):
    (old := tmp_path / "residuals.csv").write_text("old")
    small_disk = limited("RLIMIT_FSIZE", 20_000)
    assert_refused(lab("fit", "rows.csv", "--residuals", old, preexec_fn=small_disk), "has room")
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(old, "old")]


@linux_only
@pytest.mark.parametrize(
    "path", ["absent/x", "rows.csv/x", "n" * 300, "loop/x"], ids=lambda path: path[:10]
)
def test_a_bad_path_is_a_refusal(lab, folder, path):
    if not (folder / "loop").is_symlink():
        (folder / "loop").symlink_to("loop")
    assert_refused(lab("fit", path), "cannot be read")
    assert_refused(lab("fit", "rows.csv", "--save", path), "cannot be written")


@linux_only
def test_running_out_of_memory_is_a_refusal(lab, tmp_path):
    rows = "".join(f"{row % 89 + 0.5},level {row % 480},{row % 7}\n" for row in range(500_000))
    (tmp_path / "large.csv").write_text(f"x,group,y\n{rows}")
    words = ["fit", tmp_path / "large.csv", "--feature", "x", "--feature", "group", "--solver=qr"]
    assert_refused(lab(*words, preexec_fn=limited("RLIMIT_DATA", 1 << 30)), OUT_OF_MEMORY)
