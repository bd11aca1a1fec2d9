"""The repository as a whole: its package, image, settings and samples."""

import ast
import json
import os
import re
import runpy
import subprocess
import sys
import time
import tomllib
import zipfile
from pathlib import Path

import psutil
from packaging.requirements import Requirement

from benchmarks.classroom import IMPATIENT, hold_class
from benchmarks.tables import generated_csv
from benchmarks.visitor import Visitor
from mlr_app import limits
from mlr_app.ui.housekeeping import SWEEP_SECONDS
from tests.browser.dashboard import serving

ROOT = Path(__file__).parents[1]


def test_the_wheel_alone_serves_every_page_and_runs_both_commands(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
    entry = "from mlr_app import cli, paths; assert paths.HOME.name == 'home'; cli.main()"
    command = [sys.executable, "-c", entry]

    (tmp_path / "rows.csv").write_text("a,y\n1,2\n5,3\n3,9\n")
    fit = ["fit", "rows.csv", "--save", "model.json", "--report", "report.html"]
    subprocess.run([*command, *fit], check=True, capture_output=True, **outside)
    scored = subprocess.check_output([*command, "predict", "model.json", "rows.csv"], **outside)
    assert scored.startswith(b"a,y,prediction,lower,upper,note")

    with serving([*command, "--no-browser", "--port"], **outside) as (address, _):
        visitor = Visitor(address)
        for page in ("", "data", "compare", "diagnose", "predict"):
            visitor.go_to(page)
            assert visitor.errors() == []
            assert b"distance" in visitor.shown()


def test_sessions_at_once_see_only_their_own_latest_file():
    with serving() as (address, _):
        _, faults = hold_class(address, students=3, rows=300)
    assert faults == []


def test_memory_is_given_back_when_a_session_has_ended():
    with serving(env=IMPATIENT) as (address, process):
        server, visitor = psutil.Process(process.pid), Visitor(address)
        visitor.go_to("")
        before = server.memory_info().rss
        visitor.upload("large.csv", generated_csv(1_000_000, 4))
        halfway = (before + server.memory_info().rss) / 2
        visitor.leave()
        deadline = time.monotonic() + 6 * SWEEP_SECONDS
        while server.memory_info().rss > halfway:
            assert time.monotonic() < deadline
            time.sleep(0.5)


def test_the_core_imports_only_numpy_and_the_standard_library():
    outside = set()
    for path in (ROOT / "mlr_core").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = getattr(node, "module", None) or node.names[0].name
                outside.add((module.split(".")[0], "lazy" if node.col_offset else "at the top"))
    allowed = {*sys.stdlib_module_names, "numpy", "mlr_core"}
    assert {entry for entry in outside if entry[0] not in allowed} == {("sklearn", "lazy")}


def test_the_image_is_reachable_checked_and_not_root():
    instructions = dict(re.findall(r"^([A-Z]+) (.*)", (ROOT / "Dockerfile").read_text(), re.M))
    command = json.loads(instructions["CMD"])
    assert command[command.index("--host") + 1] == "0.0.0.0"
    assert instructions["USER"] not in ("root", "0")
    assert "HEALTHCHECK" in instructions


def test_the_server_is_private_by_default_and_enforces_the_upload_limit():
    config = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text())
    assert config["server"]["address"] == "127.0.0.1"
    assert config["browser"]["gatherUsageStats"] is False
    assert config["server"]["maxUploadSize"] * limits.MEGABYTE == limits.FILE_BYTES


def test_the_pins_satisfy_the_declared_dependencies():
    lines = (ROOT / "requirements.txt").read_text()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for needed in map(Requirement, project["dependencies"]):
        pins = re.findall(rf"^{needed.name}==(\S+)", lines, re.M)
        assert pins, needed
        assert all(pin in needed.specifier for pin in pins), needed


def test_the_generated_samples_are_what_the_script_writes(tmp_path):
    runpy.run_path(str(ROOT / "data" / "generate.py"))["write_all"](tmp_path)
    written = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert len(written) == 4
    assert written == {name: (ROOT / "data" / name).read_text() for name in written}
