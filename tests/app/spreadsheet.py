"""Evaluates the few spreadsheet functions that exported formulas use, by Excel's rules."""

import math
import re
from datetime import datetime, timedelta

NOT_AVAILABLE = "#N/A"
TOKEN = re.compile(r'"(?:[^"]|"")*"|[A-Z]+2(?::[A-Z]+2)?|[A-Z]+\(|[\d.]+(?:E[-+]\d+)?|.', re.S)


def serial(moment):
    return (moment - datetime(1899, 12, 30)) / timedelta(days=1)


def moment(days):
    return datetime(1899, 12, 30) + timedelta(days=days or 0)


def as_text(value):
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else value if isinstance(value, str) else f"{value:.15g}"


def equal(left, right):
    if isinstance(left, str) and isinstance(right, str):
        return left.casefold() == right.casefold()
    return (left or 0) == right


def count(*areas):
    cells = [cell for area in areas for cell in (area if isinstance(area, list) else [area])]
    return sum(type(cell) in (int, float) for cell in cells)


# From the loosest to the tightest. All group to the left, and a unary minus is tighter still.
OPERATORS = [
    {"=": equal},
    {"&": lambda left, right: as_text(left) + as_text(right)},
    {"+": lambda left, right: left + right, "-": lambda left, right: (left or 0) - right},
    {"*": lambda left, right: left * (right or 0), "/": lambda left, right: left / right},
    {"^": pow},
]
FUNCTIONS = {
    "CHAR(": lambda code: chr(int(code)),
    "COUNT(": count,
    "DATE(": lambda *parts: serial(datetime(*map(int, parts))),
    "EXACT(": lambda left, right: as_text(left) == as_text(right),
    "EXP(": math.exp,
    "LN(": math.log,
    "HOUR(": lambda days: moment(days).hour,
    "LOWER(": str.lower,
    "MAX(": max,
    "MEDIAN(": lambda *values: sorted(values)[len(values) // 2],
    "MONTH(": lambda days: moment(days).month,
    "NOT(": lambda value: not value,
    "WEEKDAY(": lambda days, monday_first: moment(days).isoweekday(),
    "NA(": lambda: NOT_AVAILABLE,
    "ROUND(": lambda value, digits: round(value, int(digits)),
    "ROUNDUP(": lambda value, digits: math.ceil(value * 10**digits) / 10**digits,
    "TRIM(": lambda value: re.sub(" +", " ", as_text(value)).strip(" "),
    "(": lambda value: value,
}


def evaluate(formula, row):
    """The formula's value, with `row` in A2, B2, ... None is a blank cell."""
    tokens = TOKEN.findall(formula)[::-1]
    assert tokens.pop() == "="
    cells = [serial(cell) if isinstance(cell, datetime) else cell for cell in row]

    def place(name):
        return sum(26**at * (ord(letter) - 64) for at, letter in enumerate(name[-2::-1])) - 1

    def expression(level=0):
        """Parses into a function, so that IF evaluates only one branch."""
        if level == len(OPERATORS):
            return operand(tokens.pop())
        first, steps = expression(level + 1), []
        while tokens and tokens[-1] in OPERATORS[level]:
            steps.append((OPERATORS[level][tokens.pop()], expression(level + 1)))

        def value():
            total = first()
            for operate, other in steps:
                total = operate(total, other())
            return total

        return value

    def operand(token):
        if token == "-":
            negated = operand(tokens.pop())
            return lambda: -negated()
        if token.startswith('"'):
            assert len(token) <= 255
            return lambda: token[1:-1].replace('""', '"')
        if token.endswith("("):
            given = []
            while tokens[-1] != ")":
                assert not given or tokens.pop() == ","
                given.append(expression())
            tokens.pop()
            if token == "IF(":
                return lambda: given[1]() if given[0]() else given[2]()
            return lambda: FUNCTIONS[token](*(argument() for argument in given))
        if token[0].isalpha():
            first, *last = map(place, token.split(":"))
            return lambda: cells[first : last[0] + 1] if last else cells[first]
        return lambda: float(token)

    whole = expression()
    assert not tokens
    return whole()
