"""The first records of a text, and the separator that makes the best table of them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from mlr_app.errors import InputError
from mlr_app.reading.names import fold
from mlr_app.reading.spelling import VALUES, Look, look

# Ties go to the earliest: commas and spaces also occur inside numbers and labels.
SEPARATORS = {
    "\t": "tabs",
    ";": "semicolons",
    "|": "vertical bars",
    ",": "commas",
    " ": "spaces",
    "  ": "runs of spaces",
}
GAPS = {" ": r"[ \t]+", "  ": r"[ \t]{2,}|\t"}
HEAD_RECORDS = 120
HEAD_BYTES = 1 << 19
LINE_BYTES = 1 << 22
LINE_END = re.compile(rb"\r\n?|\n")
CELLS_JUDGED = 40  # in each record, when comparing separators

csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Record:
    line: int
    last_line: int
    cells: list[str]

    @cached_property
    def looks(self) -> list[Look]:
        return [look(cell) for cell in self.cells]

    @cached_property
    def filled(self) -> list[int]:
        return [position for position, cell in enumerate(self.cells) if cell.strip()]


def end_of_line(text: bytes, line: int) -> int:
    """The number of bytes in the lines up to this one."""
    if line == 0:
        return 0
    line_end = next(islice(LINE_END.finditer(text), min(line - 1, len(text)), None), None)
    return line_end.end() if line_end else len(text)


def top_lines(text: bytes, lines: int = 0) -> bytes:
    """Whole lines from the top: enough to judge by, after the first `lines` of them."""
    end = end_of_line(text, lines)
    following = LINE_END.search(text, end + HEAD_BYTES, end + LINE_BYTES)
    if not following and len(text) > end + LINE_BYTES:
        raise InputError("The file has a line of several megabytes. Put each row on its own line.")
    return text[: following.end()] if following else text


def is_comment(text: str) -> bool:
    return text == "#" or text.startswith(("# ", "##", "#\t"))


def head_records(text: bytes, delimiter: str, from_line: int = 0) -> list[Record]:
    """The records at the top that are not blank."""
    reader = csv.reader(io.StringIO(top_lines(text, from_line).decode(), ""), delimiter=delimiter)
    records: list[Record] = []
    line = 1
    for cells in reader:
        if any(map(str.strip, cells)) and line >= from_line:
            # Of the comments at the top, only the last may be the header.
            if (
                not from_line
                and is_comment(cells[0])
                and len(records) == 1
                and is_comment(records[0].cells[0])
            ):
                records.clear()
            records.append(Record(line, reader.line_num, cells))
        if len(records) == HEAD_RECORDS:
            break
        line = reader.line_num + 1
    return records


def usual_width(records: list[Record]) -> int:
    """The commonest number of fields. Titles and notes have one, so that counts for less."""
    widths = Counter(len(record.cells) for record in reversed(records))
    lone_values = sum(len(r.cells) == 1 and r.looks[0] in VALUES for r in records)
    return max(widths, key=lambda width: widths[width] if width > 1 else lone_values)


def declared_separator(text: bytes) -> str | None:
    """The separator in a first line such as `sep=;`, which Excel reads."""
    declared = re.match(rb'"?sep=([\t!#-/:-@|~^])"?[,;\t ]*[\r\n]', text, re.IGNORECASE)
    return declared[1].decode() if declared else None


def repaired(text: bytes) -> bytes:
    """Mend two accidents that would leave all the cells of each row in one column."""
    lines = [line.decode() for line in top_lines(text).splitlines()[:HEAD_RECORDS] if line]
    # Typed on an East Asian keyboard.
    if all("，" in line and not re.search("[,;\t]", line) for line in lines):
        return text.replace("，".encode(), b",")
    # Opened in a spreadsheet as one column, and saved again with each row in quotes.
    wrapped = (re.fullmatch(r'"(?=.*[,;\t])(?:[^"]|"")*"', line) for line in lines)
    if len(lines) > 1 and all(wrapped) and look(lines[0][1:-1]) is Look.WORD:
        return _replace(unix_lines(text), r'(?m)^"|"$', "").replace(b'""', b'"')
    return text


def choose_separator(text: bytes, expected: Collection[str]) -> str:
    lines = top_lines(text).splitlines(keepends=True)
    top = b"".join([line for line in lines if not is_comment(line.decode())][: 2 * HEAD_RECORDS])
    present = [s for s in SEPARATORS if re.search(GAPS.get(s, re.escape(s)).encode(), top)]
    # One that does not occur stands for a table of one column.
    absent = [separator for separator in ",;\t|" if separator not in present][:1]
    return max(
        present + absent,
        key=lambda separator: (
            _score(head_records(*delimited(top, separator)), expected) - 0.25 * (separator in GAPS)
        ),
    )


def _score(records: list[Record], expected: Collection[str]) -> float:
    """Higher when more records have the same width, and more of their cells are values."""
    if not records:
        return 0.0
    width = usual_width(records)
    rows = [record.cells for record in records if len(record.cells) == width]
    looks = [look(cell) for row in rows[-20:] for cell in row[:CELLS_JUDGED] if cell.strip()]
    values = sum(seen is not Look.WORD for seen in looks) / max(len(looks), 1)
    regular = len(rows) / len(records)
    score = 2 * regular + values - 1 if width > 1 else 2 * regular * values - 0.3
    if expected:
        names = {fold(name) for name in expected}
        headers = [record.cells for record in records[:20] if len(record.cells) >= width - 1]
        if any(names <= set(map(fold, cells)) and len(cells) > (width == 2) for cells in headers):
            score += 2
        elif width == len(names):
            score += 0.5
        elif not values:
            score = 0
    return score


def delimited(text: bytes, separator: str) -> tuple[bytes, str]:
    """Rewrite the text, line for line, so that one character alone stands between fields."""
    if separator in GAPS:
        text = _replace(unix_lines(text).removesuffix(b"\n") + b"\n", r"(?m)^[ \t]+|[ \t]+$", "")
        if b'"' not in text:
            return _replace(text, GAPS[separator], "\t"), "\t"
        field = rf'(?m)("[^"\n]*"|[^ \t\n].*?)(?:{GAPS[separator]}|$)'
        return _replace(_replace(text, field, "\\1\t"), r"(?m)\t$", ""), "\t"
    # A quotation mark only opens a field when it comes straight after the separator.
    if f'{separator} "'.encode() in text[:HEAD_BYTES]:
        mark = re.escape(separator)
        text = _replace(text, rf'("[^"]*")|({mark}) +("[^"]*")', r"\1\2\3")
    return text, separator


def unix_lines(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def _replace(text: bytes, pattern: str, replacement: str) -> bytes:
    whole = pa.scalar(text, pa.large_binary())
    return bytes(pc.replace_substring_regex(whole, pattern, replacement).as_py())
