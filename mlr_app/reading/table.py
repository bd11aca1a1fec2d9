"""A table of typed columns."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlr_app.errors import InputError
from mlr_app.memo import lazy
from mlr_app.phrases import quoted
from mlr_app.reading import names
from mlr_app.reading.options import ColumnFormat, Kind
from mlr_app.reading.receipt import Receipt

ALL_ROWS = slice(None)


class Extent(NamedTuple):
    low: float
    high: float
    mean: float

    @classmethod
    def of(cls, values: NDArray[np.float64]) -> "Extent":
        return cls(float(values.min()), float(values.max()), float(values.mean()))


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame  # indexed by each row's line in the file
    formats: dict[str, ColumnFormat]
    receipt: Receipt
    _read_cells: Callable[[], pd.DataFrame] = field(repr=False)
    row_faults: dict[int, str]  # why a row to be scored could not be read, by line
    cell_faults: dict[str, dict[int, str]]  # and why a cell could not, by column and line
    _arrays: dict[str, np.ndarray] = field(default_factory=dict, init=False, repr=False)
    _extents: dict[str, Extent] = field(default_factory=dict, init=False, repr=False)

    @lazy
    def kinds(self) -> dict[str, Kind]:
        return {name: written.kind for name, written in self.formats.items()}

    def find(self, name_or_position: str) -> str:
        """The column with this name (outer spaces and case aside), or else at this position."""
        return names.find(list(self.kinds), name_or_position)

    def numbers(self, name: str) -> NDArray[np.float64]:
        """A column as doubles, with NaN for gaps. Dates are days since 1970-01-01."""
        if self.kinds[name] is Kind.LABEL:
            raise InputError(f'"{name}" holds labels, not numbers. Choose another column.')
        if name not in self._arrays:  # pandas takes longer to find a column than NumPy to sum it
            self._arrays[name] = self.frame[name].to_numpy()
        values = self._arrays[name]
        if self.kinds[name] is Kind.DATE:
            values = (values - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
        return np.asarray(values, dtype=np.float64)

    def extent(self, name: str, rows: NDArray[np.intp] | slice = ALL_ROWS) -> Extent:
        """Of a column's `numbers`, and NaN if they have a gap. That of all rows is remembered."""
        if rows is not ALL_ROWS:
            return Extent.of(self.numbers(name)[rows])
        if name not in self._extents:
            self._extents[name] = Extent.of(self.numbers(name))
        return self._extents[name]

    def unit_notes(self, columns: Iterable[str]) -> list[str]:
        """One note for all of these columns that were written with a unit, if any were."""
        by_unit = defaultdict(list)
        for name in columns:
            if unit := self.formats[name].unit:
                by_unit[unit].append(name)
        said = (f'without the "{unit}" in {quoted(each, 3)}' for unit, each in by_unit.items())
        return [f"Numbers are read {'; '.join(said)}."] if by_unit else []

    def on_clock(self, name: str) -> "Table":
        """A table that has this column as its clocks showed it, where `frame` has it in UTC."""
        offsets = self.receipt.utc_offsets.get(name)
        if offsets is None or self.kinds[name] is not Kind.DATE:
            return self
        times = self.frame[name] + offsets.reindex(self.frame.index)
        receipt = replace(self.receipt, utc_offsets={})
        return replace(self, frame=times.to_frame(name), receipt=receipt)

    def cells(self) -> pd.DataFrame:
        """The same rows and columns, as the text that was in the file."""
        return self._read_cells()
