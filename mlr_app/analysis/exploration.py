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
RANKED_ROWS = 5_000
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


@remembered()
def feature_facts(table: Table, target: str) -> list[dict[str, str | float]]:
    """Each other column's `name`, `facts` and `strength`, the strongest first."""
    sampled = sample_positions(len(table.frame), RANKED_ROWS)
    rows = table.frame.iloc[sampled]
    is_number = table.kinds[target] is Kind.NUMBER
    y = table.numbers(target)[sampled] if is_number else np.full(len(rows), np.nan)
    facts = []
    for name, kind in table.kinds.items():
        if name == target:
            continue
        words = [str(kind)]
        if kind is Kind.LABEL:
            words = [phrases.count(len(rows[name].cat.categories), "label")]
        if gaps := table.frame[name].isna().mean():
            words.append(f"{gaps:.0%} gaps" if gaps >= 0.01 else "<1% gaps")
        facts.append((name, ", ".join(words), _strength(rows[name], kind, y)))
    facts.sort(key=lambda each: -each[2])
    return [dict(zip(("name", "facts", "strength"), each, strict=True)) for each in facts]


def _strength(column: pd.Series, kind: Kind, y: np.ndarray) -> float:
    """The root of the adjusted R² of this column alone, so that many labels gain nothing."""
    known = column.notna().to_numpy() & ~np.isnan(y)
    if known.sum() < 3:
        return 0.0
    with np.errstate(all="ignore"):
        y = _unit_length(y[known])
        if kind is Kind.LABEL:
            _, codes, counts = np.unique(
                column.cat.codes.to_numpy()[known], return_inverse=True, return_counts=True
            )
            r2, terms = np.sum(np.bincount(codes, y) ** 2 / counts), len(counts)
        else:
            r2, terms = (_unit_length(column.to_numpy()[known].astype(float)) @ y) ** 2, 2
        adjusted = 1 - (1 - r2) * (len(y) - 1) / (len(y) - terms)
    return round(float(np.sqrt(min(adjusted, 1))), 3) if terms < len(y) and adjusted > 0 else 0.0


def _unit_length(values: np.ndarray) -> np.ndarray:
    scaled = values / np.abs(values).max()  # squares of huge values would overflow
    centred = scaled - scaled.mean()
    return np.asarray(centred / np.linalg.norm(centred))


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
