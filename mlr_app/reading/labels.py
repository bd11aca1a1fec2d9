"""Text to categories."""

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlr_app import limits
from mlr_app.phrases import listing, quote, quoted
from mlr_app.reading.columns import Column
from mlr_app.reading.grid import where
from mlr_app.reading.spelling import INVISIBLE, SPREADSHEET_ERROR, is_gap

COMPARED_LABELS = 4 * limits.LEVELS  # a column with more holds names or free text
# A sign that changes the meaning stays: A- and A, 1.5 and 15.
PUNCTUATION = re.compile(r"[\s'’\"]|(?<=[^\W\d])[.,!]|(?<=[^\W\d])[-_](?=\w)|(?<=\d)\.$")


def read_labels(column: Column) -> None:
    """Give the column its values, and its format the spellings that were joined."""
    cells = column.cells
    if len(pc.unique(cells[:20_000])) > 10_000:
        labels, rows = cells.combine_chunks(), np.arange(len(cells))  # too few repeats to gain
    else:
        encoded = cells.dictionary_encode("encode").combine_chunks()
        labels, rows = encoded.dictionary, encoded.indices.to_numpy()
    if not pc.all(pc.string_is_ascii(labels), min_count=0).as_py():
        labels = pc.replace_substring_regex(pc.utf8_normalize(labels, "NFC"), f"[{INVISIBLE}]", "")
        labels = pc.replace_substring(labels, "\xa0", " ")
    labels = pc.utf8_trim_whitespace(labels)
    gaps = "|".join([SPREADSHEET_ERROR, *(f"(?i:{re.escape(m)})" for m in column.markers), ""])
    labels = pc.if_else(pc.match_substring_regex(labels, f"^(?:{gaps})$"), None, labels)

    spellings = dict(column.fitted.spellings) if column.fitted else {}
    merge = column.name in column.receipt.given.merge_labels
    if merge or (not column.fitted and len(labels) <= COMPARED_LABELS):
        counts: Counter[str] = Counter()
        for label, rows_with in zip(labels.to_pylist(), np.bincount(rows).tolist(), strict=True):
            counts.update({label: rows_with} if label else {})
        spellings |= _usual_spellings(column, counts, merge)
        if words := [label for label in counts if is_gap(label) or label == "None"]:
            markers = [f"{column.name}={word}" for word in words]
            options = column.receipt.given.moving(markers, "not_missing", "missing")
            column.offer(f"has {quoted(words, 3)} among its labels.", "Make them gaps", options)
    if spellings:
        labels = pa.array([spellings.get(x, x) for x in labels.to_pylist()], pa.string())
    column.format = replace(column.format, spellings=tuple(spellings.items()))
    column.values = _categorical(labels, rows)


def _categorical(labels: Any, rows: Any) -> pd.Categorical:
    """With the categories in order."""
    ranks = pc.rank(labels, tiebreaker="dense").to_numpy().astype(np.int32) - 1
    present = where(labels.is_valid())
    examples = np.empty(ranks[present].max(initial=-1) + 1, np.intp)
    examples[ranks[present]] = present
    ranks[where(labels.is_null())] = -1
    categories = pd.Index(labels.take(examples), dtype="str")
    return pd.Categorical.from_codes(ranks[rows], categories=categories, validate=False)


def _usual_spellings(column: Column, counts: Counter[str], merge: bool) -> dict[str, str]:
    """A label typed once or twice in another way joins its usual spelling, if it has just one."""
    groups = defaultdict(list)
    for label, _ in counts.most_common():
        groups[PUNCTUATION.sub("", unicodedata.normalize("NFKC", label).casefold())].append(label)
    joined: dict[str, str] = {}
    apart = []
    for usual, *others in (group for group in groups.values() if len(group) > 1):
        # Where all the labels differ only so, as AA, Aa and aa do, the difference is the point.
        are_slips = len(groups) > 1 and counts[others[0]] <= 2 and counts[usual] > counts[others[0]]
        if merge or are_slips:
            joined |= dict.fromkeys(others, usual)
        else:
            apart.append([usual, *others])
    if joined:
        pairs = (f"{quote(variant)} as {quote(usual)}" for variant, usual in joined.items())
        column.note(f"has labels typed in another way. Read {listing(pairs, 3)}.")
    if apart:
        text = f"has labels that differ only in case or punctuation, such as {quoted(apart[0], 3)}."
        options = column.receipt.given
        merged = replace(options, merge_labels=(*options.merge_labels, column.name))
        column.offer(text, "Merge them", merged)
    return joined
