"""One input of a model: a quantity with a range, or a category with levels."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mlr_app import limits, phrases
from mlr_app.analysis.design.date_parts import DATE_PARTS, part_name
from mlr_app.analysis.design.spec import NeedsChoice, Remedy, Spec
from mlr_app.errors import InputError
from mlr_app.reading import ColumnFormat, Kind, Table
from mlr_core import Vector

Positions = np.ndarray | slice  # of rows in a table; a slice takes them all without a copy

BLANK = "blank"  # the `part` that says whether a column has a gap
BLANK_LEVEL, POOLED_LEVEL = "(blank)", "(other)"
ROWS_JUDGED = 2_000  # for whether a column's numbers are whole
FEWEST_UNPOOLED_ROWS, MOST_UNPOOLED_LEVELS = 5, 100


@dataclass(frozen=True)
class Feature:
    """What was learned about a column from the training rows, to be replayed on new ones."""

    column: str
    written: ColumnFormat  # new rows are read in the same way
    levels: tuple[str, ...] = ()  # a category's labels, with the reference first
    logged: bool = False
    low: float = 0.0
    high: float = 0.0
    typical: float = 0.0  # the mean, or the position of the commonest level
    part: str | None = None  # one of `DATE_PARTS`, or `BLANK`, in place of the column itself
    fill: float | None = None  # the value that a gap takes
    pooled: bool = False  # whether every other label counts as the `catch_all` level
    knots: tuple[float, ...] = ()  # of a spline, from end to end; logged, if the feature is
    clamped: bool = False  # whether a value beyond `low` or `high` counts as that end
    whole: bool = False  # whether it takes only whole numbers, as a count does
    on_clock: bool = False  # not in UTC: a date with parts, so that one typed time gives them all

    @property
    def name(self) -> str:
        return part_name(self.column, self.part) if self.part else self.column

    @property
    def kind(self) -> Kind:
        return Kind.LABEL if self.part else self.written.kind

    @property
    def label(self) -> str:
        return f"log({self.name})" if self.logged else self.name

    @property
    def catch_all(self) -> int:
        """The level that a pooled category gives a new label: the rare ones', or the commonest."""
        return self.levels.index(POOLED_LEVEL) if POOLED_LEVEL in self.levels else int(self.typical)

    def values(self, table: Table, column: str) -> Vector:
        """A quantity's numbers, or positions in `levels`. NaN is missing or never seen."""
        table = table.on_clock(column) if self.on_clock else table
        if not self.levels:
            numbers = table.numbers(column)
            return numbers if self.fill is None else np.where(np.isnan(numbers), self.fill, numbers)
        codes, labels = labels_of(table, column, self.part)
        loosely = {_loose(level): position for position, level in enumerate(self.levels)}
        exactly = {level: position for position, level in enumerate(self.levels)}
        if len(loosely) < len(exactly):  # case or spacing tells some levels apart
            loosely = {}
        unseen = self.catch_all if self.pooled else np.nan
        positions = [exactly.get(label, loosely.get(_loose(label), unseen)) for label in labels]
        gap = np.nan if self.fill is None else self.fill
        return np.array([*positions, gap], dtype=float).take(codes)

    def show(self, value: float) -> str:
        """One of `values`, as the user would write it."""
        return self.levels[int(value)] if self.levels else spell(value, self.kind)


def learn_features(table: Table, spec: Spec, rows: Positions) -> list[Feature]:
    """The columns, then the date parts, then an indicator for each pattern of filled numbers."""
    sources = [*((name, None) for name in spec.features), *spec.date_parts]
    features = [learn_feature(table, column, spec, rows, part) for column, part in sources]
    patterns: dict[bytes, str] = {}
    for feature in features:
        is_filled = not feature.levels and feature.fill is not None
        if is_filled and (gaps := np.isnan(table.numbers(feature.column)[rows])).any():
            patterns.setdefault(np.packbits(gaps).tobytes(), feature.column)
    markers = [_category(table, name, spec, rows, BLANK) for name in patterns.values()]
    for name in {marker.name for marker in markers} & {*spec.features, spec.target}:
        raise InputError(f'Filling gaps needs the name "{name}". Rename that column.')
    return features + markers


def learn_feature(
    table: Table, column: str, spec: Spec, rows: Positions, part: str | None = None
) -> Feature:
    if on_clock := column in dict(spec.date_parts):
        table = table.on_clock(column)
    if part or table.kinds[column] is Kind.LABEL or column in spec.categorical:
        return replace(_category(table, column, spec, rows, part), on_clock=on_clock)
    return replace(_quantity(table, column, spec, rows), on_clock=on_clock)


def _quantity(table: Table, column: str, spec: Spec, rows: Positions) -> Feature:
    logged, fill, knots = column in spec.logged, None, np.empty(0)
    low, high, mean = table.extent(column, rows)
    if spec.fill_gaps or column in dict(spec.splines):
        values = table.numbers(column)[rows]
        if np.isnan(values).all():
            raise InputError(f'"{column}" is blank in every fitted row. Leave it out.')
        if spec.fill_gaps and column != spec.target:
            fill = float(np.nanmedian(values))
            values = np.where(np.isnan(values), fill, values)
            low, high, mean = float(values.min()), float(values.max()), float(values.mean())
        if df := dict(spec.splines).get(column):
            shares = np.linspace(0, 1, df + 1)
            knots = np.unique(np.quantile(np.log(values) if logged else values, shares))
    bends = tuple(knots.tolist()) if len(knots) > 2 else ()
    is_whole = not (low % 1 or high % 1 or (table.numbers(column)[:ROWS_JUDGED] % 1 > 0).any())
    feature = Feature(column, table.formats[column], (), logged, low, high, mean, fill=fill)
    return replace(feature, knots=bends, clamped=column in spec.clamped, whole=is_whole)


def _category(table: Table, column: str, spec: Spec, rows: Positions, part: str | None) -> Feature:
    name = part_name(column, part) if part else column
    codes, labels = labels_of(table, column, part)
    gaps, *tally = np.bincount(codes[rows].astype(np.intp) + 1, minlength=len(labels) + 1)
    counts = pd.Series(tally, labels, dtype=int).loc[lambda each: each > 0]
    if pooled := name in spec.pooled:
        most = MOST_UNPOOLED_LEVELS if len(counts) >= limits.LEVELS else len(counts)
        common = counts.nlargest(most).loc[lambda n: n >= FEWEST_UNPOOLED_ROWS]
        total = counts.sum()
        counts = counts[counts.index.isin(common.index) & (counts.index != POOLED_LEVEL)]
        if total > counts.sum():
            counts[POOLED_LEVEL] = total - counts.sum()
    elif len(counts) > limits.LEVELS:
        text = f'"{name}" has {len(counts):,} different labels, and the limit is {limits.LEVELS}.'
        pool = Remedy("Pool its rare labels", spec.adding("pooled", name))
        raise NeedsChoice(f"{text} Leave it out, or pool its rare labels.", spec, pool)
    if gaps:
        counts[BLANK_LEVEL] = gaps + counts.get(BLANK_LEVEL, 0)

    levels = counts.index.tolist()
    reference = dict(spec.references).get(name, levels[0])
    if reference not in levels:
        raise InputError(
            f'No fitted row has "{reference}" in "{name}". '
            f"Choose the reference from {phrases.quoted(levels)}."
        )
    levels.sort(key=lambda level: level != reference)
    feature = Feature(
        column,
        table.formats[column],
        tuple(levels),
        typical=levels.index(counts.idxmax()),
        part=part,
        fill=levels.index(BLANK_LEVEL) if gaps else None,
        pooled=pooled,
    )
    takes_new_gaps = pooled and spec.fill_gaps and not gaps
    return replace(feature, fill=feature.catch_all) if takes_new_gaps else feature


def labels_of(table: Table, column: str, part: str | None = None) -> tuple[np.ndarray, list[str]]:
    """Any column as codes (-1 for a gap) into its distinct labels, which are in sorted order."""
    cells, kind = table.frame[column], table.kinds[column]
    if part == BLANK:
        return cells.isna().to_numpy().astype(np.int8), ["no", "yes"]
    if part:
        times = table.on_clock(column).frame[column]
        codes, numbers = pd.factorize(DATE_PARTS[part].number(times.dt), sort=True)
        return codes, [DATE_PARTS[part].label(int(number)) for number in numbers]
    if kind is Kind.LABEL:
        return cells.cat.codes.to_numpy(), cells.cat.categories.tolist()
    codes, distinct = pd.factorize(table.numbers(column), sort=True)
    return codes, [spell(value, kind, digits=15) for value in distinct]


def spell(value: float, kind: Kind, digits: int = 6) -> str:
    """A number, or the date that it stands for."""
    if kind is Kind.DATE:
        moment = np.datetime64(round(value * 86_400), "s")
        return str(moment).replace("T", " ").removesuffix(" 00:00:00")
    return f"{value:.0f}" if value % 1 == 0 and abs(value) < 1e18 else f"{value:.{digits}g}"


def _loose(label: str) -> str:
    return "".join(label.casefold().split())
