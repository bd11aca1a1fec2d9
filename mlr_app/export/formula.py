"""The model as one spreadsheet formula, which reads a row of features from A2, B2, ..."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby, islice
from string import ascii_uppercase

import numpy as np

from mlr_app import phrases
from mlr_app.analysis.design.date_parts import DATE_PARTS
from mlr_app.analysis.design.features import BLANK, BLANK_LEVEL, Feature
from mlr_app.analysis.design.terms import Bend, Variable
from mlr_app.analysis.prediction.model import Model
from mlr_app.errors import InputError
from mlr_app.memo import remembered
from mlr_app.reading import Kind

LONGEST_FORMULA = 8_192  # Excel's limit
LONGEST_SUM = 3_500  # so that two of them fit in one formula
_EQUAL, _EXACT = "(TRIM({})={})", "EXACT({},{})"
_LOOSE = "EXACT(LOWER(TRIM({})),LOWER(TRIM({})))"
_PIECES = re.compile(r"[^\x00-\x1f]{1,120}|[\x00-\x1f]")  # its quoted text must be short, too


def spreadsheet_formula(model: Model) -> str:
    """It gives #N/A for a blank cell or an unseen label, which would otherwise count as zero."""
    return _short_enough(_whole(model, input_cells(model), "".join))


def formula_in_parts(model: Model, cells: dict[str, str], spare: Iterator[str]) -> list[str]:
    """The same from any cells, then the formulas of the `spare` cells that its long sums need."""
    parts: list[str] = []

    def total(summands: list[str]) -> str:
        if sum(map(len, summands)) <= LONGEST_SUM:
            return "".join(summands)
        first = len(parts)
        for summand in summands:
            if len(parts) == first or len(parts[-1]) + len(summand) > LONGEST_SUM:
                parts.append("0")
            parts[-1] += summand if summand[0] in "+-" else f"+{summand}"
        return "+".join(islice(spare, len(parts) - first))

    return [
        _short_enough(each) for each in (_whole(model, cells, total), *map("={}".format, parts))
    ]


def _whole(model: Model, cells: dict[str, str], total: Callable[[list[str]], str]) -> str:
    counts, expected = _counts(model, cells)
    is_complete = f"{total([counts[0], *(f'+{each}' for each in counts[1:])])}={expected}"
    prediction = total(_summands(model, cells))
    if model.encoding.target.logged:
        prediction = f"EXP({prediction})"
    if (target := model.encoding.target).clamped:
        prediction = f"MEDIAN({_number(target.low)},{prediction},{_number(target.high)})"
    return f"=IF({is_complete},{prediction},NA())"


def _short_enough(formula: str) -> str:
    if len(formula) > LONGEST_FORMULA:
        raise InputError(
            f"The formula would have {len(formula):,} characters, and Excel takes at most "
            f"{LONGEST_FORMULA:,}. The workbook spreads it over several cells. Or use fewer terms, "
            "or score your rows with the model file."
        )
    return formula


def formula_guide(model: Model) -> str:
    """Which cell holds which column."""
    cells = input_cells(model)
    places = [
        f'"{name}" in {cells[name]}' + (" (with its % sign)" if written.percent else "")
        for name, written in model.encoding.inputs.items()
    ]
    return (
        f"Put {phrases.listing(places, most=len(places))}. Paste the formula into "
        f'{cell_name(len(cells))} to predict "{model.encoding.target.name}", and fill it down. '
        "A row that the model cannot predict gives #N/A. "
        "The formula is written with English function names and decimal points."
    )


def _summands(model: Model, cells: dict[str, str]) -> list[str]:
    """Each term starts with its coefficient, as Excel would read -A2^2 as (-A2)^2."""
    encoding = model.encoding
    coefficients: dict[str, float] = defaultdict(float)  # the bends of a spline share their pieces
    terms = zip(encoding.terms, encoding.basis.monomials, model.parameters[1:], strict=True)
    for term, monomial, parameter in terms:
        first = term.factors[0]
        if isinstance(first, Bend):
            for piece, weight in _pieces(first, cells[first.feature.column]):
                coefficients[piece] += weight * parameter
            continue
        factors = []
        for index, repeats in groupby(monomial):
            variable, power = encoding.variables[index], len(list(repeats))
            factor = _factor(
                variable, cells[variable.feature.column], encoding.basis.centres[index]
            )
            factors.append(f"{factor}^{power}" if power > 1 else factor)
        coefficients["*".join(factors)] += parameter
    products = (f"{_signed(number)}*{text}" for text, number in coefficients.items() if number)
    return [_number(model.parameters[0]), *products]


def _counts(model: Model, cells: dict[str, str]) -> tuple[list[str], int]:
    """What a complete row adds up to: one for each number or date, and for each matching level."""
    features = [each for each in model.encoding.features if each.part != BLANK]
    filled = set(cells) - {each.column for each in features if each.fill is None}
    numeric = [
        name for name, written in model.encoding.inputs.items() if written.kind is not Kind.LABEL
    ]
    ranges = []
    for is_numeric, run in groupby(cells, key=set(numeric).__contains__):
        first, *rest = (cells[name] for name in run)
        if is_numeric:
            ranges.append(f"{first}:{rest[-1]}" if rest else first)
    counts = [f"COUNT({each})" for each in ranges]
    counts += [_is_blank(cells[name]) for name in numeric if name in filled]
    for feature in features:
        cell = cells[feature.column]
        if feature.pooled:
            counts.append("1" if feature.column in filled else f"NOT{_is_blank(cell)}")
        else:
            counts += [_is_level(feature, cell, level) for level in feature.levels]
    return counts, len(numeric) + sum(bool(each.levels) for each in features)


def _factor(variable: Variable, cell: str, centre: float) -> str:
    feature = variable.feature
    if variable.level is not None:
        return _is_level(feature, cell, feature.levels[variable.level])
    value = _value(feature, cell)
    if feature.fill is not None:
        value = f"IF({_is_blank(cell)},{_number(feature.fill)},{value})"
    if feature.clamped:
        value = f"MEDIAN({_number(feature.low)},{value},{_number(feature.high)})"
    value = f"LN({value})" if feature.logged else value
    return f"({value}{_signed(-centre)})" if centre else value


def _pieces(bend: Bend, cell: str) -> Iterator[tuple[str, float]]:
    knots, (slope, weights) = bend.feature.knots, bend.truncated_powers()
    straight, width = Variable(bend.feature), knots[-1] - knots[0]
    yield _factor(straight, cell, knots[0]), slope / width
    for knot, weight in zip(knots, weights, strict=True):
        yield f"MAX(0,{_factor(straight, cell, knot)}/{_number(width)})^3", weight


def _is_level(feature: Feature, cell: str, level: str) -> str:
    if feature.part == BLANK:
        return _is_blank(cell) if level == "yes" else f"NOT{_is_blank(cell)}"
    if feature.pooled and level == feature.levels[feature.catch_all]:
        others = (_is_level(feature, cell, each) for each in feature.levels if each != level)
        return f"({'-'.join(['1', *others])})"
    if feature.fill is not None and level == BLANK_LEVEL:
        return _is_blank(cell)
    if feature.written.kind is Kind.LABEL:
        return _is_label(feature, cell, level)
    if feature.part:
        part = DATE_PARTS[feature.part]
        test = f"({part.formula.format(cell)}={part.number_of(level)})"
    elif feature.kind is Kind.DATE:
        test = f"(ROUND({_value(feature, cell)}*86400,0)={np.datetime64(level, 's').astype(int)})"
    else:
        value = f"ROUND({_value(feature, cell)},10)" if feature.written.percent else cell
        test = f"({value}={_number(float(level))})"
    # A spreadsheet takes an empty cell for zero, which may be a level.
    return test if feature.fill is None else f"IF({_is_blank(cell)},0,{test})"


def _is_label(feature: Feature, cell: str, level: str) -> str:
    """In any of the file's spellings and, as in the model, in any case unless case tells apart."""
    spellings = [level, *(each for each, usual in feature.written.spellings if usual == level)]
    comparison = _comparison(feature)
    if comparison is not _EXACT:
        spellings = list({_folded(each): each for each in spellings}.values())
    tests = [comparison.format(cell, _text(each)) for each in spellings]
    return tests[0] if len(tests) == 1 else f"({'+'.join(tests)})"


@remembered()
def _comparison(feature: Feature) -> str:
    labels = {*feature.levels, *(variant for variant, _ in feature.written.spellings)}
    if len({_folded(each) for each in feature.levels}) < len(feature.levels):
        return _EXACT
    # "=" is the shortest, but it takes ß for ss, so it will do only for plain labels.
    return _EQUAL if all(re.fullmatch(r"[!-~]+( [!-~]+)*", each) for each in labels) else _LOOSE


def _folded(label: str) -> str:
    return " ".join(label.lower().split())


def _is_blank(cell: str) -> str:
    return f'(TRIM({cell})="")'


def _value(feature: Feature, cell: str) -> str:
    """The model counts dates from 1970, and takes 25% as 25 where a cell holds 0.25."""
    if feature.kind is Kind.DATE:
        return f"({cell}-DATE(1970,1,1))"
    return f"(100*{cell})" if feature.written.percent else cell


def _text(text: str) -> str:
    return "&".join(
        f"CHAR({ord(piece)})" if piece < " " else '"' + piece.replace('"', '""') + '"'
        for piece in _PIECES.findall(text)
    )


def _number(value: float) -> str:
    return repr(float(value) + 0.0).upper().removesuffix(".0")


def _signed(value: float) -> str:
    return _number(value) if value < 0 else f"+{_number(value)}"


def input_cells(model: Model) -> dict[str, str]:
    return {name: cell_name(place) for place, name in enumerate(model.encoding.inputs)}


def cell_name(position: int, row: int | str = 2) -> str:
    """A2, B2, ..., Z2, AA2, ..."""
    before, last = divmod(position, 26)
    return (cell_name(before - 1, "") if before else "") + f"{ascii_uppercase[last]}{row}"
