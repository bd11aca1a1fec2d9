"""A profile: the prediction along one feature, with the others held where they are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlr_app.analysis.design.features import Feature
from mlr_app.analysis.design.matrix import Part
from mlr_app.analysis.prediction.model import Model
from mlr_app.analysis.prediction.scoring import predict_values
from mlr_app.analysis.prediction.typed_row import rounded
from mlr_app.reading import Kind
from mlr_core import Vector

POINTS = 60
FIRST_PROFILES = 6  # those shown unasked
MOST_LEVELS, MOST_LINES = 25, 6
LOW_AND_HIGH = (0.1, 0.9)  # the quantiles at which an interacting quantity gets a line


@dataclass(frozen=True, eq=False)
class Line:
    """In the target's own units, with the confidence interval for the average."""

    held: float | None  # the partner's value
    prediction: Vector
    lower: Vector
    upper: Vector


@dataclass(frozen=True, eq=False)
class Profile:
    feature: Feature
    grid: Vector  # of the feature's `values`
    partner: Feature | None  # the strongest feature that it interacts with
    lines: list[Line]

    def table(self) -> pd.DataFrame:
        """`value`, `prediction`, `lower` and `upper`, and `where` the partner is on each line."""
        feature, partner = self.feature, self.partner
        is_number = feature.kind is Kind.NUMBER and not feature.levels
        columns = [
            {
                "value": self.grid if is_number else list(map(feature.show, self.grid)),
                "where": f"{partner.name} = {partner.show(line.held or 0)}" if partner else None,
                "prediction": line.prediction,
                "lower": line.lower,
                "upper": line.upper,
            }
            for line in self.lines
        ]
        return pd.concat(map(pd.DataFrame, columns), ignore_index=True)


def profile(
    model: Model,
    rows: Part,
    name: str,
    values: Mapping[str, float],
    strongest_first: Sequence[str],
    points: int = POINTS,
) -> Profile:
    """Across the fitted range, and as far beyond it as `values` has gone."""
    encoding, feature = model.encoding, model.encoding.feature(name)
    if feature.levels:
        grid = _commonest(rows, feature, values[name], MOST_LEVELS)
    else:
        grid = _across(feature, values[name], points)
    partners = encoding.partners(name)
    partner = next((encoding.feature(each) for each in strongest_first if each in partners), None)
    settings: list[dict[str, float]] = [{}]
    if partner:
        settings = [{partner.name: held} for held in _held(rows, partner, values[partner.name])]
    trials = [{**values, **setting, name: x} for setting in settings for x in grid.tolist()]
    answers = predict_values(model, trials)[["prediction", "mean_lower", "mean_upper"]].to_numpy()
    lines = [
        Line(next(iter(setting.values()), None), *numbers.T)
        for setting, numbers in zip(settings, np.split(answers, len(settings)), strict=True)
    ]
    return Profile(feature, grid, partner, lines)


def _across(feature: Feature, value: float, points: int) -> Vector:
    low, high = min(feature.low, value), max(feature.high, value)
    shares = np.linspace(0, 1, points)
    is_sharp = feature.logged and low > 0  # a logarithm bends most at the low end
    grid = low * (high / low) ** shares if is_sharp else low * (1 - shares) + high * shares
    return np.unique(grid.round() if feature.whole else grid)


def _held(rows: Part, partner: Feature, value: float) -> list[float]:
    if partner.levels:
        return list(_commonest(rows, partner, value, MOST_LINES).tolist())
    ends = np.quantile(rows.columns[partner.name][rows.plotted], LOW_AND_HIGH, method="nearest")
    return sorted({value, *(rounded(partner, end) for end in ends.tolist())})


def _commonest(rows: Part, feature: Feature, chosen: float, most: int) -> Vector:
    """Of a category's levels, in their own order. The chosen one is always among them."""
    seen = rows.columns[feature.name][rows.plotted].astype(int)
    counts = np.bincount(seen, minlength=len(feature.levels))
    counts[int(chosen)] = len(seen) + 1
    return np.sort(np.argsort(-counts, kind="stable")[:most]).astype(float)
