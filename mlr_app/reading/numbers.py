"""Text to doubles. Arrow does the conversion, which is correctly rounded."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mlr_app.reading.grid import Positions, where
from mlr_app.reading.spelling import INVISIBLE, NUMBER, STYLES, ZERO_MONEY

SAMPLE = 200
BARE = r"^[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?$"
EITHER_MARK = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"  # 1.200 is 1.2, or twelve hundred


@dataclass
class Numbers:
    values: NDArray[np.float64]  # NaN where there is no number; 1.200 and 1,200 are both 1.2
    marks: set[str] = field(default_factory=set)  # decimal marks that some cell proves
    doubtful: dict[str, Positions] = field(default_factory=dict)  # cells like 1.200, by mark
    unit: str = ""
    other_units: list[str] = field(default_factory=list)  # cells with these are not read

    def settle(self, decimal: str) -> None:
        for mark, rows in self.doubtful.items():
            if mark != decimal:
                self.values[rows] = np.round(self.values[rows] * 1000)


def read_numbers(cells: Any) -> Numbers:
    return _read_plain(cells) or _read_bare(cells) or _read_dressed(cells)


def _read_plain(cells: Any) -> Numbers | None:
    """The quickest way, for numbers just as programs write them."""
    if _cast(cells[:SAMPLE]) is None or (values := _cast(cells)) is None:
        return None
    has_point = any(b"." in text for text in _bytes_of(cells))
    return _with_marks(values, cells, ["."] * has_point)


def _read_bare(cells: Any) -> Numbers | None:
    """For when every cell is a bare number or has no digit at all."""
    signs = {sign for text in _bytes_of(cells) for sign in " .," if sign.encode() in text}
    cells = pc.ascii_trim_whitespace(cells) if " " in signs else cells
    pointed = pc.replace_substring(cells, ",", ".") if "," in signs else cells
    values = _cast(pointed)
    if values is None:
        values = _cast(pa.chunked_array(map(_empty_as_null, pointed.chunks)))
    if values is None:
        bare = pc.match_substring_regex(pointed, BARE)
        if pc.any(pc.match_substring_regex(cells.filter(pc.invert(bare)), r"\pN")).as_py():
            return None
        cells = pc.if_else(bare, cells, None)
        values = _cast(pc.if_else(bare, pointed, None))
    assert values is not None
    return _with_marks(values, cells, [mark for mark in ".," if mark in signs])


def _with_marks(values: NDArray[np.float64], cells: Any, marks: list[str]) -> Numbers:
    numbers = Numbers(values)
    if len(marks) == 1:
        _find_marks(numbers, cells[:SAMPLE], marks)
    if numbers.marks:
        numbers.doubtful.clear()
    else:
        _find_marks(numbers, cells, marks)
    return numbers


def _bytes_of(cells: Any) -> Iterator[bytes]:
    """A column's text in a few pieces, which are far quicker to search than its cells."""
    buffers = (chunk.buffers()[2] for chunk in cells.chunks)
    return (buffer.to_pybytes() for buffer in buffers if buffer)


def _cast(cells: Any) -> NDArray[np.float64] | None:
    try:
        doubles = cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    values: NDArray[np.float64] = np.require(doubles.to_numpy(), requirements="W")
    values[np.isinf(values)] = np.nan
    return values


def _empty_as_null(chunk: Any) -> Any:
    filled = pc.cast(pc.binary_length(chunk), pa.bool_())
    if chunk.offset:
        return pc.if_else(filled, chunk, None)
    # The same, without copying the text.
    return pa.Array.from_buffers(
        chunk.type, len(chunk), [filled.buffers()[1], *chunk.buffers()[1:]]
    )


def _find_marks(numbers: Numbers, digits: Any, marks: list[str]) -> None:
    for mark in marks:
        marked = pc.match_substring(digits, mark)
        either = pc.match_substring_regex(digits, EITHER_MARK)
        if (rows := where(pc.and_(marked, either))).size:
            numbers.doubtful[mark] = rows
        if pc.any(pc.and_not(marked, either)).as_py():
            numbers.marks.add(mark)


def _read_dressed(cells: Any) -> Numbers:
    """Read numbers with units, currency signs or thousands marks, and leave out the words."""
    digits, units = _undress(cells)
    is_zero = pc.equal(digits, "0")  # the same in any unit, and often typed without one
    unit, others, agrees = _usual_unit(pc.if_else(is_zero, None, units))
    digits = pc.if_else(pc.or_(agrees, is_zero), digits, None)
    point, comma = (pc.match_substring_regex(digits, STYLES[mark]) for mark in ".,")
    only_point, only_comma = pc.and_not(point, comma), pc.and_not(comma, point)
    thousands_removed = pc.case_when(
        pc.make_struct(only_point, only_comma, point, field_names=["point", "comma", "both"]),
        pc.replace_substring(digits, ",", ""),
        pc.replace_substring(digits, ".", ""),
        digits,
    )
    bare = pc.replace_substring_regex(thousands_removed, "[ '’]", "")
    values = _cast(pc.replace_substring(bare, ",", "."))
    assert values is not None
    numbers = Numbers(values, unit=unit, other_units=others)
    _find_marks(numbers, pc.if_else(pc.and_(point, comma), digits, None), [".", ","])
    proofs = {".": only_point, ",": only_comma}
    numbers.marks = {mark for mark, proof in proofs.items() if pc.any(proof).as_py()}
    return numbers


def _undress(cells: Any) -> tuple[Any, Any]:
    """Split each cell into signed digits and its unit. Both are null if it is not a number."""
    if not pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        # Normalising would turn 10² into 102.
        powers = pc.replace_substring_regex(cells, "([0-9])[¹²³⁰-⁹]", r"\1^")
        cells = pc.utf8_normalize(pc.replace_substring_regex(powers, INVISIBLE, ""), "NFKC")
    # Spreadsheets write zero as "$ -" in their format for accounts.
    cells = pc.utf8_trim_whitespace(cells)
    parts = pc.extract_regex(pc.replace_substring_regex(cells, ZERO_MONEY, "0"), NUMBER)

    def part(*names: str) -> Any:
        return pc.binary_join_element_wise(*(pc.struct_field(parts, n) for n in names), "")

    signs = part("open", "sign", "inner", "minus", "close")
    negative = pc.is_in(signs, pa.array(["-", "−", "–", "()"]))
    readable = pc.or_(negative, pc.is_in(signs, pa.array(["", "+"])))
    sign = pc.if_else(readable, pc.if_else(negative, "-", ""), None)
    return pc.binary_join_element_wise(sign, part("digits"), ""), part("prefix", "suffix")


def _usual_unit(units: Any) -> tuple[str, list[str], Any]:
    """The column's unit, the units that conflict with it, and which cells agree with it."""
    tally = pc.value_counts(pc.drop_null(units))
    order = pc.array_sort_indices(tally.field("counts"), order="descending")
    seen: list[str] = tally.field("values").take(order[:50]).to_pylist() or [""]
    unit = next(filter(None, seen), "")
    is_money = bool(pc.match_substring_regex(unit, r"^[A-Z]{0,2}\p{Sc}$").as_py())
    # A bare 5 beside $6 is five dollars, but beside 6k or 6% it could be anything.
    unit = unit if is_money else seen[0]
    same = [other for other in seen if _singular(other) == _singular(unit)] + [""] * is_money
    others = [other for other in seen if other and other not in same]
    return unit, others, pc.is_in(units, pa.array(same))


def _singular(unit: str) -> str:
    unit = unit.removesuffix(".")
    return unit.lower().removesuffix("s") if len(unit) > 2 or unit.lower() in ("kg", "lb") else unit


def are_codes(cells: Any, values: NDArray[np.float64]) -> bool:
    """Whether the digits are padded with zeros, as postcodes and product numbers are."""
    sample = [cell for cell in map(str.strip, cells[:SAMPLE].to_pylist()) if cell[:1].isdigit()]
    # Shorter ones are months, hours and bearings.
    if not sample or not all(cell.isdigit() and len(cell) > 3 for cell in sample):
        return False
    if len({len(cell) for cell in sample}) > 1:
        return sum(cell[0] == "0" for cell in sample) > len(sample) / 2
    written = pc.utf8_trim_whitespace(cells.filter(~np.isnan(values)))
    is_code = pc.match_substring_regex(written, f"^[0-9]{{{len(sample[0])}}}$")
    return bool(pc.any(pc.starts_with(written, "0")).as_py() and pc.all(is_code).as_py())
