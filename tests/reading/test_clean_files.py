"""Seeded clean tables of every sort: no rule for untidy files may touch them."""

import numpy as np
import pandas as pd
import pytest

from mlr_app.reading import read_table

NUMBERS = [
    lambda rng, n: rng.normal(0, 10 ** rng.integers(0, 6), n).round(rng.integers(0, 6)),
    lambda rng, n: rng.uniform(1, 9, n).round(3),
    lambda rng, n: rng.lognormal(5, 2, n).round(),
    lambda rng, n: rng.integers(0, rng.choice([2, 6, 100, 5000]), n),
    lambda rng, n: np.arange(n) + rng.choice([0, 1, 1990]),
    lambda rng, n: rng.integers(1950, 2025, n),
]
LABELS = [
    ["yes", "no"],
    ["Poor", "Average", "Good"],
    ["New York", "a, b", "c; d", 'e "f"'],
    ["Total", "Shell", "BP"],
]


def clean_table(rng):
    rows = rng.choice([4, 6, 12, 50, 300])
    columns = [NUMBERS[rng.integers(len(NUMBERS))](rng, rows) for _ in range(rng.integers(2, 6))]
    for _ in range(rng.integers(3)):
        labels = rng.choice(LABELS[rng.integers(len(LABELS))], rows)
        columns.insert(rng.integers(len(columns) + 1), labels)
    return pd.DataFrame({f"column {i}": column for i, column in enumerate(columns, start=1)})


@pytest.mark.parametrize("seed", range(4))
def test_clean_table_is_read_whole(seed):
    rng = np.random.default_rng(seed)
    for _ in range(60):
        frame = clean_table(rng)
        text = frame.to_csv(index=False, header=bool(rng.integers(2)))
        table = read_table(text.encode())
        assert table.frame.to_dict("list") == frame.to_dict("list"), text
        assert not table.receipt.questions, text
