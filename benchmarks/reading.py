"""The whole reader against `pandas.read_csv(engine="pyarrow")`, on generated files of 100 MB."""

import io
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from benchmarks.timing import best_time, duration, print_table, ratio
from mlr_app.reading import read_table

ROWS = 1_000_000


def as_csv(columns: dict[str, object]) -> bytes:
    file = io.BytesIO()
    pyarrow.csv.write_csv(pa.table(columns), file)
    return file.getvalue()


def files() -> Iterator[tuple[str, bytes, bytes]]:
    """Each case's name, the file that we read, and the clean file that pandas reads."""
    rng = np.random.default_rng(0)

    def measurements(columns: int, rows: int = ROWS) -> dict[str, object]:
        return {f"x{i}": rng.normal(50, 10, rows).round(6) for i in range(columns)}

    numbers = measurements(10)
    clean = as_csv(numbers)
    yield "Clean numbers", clean, clean
    yield "Semicolons and decimal commas", clean.replace(b",", b";").replace(b".", b","), clean
    yield "A title and a footnote", b"Survey\n\n" + clean + b"\nSource: generated\n", clean
    totals = ",".join(f"{np.sum(column):.6f}" for column in numbers.values())
    yield "A totals row", clean + totals.encode(), clean

    gaps = as_csv({name: pa.array(x, mask=rng.random(ROWS) < 0.001) for name, x in numbers.items()})
    yield "A few missing cells", gaps, gaps
    whole = as_csv({f"x{i}": rng.integers(0, 10_000, ROWS) for i in range(20)})
    yield "Whole numbers", whole, whole
    towns = pa.array([f"Town {i}, North" for i in range(40)])
    quoted = as_csv(
        measurements(6) | {name: towns.take(rng.integers(0, 40, ROWS)) for name in ("from", "to")}
    )
    yield "Two quoted label columns", quoted, quoted
    ids = pc.binary_join_element_wise("user", pa.array(rng.permutation(ROWS)).cast("string"), "_")
    seconds = rng.integers(0, 10**9, ROWS).astype("datetime64[s]")
    logged = as_csv({"id": ids, "time": seconds} | measurements(7))
    yield "Unique IDs and timestamps", logged, logged
    money = pa.array([f"${amount:,.2f}" for amount in rng.uniform(1, 99_999, ROWS)])
    priced = as_csv(measurements(6) | {"cost": money, "price": money})
    yield "Two columns of $1,234.56 (text to pandas)", priced, priced
    wide = as_csv(measurements(2_000, ROWS // 200))
    yield "2,000 columns", wide, wide


def rows() -> Iterator[tuple[str, ...]]:
    for name, data, clean in files():
        ours = best_time(partial(read_table, data))
        peer = best_time(lambda clean=clean: pd.read_csv(io.BytesIO(clean), engine="pyarrow"))
        yield name, f"{len(data) / 1e6:.0f} MB", duration(ours), duration(peer), ratio(ours / peer)


def main() -> None:
    header = ["File", "Size", "MLR Lab", "pandas, on a clean file", "Time against pandas"]
    print_table("Reading a table", header, rows())


if __name__ == "__main__":
    main()
