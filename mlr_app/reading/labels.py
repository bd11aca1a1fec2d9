"""Text to categories."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlr_app.reading.grid import where

Groups = tuple[tuple[str, ...], ...]
COMPARED_LABELS = 10_000  # a column with more holds names or free text
GROUPS_LISTED = 50


def read_labels(cells: Any, gaps: Collection[str], merge: bool) -> tuple[pd.Categorical, Groups]:
    """Return the labels, and the groups of them that differ only in case or spacing."""
    if len(pc.unique(cells[: 2 * COMPARED_LABELS])) > COMPARED_LABELS:
        written, rows = cells.combine_chunks(), np.arange(len(cells))  # too few repeats to gain
    else:
        encoded = cells.dictionary_encode().combine_chunks()
        written, rows = encoded.dictionary, encoded.indices.to_numpy()
    labels = pc.utf8_trim_whitespace(written)
    if not pc.all(pc.string_is_ascii(labels), min_count=0).as_py():
        labels = pc.replace_substring(pc.utf8_normalize(labels, "NFC"), "\xa0", " ")
    labels = pc.if_else(pc.is_in(pc.utf8_lower(labels), pa.array(["", *gaps])), None, labels)
    similar: list[tuple[str, ...]] = []
    if merge or len(labels) <= COMPARED_LABELS:
        similar = _similar(labels, np.bincount(rows, minlength=len(labels)))
    if merge and similar:
        commonest = {label: group[0] for group in similar for label in group}
        labels = pa.array([commonest.get(x, x) for x in labels.to_pylist()], pa.string())
        similar = []
    ranks = pc.rank(labels, tiebreaker="dense").to_numpy().astype(np.int32) - 1
    present = where(labels.is_valid())
    examples = np.empty(ranks[present].max(initial=-1) + 1, np.intp)
    examples[ranks[present]] = present
    ranks[where(labels.is_null())] = -1
    categories = pd.Index(labels.take(examples), dtype="str")
    values = pd.Categorical.from_codes(ranks[rows], categories=categories, validate=False)
    return values, tuple(similar[:GROUPS_LISTED])


def _similar(labels: Any, counts: Any) -> list[tuple[str, ...]]:
    keys = pc.replace_substring_regex(
        pc.utf8_lower(pc.utf8_normalize(labels, "NFKC")), r"[\s'’]", ""
    )
    if pc.count_distinct(keys).as_py() == pc.count_distinct(labels).as_py():
        return []
    spellings = pd.DataFrame({"key": keys.to_pandas(), "label": labels.to_pandas(), "n": counts})
    totals = spellings.groupby(["key", "label"], as_index=False).sum()
    clashing = totals[totals.duplicated("key", keep=False)]
    ranked = clashing.sort_values("n", ascending=False, kind="stable")
    return list(ranked.groupby("key")["label"].agg(tuple))
