"""The analysis layer from Python: statistics beside statsmodels, and each step at each size."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import statsmodels.api as sm

from benchmarks.tables import SHAPES, generated_csv, shape_name
from benchmarks.timing import best_time, duration, print_table, ratio
from mlr_app.analysis import checks
from mlr_app.analysis.checks.trial import Trial
from mlr_app.analysis.model import Model
from mlr_app.analysis.prediction import predict
from mlr_app.analysis.result import Result
from mlr_app.analysis.solvers import METHODS
from mlr_app.analysis.statistics import cross_validated_rmse
from mlr_app.api import Spec, build_design, coefficient_table, fit, read_table
from mlr_app.export.formula import spreadsheet_formula
from mlr_app.export.model_file import dump_model
from mlr_app.export.report import report_html
from mlr_app.export.script import python_script
from mlr_app.export.tables import residuals_csv
from mlr_app.reading import Table

CHECKS = (
    checks.curvature,
    checks.influence,
    checks.variance,
    checks.normality,
    checks.autocorrelation,
)


def spec_of(table: Table, robust: bool = False) -> Spec:
    return Spec("y", tuple(table.kinds)[:-1], robust=robust)


def beside_statsmodels() -> None:
    """We start from the table. So does statsmodels, and then again with its matrix built for it."""
    table = read_table(generated_csv(1_000_000, 20))
    features, y = table.frame.drop(columns="y"), table.numbers("y")
    ready = sm.add_constant(features.to_numpy())

    def compare(errors: str) -> tuple[str, ...]:
        spec = spec_of(table, robust=errors == "HC3")
        # A copy of the table remembers nothing from the run before.
        ours = best_time(lambda: coefficient_table(fit(build_design(replace(table), spec))))
        theirs = [
            best_time(lambda X=X: sm.OLS(y, X()).fit(cov_type=errors).bse, budget=6)
            for X in (lambda: sm.add_constant(features), lambda: ready)
        ]
        name = errors.replace("nonrobust", "Classical")
        return (
            name,
            duration(ours),
            *(f"{duration(each)} ({ratio(each / ours)})" for each in theirs),
        )

    header = ["Errors", "MLR Lab", "statsmodels", "statsmodels, given its matrix"]
    title = "From a table to coefficients with standard errors, 1,000,000 x 20"
    print_table(title, header, map(compare, ["nonrobust", "HC3"]))


def steps_at(rows: int, features: int) -> dict[str, float]:
    """Each step's time on a fresh fit, so that none gains from what another has worked out."""
    data = generated_csv(rows, features)
    table = read_table(data)

    def after_a_fit(step: Callable[[Result], object], robust: bool = False) -> float:
        times = []
        for _ in range(2):
            result = fit(build_design(table, spec_of(table, robust)))
            started = time.perf_counter()
            step(result)
            times.append(time.perf_counter() - started)
        return min(times)

    times = {"Read the file": best_time(partial(read_table, data))}
    for method in METHODS.values():
        times[method.title] = best_time(
            lambda solver=method.default: fit(build_design(replace(table), spec_of(table)), solver)
        )
    times["HC3 errors"] = after_a_fit(coefficient_table, robust=True)
    steps: dict[str, Callable[[Result], object]] = {"Cross-validation": cross_validated_rmse}
    for check in CHECKS:
        steps[f"Check: {check.__name__}"] = lambda result, check=check: check(Trial.of(result))
    steps |= {
        "Check: collinearity": lambda result: checks.collinearity(result, False),
        "Model file": lambda result: dump_model(Model.of(result)),
        "Predict every row": lambda result: predict(Model.of(result), table),
        "Report": lambda result: report_html(result, "rows.csv", []),
        "Residuals as CSV": residuals_csv,
        "Script": lambda result: python_script(result, "rows.csv"),
        "Formula": lambda result: spreadsheet_formula(Model.of(result)),
    }
    return times | {name: after_a_fit(step) for name, step in steps.items()}


def main() -> None:
    beside_statsmodels()
    columns = [steps_at(*shape) for shape in SHAPES]
    rows = ([step, *(duration(times[step]) for times in columns)] for step in columns[0])
    print_table("Each step from Python", ["Step", *(shape_name(*each) for each in SHAPES)], rows)


if __name__ == "__main__":
    main()
