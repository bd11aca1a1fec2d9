"""Runs and the equation, as data for the timeline's script to draw."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mlr_app import phrases
from mlr_app.analysis.lab.contours import Contours
from mlr_app.analysis.lab.history import least_cost
from mlr_app.analysis.lab.runs import Run
from mlr_app.analysis.lab.scene import Scene
from mlr_app.analysis.lab.shrinkage import Constraint
from mlr_app.analysis.lab.starts import Starts
from mlr_app.analysis.solvers.settings import COST_NAMES
from mlr_app.analysis.wording.equation import digits_needed
from mlr_app.figures import style
from mlr_app.figures.scene import packed
from mlr_app.memo import lazy
from mlr_core import Cost, Matrix

EQUATION_TERMS = 7
ROOM_FOR_NAMES = 80  # characters: more would crowd out the chart below the equation
LONGEST_NAME = 24
ROUNDING = 1e-12  # of a coefficient's final value
WIDEST_VIEW = 3  # of the rows' own span, on either side of it
COLOURS = {
    "fit": style.BLUE,
    "optimum": style.GREEN,
    "held-out": style.PINK,
    "crawls": style.GREY,
    "converges": style.GREEN,
    "oscillates": style.ORANGE,
    "diverges": style.RED,
}
KEPT_COLOURS = [style.ORANGE, "#9a6fd8", style.RED, style.GREY]


@dataclass(frozen=True)
class Views:
    """All that moves with a step. Each needs only a few numbers, however large the model."""

    scene: Scene
    contours: Contours | None = None
    constraint: Constraint | None = None
    cost: Cost = "half-mse"

    def run_data(self, run: Run, only: tuple[str, ...] = ()) -> dict[str, Any]:
        tracks = self._tracks(run.parameters)
        return _run_data(run, {name: tracks[name] for name in only or tracks if name in tracks})

    def blend_data(self, starts: Starts, runs: list[Run]) -> dict[str, Any]:
        """`runs` are those from the nodes of `starts`. See `Starts.coefficients`."""
        known = [self._tracks(run.parameters) for run in runs]
        with np.errstate(all="ignore"):
            parts = {
                name: starts.coefficients(np.array([each[name] for each in known]))
                for name in known[0]
            }
        return {
            "centre": starts.centre.tolist(),
            "unit": starts.unit.tolist(),
            "parts": [
                _run_data(run, {name: part[place] for name, part in parts.items()})
                for place, run in enumerate(runs)
            ],
        }

    def loss_data(self) -> dict[str, Any]:
        least = least_cost(self.scene.optimum, self.cost)
        return {"title": COST_NAMES[self.cost], "least": float(np.nan_to_num(least))}

    def equation_data(self) -> dict[str, Any]:
        optimum, (written, hidden) = self.scene.optimum, self._terms
        encoding = optimum.design.encoding
        names = [encoding.names[term] if term else "" for term in written]
        if sum(map(len, names)) > ROOM_FOR_NAMES:
            names = phrases.abbreviate(names, LONGEST_NAME)
        return {
            "target": encoding.target.label,
            "names": names,
            "negligible": (ROUNDING * np.abs(np.nan_to_num(optimum.estimates[written]))).tolist(),
            "digits": digits_needed(encoding, optimum.estimates),
            "rest": f"+ {phrases.count(hidden, 'more term')}" if hidden else "",
        }

    def heights(self, of_rows: list[float], run: Run, marked: list[int]) -> list[float]:
        """The rows' range, widened so that the surface is in sight from the start.

        It grows by quarters, so that it seldom changes. `marked` vertices must show at the start.
        """
        (low, high), tracks = of_rows, self._tracks(run.parameters)
        basis, shapes = self.scene.basis(self.scene.grid_terms), tracks["shape"]
        descending = shapes[(tracks["loss"] <= tracks["loss"][0]).ravel()]
        seen = np.append(descending @ basis.mean(axis=0), basis[marked] @ shapes[0])
        quarter = (high - low) / 4
        beyond = np.array([low - seen.min(initial=low), seen.max(initial=high) - high]) / quarter
        reachable = (beyond > 1e-6) & (beyond <= 4 * WIDEST_VIEW)
        below, above = np.where(reachable, np.ceil(beyond + 0.3), 0).tolist()
        return [low - below * quarter, high + above * quarter]

    def _tracks(self, parameters: Matrix) -> dict[str, Matrix]:
        design = self.scene.optimum.design
        with np.errstate(all="ignore"):  # a diverging run may overflow
            tracks = {
                "loss": self._cost_factor * design.problem.loss(parameters)[:, None],
                "shape": self.scene.shape(parameters),
                "estimates": design.problem.to_raw(parameters)[:, self._terms[0]],
            }
            if held_out := design.held_out_problem:
                tracks["heldOut"] = self._cost_factor * held_out.loss(parameters)[:, None]
            if self.contours:
                tracks["place"] = self.contours.place(parameters)
            if self.constraint:
                tracks["place"] = self.constraint.place(parameters)
                tracks["contours"] = self.constraint.contours(parameters)
                tracks["edge"] = self.constraint.edge(parameters)
        return tracks

    @property
    def _cost_factor(self) -> int:
        return 2 if self.cost == "mse" else 1

    @lazy
    def _terms(self) -> tuple[np.ndarray, int]:
        """Those that the equation writes out, the drawn ones before all, and how many are left."""
        optimum = self.scene.optimum
        absent = np.isnan(optimum.estimates)
        absent[0] = not optimum.design.spec.intercept and not absent[1:].all()
        drawn = np.append(True, self.scene.moving)
        # The drawn features take turns, so that one with many terms leaves room for the other.
        turn = np.zeros(len(drawn))
        for axis in self.scene.axes:
            own = optimum.design.encoding.involving(axis.feature.name) + 1
            turn[own] = np.maximum(turn[own], np.arange(len(own)))
        ranked = np.lexsort([optimum.estimates == 0, turn, ~drawn])
        ranked = ranked[~absent[ranked]]
        names = optimum.design.encoding.names
        room = np.cumsum([min(len(names[term]), LONGEST_NAME) for term in ranked if term])
        count = min(max((room <= ROOM_FOR_NAMES).sum(), 2) + (not absent[0]), EQUATION_TERMS)
        return np.sort(ranked[:count]), len(ranked[count:])


def _run_data(run: Run, tracks: dict[str, Matrix]) -> dict[str, Any]:
    return {
        "steps": run.steps.tolist(),
        "outlook": run.outlook,
        "tracks": {name: packed(track) for name, track in tracks.items()},
    }
