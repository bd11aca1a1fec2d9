"""Tables whose columns come with types: DataFrames, and Parquet, Stata and SPSS files."""

import io
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mlr_app.errors import InputError
from mlr_app.reading.grid import Grid
from mlr_app.reading.header import check_width
from mlr_app.reading.names import unique_names
from mlr_app.reading.receipt import Receipt
from mlr_app.reading.source import ReadRequest, Source, check_size, refusing_damage, run_script


def read_frame(source: Source, request: ReadRequest) -> pd.DataFrame:
    with refusing_damage(f"{source.format} data"):
        if source.format == "Stata":
            return pd.read_stata(source.file)
        import pyarrow.parquet

        content = source.file
        if source.format == "SPSS":
            content = io.BytesIO(run_script("spss_cells.py", source, str(source.limit)))
        file = pyarrow.parquet.ParquetFile(content, pre_buffer=False)
        header, about = file.schema_arrow.names, file.metadata
        kept = [header[position] for position in request.needed(header, source.size)]
        unpacked = sum(about.row_group(g).total_byte_size for g in range(about.num_row_groups))
        # Repeats take almost no room in Parquet, so a cell counts for as much as in a CSV.
        size = max(unpacked // len(header), 2 * about.num_rows) * len(kept)
        check_size(size, source.limit, "Unpacked, the file is")
        table = file.read(kept)
        table.validate(full=True)
        frame: pd.DataFrame = table.to_pandas(split_blocks=True, self_destruct=True)
        return frame.reset_index([name for name in frame.index.names if name is not None])


def grid_of(frame: pd.DataFrame, receipt: Receipt) -> Grid:
    check_width(frame.shape[1])
    if frame.empty:
        raise InputError("The table has no rows of data. Choose one with rows and columns.")
    parts = (name if isinstance(name, tuple) else (name,) for name in frame.columns)
    header = unique_names([" ".join(map(str, part)) for part in parts], receipt)
    columns = {name: _to_arrow(frame.iloc[:, p], name, receipt) for p, name in enumerate(header)}
    lines = np.arange(1, len(frame) + 1)
    return Grid(pa.table(columns), lines, lines)


def _to_arrow(column: "pd.Series[Any]", name: str, receipt: Receipt) -> pa.Array:
    """Doubles, timestamps, labels (a dictionary), or else text that is yet to be typed."""
    column = column.infer_objects()
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if column.dtype.kind == "m":
        receipt.note("holds durations, which are read as seconds.", name)
        column = column.dt.total_seconds()
    if column.dtype.kind in "iuf" or pd.api.types.infer_dtype(column) == "decimal":
        return pa.array(column.to_numpy(np.float64, na_value=np.nan))
    if column.dtype.kind == "M":
        column = pd.to_datetime(column)  # Arrow's days become moments, which may have a zone
        utc = pd.to_datetime(column, utc=True).dt.tz_localize(None)
        if column.dt.tz is not None:
            offsets = column.dt.tz_localize(None).array - utc.array
            receipt.utc_offsets[name] = pd.Series(offsets, pd.RangeIndex(1, len(column) + 1))
        return pa.array(utc.to_numpy().astype("datetime64[us]"))
    written = column.map(str, na_action="ignore") if column.dtype == object else column
    text = pa.array(written.astype("str")).cast(pa.string())
    # Stata may name only some values of a measurement, such as 99 for "refused".
    is_categorical = isinstance(column.dtype, pd.CategoricalDtype)
    if is_categorical and not column.cat.categories.inferred_type.startswith("mixed"):
        return text.dictionary_encode()
    return text
