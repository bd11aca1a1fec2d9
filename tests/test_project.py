"""The repository as a whole: its package, image, settings and samples."""

import ast
import json
import os
import re
import runpy
import subprocess
import sys
import sysconfig
import time
import tomllib
import zipfile
from pathlib import Path

import psutil
from packaging.requirements import Requirement

from benchmarks.classroom import IMPATIENT, hold_class
from benchmarks.tables import generated_csv
from benchmarks.visitor import Visitor
from mlr_app import __version__, limits
from mlr_app.ui.housekeeping import SWEEP_SECONDS
from tests.browser.dashboard import serving

ROOT = Path(__file__).parents[1]


def assert_every_page_works(address):
    visitor = Visitor(address)
    for script in (ROOT / "pages").glob("*.py"):
        visitor.go_to("" if script.stem == "fit" else script.stem)
        assert visitor.errors() == []
        assert b"distance" in visitor.shown()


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
    assert scored.decode("utf-8-sig").startswith("a,y,prediction,lower,upper,note")

    with serving([*command, "--no-browser", "--port"], **outside) as (address, _):
        assert_every_page_works(address)
        for script in ("ui/web/figure.js", "ui/web/plotly.min.js"):
            sent = Visitor(address).http.get(f"{address}/{script}")
            assert sent.headers["Content-Type"] == "text/javascript"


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


def test_the_requirements_alone_serve_every_page_and_write_the_report(tmp_path):
    """The README's route that installs no package, so there is no metadata to read."""
    libraries = tmp_path / "site-packages"
    libraries.mkdir()
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if "mlr_lab" not in entry.name:
            (libraries / entry.name).symlink_to(entry)
    python = [sys.executable, "-S"]
    bare = {"cwd": ROOT, "env": os.environ | {"PYTHONPATH": str(libraries)}}

    streamlit = [*python, "-m", "streamlit", "run", "app.py", "--server.port"]
    with serving(streamlit, **bare) as (address, _):
        assert_every_page_works(address)
    command = [*python, "-c", "from mlr_app.cli import main; main()"]
    report = tmp_path / "report.html"
    subprocess.check_output([*command, "fit", "data/houses.csv", "--report", report], **bare)
    assert f"MLR Lab {__version__}" in report.read_text("utf-8")
    assert __version__ in subprocess.check_output([*command, "--version"], text=True, **bare)


def test_the_image_is_reachable_on_its_port_checked_and_not_root(tmp_path):
    dockerfile = (ROOT / "Dockerfile").read_text()
    assert re.findall(r"^USER (.*)", dockerfile, re.M)[-1] not in ("root", "0")
    health_check, command = map(json.loads, re.findall(r"^ *CMD (.*)", dockerfile, re.M))

    (echo := tmp_path / "mlr-lab").write_text('#!/bin/sh\necho "$@"')
    echo.chmod(0o755)
    image = {"PATH": f"{tmp_path}:{os.defpath}", "PORT": "9000"}
    assert b"--host 0.0.0.0 --port 9000 " in subprocess.check_output(command, env=image)
    with serving() as (address, _):
        port = address.rpartition(":")[2]
        subprocess.run([sys.executable, *health_check[1:]], env={"PORT": port}, check=True)


def test_the_readme_publishes_the_container_on_loopback_only():
    published = re.findall(r"docker run -p (\S+)", (ROOT / "README.md").read_text("utf-8"))
    assert published == ["127.0.0.1:8501:8501"]


def test_the_server_is_private_by_default_and_enforces_the_upload_limit():
    config = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text())
    assert config["server"]["address"] == "127.0.0.1"
    assert config["browser"]["gatherUsageStats"] is False
    assert config["server"]["maxUploadSize"] * limits.MEGABYTE == limits.UPLOAD_BYTES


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
