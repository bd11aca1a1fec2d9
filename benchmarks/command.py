"""The command, from the file to the last printed line: time and peak memory."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.tables import SHAPES, category_csv, generated_csv, money_csv, shape_name
from benchmarks.timing import duration, print_table, ratio
from mlr_app.analysis.solvers.kinds import SOLVERS
from tests.browser.dashboard import MLR_LAB

PEER = [sys.executable, Path(__file__).with_name("peer_script.py")]
# A child's peak memory starts from its parent's, so a small process stands in between.
MEASURE = (
    "import resource, subprocess, sys; "
    "subprocess.run(sys.argv[1:], check=True, capture_output=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def cost(*command: object, repeats: int = 3) -> tuple[float, float]:
    """The least seconds and megabytes of a few runs."""
    runs = []
    for _ in range(repeats):
        started = time.perf_counter()
        kilobytes = subprocess.check_output([sys.executable, "-c", MEASURE, *map(str, command)])
        runs.append((time.perf_counter() - started, int(kilobytes) / 1000))
    seconds, megabytes = map(min, zip(*runs, strict=True))
    return seconds, megabytes


def write(folder: Path, rows: int, features: int) -> Path:
    path = folder / f"{rows}x{features}.csv"
    path.write_bytes(generated_csv(rows, features))
    return path


def beside_the_peer(folder: Path) -> None:
    rows = []
    for shape in [(200, 4), (640_000, 20), (2_600_000, 4), (64_000, 200)]:
        path = write(folder, *shape)
        ours, theirs = cost(MLR_LAB, "fit", path), cost(*PEER, path)
        name = f"{shape_name(*shape)}, {path.stat().st_size / 1e6:.3g} MB"
        costs = [f"{duration(seconds)}, {size:,.0f} MB" for seconds, size in (ours, theirs)]
        rows.append((name, *costs, ratio(theirs[0] / ours[0])))
    header = ["File", "mlr-lab fit", "pandas and statsmodels", "Speed-up"]
    print_table("From a CSV file to the full printed statistics", header, rows)


def awkward_tables(folder: Path) -> None:
    wide, money, levels = write(folder, 6_000, 800), folder / "money.csv", folder / "levels.csv"
    money.write_bytes(money_csv(1_000_000))
    levels.write_bytes(category_csv(100_000, 450))
    independent = folder / "independent.csv"  # on correlated columns LassoCV does not converge
    independent.write_bytes(generated_csv(6_000, 800, shared=0))
    named = [f"--feature={name}" for name in ("x1", "x2", "x3", "shop")]
    jobs = [
        ("6,000 x 800, full statistics", wide, [], []),
        ("The same, cross-validated lasso", wide, ["--solver", "lasso"], ["lasso"]),
        ("That lasso on independent columns", independent, ["--solver", "lasso"], ["lasso"]),
        ("A million rows of `$1,234.56`", money, [], ["money"]),
        ("100,000 rows with a 450-level category", levels, named, ["category"]),
    ]
    rows = []
    for name, path, options, variant in jobs:
        ours, theirs = cost(MLR_LAB, "fit", path, *options), cost(*PEER, path, *variant)
        costs = [f"{duration(seconds)}, {size:,.0f} MB" for seconds, size in (ours, theirs)]
        rows.append((name, *costs, ratio(theirs[0] / ours[0])))
    print_table(
        "Wide, dressed and categorical tables", ["Work", "mlr-lab fit", "Peer", "Speed-up"], rows
    )


def growth(folder: Path) -> None:
    rows = []
    for count, features in [(100_000, 4), (100_000, 20), (10_000, 200)]:
        small, large = (
            cost(MLR_LAB, "fit", write(folder, n, features)) for n in (count, 10 * count)
        )
        rows.append(
            (shape_name(count, features), *map(ratio, (large[0] / small[0], large[1] / small[1])))
        )
    print_table("Ten times the rows", ["From", "Time", "Memory"], rows)


def every_job(folder: Path) -> None:
    paths, model = [write(folder, *shape) for shape in SHAPES], folder / "model.json"
    jobs = {f"--solver {name}": ["--solver", name] for name in SOLVERS}
    jobs |= {"--robust": ["--robust"], "--report": ["--report", folder / "report.html"]}
    jobs |= {"--residuals": ["--residuals", folder / "residuals.csv"], "--save": ["--save", model]}
    times: dict[str, list[str]] = {name: [] for name in [*jobs, "predict"]}
    for path in paths:
        for name, options in jobs.items():
            times[name].append(duration(cost(MLR_LAB, "fit", path, *options, repeats=1)[0]))
        times["predict"].append(duration(cost(MLR_LAB, "predict", model, path, repeats=1)[0]))
    header = ["Command", *(shape_name(*shape) for shape in SHAPES)]
    print_table(
        "Each job from the command", header, ((f"`{job}`", *row) for job, row in times.items())
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for measure in (beside_the_peer, awkward_tables, growth, every_job):
            measure(Path(scratch))


if __name__ == "__main__":
    main()
