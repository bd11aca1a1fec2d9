"""Column names: making them unique, and finding the one that a user means."""

import difflib
import re
import unicodedata
from collections.abc import Sequence

from mlr_app.errors import InputError
from mlr_app.phrases import quote, quoted
from mlr_app.reading.receipt import Receipt
from mlr_app.reading.spelling import INVISIBLE


def fold(name: str) -> str:
    """The name without the differences that people do not see or mean."""
    # NumPy and gnuplot write the header as a comment.
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removeprefix("# ")


def unique_names(header: Sequence[str], receipt: Receipt) -> list[str]:
    cleaned = (unicodedata.normalize("NFC", re.sub(f"[{INVISIBLE}]", "", name)) for name in header)
    written = [re.sub(r"\s*[\r\n]\s*|[\t\xa0]", " ", name).strip() for name in cleaned]
    taken = set(written)
    names: list[str] = []
    for position, name in enumerate(written, start=1):
        chosen = name or f"column {position}"
        if not name or name in names:
            while chosen in taken:
                chosen += f" ({position})"
        if name and chosen != name and len(receipt.notes) < 5:
            receipt.note(f"Column {position} repeats the name {quote(name)}: {quote(chosen)}.")
        taken.add(chosen)
        names.append(chosen)
    return names


def matches(names: Sequence[str], wanted: str) -> list[str]:
    if wanted.strip() in names:
        return [wanted.strip()]
    folded = fold(wanted)
    return [name for name in names if fold(name) == folded]


def markers_by_column(names: Sequence[str], markers: Sequence[str]) -> dict[str, list[str]]:
    """A marker such as "age=99" is for that column alone. Any other is for every column."""
    found: dict[str, list[str]] = {name: [] for name in names}
    for marker in markers:
        column, _, value = marker.rpartition("=")
        named = matches(names, column)
        for name in named or names:
            found[name].append((value if named else marker).strip().lower())
    return found


def find(names: Sequence[str], wanted: str) -> str:
    found = matches(names, wanted)
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(
            f"{quote(wanted)} could be {quoted(found)}. Write the name exactly as in the file."
        )
    if re.fullmatch(r"\d{1,9}", wanted.strip()) and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    folded = {fold(name): name for name in names}
    close = [folded[name] for name in difflib.get_close_matches(fold(wanted), folded)]
    hint = f"Close names: {quoted(close)}" if close else f"The columns are {quoted(names)}"
    raise InputError(f"There is no column {quote(wanted)}. {hint}.")
