"""What is in a table: each column's distribution and gaps, and how the columns move together."""

import numpy as np
import pandas as pd

from mlr_app import phrases
from mlr_app.analysis.design.features import spell
from mlr_app.analysis.design.matrix import sample_positions
from mlr_app.analysis.design.spec import Spec
from mlr_app.memo import remembered
from mlr_app.reading import Kind, Table

BINS = 20
SAMPLED_ROWS = 50_000  # a shape or a correlation is settled to two decimals long before this


@remembered()
def column_profiles(table: Table) -> pd.DataFrame:
    """One row for each column: its type, its gaps, its range or labels, and a histogram."""
    sampled = sample_positions(len(table.frame), SAMPLED_ROWS)
    rows = []
    for name, kind in table.kinds.items():
        column = table.frame[name]
        missing = int(column.isna().sum())
        if kind is Kind.LABEL or missing == len(column):
            summary, heights = _labels(column.astype("category"))
        else:
            summary, heights = _quantities(table.numbers(name), kind, sampled)
        rows.append((name, str(kind), missing, heights, summary))
    return pd.DataFrame(rows, columns=["column", "type", "missing", "distribution", "values"])


def roles(table: Table, spec: Spec, left_out: dict[str, str]) -> list[str]:
    """Each column's part in the model or, if the defaults passed it over, the reason."""
    known = {name: f"left out: {reason}" for name, reason in left_out.items()}
    known |= dict.fromkeys(spec.features, "feature") | {spec.target: "target"}
    return [("weights" if name == spec.weights else known.get(name, "")) for name in table.kinds]


@remembered()
def correlations(table: Table, target: str, most: int) -> pd.DataFrame:
    """Pearson's r, pair by pair, for the target and the quantities that follow it most closely."""
    sampled = sample_positions(len(table.frame), SAMPLED_ROWS)
    names = [name for name, kind in table.kinds.items() if kind is not Kind.LABEL]
    numbers = pd.DataFrame({name: table.numbers(name)[sampled] for name in names})
    numbers = numbers.loc[:, numbers.max() > numbers.min()]
    numbers /= numbers.abs().max()  # squares of huge values would overflow
    if target in numbers and numbers.shape[1] > most:
        with np.errstate(invalid="ignore", divide="ignore"):
            closest = numbers.corrwith(numbers[target]).abs().nlargest(most).index
        numbers = numbers.loc[:, numbers.columns.isin(closest)]
    return numbers.iloc[:, :most].corr()


def _labels(column: pd.Series) -> tuple[str, list[int]]:
    codes = column.cat.codes.to_numpy()
    counts = np.bincount(codes[codes >= 0])
    if not counts.size:
        return "", []
    commonest = np.argsort(-counts, kind="stable")[:BINS]
    examples = ", ".join(column.cat.categories[commonest[:4]]) + (", …" if len(counts) > 4 else "")
    return f"{phrases.count(len(counts), 'label')}: {examples}", counts[commonest].tolist()


def _quantities(values: np.ndarray, kind: Kind, sampled: np.ndarray) -> tuple[str, list[int]]:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    if low == high:
        return f"always {spell(low, kind)}", [1]
    shares = (values[sampled] / 2 - low / 2) / (high / 2 - low / 2)
    heights, _ = np.histogram(shares[~np.isnan(shares)], BINS, range=(0, 1))
    return f"{spell(low, kind)} to {spell(high, kind)}", heights.tolist()
