"""One column as a model sees it: a quantity with a range, or a category with levels."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlr_app import limits, phrases
from mlr_app.analysis.design.spec import Spec
from mlr_app.errors import InputError
from mlr_app.reading import ColumnFormat, Kind, Table
from mlr_core import Vector

Positions = np.ndarray | slice  # positions in a table; a slice takes them all without a copy


@dataclass(frozen=True)
class Feature:
    """What was learned about a column from the training rows, to be replayed on new ones."""

    name: str
    written: ColumnFormat  # new rows are read in the same way
    levels: tuple[str, ...] = ()  # a category's labels, with the reference first
    logged: bool = False
    low: float = 0.0
    high: float = 0.0
    typical: float = 0.0  # the mean, or the position of the commonest level

    @property
    def kind(self) -> Kind:
        return self.written.kind

    @property
    def label(self) -> str:
        return f"log({self.name})" if self.logged else self.name

    def values(self, table: Table, column: str) -> Vector:
        """A quantity's numbers, or positions in `levels`. NaN is missing or never seen."""
        if not self.levels:
            return table.numbers(column)
        codes, labels = labels_of(table, column)
        loosely = {_loose(level): position for position, level in enumerate(self.levels)}
        exactly = {level: position for position, level in enumerate(self.levels)}
        if len(loosely) < len(exactly):  # case or spacing tells some levels apart
            loosely = {}
        positions = [exactly.get(label, loosely.get(_loose(label), np.nan)) for label in labels]
        return np.asarray(np.take([*positions, np.nan], codes))

    def show(self, value: float) -> str:
        """One of `values`, as the user would write it."""
        return self.levels[int(value)] if self.levels else spell(value, self.kind)


def learn_feature(table: Table, name: str, spec: Spec, rows: Positions) -> Feature:
    written, logged = table.formats[name], name in spec.logged
    if written.kind is not Kind.LABEL and name not in spec.categorical:
        if name in dict(spec.references):
            raise InputError(f'"{name}" has no levels to choose from. Treat it as a category.')
        low, high, mean = table.extent(name, rows)
        return Feature(name, written, logged=logged, low=low, high=high, typical=mean)
    if logged or name in dict(spec.powers):
        raise InputError(f'"{name}" is a category, so it has no logarithm or power. Remove that.')

    codes, labels = labels_of(table, name)
    counts = np.bincount(codes[rows], minlength=len(labels))
    if (distinct := np.count_nonzero(counts)) > limits.LEVELS:
        raise InputError(
            f'"{name}" has {distinct:,} different labels, and the limit is {limits.LEVELS}. '
            "Leave it out, or group its labels."
        )
    levels = [labels[code] for code in np.flatnonzero(counts)]
    reference = dict(spec.references).get(name, levels[0])
    if reference not in levels:
        raise InputError(
            f'No fitted row has "{reference}" in "{name}". '
            f"Choose the reference from {phrases.quoted(levels)}."
        )
    levels.sort(key=lambda level: level != reference)
    return Feature(name, written, tuple(levels), typical=levels.index(labels[counts.argmax()]))


def labels_of(table: Table, name: str) -> tuple[np.ndarray, list[str]]:
    """Any column as codes (-1 for a gap) into its distinct labels, which are in sorted order."""
    kind = table.kinds[name]
    if kind is Kind.LABEL:
        column = table.frame[name].cat
        return column.codes.to_numpy(), column.categories.tolist()
    codes, distinct = pd.factorize(table.numbers(name), sort=True)
    return codes, [spell(value, kind, digits=15) for value in distinct]


def spell(value: float, kind: Kind, digits: int = 6) -> str:
    """A number, or the date that it stands for."""
    if kind is Kind.DATE:
        moment = np.datetime64(round(value * 86_400), "s")
        return str(moment).replace("T", " ").removesuffix(" 00:00:00")
    return f"{value:.0f}" if value % 1 == 0 and abs(value) < 1e18 else f"{value:.{digits}g}"


def _loose(label: str) -> str:
    return "".join(label.casefold().split())
