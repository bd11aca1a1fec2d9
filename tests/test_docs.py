"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from mlr_app import limits
from mlr_app.cli import main

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page].read_text("utf-8"), re.M | re.S)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [line for line in lines if line.startswith(("mlr-lab fit", "mlr-lab predict"))]


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_the_commands_run(page, scratch):
    for line in commands(page):
        words = shlex.split(line.split(" > ")[0], comments=True)[1:]
        outcome = CliRunner().invoke(main, words, catch_exceptions=False)
        assert outcome.exit_code == 0, f"{line}\n{outcome.stderr}"


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_the_python_runs(page, scratch):
    Path("example.py").write_text("\n".join(blocks(page, "python")), "utf-8")
    ran = subprocess.run(
        [sys.executable, "example.py"], capture_output=True, text=True, timeout=180
    )
    assert ran.returncode == 0, ran.stderr


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", PAGES[page].read_text("utf-8"))
    assert [each for each in targets if not (PAGES[page].parent / each).exists()] == []


def test_every_option_is_documented():
    manual = PAGES["command.md"].read_text("utf-8") + PAGES["input-files.md"].read_text("utf-8")
    parameters = [each for command in (main, *main.commands.values()) for each in command.params]
    flags = {flag for each in parameters for flag in each.opts if flag.startswith("--")}
    assert {flag for flag in flags if f"`{flag}" not in manual} == set()


def test_the_stated_limits_are_the_real_ones():
    stated = PAGES["README.md"].read_text("utf-8").split("## Limits")[1].split("\n## ")[0]
    for name, limit in vars(limits).items():
        if name.isupper() and name != "MEGABYTE":
            written = f"{limit // limits.MEGABYTE} MB" if name.endswith("BYTES") else f"{limit:,}"
            assert f"| {written} |" in stated, name
