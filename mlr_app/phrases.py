"""Numbers, names and lists as a person would write them."""

import math
import re
from collections.abc import Collection, Iterable
from itertools import islice, takewhile
from typing import Any

LINES_NAMED, LISTED = 5, 8
HEADINGS = {
    "term": "Term",
    "estimate": "Estimate",
    "std_error": "Std. error",
    "t": "t",
    "p_value": "p",
    "lower": "Lower 95%",
    "upper": "Upper 95%",
    "standardised": "Standardised",
    "vif": "VIF",
    "feature": "Feature",
    "importance": "Importance",
    "change": "Change",
    "effect": "Average effect",
    "unit": "Unit",
    "meaning": "In words",
    "value": "Value",
    "where": "Where",
    "prediction": "Prediction",
    "rows": "Rows",
    "source": "Source",
    "df": "df",
    "size": "Size",
    "unseen_rmse": "Unseen RMSE",
    "sum_of_squares": "Sum of squares",
    "mean_square": "Mean square",
    "mse": "MSE",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
    "adjusted_r2": "Adjusted R²",
    "residual_std_error": "Residual std. error",
    "model_df": "Model df",
    "residual_df": "Residual df",
    "f_statistic": "F",
    "f_p_value": "p of F",
    "aic": "AIC",
    "bic": "BIC",
    "cross_validated_rmse": "Cross-validated RMSE",
}


def number(value: float, digits: int = 4) -> str:
    """Rounded to significant digits, with an exponent only for the very large or small."""
    if not math.isfinite(value):
        return "n/a"
    if 10 ** (digits - 1) <= abs(value) < 1e12:
        return f"{value:,.0f}"
    return f"{value + 0.0:,.{digits}g}"  # adding zero turns -0 into 0


def latex(value: float, digits: int = 4) -> str:
    text = number(value, digits).replace(",", "{,}")
    return re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", text)


def p_value(value: float) -> str:
    return "< 0.0001" if value < 1e-4 else number(value, 3)


def cell(heading: str, value: str | float) -> str:
    """A statistic under one of `HEADINGS`. What is undefined stays blank."""
    if isinstance(value, str):
        return value
    if not math.isfinite(value):
        return ""
    if heading in ("aic", "bic"):  # only differences count, so the decimals matter
        return f"{value:,.1f}"
    return p_value(value) if heading.endswith("p_value") else number(value)


def count(how_many: int, noun: str) -> str:
    return f"{how_many:,} {noun}{'' if how_many == 1 else 's'}"


def listing(words: Iterable[str], most: int = LISTED, total: int | None = None) -> str:
    """A list such as "a, b and 3 more". Given their `total`, only the first words are read."""
    items = list(islice(words, None if total is None else most))
    if (rest := (total or len(items)) - most) > 0:
        items[most:] = [f"{rest:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def name_lines(lines: Collection[Any]) -> str:
    return listing((f"line {line}" for line in lines), LINES_NAMED, len(lines))


def shorten(text: str, length: int = 60) -> str:
    text = " ".join(text[: 4 * length].split())
    return text if len(text) <= length else text[: length - 1] + "…"


def abbreviate(names: Iterable[str], length: int) -> list[str]:
    """Long names lose their middles, but never the part that tells them from each other."""

    def cut(name: str, room: int) -> str:
        return (
            name if len(name) <= room else f"{name[: room - room // 4 - 1]}…{name[-(room // 4) :]}"
        )

    alike: dict[str, list[str]] = {}
    for name in (given := list(names)):
        alike.setdefault(cut(name, length), []).append(name)
    short = {}
    for text, group in alike.items():
        start = _shared_start(group)
        end = _shared_start([name[start:][::-1] for name in group])
        for name in group:
            middle = f"{'…' if start else ''}{name[start : len(name) - end]}{'…' if end else ''}"
            short[name] = name[: min(start, length // 3)] + middle if len(set(group)) > 1 else text
    return [short[name] for name in given]


def _shared_start(names: list[str]) -> int:
    """How many letters all these names start with, less a few to read on from."""
    columns = zip(*names, strict=False)
    return max(len(list(takewhile(lambda letters: len(set(letters)) == 1, columns))) - 3, 0)


def quote(text: str) -> str:
    return f'"{shorten(text)}"'


def quoted(names: Iterable[str], most: int = 12) -> str:
    return listing(map(quote, names), most)


def weighted_sum(parts: Iterable[tuple[float, str]], digits: int = 4) -> str:
    """A sum such as "3 + 2 × a - b". An empty name marks the constant."""
    text = ""
    for multiplier, name in parts:
        size = number(abs(multiplier), digits)
        part = name if name and size == "1" else " × ".join(filter(None, [size, name]))
        if text:
            text += f" - {part}" if multiplier < 0 else f" + {part}"
        else:
            text = f"-{part}" if multiplier < 0 else part
    return text or "0"
