"""What separates the fields of a text: whichever gives the header and the rows one width."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from mlr_app.phrases import quote
from mlr_app.reading.grid import HEAD_RECORDS, Record
from mlr_app.reading.names import fold
from mlr_app.reading.receipt import Receipt
from mlr_app.reading.spelling import DIGIT, VALUES, Look, look

# Ties go to the earliest: commas and spaces also occur inside numbers and labels.
SEPARATORS = {
    "\t": "tabs",
    ";": "semicolons",
    "|": "vertical bars",
    ",": "commas",
    "，": "full-width commas",
    " ": "spaces",
    "  ": "runs of spaces",
}
GAPS = {" ": r"[ \t]+", "  ": r"[ \t]{2,}|\t"}
DECLARED = re.compile(r'(?i)"?sep=([\t!#-/:-@|~^])"?[,;\t ]*')  # a first line that Excel obeys
CELLS_JUDGED = 40  # in each record


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoted_lines: bool = False  # as when a spreadsheet opens a file as one column and saves it

    @property
    def delimiter(self) -> str:
        """What stands between the fields once they are `normalised`."""
        return "\t" if self.separator in (*GAPS, "，") else self.separator

    def normalised(self, text: str) -> bytes:
        """The text as standard CSV, line for line."""
        data = text.encode(errors="replace")
        if self.quoted_lines:
            data = _replace(data, r'(?m)^"|"$', "").replace(b'""', b'"')
        if gap := GAPS.get(self.separator):
            data = _replace(data, r"(?m)^[ \t]+|[ \t]+$", "")
            if b'"' not in data:
                return _replace(data, gap, "\t")
            data = _replace(data, rf'(?m)("[^"\n]*"|[^ \t\n].*?)(?:{gap}|$)', "\\1\t")
            return _replace(data, r"(?m)\t$", "")
        if self.separator == "，":
            return data.replace("，".encode(), b"\t")
        # A quotation mark only opens a field when it comes straight after the separator.
        if b'"' in data and f'{self.separator} "'.encode() in data[: 1 << 16]:
            mark = re.escape(self.separator)
            return _replace(data, rf'("[^"]*")|({mark}) +("[^"]*")', r"\1\2\3")
        return data

    def records(self, lines: list[str], from_line: int = 1) -> list[Record]:
        """The first records that are not blank. Of the comments at the top, only the last."""
        from_line = max(from_line, 2 if lines and DECLARED.fullmatch(lines[0]) else 1)
        text = self.normalised("\n".join([*lines[from_line - 1 :], ""])).decode()
        reader = csv.reader(io.StringIO(text), delimiter=self.delimiter)
        records: list[Record] = []
        line = from_line
        for cells in reader:
            record = Record(line, from_line - 1 + reader.line_num, cells)
            line = record.last_line + 1
            if any(map(str.strip, cells)):
                is_preface = from_line == 1 == len(records) and records[0].is_comment
                records = [record] if is_preface and record.is_comment else [*records, record]
            if len(records) == HEAD_RECORDS:
                break
        return records


def choose_dialect(lines: list[str], expected: Collection[str], receipt: Receipt) -> Dialect:
    options = receipt.given
    lines = lines[: 10 * HEAD_RECORDS]
    top = [line for line in lines if line.strip()]
    are_quoted = all(re.fullmatch(r'"(?=.*[,;\t])(?:[^"]|"")*"', line) for line in top)
    are_quoted = are_quoted and len(top) > 1 != len(expected) and look(top[0][1:-1]) is Look.WORD
    if lines and (declared := DECLARED.fullmatch(lines[0])):
        return Dialect(options.separator or declared[1], are_quoted)
    text = "\n".join(top)
    present = [s for s in SEPARATORS if s in text or (s == " " and "\t" in text)]
    # One that does not occur stands for a table of one column.
    absent = [separator for separator in ",;\t|" if separator not in present][:1]
    splits = {s: Dialect(s, are_quoted).records(lines) for s in present + absent}
    rows = {s: _rows_of_values(records) for s, records in splits.items()}
    fruitful = [s for s in splits if expected or 2 * len(rows[s]) >= max(map(len, rows.values()))]
    structure = {s: _structure(splits[s], rows[s], expected) for s in fruitful}
    tied = [s for s in structure if structure[s] == max(structure.values())]
    tied = [s for s in tied if s not in GAPS or "\t" not in tied]  # a gap may be a tab
    cells = {s: [c.strip() for row in rows[s] for c in row.cells[:CELLS_JUDGED]] for s in tied}
    best = max(tied, key=lambda s: sum(len(cell) for cell in cells[s] if look(cell) in VALUES))
    words = "".join(cell for cell in cells[best] if look(cell) is Look.WORD)
    both = [s for s in tied if s == best or (s in words and s not in GAPS)]
    if len(both) > 1 and options.separator in (None, *both):
        line, ways = rows[best][0].line, " or its ".join(SEPARATORS[s] for s in both)
        answers = {f"Split at {SEPARATORS[s]}": replace(options, separator=s) for s in both}
        receipt.ask(f"Line {line} ({quote(lines[line - 1])}) could split at its {ways}.", answers)
    return Dialect(options.separator or best, are_quoted)


def usual_width(records: list[Record]) -> int:
    """The number of fields in the records that hold the most values."""
    values: Counter[int] = Counter()
    for record in reversed(records):
        cells = islice(filter(None, record.cells), CELLS_JUDGED)
        values[len(record.cells)] += 1 + 100 * sum(look(cell) in VALUES for cell in cells)
    return max(values, key=values.__getitem__, default=1)


def _rows_of_values(records: list[Record]) -> list[Record]:
    width = usual_width(records)
    return [record for record in records if len(record.cells) == width and record.has_values]


def _structure(records: list[Record], rows: list[Record], names: Collection[str]) -> list[float]:
    """How good a table one split makes, with what counts for most first."""
    width = len(rows[0].cells) if rows else usual_width(records)
    is_named = names and any({*map(fold, names)} <= {*map(fold, r.cells)} for r in records[:20])
    above = [len(record.cells) for record in records if rows and record.line < rows[0].line]
    header_width, below = above[-1] if above else width, records[len(above) :]
    below = [r for r in below if any(map(DIGIT.search, r.cells))] or below  # a note has any width
    return [
        2 if is_named else width == len(names),
        # R writes no name for its first column, and some programs end each row with a separator.
        (header_width == width) + (min(header_width, width) > 1),
        width > 1,
        round(5 * sum(len(record.cells) == width for record in below) / max(len(below), 1)),
    ]


def _replace(data: bytes, pattern: str, replacement: str) -> bytes:
    whole = pa.scalar(data, pa.large_binary())
    return bytes(pc.replace_substring_regex(whole, pattern, replacement).as_py())
