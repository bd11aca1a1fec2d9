"""Improve beside gradient boosting, on random splits: `python -m benchmarks.improve FOLDER`.

FOLDER holds the public tables that `PUBLIC` names. Without it, only the other tables are run.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn import datasets
from sklearn.ensemble import HistGradientBoostingRegressor

from benchmarks.timing import duration, print_table
from mlr_app.api import analyse, read_table

TEST_SHARE = 0.2
PUBLIC = {  # a file, and its target's name or position
    "Advertising.csv": "Sales",
    "insurance.csv": "charges",
    "Auto.csv": "mpg",
    "Concrete_Data.xls": "9",
    "Real_estate_valuation_data_set.xlsx": "8",
    "winequality-red.csv": "quality",
    "ames_train.csv": "SalePrice",
    "SeoulBikeData.csv": "Rented Bike Count",
}
SHIPPED = {"engel": "foodexp", "fair": "affairs", "grunfeld": "invest", "statecrime": "murder"}
HEADER = ["Table", "Default / boosting", "Improved / boosting", "Improved / default (worst)"]
HEADER += ["Largest size", "Rows unpredicted", "Search (CPU)"]

Case = tuple[str, pd.DataFrame, str]


def public_tables(folder: Path) -> Iterator[Case]:
    for name, target in PUBLIC.items():
        table = read_table(folder / name)
        yield name, table.frame.reset_index(drop=True), table.find(target)


def other_tables() -> Iterator[Case]:
    """Those that scikit-learn and statsmodels ship, and generated ones."""
    yield "diabetes", datasets.load_diabetes(as_frame=True, scaled=False).frame, "target"
    yield "breast cancer", datasets.load_breast_cancer(as_frame=True).frame, "worst concavity"
    for name, target in SHIPPED.items():
        yield name, getattr(sm.datasets, name).load_pandas().data.reset_index(drop=True), target
    generated = {
        "Friedman 1": datasets.make_friedman1(1000, noise=1, random_state=0),
        "Friedman 2": datasets.make_friedman2(500, noise=100, random_state=0),
        "Friedman 3": datasets.make_friedman3(1000, noise=0.1, random_state=0),
        "35 straight lines": datasets.make_regression(
            400, 40, n_informative=35, noise=200, random_state=0
        ),
    }
    for name, (X, y) in generated.items():
        yield f"{name} (generated)", pd.DataFrame(X).add_prefix("x").assign(y=y), "y"


def boosted(
    frame: pd.DataFrame, target: str, features: list[str], tested: np.ndarray
) -> np.ndarray:
    """It gets the default model's columns, with labels as categories and dates as numbers."""
    X = frame[features].copy()
    for name in X.select_dtypes("datetime"):
        X[name] = X[name].astype("int64")
    for name in X.select_dtypes(["object", "str"]):
        X[name] = X[name].astype("category")
    peer = HistGradientBoostingRegressor(random_state=0).fit(X[~tested], frame[target][~tested])
    return peer.predict(X[tested])


def one_split(frame: pd.DataFrame, target: str, seed: int) -> list[float]:
    """The default model leaves some rows blank, so its ratios are over the other rows."""
    tested = np.random.default_rng(seed).permutation(len(frame)) < TEST_SHARE * len(frame)
    default, y = analyse(frame[~tested], target), frame[target][tested].to_numpy()
    started = time.process_time()
    found = default.improve()
    seconds = time.process_time() - started

    plain, ours = (each.predict(frame[tested])["prediction"] for each in (default, found.best))
    peer = boosted(frame, target, list(default.spec.features), tested)

    def ratio(first: np.ndarray, second: np.ndarray) -> float:
        squares = (np.array([first, second]) - y) ** 2
        return float(np.sqrt(np.divide(*squares[:, ~np.isnan(squares).any(axis=0)].mean(axis=1))))

    size = found.path.steps[found.path.chosen].size
    ratios = [ratio(plain, peer), ratio(ours, peer), ratio(ours, plain)]
    return [*ratios, size, ours.isna().sum(), seconds]


def rows_of(cases: Iterator[Case], splits: int) -> Iterator[list[str]]:
    means = []
    for name, frame, target in cases:
        runs = np.array([one_split(frame, target, seed) for seed in range(splits)])
        means.append(np.exp(np.log(runs[:, :3]).mean(axis=0)))
        *to_peer, to_default = (f"{each:.2f}x" for each in means[-1])
        counts = f"{runs[:, 3].max():.0f}", f"{runs[:, 4].sum():.0f}"
        worst = f"{to_default} ({runs[:, 2].max():.2f}x)"
        yield [name, *to_peer, worst, *counts, duration(runs[:, 5].mean())]
    yield ["Geometric mean", *(f"{x:.2f}x" for x in np.exp(np.log(means).mean(axis=0))), "", "", ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--splits", type=int, default=5)
    options = parser.parse_args()
    title = f"test RMSE, as geometric means over {options.splits} splits"
    if options.folder:
        cases = public_tables(options.folder)
        print_table(f"Improve on public tables: {title}", HEADER, rows_of(cases, options.splits))
    print_table(
        f"Improve on other tables: {title}", HEADER, rows_of(other_tables(), options.splits)
    )


if __name__ == "__main__":
    main()
