"""Fits and predictions from frames and texts, for the tests of predictions and exports."""

import numpy as np
import pandas as pd

from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.prediction.model import Model
from mlr_app.analysis.prediction.scoring import predict, read_rows
from mlr_app.api import Analysis
from mlr_app.reading import ReadOptions, read_table
from mlr_core import Exact

DECIDED = ReadOptions()
AWKWARD = ['=1+1 "q"', "**a** <b>x</b> $y$ %{y} :smile:", "价格's \\n {0}", "</script><!--"]
# Every kind of term at once.
ELABORATE = Spec(
    "sales",
    ("size", "age", "area", "floor", "day"),
    powers=(("size", 3), ("day", 2)),
    interactions=(("size", "area"), ("size", "age")),
    logged=("sales", "age"),
    categorical=("floor",),
    references=(("area", "west"),),
    weights="w",
    robust=True,
)


def as_bytes(rows):
    return (rows if isinstance(rows, str) else rows.to_csv(index=False)).encode()


def dated(frame):
    days = np.random.default_rng(3).integers(0, 700, len(frame))
    return frame.assign(day=pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"))


def analysis_of(rows, spec, solver=None, options=DECIDED):
    return Analysis(read_table(as_bytes(rows), options), spec, solver or Exact(), source="<i>.csv")


def result_of(*arguments, **named):
    return analysis_of(*arguments, **named).result


def model_of(*arguments, **named):
    return Model.of(result_of(*arguments, **named))


def scored(model, rows, options=DECIDED):
    return predict(model, read_rows(model, as_bytes(rows), options))
