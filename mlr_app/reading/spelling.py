"""How one cell writes a number, a date or a gap."""

import re
import unicodedata
from enum import IntEnum, auto
from typing import NamedTuple

import pyarrow.csv

INVISIBLE = "\u200b\u200e\u200f\u202a-\u202e\ufeff"  # left by copying from web pages
SPREADSHEET_ERROR = r"#(?:N/?[AV]|[A-ZÄÖÜ/0¡¿]{3,}[!?])"
_GAP_SIGN = re.compile(rf"[-–—?.*:_/{INVISIBLE}]*|{SPREADSHEET_ERROR}")
_NULLS = {*map(str.lower, pyarrow.csv.ConvertOptions().null_values), "nat"}

_SPACE = rf"[\s{INVISIBLE}]*"
# Any one letter beyond ASCII counts too: read in another code page, £ is Ł.
CURRENCY = r"(?:[A-Z]{0,2}[$¢£¥₠-₿]|[Ā-๛]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|R[sp]\.?|RM|kr\.?)"
_UNIT = r"(?:[A-Za-z$%/]|[^\x00-\x7f\s¹²³¼-¾\u2000-\u202f⁰-⁹−\ufeff]){1,12}[23²³.]?"
_NUMBER = re.compile(
    rf"{_SPACE}(?P<bound>[<>≤≥~≈]=?)?\s?(?P<open>\()?(?P<sign>[-+−–])?\s?"
    rf"(?P<prefix>{CURRENCY}|[A-Z]{{3}}(?= [0-9., ]+[.,][0-9][0-9]$))?\s*(?P<inner>[-(−])?"
    r"(?P<digits>(?:[0-9]+(?:[.,][0-9]+|[\s'’][0-9]{2,3})*\.?|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?)"
    rf"(?P<minus>-)?\s?(?P<suffix>{_UNIT}(?: ?{_UNIT})??)?(?P<close>\))?(?P<more>[+*])?{_SPACE}"
)


def _digits(decimal: str, thousands: str) -> re.Pattern[str]:
    # Groups of two before the last three are the Indian style: 12,34,567.
    grouped = rf"\d{{1,3}}(?:[{thousands}\s'’]\d{{2,3}})*[{thousands}\s'’]\d{{3}}"
    return re.compile(rf"(?:(?:\d+|{grouped})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE].*)?")


_DIGITS = {".": _digits(".", ","), ",": _digits(",", ".")}  # by decimal mark
_PLAINEST, DIGIT = re.compile(r"-?[0-9]{1,30}(?:\.[0-9]{1,30})?"), re.compile(r"\d")

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]{0,6}\.?"
_DAY, _YEAR = r"[0-9]{1,2}(?:st|nd|rd|th|\.)?", r"(?:[0-9]{4}|[0-9]{2})"
_CLOCK = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?|[0-9]{6}|[0-9]{4}"
DATE = (  # Arrow reads this pattern too
    r"^(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?(?P<date>"
    r"[0-9]{4}[-/.年] ?[0-9]{1,2}[-/.月] ?[0-9]{1,2}[日.]?"
    rf"|[0-9]{{1,2}}[-/.] ?[0-9]{{1,2}}[-/.] ?{_YEAR}"
    rf"|(?:{_DAY}[-/ ]?{_MONTH}|{_MONTH}[-/ ]{_DAY}),?[-/ ]?{_YEAR}"
    rf"|[0-9]{{4}}(?:[-/M]?[0-9]{{2}}|[0-9]{{4}}|[- ]{_MONTH}|年[0-9]{{1,2}}月|[-/:. ]?[Qq][1-4])?"
    rf"|(?:{_MONTH}|[0-9]{{2}})[-/ ][0-9]{{4}}|{_MONTH}-[0-9]{{2}}"
    r"|(?:[Qq][1-4][-/ ]|[1-4]Q ?)[0-9]{4})"
    rf"(?:(?:T|,? +)(?P<time>(?:{_CLOCK})"
    r" ?(?:[AaPp][Mm])?) ?(?:Z|UTC|GMT|(?P<offset>[-+](?:[01][0-9]|2[0-3]):?[0-5][0-9]))?)?$"
)
_DATE = re.compile(DATE)


class Numeral(NamedTuple):
    """The parts of a number as it is written, such as "-$1,200.50"."""

    digits: str
    start: int  # the number of bytes before the digits
    tail: int  # and after them
    is_negative: bool
    prefix: str
    suffix: str
    mark: str  # its decimal mark, if it shows which that is
    is_doubtful: bool  # 1.200 is 1.2, or twelve hundred
    is_bound: bool  # such as <5 or 3+, whose value is not known


def parse_number(cell: str) -> Numeral | None:
    found = _NUMBER.fullmatch(cell) if len(cell) < 400 else None
    if not found:
        return None
    parts = found.groupdict("")
    signs = "".join(parts[name] for name in ("open", "sign", "inner", "minus", "close"))
    marks = "".join(mark for mark, style in _DIGITS.items() if style.fullmatch(parts["digits"]))
    if not marks or signs not in ("", "+", "-", "−", "–", "()"):
        return None
    start, end = found.span("digits")
    is_doubtful = bool(re.fullmatch(r"\d{1,3}[.,]\d{3}", parts["digits"]))
    return Numeral(
        digits=parts["digits"],
        start=len(cell[:start].encode()),
        tail=len(cell[end:].encode()),
        is_negative=signs not in ("", "+"),
        prefix=parts["prefix"],
        suffix=unicodedata.normalize("NFKC", parts["suffix"]),
        mark=parts["digits"][-4] if is_doubtful else marks if len(marks) == 1 else "",
        is_doubtful=is_doubtful,
        is_bound=bool(parts["bound"] or parts["more"]),
    )


def is_gap(cell: str) -> bool:
    """Whether the text is what programs write for no value, or a dash or the like."""
    cell = cell.strip()
    return bool(_GAP_SIGN.fullmatch(cell)) or cell.lower().replace(".", "").strip("<>") in _NULLS


class Look(IntEnum):  # which hashes far faster than a plain Enum
    BLANK = auto()
    GAP = auto()  # stands in for a value, as NA and <5 do
    NUMBER = auto()
    QUANTITY = auto()  # a number with a unit after it
    DATE = auto()
    WORD = auto()


VALUES = (Look.NUMBER, Look.QUANTITY, Look.DATE)


def look(cell: str) -> Look:
    """What one cell seems to be, with no knowledge of its column."""
    if _PLAINEST.fullmatch(cell):
        return Look.NUMBER
    if len(cell) > 80 or not DIGIT.search(cell):
        return Look.BLANK if not cell.strip() else Look.GAP if is_gap(cell) else Look.WORD
    cell = unicodedata.normalize("NFKC", cell).strip()
    number = parse_number(cell)
    if _DATE.match(cell) and (not number or number.suffix):
        return Look.DATE
    if not number:
        return Look.GAP if is_gap(cell) else Look.WORD
    if number.digits == "000" != cell:
        return Look.WORD  # a unit, as in ($000)
    return Look.GAP if number.is_bound else Look.QUANTITY if number.suffix else Look.NUMBER
