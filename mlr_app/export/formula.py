"""The model as one spreadsheet formula, which reads a row of features from A2, B2, ..."""

import re
from itertools import groupby
from string import ascii_uppercase

import numpy as np

from mlr_app import phrases
from mlr_app.analysis.design.encoding import Variable
from mlr_app.analysis.design.features import Feature
from mlr_app.analysis.prediction.model import Model
from mlr_app.errors import InputError
from mlr_app.reading import Kind

LONGEST_FORMULA = 8_192  # Excel's limit
_PIECES = re.compile(r"[^\x00-\x1f]{1,120}|[\x00-\x1f]")  # its quoted text must be short, too


def spreadsheet_formula(model: Model) -> str:
    """It gives #N/A for a blank cell or an unseen label, which would otherwise count as zero."""
    cells = _cells(model)
    prediction = _prediction(model, cells)
    if model.encoding.target.logged:
        prediction = f"EXP({prediction})"
    formula = f"=IF({_is_complete(model, cells)},{prediction},NA())"
    if len(formula) > LONGEST_FORMULA:
        raise InputError(
            f"The formula would have {len(formula):,} characters, and Excel takes at most "
            f"{LONGEST_FORMULA:,}. Use fewer terms, or score your rows with the model file."
        )
    return formula


def formula_guide(model: Model) -> str:
    """Which cell holds which feature."""
    cells = _cells(model)
    places = [
        f'"{each.name}" in {cells[each.name]}' + " (with its % sign)" * each.written.percent
        for each in model.encoding.features
    ]
    return (
        f"Put {phrases.listing(places, most=len(places))}. Paste the formula into "
        f'{_cell(len(cells))} to predict "{model.encoding.target.name}", and fill it down. '
        "A blank cell or an unseen label gives #N/A. "
        "The formula is written with English function names and decimal points."
    )


def _prediction(model: Model, cells: dict[str, str]) -> str:
    """Each term starts with its coefficient, as Excel would read -A2^2 as (-A2)^2."""
    encoding = model.encoding
    factors = [
        _factor(variable, cells[variable.feature.name], centre)
        for variable, centre in zip(encoding.variables, encoding.basis.centres, strict=True)
    ]
    total = _number(model.parameters[0])
    for monomial, parameter in zip(encoding.basis.monomials, model.parameters[1:], strict=True):
        if parameter:
            total += _signed(parameter)
            for index, repeats in groupby(monomial):
                power = len(list(repeats))
                total += f"*{factors[index]}" + f"^{power}" * (power > 1)
    return total


def _is_complete(model: Model, cells: dict[str, str]) -> str:
    """Each number or date counts one, and so does each category that matches one of its levels."""
    features = model.encoding.features
    ranges = []
    for is_label, run in groupby(features, key=lambda feature: feature.kind is Kind.LABEL):
        first, *rest = (cells[feature.name] for feature in run)
        if not is_label:
            ranges.append(f"{first}:{rest[-1]}" if rest else first)
    counts = [f"COUNT({','.join(ranges)})"] if ranges else ["0"]
    counts += [
        _is_level(feature, cells[feature.name], level)
        for feature in features
        for level in feature.levels
    ]
    wanted = sum((feature.kind is not Kind.LABEL) + bool(feature.levels) for feature in features)
    return f"{'+'.join(counts)}={wanted}"


def _factor(variable: Variable, cell: str, centre: float) -> str:
    feature = variable.feature
    if variable.level is not None:
        return _is_level(feature, cell, feature.levels[variable.level])
    value = _value(feature, cell)
    value = f"LN({value})" if feature.logged else value
    return f"({value}{_signed(-centre)})" if centre else value


def _is_level(feature: Feature, cell: str, level: str) -> str:
    if feature.kind is Kind.NUMBER:
        value = f"ROUND({_value(feature, cell)},10)" if feature.written.percent else cell
        return f"({value}={_number(float(level))})"
    if feature.kind is Kind.DATE:
        return f"(ROUND({_value(feature, cell)}*86400,0)={np.datetime64(level, 's').astype(int)})"
    # "=" ignores case, as the model does, and takes ß for ss. It will do for the plainest labels.
    plain = {each.lower() for each in feature.levels if re.fullmatch(r"([!-~] ?)+", each)}
    if len(plain) == len(feature.levels):
        return f"(TRIM({cell})={_text(level)})"
    return f"EXACT({cell},{_text(level)})"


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


def _cells(model: Model) -> dict[str, str]:
    return {feature.name: _cell(place) for place, feature in enumerate(model.encoding.features)}


def _cell(position: int) -> str:
    """A2, B2, ..., Z2, AA2, ..."""
    before, last = divmod(position, 26)
    return (_cell(before - 1).removesuffix("2") if before else "") + f"{ascii_uppercase[last]}2"
