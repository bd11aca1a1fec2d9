"""The model file: versioned JSON with no data rows. `docs/model-file.md` describes the format.

Every key is spelled out here, so that the format cannot follow a change to a class.
"""

import hashlib
import json
import math
from typing import Any

import numpy as np

from mlr_app import limits
from mlr_app.analysis.encoding import Encoding, Variable
from mlr_app.analysis.features import Feature
from mlr_app.analysis.model import Model, Weights
from mlr_app.analysis.region import Region
from mlr_app.analysis.uncertainty import Uncertainty, Whitening
from mlr_app.errors import InputError
from mlr_app.reading import Kind
from mlr_core import Basis

FORMAT = "mlr-lab-model"
VERSION = 1
KINDS = {"number": Kind.NUMBER, "date": Kind.DATE, "label": Kind.LABEL}
MOST_VALUES = 4 * limits.TERMS**2  # the largest model has half as many
FIRST_DAY, LAST_DAY = -719_162, 2_932_897  # the years 1 to 9999

Json = dict[str, Any]


def dump_model(model: Model) -> bytes:
    encoding, uncertainty = model.encoding, model.uncertainty
    content = {
        "format": FORMAT,
        "version": VERSION,
        "equation": model.equation,
        "solver": model.solver,
        "rows": model.rows,
        "weights": model.weights and {"column": model.weights.column, "mean": model.weights.mean},
        "robust": model.robust,
        "target": _dump_feature(encoding.target),
        "features": [_dump_feature(feature) for feature in encoding.features],
        "terms": _dump_terms(model),
        "intervals": uncertainty
        and {
            "noise": uncertainty.noise,
            "degrees_of_freedom": uncertainty.degrees_of_freedom,
            **_dump_whitening(uncertainty.spread),
        },
        "withheld": model.withheld,
        "region": {"limit": model.region.limit, **_dump_whitening(model.region.distance)},
        "missing": model.missing,
        "not_missing": model.not_missing,
    }
    entries = ",\n".join(f' "{key}": {_layout(value)}' for key, value in content.items())
    digest = checksum(json.loads(f"{{{entries}}}", parse_int=float))
    return f'{{\n{entries},\n "checksum": "{digest}"\n}}\n'.encode()


def load_model(data: bytes) -> Model:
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
    version = content.get("version")
    if isinstance(version, float) and version > VERSION:
        raise InputError(
            f"This model file has format version {version:g}, from a newer MLR Lab; "
            f"this one reads up to version {VERSION}. Upgrade MLR Lab."
        )
    try:
        _require(version == VERSION and content.pop("checksum") == checksum(content))
        return _model(content)
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise InputError(
            "This model file is damaged: it was changed after it was saved. Save the model again."
        ) from error


def checksum(content: Json) -> str:
    """Of the values alone, all parsed as floats, so a tool may reindent or write 1.0 as 1."""
    return hashlib.sha256(json.dumps(content, sort_keys=True, allow_nan=False).encode()).hexdigest()


def _layout(value: object) -> str:
    """One line, or one for each feature or term."""
    if isinstance(value, list):
        return "[\n" + ",\n".join(f"  {_layout(entry)}" for entry in value) + "\n ]"
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _dump_feature(feature: Feature) -> Json:
    kind = next(word for word, kind in KINDS.items() if kind is feature.kind)
    named = {"name": feature.name, "kind": kind}
    if feature.levels:
        return named | {"levels": feature.levels, "typical": feature.show(feature.typical)}
    low, high, typical = _dump_numbers([feature.low, feature.high, feature.typical])
    return named | {"logged": feature.logged, "low": low, "high": high, "typical": typical}


def _dump_terms(model: Model) -> list[Json]:
    encoding = model.encoding
    factors = [
        {"feature": each.feature.name}
        | ({"centre": centre} if each.level is None else {"level": each.feature.show(each.level)})
        for each, centre in zip(
            encoding.variables, _dump_numbers(encoding.basis.centres), strict=True
        )
    ]
    return [
        {
            "name": name,
            "estimate": None if math.isnan(estimate) else estimate,
            "parameter": parameter,
            "factors": [factors[index] for index in monomial],
        }
        for name, estimate, parameter, monomial in zip(
            encoding.names,
            _dump_numbers(model.estimates),
            _dump_numbers(model.parameters),
            [(), *encoding.basis.monomials],
            strict=True,
        )
    ]


def _dump_whitening(whitening: Whitening) -> Json:
    return {"centre": _dump_numbers(whitening.centre), "matrix": _dump_numbers(whitening.matrix)}


def _dump_numbers(values: Any) -> Any:
    return np.add(values, 0.0).tolist()  # adding zero turns -0, which some tools rewrite, into 0


def _model(content: Json) -> Model:
    """A checksum shows accidents only, so all that a prediction relies on is checked here."""
    terms, intervals, region = content["terms"], content["intervals"], content["region"]
    encoding = _encoding(content)
    uncertainty = None
    if intervals is not None:
        noise, freedom = _number(intervals["noise"]), int(_number(intervals["degrees_of_freedom"]))
        _require(noise >= 0 and 0 < freedom <= 2**53)
        uncertainty = Uncertainty(_whitening(intervals, len(terms)), noise, freedom)
    estimates = [
        np.nan if term["estimate"] is None else _number(term["estimate"]) for term in terms
    ]
    return Model(
        equation=_text(content["equation"]),
        solver=_text(content["solver"]),
        rows=int(_number(content["rows"])),
        weights=None if content["weights"] is None else _weights(content["weights"]),
        robust=bool(content["robust"]),
        encoding=encoding,
        estimates=np.array(estimates),
        parameters=np.array([_number(term["parameter"]) for term in terms]),
        uncertainty=uncertainty,
        withheld=_text(content["withheld"]),
        region=Region(_whitening(region, len(terms)), _number(region["limit"])),
        missing=tuple(map(_text, content["missing"])),
        not_missing=tuple(map(_text, content["not_missing"])),
    )


def _encoding(content: Json) -> Encoding:
    intercept, *terms = content["terms"]
    _require(
        not intercept["factors"] and 0 < len(content["features"]) <= len(terms) <= limits.TERMS
    )
    features = {feature.name: feature for feature in map(_feature, content["features"])}
    _require(len(features) == len(content["features"]))
    indices: dict[tuple[Variable, float], int] = {}
    monomials = []
    for term in terms:
        _require(0 < len(term["factors"]) <= limits.DEGREE)
        factors = [_factor(entry, features[entry["feature"]]) for entry in term["factors"]]
        monomials.append(tuple(indices.setdefault(factor, len(indices)) for factor in factors))
    variables, centres = zip(*indices, strict=True)
    target = _feature(content["target"])
    _require(target.kind is Kind.NUMBER and not target.levels)
    basis = Basis(tuple(monomials), np.array(centres))
    return Encoding(target, tuple(features.values()), variables, basis)


def _factor(entry: Json, feature: Feature) -> tuple[Variable, float]:
    if feature.levels:
        return Variable(feature, feature.levels.index(entry["level"])), 0.0
    return Variable(feature), _number(entry["centre"])


def _feature(entry: Json) -> Feature:
    name, kind = _text(entry["name"]), KINDS[entry["kind"]]
    if "levels" in entry:
        levels = tuple(map(_text, entry["levels"]))
        _require(all(levels) and len(set(levels)) == len(levels) <= limits.LEVELS)
        if kind is not Kind.LABEL:
            _require(np.isfinite(np.array(levels, float if kind is Kind.NUMBER else "M8[s]")).all())
        return Feature(name, kind, levels, typical=levels.index(entry["typical"]))
    low, high, typical = (_number(entry[key]) for key in ("low", "high", "typical"))
    _require(kind is not Kind.LABEL and low <= high)
    _require(kind is not Kind.DATE or FIRST_DAY <= low <= high < LAST_DAY)
    return Feature(name, kind, logged=bool(entry["logged"]), low=low, high=high, typical=typical)


def _weights(entry: Json) -> Weights:
    _require(_number(entry["mean"]) > 0)
    return Weights(_text(entry["column"]), entry["mean"])


def _whitening(entry: Json, size: int) -> Whitening:
    centre, matrix = np.array(entry["centre"], float), np.array(entry["matrix"], float)
    _require(centre.shape == (size - 1,) and matrix.ndim == 2 and len(matrix) == size)
    _require(0 < matrix.shape[1] <= 2 * size)
    _require(np.isfinite(centre).all() and np.isfinite(matrix).all())
    return Whitening(centre, matrix)


def _number(value: Any) -> float:
    _require(isinstance(value, float))
    return float(value)


def _text(value: Any) -> str:
    return str.encode(value).decode()  # raises for anything but text that can be printed


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("The model file is not as MLR Lab writes it.")
