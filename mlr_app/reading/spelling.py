"""How numbers, dates and gaps are written. Python and Arrow both read these patterns."""

import re
import unicodedata
from enum import Enum, auto

SPREADSHEET_ERRORS = frozenset(
    ["#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv", "#spill!"]
)
MISSING_WORDS = SPREADSHEET_ERRORS | {
    *("na", "n/a", "n.a.", "n.a", "<na>", "nan", "nat", "null", "none", "nil", "\\n", "missing"),
    *("no data", "not available", "n.d.", "n/d", "k.a.", "tbd"),
    *("unknown", "?", "??", "-", "--", "---", "–", "—", ".", "..", "...", ":", "*"),
}

INVISIBLE = "[\u200b\u200e\u200f\u202a-\u202e\ufeff]"  # left by copying from web pages
# Any one letter beyond ASCII counts too: read in another code page, £ is Ł.
CURRENCY = r"(?:[A-Z]{0,2}[$¢£¥₠-₿]|[Ā-๛]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|R[sp]\.?|RM|kr\.?)"
POINT_CURRENCIES = {"$", "£", "¥", "₹", "₩"}  # in these, a comma before three digits is thousands
ZERO_MONEY = rf"^(?:{CURRENCY} *-|- *{CURRENCY})$"
_UNIT_LETTER = r"[^\x00-\x23&-.0-@\[-`{-\x7f]"  # letters of any script, and $ % /
NUMBER = (
    rf"^(?P<open>\()?(?P<sign>[-+−–])? ?(?P<prefix>{CURRENCY})? *(?P<inner>[-(−])?"
    r"(?P<digits>(?:[0-9]+(?:[.,][0-9]+|[ '’][0-9]{3})*\.?|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?)"
    rf"(?P<minus>-)? ?(?P<suffix>(?:{_UNIT_LETTER}{{1,12}}[23.]?){{1,2}}|sq\.? ?(?:ft|m))?"
    r"(?P<close>\))?$"
)


def _written_with(decimal: str, thousands: str) -> str:
    # Groups of two before the last three are the Indian style: 12,34,567.
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{thousands} '’][0-9]{{2,3}})*[{thousands} '’][0-9]{{3}}"
    whole = rf"(?:[0-9]+|{grouped})"
    return rf"^[-+]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?$"


STYLES = {".": _written_with(".", ","), ",": _written_with(",", ".")}  # the digits, by decimal mark

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]{0,6}\.?"
_DAY = r"[0-9]{1,2}(?:st|nd|rd|th|\.)?"
DATE = (
    r"^(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?(?P<date>"
    r"[0-9]{4}[-/.年] ?[0-9]{1,2}[-/.月] ?[0-9]{1,2}[日.]?"
    r"|[0-9]{1,2}[-/.] ?[0-9]{1,2}[-/.] ?(?:[0-9]{4}|[0-9]{2})"
    rf"|(?:{_DAY}[-/ ]?{_MONTH}|{_MONTH}[-/ ]{_DAY}),?[-/ ]?(?:[0-9]{{4}}|[0-9]{{2}})"
    rf"|[0-9]{{8}}|[0-9]{{4}}(?:[-/M][0-9]{{2}}|[- ]{_MONTH}|年[0-9]{{1,2}}月)"
    rf"|(?:{_MONTH}|[0-9]{{2}})[-/ ][0-9]{{4}}|{_MONTH}-[0-9]{{2}})"
    r"(?:(?:T|,? +)(?P<time>[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?"
    r" ?(?:[AaPp][Mm])? ?(?:Z|UTC|GMT|[-+][0-9]{2}:?[0-9]{2})?))?$"
)
COMPACT_DATE = r"^ *(?:19|20)[0-9]{2}(?:0[1-9]|1[0-2])(?:0[1-9]|[12][0-9]|3[01]) *$"
_NUMBER, _DATE = re.compile(NUMBER), re.compile(DATE)
_PLAINEST = re.compile(r"-?[0-9]{1,30}(?:\.[0-9]{1,30})?")
_DIGITS = re.compile("|".join(STYLES.values()))


class Look(Enum):
    BLANK = auto()
    GAP = auto()  # a word for "missing"
    NUMBER = auto()
    QUANTITY = auto()  # a number with a unit after it
    DATE = auto()
    WORD = auto()


VALUES = (Look.NUMBER, Look.QUANTITY, Look.DATE)


def look(cell: str) -> Look:
    """What one cell seems to be. For the few rows that show where a table begins and ends."""
    if _PLAINEST.fullmatch(cell):
        return Look.NUMBER
    if len(cell) > 80:
        return Look.WORD if cell.strip() else Look.BLANK
    cell = unicodedata.normalize("NFKC", re.sub(INVISIBLE, "", cell)).strip()
    if not cell:
        return Look.BLANK
    if _DATE.match(cell) and not cell.isdigit():
        return Look.DATE
    number = _NUMBER.match(cell)
    if number and number["digits"] == "000" != cell:
        return Look.WORD  # a unit, as in ($000)
    if number and _DIGITS.match(number["digits"]):
        return Look.QUANTITY if number["suffix"] else Look.NUMBER
    return Look.GAP if cell.lower() in MISSING_WORDS else Look.WORD
