"""The model over one or two features, and the rows as points at their residuals from it."""

import itertools
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from mlr_app import phrases
from mlr_app.analysis.design.features import Feature
from mlr_app.analysis.design.matrix import Design, Part
from mlr_app.analysis.design.terms import Variable
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.inference.importance import importances
from mlr_app.memo import lazy
from mlr_core import Matrix, Vector

MOST_LEVELS = 12
LEVEL_WIDTH = 0.36  # a level is a strip this far either side of its place
STRAIGHT_KNOTS = 7
CURVE_KNOTS = {1: 121, 2: 25}  # by the number of axes


@dataclass(frozen=True, eq=False)
class Axis:
    """A feature laid along a line. The surface is evaluated at its knots."""

    feature: Feature
    knots: Vector  # as the feature's `values`
    places: Vector  # where each knot is drawn
    joined: np.ndarray  # whether the surface runs on from each knot to the next

    @classmethod
    def of(cls, feature: Feature, design: Design, curve_knots: int) -> Self:
        if feature.levels:
            rows = design.training
            counts = np.bincount(rows.columns[feature.name][rows.plotted].astype(int))
            commonest = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
            levels = np.sort(commonest[counts[commonest] > 0]).astype(float)
            places = np.add.outer(np.arange(len(levels)), [-LEVEL_WIDTH, LEVEL_WIDTH]).ravel()
            return cls(feature, levels.repeat(2), places, np.arange(len(places) - 1) % 2 == 0)
        count = curve_knots if design.encoding.is_curved(feature.name) else STRAIGHT_KNOTS
        seen = [part.columns[feature.name][part.plotted] for part in parts_of(design)]
        values = np.concatenate(seen)
        low, high = Variable(feature).evaluate(np.array([values.min(), values.max()]))
        places = np.linspace(low - (low == high) / 2, high + (low == high) / 2, count)
        knots = np.exp(places) if feature.logged else places
        return cls(feature, knots, places, np.ones(count - 1, dtype=bool))

    @property
    def levels(self) -> Vector:
        return self.knots[::2]

    def shows(self, values: Vector) -> np.ndarray:
        return np.isin(values, self.levels) if self.feature.levels else np.ones(len(values), bool)

    def place(self, values: Vector, seed: int) -> Vector:
        """The rows of a level are spread across its strip, on which the fit is flat."""
        if not self.feature.levels:
            return Variable(self.feature).evaluate(values)
        spread = np.random.default_rng(seed).uniform(-0.8, 0.8, len(values)) * LEVEL_WIDTH
        return np.searchsorted(self.levels, values) + spread


@dataclass(frozen=True, eq=False)
class Points:
    lines: np.ndarray
    columns: dict[str, Vector]
    observed: Vector
    residuals: Vector
    places: list[Vector]  # along each axis
    heights: Vector
    terms: Matrix  # of the surface, beneath each point


@dataclass(frozen=True, eq=False)
class Scene:
    optimum: Result
    axes: tuple[Axis, ...]

    @classmethod
    def of(cls, optimum: Result, chosen: tuple[str, ...] = ()) -> Self:
        """Over the chosen features, or else the two that matter most, quantities first."""
        design = optimum.design
        features = {feature.name: feature for feature in design.encoding.features}
        if len(chosen) != 2 or not set(chosen) <= set(features):
            leading = sorted(features.values(), key=partial(rank, optimum))[:2]
            chosen = tuple(name for name, feature in features.items() if feature in leading)
        knots = CURVE_KNOTS[len(chosen)]
        return cls(optimum, tuple(Axis.of(features[name], design, knots) for name in chosen))

    @lazy
    def held(self) -> list[Feature]:
        shown = [axis.feature for axis in self.axes]
        return [each for each in self.optimum.design.encoding.features if each not in shown]

    @lazy
    def grid(self) -> np.ndarray:
        """Vertices x axes: which knot of each axis a vertex of the surface stands on."""
        return np.array(list(itertools.product(*(range(len(axis.knots)) for axis in self.axes))))

    @lazy
    def grid_terms(self) -> Matrix:
        knots = [axis.knots[self.grid[:, place]] for place, axis in enumerate(self.axes)]
        return self._terms(knots)

    def basis(self, terms: Matrix) -> Matrix:
        """Heights are `basis(terms) @ shape(parameters)`: a few numbers, however many terms."""
        moving = (terms - self.grid_terms[0])[:, self.moving]
        return np.column_stack([np.ones(len(terms)), moving])

    def shape(self, parameters: Matrix) -> Matrix:
        corner = parameters[:, 0] + parameters[:, 1:] @ self.grid_terms[0]
        return np.column_stack([corner, parameters[:, 1:][:, self.moving]])

    def points(self, part: Part) -> Points:
        """Each at the optimum surface plus its residual: its own value, if nothing is held."""
        rows = part.plotted
        for axis in self.axes:
            rows = rows[axis.shows(part.columns[axis.feature.name][rows])]
        columns = {name: values[rows] for name, values in part.columns.items()}
        shown = [columns[axis.feature.name] for axis in self.axes]
        intercept, slopes = np.split(self.optimum.solution.parameters, [1])
        terms, X, y = self._terms(shown), np.asarray(part.X[rows]), part.y[rows]
        return Points(
            lines=part.lines[rows],
            columns=columns,
            observed=y,
            residuals=y - intercept - X @ slopes,
            places=[axis.place(shown[place], place) for place, axis in enumerate(self.axes)],
            heights=y - (X - terms) @ slopes,
            terms=terms,
        )

    @property
    def caption(self) -> str:
        rows, said = self.optimum.design.training, []
        if self.held:
            names = [feature.name for feature in self.held]
            others = phrases.listing(names) if len(names) < 3 else f"{len(names)} other features"
            said.append(
                f"Points are adjusted to typical values of {others}, "
                "so each gap to the final surface is a true residual."
            )
        if len(rows.plotted) < len(rows):
            said.append(f"A sample of {len(rows.plotted):,} rows; all {len(rows):,} are fitted.")
        said += [
            f"Only the {len(axis.levels)} commonest levels of {axis.feature.name} are drawn."
            for axis in self.axes
            if len(axis.feature.levels) > len(axis.levels)
        ]
        return " ".join(said)

    @lazy
    def moving(self) -> np.ndarray:
        """Which terms vary across the picture."""
        return np.asarray(np.ptp(self.grid_terms, axis=0) > 0)

    @lazy
    def drawn_alone(self) -> np.ndarray:
        """Which of those have no held feature: they move a row's fit just as the surface moves."""
        held, terms = {each.name for each in self.held}, self.optimum.design.encoding.terms
        return np.asarray(self.moving & [held.isdisjoint(term.features) for term in terms])

    def _terms(self, shown: list[Vector]) -> Matrix:
        columns = {feature.name: np.full(len(shown[0]), feature.typical) for feature in self.held}
        columns |= {axis.feature.name: each for axis, each in zip(self.axes, shown, strict=True)}
        return self.optimum.design.encoding.matrix(columns)


def parts_of(design: Design) -> list[Part]:
    return [part for part in (design.training, design.held_out) if part is not None]


def rank(optimum: Result, feature: Feature) -> tuple[bool, bool, float]:
    """A sort key: quantities before categories, and of each the most important first."""
    importance = importances(optimum).get(feature.name, 0.0)
    return importance == 0, bool(feature.levels), -importance
