"""The model file: versioned JSON with no data rows. `docs/model-file.md` describes the format.

The entries below are the format, so it cannot follow a change to another class. Each version only
adds optional keys to the one before.
"""

import hashlib
import json
import math
from dataclasses import replace
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct

from mlr_app import limits
from mlr_app.analysis.design.date_parts import DATE_PARTS
from mlr_app.analysis.design.encoding import Encoding
from mlr_app.analysis.design.features import BLANK, BLANK_LEVEL, POOLED_LEVEL, Feature
from mlr_app.analysis.design.spec import HC3
from mlr_app.analysis.design.terms import Bend, Variable
from mlr_app.analysis.inference.uncertainty import Uncertainty, Whitening
from mlr_app.analysis.prediction.model import Model, Weights
from mlr_app.analysis.prediction.region import Region
from mlr_app.errors import InputError
from mlr_app.reading import ColumnFormat, Kind
from mlr_core import Basis

FORMAT = "mlr-lab-model"
VERSION = 2
MOST_VALUES = 4 * limits.TERMS**2  # the largest model has half as many
FIRST_DAY, LAST_DAY = -719_162, 2_932_897  # the years 1 to 9999


class FeatureEntry(Struct, omit_defaults=True):
    name: str
    kind: Kind
    typical: float | str
    levels: Annotated[tuple[str, ...], Meta(max_length=limits.LEVELS + 1)] = ()
    logged: bool = False
    low: float | None = None
    high: float | None = None
    unit: str | None = None
    decimal: Annotated[str, Meta(pattern=r"^[.,]$")] | None = None
    date_order: Annotated[str, Meta(pattern=r"^(dmy|mdy|ymd)$")] | None = None
    spellings: tuple[tuple[str, str], ...] = ()
    part: str | None = None
    fill: float | str | None = None
    pooled: bool = False
    knots: Annotated[tuple[float, ...], Meta(max_length=limits.DEGREE + 1)] = ()
    column: str | None = None
    clamped: bool = False
    whole: bool = False


class FactorEntry(Struct, omit_defaults=True, frozen=True):
    feature: str
    centre: float | None = None
    level: str | None = None
    knot: int | None = None


class TermEntry(Struct):
    name: str
    estimate: float | None
    parameter: float
    factors: Annotated[list[FactorEntry], Meta(max_length=limits.DEGREE)]


class WhiteningEntry(Struct):
    centre: list[float]
    matrix: list[list[float]]


class IntervalsEntry(WhiteningEntry):
    noise: Annotated[float, Meta(ge=0)]
    degrees_of_freedom: Annotated[int, Meta(gt=0, le=2**53)]


class RegionEntry(WhiteningEntry):
    limit: float


class WeightsEntry(Struct):
    column: str
    mean: Annotated[float, Meta(gt=0)]


class ModelEntry(Struct, omit_defaults=True):
    format: str
    version: Annotated[int, Meta(ge=1)]
    equation: str
    solver: str
    rows: int
    weights: WeightsEntry | None
    robust: bool
    target: FeatureEntry
    features: Annotated[list[FeatureEntry], Meta(min_length=1)]
    terms: Annotated[list[TermEntry], Meta(min_length=2, max_length=limits.TERMS + 1)]
    intervals: IntervalsEntry | None
    withheld: str
    region: RegionEntry
    missing: tuple[str, ...]
    not_missing: tuple[str, ...]
    errors: str = ""


def dump_model(model: Model) -> bytes:
    spread, region = model.uncertainty, model.region
    entry = ModelEntry(
        FORMAT,
        VERSION,
        model.equation,
        model.solver,
        model.rows,
        WeightsEntry(model.weights.column, model.weights.mean) if model.weights else None,
        model.errors == HC3,
        _feature_entry(model.encoding.target),
        [_feature_entry(feature) for feature in model.encoding.features],
        _term_entries(model),
        IntervalsEntry(*_lists(spread.spread), spread.noise, spread.residual_df)
        if spread
        else None,
        model.why_no_inference,
        RegionEntry(*_lists(region.distance), region.limit),
        model.missing,
        model.not_missing,
        model.errors * (model.errors != HC3),
    )
    content = msgspec.to_builtins(entry, enc_hook=float)
    entries = ",\n".join(f' "{key}": {_layout(value)}' for key, value in content.items())
    digest = checksum(json.loads(f"{{{entries}}}", parse_int=float))
    return f'{{\n{entries},\n "checksum": "{digest}"\n}}\n'.encode()


def parse_model(data: bytes) -> Model:
    if len(data) > limits.MODEL_FILE_BYTES:
        raise InputError(
            f"A model file is at most {limits.MODEL_FILE_BYTES // limits.MEGABYTE} MB, and this "
            "one is larger. Choose a file that MLR Lab saved."
        )
    try:
        _require(sum(map(data.count, (b",", b"[", b"{"))) <= MOST_VALUES)
        content = json.loads(data, parse_int=float)
        _require(content["format"] == FORMAT)
    except (ValueError, TypeError, KeyError, RecursionError):
        raise InputError(
            "This is not an MLR Lab model file, or it is damaged. "
            "Choose a .json file that MLR Lab saved, or save the model again."
        ) from None
    if isinstance(version := content.get("version"), float) and version > VERSION:
        raise InputError(
            f"This model file has format version {version:g}, from a newer MLR Lab; "
            f"this one reads up to version {VERSION}. Upgrade MLR Lab."
        )
    try:
        _require(content.pop("checksum") == checksum(content))
        text = msgspec.json.encode(content)  # which refuses text that could not be printed
        return _model(msgspec.json.decode(text, type=ModelEntry, strict=False))
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise InputError(
            "This model file is damaged: it was changed after it was saved. Save the model again."
        ) from error


def checksum(content: dict[str, Any]) -> str:
    """Of the values alone, all parsed as floats, so a tool may reindent or write 1.0 as 1."""
    return hashlib.sha256(json.dumps(content, sort_keys=True, allow_nan=False).encode()).hexdigest()


def _layout(value: object) -> str:
    """One line, or one for each feature or term."""
    if isinstance(value, list):
        return "[\n" + ",\n".join(f"  {_layout(entry)}" for entry in value) + "\n ]"
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _feature_entry(feature: Feature) -> FeatureEntry:
    entry = FeatureEntry(feature.name, typical=0.0, **vars(feature.written))
    if feature.levels:
        entry.levels, entry.typical = feature.levels, feature.show(feature.typical)
        entry.fill = None if feature.fill is None else feature.show(feature.fill)
        entry.part, entry.pooled = feature.part, feature.pooled
        entry.column = feature.column if feature.part else None
    else:
        entry.low, entry.high, entry.typical = _floats([feature.low, feature.high, feature.typical])
        entry.fill = None if feature.fill is None else _floats(feature.fill)
        entry.logged, entry.knots = feature.logged, tuple(_floats(feature.knots))
        entry.clamped, entry.whole = feature.clamped, feature.whole
    return entry


def _term_entries(model: Model) -> list[TermEntry]:
    encoding = model.encoding
    factors = [
        _factor_entry(each, centre)
        for each, centre in zip(encoding.variables, _floats(encoding.basis.centres), strict=True)
    ]
    estimates = [None if math.isnan(each) else each for each in _floats(model.estimates)]
    products = [[factors[index] for index in each] for each in [(), *encoding.basis.monomials]]
    return list(map(TermEntry, encoding.names, estimates, _floats(model.parameters), products))


def _factor_entry(variable: Variable, centre: float) -> FactorEntry:
    name = variable.feature.name
    if isinstance(variable, Bend):
        return FactorEntry(name, knot=variable.knot)
    if variable.level is None:
        return FactorEntry(name, centre)
    return FactorEntry(name, level=variable.feature.show(variable.level))


def _lists(whitening: Whitening) -> tuple[list[float], list[list[float]]]:
    return _floats(whitening.centre), _floats(whitening.matrix)


def _floats(values: Any) -> Any:
    return np.add(values, 0.0).tolist()  # adding zero turns -0, which some tools rewrite, into 0


def _model(entry: ModelEntry) -> Model:
    """A checksum shows accidents only, so all that a prediction relies on is checked here."""
    size, intervals = len(entry.terms), entry.intervals
    uncertainty = None
    if intervals:
        spread = _whitening(intervals, size)
        uncertainty = Uncertainty(spread, intervals.noise, intervals.degrees_of_freedom)
    return Model(
        equation=entry.equation,
        solver=entry.solver,
        rows=entry.rows,
        weights=Weights(entry.weights.column, entry.weights.mean) if entry.weights else None,
        errors=HC3 if entry.robust else entry.errors,
        encoding=_encoding(entry),
        estimates=np.array([term.estimate for term in entry.terms], dtype=float),
        parameters=np.array([term.parameter for term in entry.terms]),
        uncertainty=uncertainty,
        why_no_inference=entry.withheld,
        region=Region(_whitening(entry.region, size), entry.region.limit),
        missing=entry.missing,
        not_missing=entry.not_missing,
    )


def _encoding(entry: ModelEntry) -> Encoding:
    intercept, *terms = entry.terms
    target, features = _feature(entry.target), {f.name: f for f in map(_feature, entry.features)}
    with_parts = {each.column for each in features.values() if each.part in DATE_PARTS}
    features = {n: replace(f, on_clock=f.column in with_parts) for n, f in features.items()}
    _require(target.kind is Kind.NUMBER and not target.levels)
    _require(len(features) == len(entry.features) <= len(terms))
    _require(not intercept.factors and all(term.factors for term in terms))
    places: dict[FactorEntry, int] = {}
    monomials = tuple(tuple(places.setdefault(f, len(places)) for f in t.factors) for t in terms)
    variables = tuple(_variable(factor, features[factor.feature]) for factor in places)
    basis = Basis(monomials, np.array([factor.centre or 0.0 for factor in places]))
    return Encoding(target, tuple(features.values()), variables, basis)


def _variable(entry: FactorEntry, feature: Feature) -> Variable:
    if entry.knot is not None:
        _require(0 < entry.knot < len(feature.knots) - 1)
        return Bend(feature, knot=entry.knot)
    return Variable(feature, feature.levels.index(entry.level) if feature.levels else None)


def _feature(entry: FeatureEntry) -> Feature:
    written = ColumnFormat(entry.kind, entry.unit, entry.decimal, entry.date_order, entry.spellings)
    feature = Feature(entry.column or entry.name, written, entry.levels, part=entry.part)
    return _category(entry, feature) if entry.levels else _quantity(entry, feature)


def _category(entry: FeatureEntry, feature: Feature) -> Feature:
    levels = entry.levels
    _require(all(levels) and len(set(levels)) == len(levels))
    values = [level for level in levels if level not in (BLANK_LEVEL, POOLED_LEVEL)]
    if entry.part and entry.part != BLANK:
        _require(entry.kind is Kind.DATE and [*map(DATE_PARTS[entry.part].number_of, values)])
    elif feature.kind is not Kind.LABEL:
        _require(
            np.isfinite(np.array(values, float if entry.kind is Kind.NUMBER else "M8[s]")).all()
        )
    fill = None if entry.fill is None else levels.index(entry.fill)
    return replace(feature, typical=levels.index(entry.typical), fill=fill, pooled=entry.pooled)


def _quantity(entry: FeatureEntry, feature: Feature) -> Feature:
    low, high, typical = np.array([entry.low, entry.high, entry.typical], dtype=float).tolist()
    _require(feature.kind is not Kind.LABEL and low <= high and math.isfinite(typical))
    _require(feature.kind is not Kind.DATE or FIRST_DAY <= low <= high < LAST_DAY)
    _require((np.diff(entry.knots) > 0).all())
    fill = None if entry.fill is None else float(entry.fill)
    shape: dict[str, Any] = {"low": low, "high": high, "typical": typical, "knots": entry.knots}
    shape |= {"clamped": entry.clamped, "whole": entry.whole}
    return replace(feature, logged=entry.logged, fill=fill, **shape)


def _whitening(entry: WhiteningEntry, size: int) -> Whitening:
    centre, matrix = np.array(entry.centre), np.array(entry.matrix)
    _require(centre.shape == (size - 1,) and matrix.ndim == 2 and len(matrix) == size)
    _require(0 < matrix.shape[1] <= 2 * size and np.isfinite([*centre, matrix.sum()]).all())
    return Whitening(centre, matrix)


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("The model file is not as MLR Lab writes it.")
