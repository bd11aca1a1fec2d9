"""The model file: versioned JSON with no data rows. `docs/model-file.md` describes the format."""

import hashlib
import json
from dataclasses import asdict
from typing import Any

import numpy as np

from mlr_app import limits
from mlr_app.analysis.encoding import Encoding, Variable
from mlr_app.analysis.features import Feature
from mlr_app.analysis.model import Model
from mlr_app.analysis.region import Region
from mlr_app.analysis.spec import Spec
from mlr_app.analysis.uncertainty import Uncertainty, Whitening
from mlr_app.errors import InputError
from mlr_app.reading import Kind
from mlr_core import Basis

FORMAT = "mlr-lab-model"
VERSION = 1

Json = dict[str, Any]


def dump_model(model: Model) -> bytes:
    encoding = model.encoding
    estimates = [None if np.isnan(estimate) else estimate for estimate in model.estimates]
    content = {
        "equation": model.equation,
        "solver": model.solver,
        "rows": model.rows,
        "terms": encoding.names,
        "estimates": estimates,
        "spec": asdict(model.spec),
        "target": asdict(encoding.target),
        "features": [asdict(feature) for feature in encoding.features],
        "variables": [[each.feature.name, each.level] for each in encoding.variables],
        "monomials": encoding.basis.monomials,
        "centres": encoding.basis.centres,
        "parameters": model.parameters,
        "uncertainty": model.uncertainty and asdict(model.uncertainty),
        "withheld": model.withheld,
        "region": asdict(model.region),
        "missing": model.missing,
    }
    entries = {"format": FORMAT, "version": VERSION, **content, "checksum": _checksum(content)}
    lines = ",\n".join(f' "{key}": {_json(value)}' for key, value in entries.items())
    return f"{{\n{lines}\n}}\n".encode()


def load_model(data: bytes) -> Model:
    if len(data) > limits.MODEL_FILE_BYTES:
        raise InputError(
            f"A model file is at most {limits.MODEL_FILE_BYTES // limits.MEGABYTE} MB, and this "
            "one is larger. Choose a file that MLR Lab saved."
        )
    try:
        content = json.loads(data)
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict) or content.pop("format", None) != FORMAT:
        raise InputError(
            "This is not an MLR Lab model file, or it is damaged. "
            "Choose a .json file that MLR Lab saved, or save the model again."
        )
    version = content.pop("version", None)
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"This model file has format version {version}, from a newer MLR Lab; "
            f"this one reads up to version {VERSION}. Upgrade MLR Lab."
        )
    try:
        if version != VERSION or content.pop("checksum") != _checksum(content):
            raise ValueError("the checksum does not match")
        return _model(content)
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise InputError(
            "This model file is damaged: it was changed after it was saved. Save the model again."
        ) from error


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=np.ndarray.tolist)


def _checksum(content: Json) -> str:
    """Of the values alone, so that a tool may reindent, reorder keys or write 1.0 as 1."""
    values = json.loads(_json(content), parse_int=float)
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def _model(content: Json) -> Model:
    features = {entry["name"]: _feature(entry) for entry in content["features"]}
    variables = tuple(Variable(features[name], level) for name, level in content["variables"])
    basis = Basis(_tuples(content["monomials"]), _array(content["centres"], len(variables)))
    encoding = Encoding(_feature(content["target"]), tuple(features.values()), variables, basis)
    if encoding.names != content["terms"] or len(encoding.terms) > limits.TERMS:
        raise ValueError("the terms do not follow from the features")
    size = len(encoding.names)

    def whitening(entry: Json) -> Whitening:
        return Whitening(_array(entry["centre"], size - 1), _array(entry["matrix"], size, -1))

    uncertainty = None
    if saved := content["uncertainty"]:
        noise, freedom = float(saved["noise"]), int(saved["degrees_of_freedom"])
        uncertainty = Uncertainty(whitening(saved["spread"]), noise, freedom)
    return Model(
        spec=Spec(**{key: _tuples(value) for key, value in content["spec"].items()}),
        solver=str(content["solver"]),
        rows=int(content["rows"]),
        encoding=encoding,
        estimates=_array(content["estimates"], size),
        parameters=_array(content["parameters"], size),
        uncertainty=uncertainty,
        withheld=str(content["withheld"]),
        region=Region(whitening(content["region"]["distance"]), float(content["region"]["limit"])),
        missing=tuple(map(str, content["missing"])),
    )


def _feature(entry: Json) -> Feature:
    low, high, typical = (float(entry[key]) for key in ("low", "high", "typical"))
    name, levels = str(entry["name"]), tuple(map(str, entry["levels"]))
    return Feature(name, Kind(entry["kind"]), levels, bool(entry["logged"]), low, high, typical)


def _array(values: object, *shape: int) -> np.ndarray:
    return np.array(values, dtype=float).reshape(shape)


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
