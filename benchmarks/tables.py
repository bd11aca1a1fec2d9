"""Generated CSV files for the benchmarks that start from a file."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

# Rows and features, at which every interface is timed.
SHAPES = [(200, 4), (100_000, 4), (1_000_000, 4), (20_000, 200)]


def generated_csv(rows: int, features: int, shared: float = 0.5) -> bytes:
    """Features with a `shared` part, in mixed units with large means, and a noisy linear y."""
    rng = np.random.default_rng([rows, features])
    standard = rng.normal(size=(features, rows)) + shared * rng.normal(size=rows)
    y = 40 + rng.normal(size=features) @ standard + rng.normal(size=rows)
    units = 10.0 ** rng.integers(0, 3, (features, 1))
    columns = {f"x{at + 1}": values for at, values in enumerate(((standard + 8) * units).round(3))}
    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(pa.table(columns | {"y": y.round(4)}), sink)
    return sink.getvalue().to_pybytes()


def money_csv(rows: int) -> bytes:
    """Two columns of amounts written like "$1,234.56", beside a plain one, and the target."""
    table = pd.read_csv(io.BytesIO(generated_csv(rows, 3)))
    for name in ("x1", "x2"):
        table[name] = (table[name] / table[name].mean() * 1500).abs().map("${:,.2f}".format)
    return table.to_csv(index=False).encode()


def category_csv(rows: int, levels: int) -> bytes:
    table, rng = pd.read_csv(io.BytesIO(generated_csv(rows, 3))), np.random.default_rng(levels)
    shop = rng.integers(0, levels, rows)
    table.insert(3, "shop", [f"Shop {number}" for number in shop])
    table["y"] = (table["y"] + rng.normal(size=levels)[shop]).round(4)
    return table.to_csv(index=False).encode()


def shape_name(rows: int, features: int) -> str:
    return f"{rows:,} x {features}"
