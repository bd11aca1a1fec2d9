"""Text to doubles. Arrow does the conversion, which is correctly rounded."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mlr_app.reading.grid import Positions, where
from mlr_app.reading.spelling import CURRENCY, Numeral, parse_number

SAMPLE = 200
ONLY_DECIMAL_POINT = r"\.(?:\d\d?|\d{4,})$|\d{4}\.|^-?0\."
ZERO_MONEY = re.compile(rf"\s*(?:{CURRENCY}\s*-|-\s*{CURRENCY})\s*")  # as accountants write it
MAGNITUDES = {"k": 3, "K": 3, "m": 6, "M": 6, "mn": 6, "MM": 6, "B": 9, "bn": 9}


@dataclass
class Numbers:
    values: NDArray[np.float64]  # NaN where there is no number; 1.200 and 1,200 are both 1.2
    unit: str = ""
    proofs: Counter[str] = field(default_factory=Counter)  # cells that prove each decimal mark
    doubtful: dict[str, Positions] = field(default_factory=dict)  # cells like 1.200, by mark
    bare: Positions = field(default_factory=lambda: np.empty(0, np.intp))  # cells without the unit
    numerals: int = 0  # cells that hold a number, whether or not it could be used

    def use_decimal(self, decimal: str) -> None:
        for mark, rows in self.doubtful.items():
            if mark != decimal:
                self.values[rows] = np.round(self.values[rows] * 1000)


def read_numbers(cells: Any, unit: str | None = None, stored: Any = None) -> Numbers:
    """Read the cells that have the given unit, or else the column's usual one."""
    if stored is None:
        return (not unit and _read_plain(cells)) or _read_by_pattern(cells, unit)
    # What a workbook stores as a number is never in doubt, and is no guide to its text cells.
    rows, texts = where(stored.is_valid()), pc.if_else(stored.is_null(), cells, None)
    numbers = read_numbers(texts, "" if unit is None and 2 * len(rows) > len(cells) else unit)
    numbers.numerals, numbers.bare = numbers.numerals + len(rows), np.union1d(numbers.bare, rows)
    if unit or not numbers.unit or _is_money(numbers.unit):
        numbers.values = np.where(stored.is_valid(), to_doubles(stored), numbers.values)
    return numbers


def _read_plain(cells: Any) -> Numbers | None:
    """The quick way, for numbers just as programs write them, with no doubt about the point."""
    sample = cells[:SAMPLE]
    try:
        sample.cast(pa.float64())
        proofs = pc.sum(pc.match_substring_regex(sample, ONLY_DECIMAL_POINT)).as_py() or 0
        texts = (chunk.buffers()[2] for chunk in cells.chunks)
        if proofs < 5 and any(b"." in text.to_pybytes() for text in texts if text):
            return None
        values = to_doubles(cells)
    except pa.ArrowInvalid:
        return None
    return Numbers(values, proofs=+Counter({".": proofs}), numerals=len(cells) - cells.null_count)


def to_doubles(cells: Any) -> NDArray[np.float64]:
    values: NDArray[np.float64] = cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(np.isinf(values), np.nan, values) if np.isinf(values).any() else values


def _read_by_pattern(cells: Any, wanted: str | None) -> Numbers:
    """A million cells have a few patterns, such as $1,111.11, and one cell speaks for each."""
    cells = cells.combine_chunks()
    pattern_of_row, examples = _patterns(cells)
    if any(re.search("[！-～]", example) for example in examples):  # full-width forms
        cells = pc.utf8_normalize(cells, "NFKC")
        pattern_of_row, examples = _patterns(cells)
    sizes = np.bincount(pattern_of_row, minlength=len(examples))
    numerals = {p: numeral for p, text in enumerate(examples) if (numeral := parse_number(text))}
    exact = {p: numeral for p, numeral in numerals.items() if not numeral.is_bound}
    units = _units(exact, wanted)
    tally: Counter[str] = Counter()
    for p, (unit, _) in units.items():
        tally[unit] += sizes[p] if exact[p].digits != "0" else 0
    ranked = [unit for unit, _ in tally.most_common()] or [""]
    written = next(filter(None, ranked), "")
    usual = wanted if wanted is not None else written if _is_money(written) else ranked[0]

    def rows_of(patterns: list[int]) -> Positions:
        chosen = np.isin(np.arange(len(examples)), patterns)
        return np.flatnonzero(chosen[pattern_of_row] if patterns else [])

    numbers = Numbers(np.full(len(cells), np.nan), usual, numerals=int(sizes[list(numerals)].sum()))
    alike, doubtful, bare, foreign = defaultdict(list), defaultdict(list), [], []
    for p, (unit, exponent) in units.items():
        numeral = exact[p]
        # A bare 5 beside $6 is five dollars, but beside 6k or 6% it could be anything.
        may_be_bare = wanted is not None or _is_money(usual)
        is_usual = _singular(unit) == _singular(usual) or (not usual and _is_money(unit))
        if not is_usual and (unit or not may_be_bare):
            foreign.append(p)
        elif numeral.is_doubtful:
            doubtful[numeral.mark].append(p)
        elif numeral.mark:  # with a thousands mark as well, it is twice as unlikely to be a slip
            numbers.proofs[numeral.mark] += len(re.findall("[.,]", numeral.digits)) * sizes[p]
        if usual and not unit:
            bare.append(p)
        alike[numeral.start, numeral.tail, numeral.mark or ".", exponent].append(p)

    for (start, tail, mark, exponent), patterns in alike.items():
        rows = rows_of(patterns)
        digits = cells if len(rows) == len(cells) else cells.take(rows)
        if start or tail:
            digits = pc.binary_slice(digits.view("binary"), start, -tail or 1000).view("string")
        written = "".join(exact[p].digits for p in patterns)
        for sign in set(re.findall(rf"[^-+\deE{mark}]", written)):  # thousands marks
            digits = pc.replace_substring(digits, sign, "")
        digits = _translated(digits, b",", b".") if mark == "," else digits
        digits = pc.binary_join_element_wise(digits, f"e{exponent}", "") if exponent else digits
        numbers.values[rows] = to_doubles(digits)
    numbers.values[rows_of([p for p in exact if exact[p].is_negative])] *= -1
    numbers.values[rows_of([p for p, x in enumerate(examples) if ZERO_MONEY.fullmatch(x)])] = 0
    rows = rows_of(foreign)  # but zero is the same in any unit, and is often typed without one
    numbers.values[rows[numbers.values[rows] != 0]] = np.nan
    for mark, patterns in doubtful.items():
        rows = rows_of(patterns)
        size = np.abs(numbers.values[rows])
        numbers.proofs += {mark: int(np.count_nonzero((size > 0) & (size < 1)))}  # as 0.125 does
        if (size >= 1).any():
            numbers.doubtful[mark] = rows[size >= 1]
    numbers.bare = rows_of(bare)
    return numbers


def _patterns(cells: Any) -> tuple[NDArray[np.int32], list[str]]:
    """Group the cells that differ only in their digits. Return an example of each group."""
    patterns = _translated(cells, b"0123456789", b"1111111111").dictionary_encode("encode")
    pattern_of_row = patterns.indices.to_numpy()
    rows = np.empty(len(patterns.dictionary), np.intp)
    rows[pattern_of_row] = np.arange(len(cells))
    return pattern_of_row, cells.take(rows).fill_null("").to_pylist()


def _translated(cells: Any, old: bytes, new: bytes) -> Any:
    """Swap characters in all the cells' text at once, which is far quicker than cell by cell."""
    valid, offsets, text = cells.buffers()
    swapped = pa.py_buffer(bytes(text or b"").translate(bytes.maketrans(old, new)))
    return pa.StringArray.from_buffers(len(cells), offsets, swapped, valid, offset=cells.offset)


def _units(numerals: dict[int, Numeral], wanted: str | None) -> dict[int, tuple[str, int]]:
    """Each numeral's unit and power of ten. $850K and $1.2M are both in dollars."""
    plain = {p: n for p, n in numerals.items() if "e" not in n.digits.lower()}
    may_scale = (p for p, n in plain.items() if n.prefix or n.suffix in ("k", "K", "M", "B"))
    powers = {p: MAGNITUDES.get(plain[p].suffix, 0) for p in may_scale}
    # One magnitude throughout is a unit like any other: K may be kelvins.
    scales = len({*powers.values()}) > 1 if wanted is None else not wanted.endswith((*MAGNITUDES,))
    scaled = {p: (plain[p].prefix, power) for p, power in powers.items() if power and scales}
    return {p: scaled.get(p, (n.prefix + n.suffix, 0)) for p, n in numerals.items()}


def _is_money(unit: str) -> bool:
    return bool(re.fullmatch(CURRENCY, unit))


def _singular(unit: str) -> str:
    """In a short unit, case and an s may matter: mW and MW, m and ms."""
    unit = unit.replace(".", "").replace(" ", "")
    return unit.lower().removesuffix("s") if len(unit) > 2 or unit[:1] in "kK" else unit
