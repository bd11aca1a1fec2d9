"""How numbers, dates and gaps are written. Python and Arrow both read these patterns."""

import re
import unicodedata
from enum import Enum, auto

SPREADSHEET_ERRORS = frozenset(
    ["#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv", "#spill!"]
)
MISSING_WORDS = SPREADSHEET_ERRORS | {
    *("na", "n/a", "n.a.", "n.a", "<na>", "nan", "nat", "null", "none", "nil", "\\n", "missing"),
    *("unknown", "?", "??", "-", "--", "---", "–", "—", ".", "..", "...", ":", "*"),
}

CURRENCY = r"(?:[A-Z]{0,2}[$¢£¥฿₠-₿]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|Rs\.?|kr\.?)"
_UNIT_LETTER = r"[^\x00-\x23&-.0-@\[-`{-\x7f]"  # letters of any script, and $ % /
NUMBER = (
    rf"^(?P<open>\()?(?P<sign>[-+−–])? ?(?P<prefix>{CURRENCY})? ?(?P<inner>[-(−])?"
    r"(?P<digits>(?:[0-9]+(?:[.,][0-9]+|[ '’][0-9]{3})*\.?|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?)"
    rf"(?P<minus>-)? ?(?P<suffix>(?:{_UNIT_LETTER}{{1,12}}[23.]?){{1,2}}|sq\.? ?(?:ft|m))?"
    r"(?P<close>\))?$"
)

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]{0,6}\.?"
_DAY = r"[0-9]{1,2}(?:st|nd|rd|th|\.)?"
DATE = (
    r"^(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?(?P<date>"
    r"[0-9]{4}[-/.年] ?[0-9]{1,2}[-/.月] ?[0-9]{1,2}日?"
    r"|[0-9]{1,2}[-/.] ?[0-9]{1,2}[-/.] ?(?:[0-9]{4}|[0-9]{2})"
    rf"|(?:{_DAY}[-/ ]?{_MONTH}|{_MONTH}[-/ ]{_DAY}),?[-/ ]?(?:[0-9]{{4}}|[0-9]{{2}})"
    rf"|[0-9]{{4}}[-/][0-9]{{2}}|(?:{_MONTH}|[0-9]{{2}})[-/ ][0-9]{{4}})"
    r"(?:(?:T|,? +)(?P<time>[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?"
    r" ?(?:[AaPp][Mm])? ?(?:Z|UTC|GMT|[-+][0-9]{2}:?[0-9]{2})?))?$"
)
_NUMBER, _DATE = re.compile(NUMBER), re.compile(DATE)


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
    if len(cell) > 80:
        return Look.WORD if cell.strip() else Look.BLANK
    cell = unicodedata.normalize("NFKC", cell).strip()
    if not cell:
        return Look.BLANK
    if number := _NUMBER.match(cell):
        return Look.QUANTITY if number["suffix"] else Look.NUMBER
    if cell.lower() in MISSING_WORDS:
        return Look.GAP
    return Look.DATE if _DATE.match(cell) else Look.WORD
