"""The timeline's view of the rows and the surface, as data for its script to draw."""

import base64
from typing import Any

import numpy as np

from mlr_app import phrases
from mlr_app.analysis.design.features import Feature
from mlr_app.analysis.lab.sandbox import VIEW, Sandbox
from mlr_app.analysis.lab.scene import Axis, Points, Scene, parts_of
from mlr_app.figures.style import GREEN, GREY, ORANGE, PINK, RED, SKY, chart_text, scene_text
from mlr_app.reading import Kind
from mlr_core import Matrix

MOST_STICKS = 300
WIRES = 7
LEVEL_COLOURS = [ORANGE, PINK, GREEN, RED, SKY]
RESIDUAL_COLOURS = [SKY, GREY, RED]


def scene_data(scene: Scene, colour_by: Feature | str, sticks: bool, ghost: bool) -> dict[str, Any]:
    """`colour_by` is a category, "residual", or anything else for one colour."""
    design = scene.optimum.design
    training, *held_out = (scene.points(part) for part in parts_of(design))
    groups = _groups(scene, training, colour_by)
    apart = GREY if isinstance(colour_by, Feature) else PINK
    groups += [_group(scene, each, "held out", apart) | {"symbol": "diamond"} for each in held_out]
    basis = scene.basis(scene.grid_terms)
    final = basis @ scene.shape(scene.optimum.solution.parameters[None])[0]
    heights = np.concatenate([points.heights for points in (training, *held_out)])
    target, adjusted = design.encoding.target.label, ", adjusted" if scene.held else ""
    vertices = [axis.places[scene.grid[:, place]] for place, axis in enumerate(scene.axes)]
    data = {
        "axes": [*(_axis(scene, axis) for axis in scene.axes), _title(scene, target, adjusted)],
        "heights": _height_range(heights, final),
        "groups": groups,
        "hover": _hover_template(scene),
        "vertices": [places.tolist() for places in vertices],
        "basis": packed(basis),
        "wires": _wires(scene),
        "triangles": _triangles(scene) if len(scene.axes) == 2 else None,
        "caption": scene.caption,
    }
    if ghost and design.has_enough_rows:
        exact = scene.optimum.least_squares.solution.parameters
        data["ghost"] = scene.shape(exact[None])[0].tolist()
    if sticks:
        some = slice(None, None, -(-len(training.heights) // MOST_STICKS))
        tips = [values[some].tolist() for values in (*training.places, training.heights)]
        data["sticks"] = {"tips": tips, "basis": packed(scene.basis(training.terms[some]))}
    return data


def with_editing(scene: dict[str, Any], sandbox: Sandbox) -> dict[str, Any]:
    """`scene_data` with points to drag, on axes that keep still unless a point lies beyond them."""
    values = np.array(list(sandbox.points.values())).T
    across, up = (
        [min(low - (high - low) / 25, *seen - 0.1), max(high + (high - low) / 25, *seen + 0.1)]
        for (low, high), seen in zip(VIEW, values, strict=True)
    )
    return scene | {
        "axes": [scene["axes"][0] | {"range": across}, scene["axes"][1]],
        "heights": up,
        "points": [[row, *place] for row, place in sandbox.points.items()],
        "caption": "Drag a point to move it, or off the chart to remove it. Click to add one.",
    }


def packed(matrix: Matrix) -> dict[str, Any]:
    """A matrix as bytes, which keep every digit, and infinity, in less room than JSON."""
    content = np.ascontiguousarray(matrix, dtype="<f8").tobytes()
    return {"width": matrix.shape[1], "bytes": base64.b64encode(content).decode()}


def _groups(scene: Scene, points: Points, colour_by: Feature | str) -> list[dict[str, Any]]:
    if colour_by == "residual":
        reach = float(np.quantile(np.abs(points.residuals), 0.9)) or 1.0  # outliers aside
        name = f"residual, −{phrases.number(reach, 2)} to +{phrases.number(reach, 2)}"
        shades = {"scale": RESIDUAL_COLOURS, "shades": (points.residuals / reach).round(2).tolist()}
        return [_group(scene, points, name, GREY) | shades]
    if not isinstance(colour_by, Feature):
        return [_group(scene, points, "rows", ORANGE)]
    codes = points.columns[colour_by.name]
    levels, counts = np.unique(codes, return_counts=True)
    named = np.sort(levels[np.argsort(-counts, kind="stable")[: len(LEVEL_COLOURS)]])
    groups = [
        _group(scene, points, phrases.shorten(colour_by.show(level), 20), colour, codes == level)
        for level, colour in zip(named, LEVEL_COLOURS, strict=False)
    ]
    groups[0]["name"] = (
        f"{phrases.shorten(colour_by.name, 20)}: {groups[0]['name']}"  # heads the legend
    )
    if (rest := ~np.isin(codes, named)).any():
        groups.append(_group(scene, points, "others", GREY, rest))
    return groups


def _group(
    scene: Scene, points: Points, name: str, colour: str, rows: np.ndarray | slice = np.s_[:]
) -> dict[str, Any]:
    target = scene.optimum.design.encoding.target
    observed = np.exp(points.observed[rows]) if target.logged else points.observed[rows]
    told = [(axis.feature, points.columns[axis.feature.name][rows]) for axis in scene.axes]
    columns = [
        points.lines[rows].tolist(),
        *([chart_text(each.show(value)) for value in values.tolist()] for each, values in told),
        [target.show(value) for value in observed.tolist()],
        [phrases.number(value) for value in points.residuals[rows].tolist()],
    ]
    return {
        "name": name,
        "colour": colour,
        "places": [values[rows].tolist() for values in (*points.places, points.heights)],
        "details": list(zip(*columns, strict=True)),
    }


def _hover_template(scene: Scene) -> str:
    names = [*(axis.feature.name for axis in scene.axes), scene.optimum.design.spec.target]
    lines = [
        f"{chart_text(phrases.shorten(name))}: %{{customdata[{place}]}}"
        for place, name in enumerate([*names, "final residual"], start=1)
    ]
    return "<br>".join(["<b>line %{customdata[0]}</b>", *lines]) + "<extra></extra>"


def _axis(scene: Scene, axis: Axis) -> dict[str, Any]:
    feature, low, high = axis.feature, float(axis.places[0]), float(axis.places[-1])
    margin = (high - low) / 25
    layout = _title(scene, feature.label) | {"range": [low - margin, high + margin]}
    if feature.levels:
        labels = [_text(scene, phrases.shorten(feature.show(level), 14)) for level in axis.levels]
        layout |= {"tickvals": list(range(len(labels))), "ticktext": labels}
    elif feature.kind is Kind.DATE and not feature.logged:
        days = np.linspace(low, high, 4)
        days = days.round() if high - low > 6 else days
        layout |= {"tickvals": days.tolist(), "ticktext": [feature.show(day) for day in days]}
    return layout


def _title(scene: Scene, title: str, suffix: str = "") -> dict[str, Any]:
    longest = 18 if len(scene.axes) == 2 else 36  # in 3D, longer titles run into each other
    return {"title": {"text": _text(scene, phrases.shorten(title, longest) + suffix)}}


def _text(scene: Scene, text: str) -> str:
    return scene_text(text) if len(scene.axes) == 2 else chart_text(text)


def _height_range(points: np.ndarray, surface: np.ndarray) -> list[float]:
    """Every point, and the final surface too unless it shoots far past them."""
    low, high = float(points.min()), float(points.max())
    span = high - low or 1.0
    low = max(min(low, float(surface.min())), low - span / 2)
    high = min(max(high, float(surface.max())), high + span / 2)
    return [low - span / 16, high + span / 16]


def _vertex_numbers(scene: Scene) -> np.ndarray:
    return np.arange(len(scene.grid)).reshape([len(axis.knots) for axis in scene.axes])


def _triangles(scene: Scene) -> list[list[int]]:
    numbers, (first, second) = _vertex_numbers(scene), scene.axes
    corners, row = numbers[:-1, :-1][np.outer(first.joined, second.joined)], len(second.knots)
    halves = [
        [corners, corners + 1, corners + row],
        [corners + 1, corners + row + 1, corners + row],
    ]
    triangles: list[list[int]] = np.hstack(halves).tolist()
    return triangles


def _wires(scene: Scene) -> list[list[int]]:
    """Lines along the surface, as lists of vertices. They break between a category's levels."""
    numbers, wires = _vertex_numbers(scene), []
    for place, axis in enumerate(scene.axes):
        lines = np.moveaxis(numbers, place, -1).reshape(-1, len(axis.knots))
        if not scene.axes[place - 1].feature.levels:
            lines = lines[:: max(1, (len(lines) - 1) // (WIRES - 1))]
        for line in lines:
            wires += [piece.tolist() for piece in np.split(line, np.flatnonzero(~axis.joined) + 1)]
    return wires
