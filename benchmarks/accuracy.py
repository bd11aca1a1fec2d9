"""Correct digits on NIST's linear regression sets. Run `python -m benchmarks.accuracy FOLDER`.

FOLDER holds one CSV per set (Filip.csv, ...), with a header and the target first. The reference is
the solution for the files' decimal values in 200-digit arithmetic, which is how NIST certifies.
"""

import argparse
import shutil
import subprocess
import warnings
from collections.abc import Iterator
from pathlib import Path

import mpmath
import numpy as np
import statsmodels.api as sm
from sklearn import linear_model

from benchmarks.timing import print_table
from mlr_core import LinearRegression, Matrix, Vector

# name: (degree, has an intercept)
MODELS = {
    "Norris": (1, True),
    "Pontius": (2, True),
    "NoInt1": (1, False),
    "NoInt2": (1, False),
    "Filip": (10, True),
    "Longley": (1, True),
    **{f"Wampler{number}": (5, True) for number in range(1, 6)},
}
R_FIT = """
a <- commandArgs(TRUE); d <- as.matrix(read.csv(a[1]))
X <- do.call(cbind, lapply(1:as.integer(a[2]), function(k) d[, -1]^k))
fit <- if (a[3] == "True") lm(d[, 1] ~ X) else lm(d[, 1] ~ X - 1)
cat(sprintf("%.17g", coef(fit)))
"""


def reference(path: Path, degree: int, intercept: bool) -> Vector:
    with mpmath.workdps(200):
        lines = path.read_text().split()[1:]
        rows = [[mpmath.mpf(cell) for cell in line.split(",")] for line in lines]
        powers = range(1, degree + 1)
        A = mpmath.matrix([[1] * intercept + [x**k for k in powers for x in r[1:]] for r in rows])
        solution = mpmath.lu_solve(A.T * A, A.T * mpmath.matrix([row[0] for row in rows]))
        return np.array([float(value) for value in solution])


def digits(estimates: Vector, exact: Vector) -> float:
    """Correct digits of the worst coefficient, from 0 to the 15 that NIST gives."""
    error = np.nan_to_num(np.abs(estimates / exact - 1), nan=1).max()
    return abs(float(np.log10(np.clip(error, 1e-15, 1))))


def default_fits(path: Path, degree: int, intercept: bool) -> Iterator[Vector]:
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    X, y = table[:, 1:], table[:, 0]
    powers: Matrix = np.hstack([X**power for power in range(1, degree + 1)])
    for model in (
        LinearRegression(degree=degree, fit_intercept=intercept).fit(X, y),
        LinearRegression(fit_intercept=intercept).fit(powers, y),
        linear_model.LinearRegression(fit_intercept=intercept).fit(powers, y),
    ):
        yield np.array([model.intercept_] * intercept + [*model.coef_])
    with warnings.catch_warnings(action="ignore"):
        yield sm.OLS(y, sm.add_constant(powers) if intercept else powers).fit().params
    if shutil.which("Rscript"):
        command = ["Rscript", "-e", R_FIT.strip(), str(path), str(degree), str(intercept)]
        output = subprocess.check_output(command, text=True)
        yield np.array(output.replace("NA", "nan").split(), dtype=float)


def main(folder: str | Path) -> None:
    scores = {}
    for name, model in MODELS.items():
        path = Path(folder) / f"{name}.csv"
        exact = reference(path, *model)
        scores[name] = [digits(estimates, exact) for estimates in default_fits(path, *model)]
    scores["**Worst**"] = np.min(list(scores.values()), axis=0).tolist()
    absent = [] if shutil.which("Rscript") else ["not installed"]
    print_table(
        "Correct digits in the worst coefficient, with default settings",
        ["NIST set", "MLR Lab", "MLR Lab, given raw powers", "scikit-learn", "statsmodels", "R"],
        ([name, *(f"{score:.1f}" for score in row), *absent] for name, row in scores.items()),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    main(parser.parse_args().folder)
