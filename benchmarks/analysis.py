"""The analysis layer from Python: statistics beside statsmodels, and each step at each size."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import statsmodels.api as sm

from benchmarks.tables import SHAPES, generated_csv, shape_name
from benchmarks.timing import best_time, duration, print_table, ratio
from mlr_app.analysis.checks import CHECKS
from mlr_app.analysis.checks.trial import Trial
from mlr_app.analysis.prediction.scoring import predict
from mlr_app.analysis.solvers.kinds import SOLVERS
from mlr_app.api import Analysis, Spec, build_design, coefficient_table, fit, read_table
from mlr_app.export.formula import spreadsheet_formula
from mlr_app.export.model_file import dump_model
from mlr_app.export.report import report_html
from mlr_app.export.script import python_script
from mlr_app.export.tables import residuals_csv
from mlr_app.reading import Table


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

    def after_a_fit(step: Callable[[Analysis], object], robust: bool = False) -> float:
        times = []
        for _ in range(2):
            analysis = Analysis(table, spec_of(table, robust))
            _ = analysis.result
            started = time.perf_counter()
            step(analysis)
            times.append(time.perf_counter() - started)
        return min(times)

    times = {"Read the file": best_time(partial(read_table, data))}
    for method in SOLVERS.values():
        times[method.title] = best_time(
            lambda solver=method.default: fit(build_design(replace(table), spec_of(table)), solver)
        )
    times["HC3 errors"] = after_a_fit(lambda fit: fit.coefficients, robust=True)
    steps: dict[str, Callable[[Analysis], object]] = {"Scores": lambda fit: fit.scores}
    for kind in CHECKS:
        steps[f"Check: {kind.name}"] = lambda fit, kind=kind: kind.check(Trial.of(fit.result))
    steps |= {
        "Model file": lambda fit: dump_model(fit.model),
        "Predict every row": lambda fit: predict(fit.model, table),
        "Report": report_html,
        "Residuals as CSV": lambda fit: residuals_csv(fit.result),
        "Script": lambda fit: python_script(fit, "rows.csv"),
        "Formula": lambda fit: spreadsheet_formula(fit.model),
    }
    return times | {name: after_a_fit(step) for name, step in steps.items()}


def main() -> None:
    beside_statsmodels()
    columns = [steps_at(*shape) for shape in SHAPES]
    rows = ([step, *(duration(times[step]) for times in columns)] for step in columns[0])
    print_table("Each step from Python", ["Step", *(shape_name(*each) for each in SHAPES)], rows)


if __name__ == "__main__":
    main()
