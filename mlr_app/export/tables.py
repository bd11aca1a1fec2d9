"""Rows as CSV: the file's own cells, then what the model adds. No cell can become a formula."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlr_app import phrases
from mlr_app.analysis.design.matrix import Part
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.lab.history import history_table
from mlr_app.reading import Table

BLOCK_CELLS = 500_000

_STARTS_FORMULA = r"^[\s\p{Z}]*[-+=@＝＋－＠]"
_SIGNED_NUMBER = r"^\s*[-+][$€£¥]?[\d.,' \p{Zs}]*([eE][-+]?\d+)?\s?[%$€£¥]?\s*$"
_NEEDS_QUOTES = r'[",;\t\r\n]'


def predictions_csv(table: Table, predictions: pd.DataFrame, *, detail: bool) -> bytes:
    """With `detail`, line numbers and the interval for the mean come too."""
    if not detail:
        predictions = predictions.drop(columns=["mean_lower", "mean_upper"])
    return _csv(beside(table.cells(), predictions, numbered=detail))


def residuals_csv(result: Result) -> bytes:
    return _csv(beside(result.design.table.cells(), residual_table(result), numbered=True))


def residual_table(result: Result) -> pd.DataFrame:
    """The fitted and held-out rows, by their line in the file."""
    design = result.design
    training = _residuals(result, design.training)
    if result.is_finished and result.is_least_squares and not result.is_perfect:
        training["standardised_residual"] = result.standardised_residuals
        training["leverage"] = result.leverage
    added = training
    if design.held_out:
        held_out = _residuals(result, design.held_out)
        added = pd.concat([training.assign(part="fitted"), held_out.assign(part="held out")])
    return added.sort_index()


def history_csv(result: Result) -> bytes:
    return _csv(history_table(result))


def csv_header(names: Iterable[str]) -> str:
    return ",".join(_fields(pa.array([*names])).to_pylist())


def table_csv(table: pd.DataFrame) -> bytes:
    """A table of statistics, at full precision, under the headings that pages show."""
    return _csv(table.rename(columns=phrases.HEADINGS))


def beside(own: pd.DataFrame, added: pd.DataFrame, *, numbered: bool) -> pd.DataFrame:
    """A file's own columns, then the added ones, which keep their names if there is a clash."""
    ours = ["line", *added.columns] if numbered else list(added.columns)
    headers = list(own.columns)
    for position, name in enumerate(own.columns):
        if name.lower() in ours:
            while name in headers:
                name += " (in file)"
            headers[position] = name
    joined = pd.concat([own.loc[added.index].set_axis(headers, axis=1), added], axis=1)
    return joined.reset_index(names="line", drop=not numbered)


def _residuals(result: Result, part: Part) -> pd.DataFrame:
    """Fitted values and residuals in the target's own units."""
    with np.errstate(all="ignore"):  # a descent may have diverged
        fitted = result.fitted_on(part)
        columns = {"fitted": fitted, "residual": part.y - fitted}
        if result.design.spec.logs_target:
            columns = {
                "fitted": np.exp(fitted),
                "residual": np.exp(part.y) - np.exp(fitted),
                "log_residual": part.y - fitted,
            }
    return pd.DataFrame(columns, index=part.lines)


def _csv(frame: pd.DataFrame) -> bytes:
    """From Arrow's string functions, as pandas' writer is slow and Arrow's quotes all text."""
    table = pa.Table.from_pandas(frame, preserve_index=False)
    header = csv_header(table.column_names) + "\n"
    blocks = table.to_batches(BLOCK_CELLS // table.num_columns)
    # Excel needs the byte order mark to see that the text is UTF-8.
    with ThreadPoolExecutor(min(pa.cpu_count(), 8)) as pool:
        return b"".join([header.encode("utf-8-sig"), *pool.map(_lines, blocks)])


def _lines(block: Any) -> bytes:
    rows = pc.binary_join_element_wise(*map(_fields, block.columns), ",", null_handling="replace")
    return _joined(pc.binary_join_element_wise(rows, "", "\n"))


def _fields(column: Any) -> Any:
    cells = column.cast(pa.string())
    if pa.types.is_primitive(column.type):
        return cells
    cells = cells.fill_null("")
    if _are_plain_numbers(cells):  # as most columns are, and this is the quickest way to tell
        return cells
    is_formula = pc.and_not(
        pc.match_substring_regex(cells, _STARTS_FORMULA),
        pc.match_substring_regex(cells, _SIGNED_NUMBER),
    )
    cells = pc.if_else(is_formula, pc.binary_join_element_wise("'", cells, ""), cells)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(cells, _NEEDS_QUOTES), quoted, cells)


def _are_plain_numbers(cells: Any) -> bool:
    unsigned = pc.ascii_ltrim(cells, "-")
    return not _joined(unsigned).translate(None, delete=b"0123456789.")


def _joined(cells: Any) -> bytes:
    whole = pa.ListArray.from_arrays([0, len(cells)], cells)
    return bytes(pc.binary_join(whole, "")[0].as_buffer())
