import json
import shlex
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from mlr_app.cli import main


@pytest.fixture
def shop():
    """Generated rows with two quantities, a category, a number that codes one, and weights."""
    rng = np.random.default_rng(7)
    rows = 150
    frame = pd.DataFrame(
        {
            "size": rng.uniform(20, 90, rows).round(2),
            "age": rng.uniform(1, 30, rows).round(2),
            "area": rng.choice(["north", "east", "west"], rows),
            "floor": rng.choice([2, 10, 1], rows),
            "w": rng.integers(1, 5, rows),
        }
    )
    signal = 50 + 2 * frame["size"] - frame["age"] + 12 * (frame["area"] == "west")
    return frame.assign(sales=(signal * rng.lognormal(0, 0.1, rows)).round(2))


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run `mlr-lab fit` on a frame or a text, in a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def run(table, *options):
        text = table if isinstance(table, str) else table.to_csv(index=False)
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        words = [word for option in options for word in shlex.split(option)]
        outcome = CliRunner().invoke(main, ["fit", "table.csv", *words], catch_exceptions=False)
        return SimpleNamespace(exit=outcome.exit_code, out=outcome.stdout, err=outcome.stderr)

    return run


@pytest.fixture
def fitted(run):
    """The JSON of a fit that is not refused, with its coefficients as a frame by term."""

    def fitted(table, *options):
        outcome = run(table, *options, "--json")
        assert outcome.exit != 2, outcome.err
        summary = json.loads(outcome.out)
        terms = pd.DataFrame(summary["coefficients"]).set_index("term")
        return SimpleNamespace(
            **summary, terms=terms, said=" ".join(summary["notes"]), exit=outcome.exit
        )

    return fitted
