"""Random combinations of options on small, awkward tables: refused clearly, or consistent."""

import io
import json
import runpy
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose

from mlr_app.analysis.solvers.kinds import SOLVERS
from mlr_app.cli import main
from tests.app.spreadsheet import evaluate

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

FEATURES = ["size", "count", "tied", "zone", "rare", "day", "gappy", "twice"]
SHAPES = [
    *("--where zone != b", "--where size > 30", "--where day < 2024-09", "--where count = 2"),
    *("--spline size 3", "--spline tied 4", "--spline gappy 2", "--spline day 3"),
    *("--log y", "--log size", "--log gappy", "--degree 2", "--power size 3"),
    *("--date-part day quarter", "--date-part day weekday", "--date-part day hour"),
    *("--pool rare", "--pool zone", "--categorical count", "--categorical gappy"),
    *("--clamp size", "--clamp y", "--clamp day", "--reference zone b", "--exclude-line 3"),
    *("--interaction size zone", "--interaction gappy count", "--interaction zone rare"),
    *("--fill-gaps", "--fill-gaps", "--weights w", "--hold-out 0.3", "--no-intercept"),
]
ERRORS = ["", "", "", "--robust", "--cluster zone", "--cluster count", "--newey-west 2"]
FILES = "--save model.json --residuals residuals.csv --script script.py --formula formula.txt"
EXTRAS = [
    *("--report report.html", "--workbook book.xlsx", "--profile size", "--profile zone"),
    *("--compare-with '--feature size'", "--compare-with '--feature gappy --log y'", "--json"),
]


def awkward_table(random):
    rows = random.choice([7, 14, 30, 80])
    size = random.uniform(10, 90, rows).round(1)

    def with_gaps(values, share):
        return pd.Series(values).mask(random.random(rows) < share)

    days = pd.to_timedelta(np.sort(random.integers(0, 400, rows)), "D")
    noise = random.lognormal(0, random.choice([0.05, 0.6]), rows)
    return pd.DataFrame(
        {
            "size": size,
            "count": random.integers(0, 4, rows),
            "tied": np.where(random.random(rows) < 0.85, 0, random.integers(1, 40, rows)),
            "zone": with_gaps(random.choice(list("abc"), rows), random.choice([0, 0.1])),
            "rare": random.choice(list("pqrst"), rows, p=[0.6, 0.3, 0.04, 0.03, 0.03]),
            "day": with_gaps(pd.Timestamp("2024-01-01") + days, random.choice([0, 0.1])),
            "gappy": with_gaps(random.lognormal(2, 1, rows).round(2), random.choice([0.1, 0.4])),
            "twice": 2 * size,
            "w": random.choice([0, 0.5, 1, 3], rows, p=[0.05, 0.3, 0.35, 0.3]),
            "y": with_gaps(((5 + size ** random.choice([1, 2])) * noise).round(2), 0.03),
        }
    )


def random_options(random):
    shapes = " ".join(random.choice(SHAPES, random.integers(1, 6), replace=False))
    named = [name for name in FEATURES if name in shapes.split() or random.random() < 0.2]
    features = "".join(f" --feature {name}" for name in named) * (random.random() < 0.8)
    solver = random.choice(list(SOLVERS)) if random.random() < 0.4 else "auto"
    return f"--target y{features} {shapes} {random.choice(ERRORS)} --solver {solver}"


def invoke(line):
    return CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)


def try_combination(seed):
    """In the working folder. Gives the refusal, if there is one."""
    random = np.random.default_rng(seed)
    awkward_table(random).to_csv("table.csv", index=False)
    options = random_options(random)
    extras = " ".join(each for each in EXTRAS if random.random() < 0.15)
    print(options, extras)
    outcome = invoke(f"fit table.csv {options} {FILES} {extras}")
    if outcome.exit_code:
        assert outcome.exit_code == 2
        assert "Usage" not in outcome.stderr
        assert "Choose another date" not in outcome.stderr  # none was chosen
        return outcome.stderr

    analysis = runpy.run_path("script.py")["analysis"]
    saved = json.loads(Path("model.json").read_text(encoding="utf-8"))
    assert saved["equation"] == analysis.equation

    predicted = invoke("predict model.json table.csv").stdout_bytes
    predicted = pd.read_csv(io.BytesIO(predicted))["prediction"].to_numpy()
    assert len(predicted) == len(analysis.table.frame)
    own = analysis.design.encoding.clamp(analysis.result.fitted)
    own = np.exp(own) if analysis.spec.logs_target else own
    assert_allclose(predicted[analysis.design.training.lines - 2], own, rtol=1e-6, atol=1e-6)

    formula = Path("formula.txt").read_text(encoding="utf-8").splitlines()[0]
    cells = analysis.table.frame.loc[analysis.design.training.lines[:5]]
    cells = cells[list(analysis.design.encoding.inputs)].astype(object)
    rows = cells.where(cells.notna(), None).to_numpy().tolist()
    assert_allclose([evaluate(formula, row) for row in rows], own[:5], rtol=1e-6, atol=1e-6)

    for remedy in {remedy for check in analysis.checks for remedy in check.remedies}:
        assert remedy.spec != analysis.spec
        assert analysis.at_optimum.with_spec(remedy.spec).verdict.title, remedy.label
    return ""


def test_any_options_are_refused_or_agree_through_every_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    refusals = [try_combination(seed) for seed in [*range(25), 126]]
    assert refusals.count("") >= 12
