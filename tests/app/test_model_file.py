"""Saving and loading models, and refusing what is not one."""

import contextlib
import json
import math
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mlr_app import limits
from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.prediction.scoring import NUMBERS, predict_values, prediction_notes
from mlr_app.analysis.prediction.typed_row import in_words, starting_values
from mlr_app.errors import InputError
from mlr_app.export.formula import spreadsheet_formula
from mlr_app.export.model_file import checksum, dump_model, parse_model
from mlr_core import Lasso
from tests.app.models import AWKWARD, ELABORATE, dated, model_of, scored

# Version 1 must open in every later release: add new fixtures, and never change these.
FIXTURES = Path(__file__).parents[1] / "fixtures"
SAVED = (FIXTURES / "model-v1.json").read_bytes()
RESAVED = dump_model(parse_model(SAVED))
PINNED = (FIXTURES / "model-v1-predictions.csv").read_text("utf-8")
JUNK = [
    None,
    True,
    0.0,
    -1.0,
    0.5,
    1e308,
    -1e308,
    5e-324,
    "",
    "west",
    "date",
    "\ud800",
    [],
    {},
    [[]],
]


def signed(content):
    return json.dumps(content | {"checksum": checksum(content)}).encode()


def unsigned(data):
    content = json.loads(data, parse_int=float)
    del content["checksum"]
    return content


@pytest.mark.parametrize(
    ("spec", "solver"),
    [
        (ELABORATE, None),
        (ELABORATE, Lasso(0.01)),
        (Spec("sales", ("area", "size"), intercept=False, degree=2), None),
        (Spec("sales", ("area", "month"), categorical=("month",)), None),
        (Spec("sales", ("size", "twice")), None),
        (Spec(AWKWARD[0], tuple(AWKWARD[1:])), None),
    ],
)
def test_a_loaded_model_is_identical(shop, spec, solver):
    rows = dated(shop).assign(twice=2 * shop["size"])
    rows["month"] = rows["day"].dt.strftime("%Y-%m-01")
    rows[AWKWARD] = rows[["sales", "size", "area", "age"]]
    model = model_of(rows[:100], spec, solver)
    data = dump_model(model)
    loaded = parse_model(data)
    pd.testing.assert_frame_equal(scored(loaded, rows), scored(model, rows), check_exact=True)
    assert prediction_notes(loaded) == prediction_notes(model)
    assert dump_model(loaded) == data


def test_version_1_gives_its_pinned_predictions():
    pinned = pd.read_csv(FIXTURES / "model-v1-predictions.csv")
    got = scored(parse_model(SAVED), PINNED)
    np.testing.assert_allclose(got[NUMBERS], pinned[NUMBERS], rtol=1e-12)
    assert (got["note"] != "").tolist() == pinned["note"].notna().tolist()


def test_version_1_is_saved_again_whole():
    old, new = unsigned(SAVED), unsigned(RESAVED)
    for feature in old["features"]:
        if feature.get("logged") is False:
            del feature["logged"]
    assert new == old | {"version": 2}


def test_the_file_holds_no_rows(shop):
    few, many = (dump_model(model_of(pd.concat([dated(shop)] * n), ELABORATE)) for n in (1, 20))
    assert len(many) < 1.05 * len(few)


def test_a_tool_may_reformat_the_file():
    rewritten = json.dumps(json.loads(SAVED), indent=4, sort_keys=True).replace(".0,", ",")
    for encoding in ("utf-8-sig", "utf-16"):
        assert dump_model(parse_model(rewritten.encode(encoding))) == RESAVED


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not an MLR Lab model"),
        (b"a,y\n1,2\n", "not an MLR Lab model"),
        (b"[1]", "not an MLR Lab model"),
        (b"[" * 100_000, "not an MLR Lab model"),
        (SAVED[:-40], "damaged"),
        (SAVED.replace(b'"rows": 150', b'"rows": 151'), "changed after it was saved"),
        (SAVED.replace(b'"rows": 150', b'"rows": NaN'), "changed after it was saved"),
        (SAVED.replace(b'"version": 1', b'"version": 3'), "version 3, from a newer MLR Lab"),
    ],
    ids=range(8),
)
def test_refusals(data, message):
    with pytest.raises(InputError, match=message):
        parse_model(data)


def test_oversized_files_are_refused_before_they_are_parsed(monkeypatch):
    monkeypatch.setattr(json, "loads", lambda *_, **__: pytest.fail("The file was parsed."))
    with pytest.raises(InputError, match="at most 64 MB"):
        parse_model(b" " * (limits.MODEL_FILE_BYTES + 1))
    with pytest.raises(InputError, match="not an MLR Lab model"):
        parse_model(b"[" + b"[]," * 3_000_000 + b"0]")


def test_damaged_bytes_are_refused_or_harmless():
    rng = random.Random(0)
    for _ in range(300):
        at = rng.randrange(len(SAVED))
        data = SAVED[:at] + rng.randbytes(rng.randrange(3)) + SAVED[at + rng.randrange(3) :]
        with contextlib.suppress(InputError):
            assert dump_model(parse_model(data)) == RESAVED


def damage(content, rng):
    """Replace, remove or repeat one value, at any depth."""
    while True:
        key = rng.choice(list(content) if isinstance(content, dict) else range(len(content)))
        if not (content[key] and isinstance(content[key], dict | list) and rng.random() < 0.85):
            break
        content = content[key]
    action = rng.random()
    if action < 0.15:
        del content[key]
    elif action < 0.3 and isinstance(content, list):
        content.append(content[key])
    else:
        content[key] = rng.choice(JUNK)


def test_damage_with_a_matching_checksum_is_refused_or_predicts():
    rng, usable = random.Random(0), 0
    for _ in range(500):
        content = unsigned(SAVED)
        part = rng.choice([content, content["features"], content["terms"]])
        damage(part, rng)
        with contextlib.suppress(InputError):
            model = parse_model(signed(content))
            answer = predict_values(model, [starting_values(model)]).iloc[0]
            assert math.isfinite(answer["prediction"]) or answer["note"]
            in_words(answer, model.encoding.target)
            spreadsheet_formula(model).encode()
            if rng.random() < 0.2:
                scored(model, PINNED)
            usable += 1
    assert 50 < usable < 450
