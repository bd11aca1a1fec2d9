"""The map of the loss that the timeline's script draws under a run, or under a penalty."""

from typing import Any

from mlr_app import phrases
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.lab.contours import RADII, Contours, coefficient_names
from mlr_app.analysis.lab.shrinkage import QUARTER_TURN, Constraint
from mlr_core import Descent

SCALINGS = {"standard": "Standardised", "z-score": "Z-scored", "min-max": "Min-max scaled"}


def contour_data(contours: Contours, descent: Descent, result: Result) -> dict[str, Any]:
    radii = contours.radii(descent.start_for(result.design.problem))
    caption = SCALINGS[descent.scaling] if descent.standardise else "In your units"
    if others := _others(coefficient_names(result), contours.names):
        caption += f", with {others} refitted at each point"
    return {
        "names": contours.names,
        "optimum": contours.optimum.tolist(),
        "ellipse": contours.ellipse.tolist(),
        "radii": radii.tolist(),
        "highestLoss": min(contours.loss_at(radii[-1]), 1e300),
        "caption": f"{caption}.",
    }


def constraint_data(constraint: Constraint) -> dict[str, Any]:
    caption = (
        "The fit is where a contour of the loss touches the shape of equal penalty. "
        "Slopes are per standard deviation"
    )
    if others := _others(constraint.path.names, constraint.names):
        caption += f", with {others} held as fitted"
    return {
        "names": constraint.names,
        "ellipse": constraint.ellipse.tolist(),
        "radii": RADII.tolist(),
        "angles": QUARTER_TURN.tolist(),
        "caption": f"{caption}.",
    }


def _others(names: list[str], drawn: tuple[str, str]) -> str:
    others = [name for name in names if name not in drawn]
    return f"the other {len(others)}" if others[1:] else phrases.shorten("".join(others), 20)
