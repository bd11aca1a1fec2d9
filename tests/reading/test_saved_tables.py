"""Seeded clean tables, saved as people save them: the right rows and numbers, or a question."""

import csv
import io

import numpy as np
import pytest

from mlr_app.reading import Kind, read_table

# Each gives some values, and how many decimals they are written with.
MEASUREMENTS = [
    lambda rng, n: (rng.normal(50, 10, n), rng.integers(0, 3)),
    lambda rng, n: (rng.normal(0, 1, n), rng.integers(1, 5)),
    lambda rng, n: (rng.uniform(1.5, 2, n), rng.integers(2, 4)),
    lambda rng, n: (rng.lognormal(7, 1, n), rng.choice([0, 2])),
    lambda rng, n: (rng.uniform(100, 3000, n), 0),
    lambda rng, n: (rng.uniform(0, 6, n), 0),
]
DIALECTS = [(",", "."), (",", "."), (";", ","), (";", ","), (";", "."), ("\t", "."), ("\t", ",")]
TOWNS = ["Lyon", "São Paulo", "NA", "Total", "Graz, Styria"]
TOTALS = ["Total", "Summe", "Yhteensä", "合计", "Итого", ""]
TITLES = [["Survey"], ["Sales, 2024"], ["Report; May", ""], ["Rents", "in euros, monthly", ""]]


def saved_table(rng):
    """A file, and the numbers of its rows of data."""
    rows, (separator, decimal) = rng.choice([8, 15, 40, 150]), DIALECTS[rng.integers(7)]
    made = [rng.choice(MEASUREMENTS)(rng, rows) for _ in range(rng.integers(2, 6))]
    places = [decimals for _, decimals in made]
    values = np.column_stack([column.round(decimals) for column, decimals in made])
    values[rng.random(values.shape) < rng.choice([0, 0.04])] = np.nan
    values = values[~np.isnan(values).all(axis=1)]
    thousands = rng.choice(["", "", " ", "," if decimal == "." else "."])
    gap, units = rng.choice(["", "NA", "-", "n/a"]), rng.choice(["", "", "", " kg", " €"], 5)
    labels = rng.choice(["towns", "ids", "none"])

    def row(label, numbers):
        marks = str.maketrans({",": str(thousands), ".": decimal})
        cells = [
            gap if np.isnan(x) else f"{x:,.{decimals}f}".translate(marks) + unit
            for x, decimals, unit in zip(numbers, places, units, strict=False)
        ]
        return cells if labels == "none" else [label, *cells]

    lines = [[title] for title in TITLES[rng.integers(4)]] * (rng.random() < 0.4)
    lines.append(["place"] * (labels != "none") + [f"x{i}" for i in range(len(places))])
    totals, word = rng.choice(["none", "none", "total", "subtotals", "both"]), rng.choice(TOTALS)
    cuts = np.unique(rng.integers(3, len(values) - 1, 3)) if totals in ("subtotals", "both") else []
    for group in np.split(values, cuts):
        for numbers in group:
            lines.append(row(rng.choice(TOWNS) if labels == "towns" else f"S{len(lines)}", numbers))
        if len(cuts):
            lines.append(row(word, np.nansum(group, axis=0)))
    if totals in ("total", "both"):
        lines += [[]] * rng.integers(2) + [row(word, np.nansum(values, axis=0))]
    lines += [[], ["Source: generated"]] * (rng.random() < 0.3)
    text = io.StringIO()
    ends = rng.choice(["\n", "\r\n"])
    csv.writer(text, delimiter=separator, lineterminator=ends).writerows(lines)
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])), values


def is_right(table, values):
    names = [name for name, kind in table.kinds.items() if kind is Kind.NUMBER]
    found = table.frame[names].to_numpy()
    is_named = names == [f"x{i}" for i in range(values.shape[1])]
    return is_named and np.array_equal(found, values, equal_nan=True)


def can_be_answered(data, table, values):
    if not table.receipt.questions:
        return is_right(table, values)
    answers = table.receipt.questions[0].answers
    return any(can_be_answered(data, read_table(data, each.options), values) for each in answers)


@pytest.mark.parametrize("seed", range(3))
def test_right_table_or_a_question(seed):
    rng = np.random.default_rng(seed)
    asked = []
    for _ in range(100):
        data, values = saved_table(rng)
        table = read_table(data)
        assert can_be_answered(data, table, values), data.decode(table.receipt.options.encoding)
        asked.append(bool(table.receipt.questions))
    assert np.mean(asked) < 0.15
