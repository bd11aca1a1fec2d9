"""The formulas behind a fit, in LaTeX, with its own numbers. A user's text stays out of them."""

from dataclasses import dataclass

import numpy as np

from mlr_app import phrases
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.lab.history import (
    moving_names,
    run_of,
    scaling_of,
    settings_in_use,
    written_start,
)
from mlr_app.analysis.solvers.kinds import kind_of
from mlr_app.analysis.solvers.settings import SCALING_NAMES
from mlr_app.phrases import latex
from mlr_core import Descent, Matrix, Vector

SHOWN = 5  # rows and columns of a matrix
UPDATE_HEADINGS = ["Coefficient", "θ before", "Gradient g", "Move", "θ after"]


@dataclass(frozen=True)
class Passage:
    title: str
    text: str
    formula: str


def cost(result: Result) -> Passage:
    design, objective = result.design, result.solution.objective
    rows, weighted = len(design.training), design.training.weights is not None
    total, weight = latex(design.problem.total_weight, 7), "w_i" if weighted else ""
    is_whole = result.descent is not None and result.descent.cost == "mse"
    divisor = total if is_whole else rf"2 \times {total}"
    formula = (
        rf"J(\theta) = \frac{{1}}{{{divisor}}} \sum_{{i=1}}^{{{latex(rows, 1)}}} "
        rf"{weight} (x_i^\top \theta - y_i)^2"
    )
    ending = phrases.number(result.scores.mse / (1 if is_whole else 2))
    if result.descent and scaling_of(result.descent) == "standard":
        scaled = phrases.number(run_of(result)[1].cost[-1])
        ending = f"{scaled} with the target standardised, which is {ending} in your units"
    text = f"{'The' if is_whole else 'Half the'} MSE. This fit ends at J = {ending}."
    if objective.l1_ratio is not None:
        norms = {
            r"\lVert b \rVert_1": objective.l1_ratio,
            r"\lVert b \rVert_2^2": (1 - objective.l1_ratio) / 2,
        }
        penalty = " + ".join(f"{latex(share)} {norm}" for norm, share in norms.items() if share)
        alpha = latex(result.solution.alpha or 0)
        formula += rf", \qquad \text{{minimise }} J + {alpha} \left( {penalty} \right)"
        text += " The penalty is on b, the slopes of the features scaled to unit deviation."
    return Passage("The cost", text, formula)


def gradient(descent: Descent, result: Result) -> Passage:
    space = descent.coordinates(result.design.problem)
    hessian, right_side = _tidied(space.hessian), -space.gradient(np.zeros(len(space.free)))
    share = rf"\frac{{{space.cost_factor:g}}}{{{latex(result.design.problem.total_weight, 7)}}}"
    start = written_start(settings_in_use(result)["start"])
    return Passage(
        "The gradient",
        f"It points uphill, and is zero at the optimum. This run uses "
        f"{SCALING_NAMES[scaling_of(descent)]}, and θ starts at {start}.",
        rf"g = \nabla J(\theta) = {share} X^\top {_weights(result)} (X \theta - y) = "
        rf"{_matrix(hessian)} \theta - {_matrix(_tidied(right_side)[:, None])}",
    )


def update(result: Result) -> Passage:
    rule, rate = kind_of(result.solver).update, latex(result.solution.learning_rate or 0)
    assert rule
    return Passage("The update", *rule(result.solver, result.design.problem, rate))


def updates(descent: Descent, result: Result, steps: np.ndarray) -> dict[int, list[list[str]]]:
    """For each step, rows under `UPDATE_HEADINGS`: the update that led to it, or else the first."""
    space, trail = descent.coordinates(result.design.problem), run_of(result)[1].positions
    names, last = moving_names(result)[:SHOWN], len(trail) - 1
    steps = steps[steps <= last]
    starts = np.maximum(steps - 1, 0)
    with np.errstate(all="ignore"):
        now, after = trail[starts], trail[np.minimum(starts + 1, last)]
        table = np.stack([now, space.gradient(now), after - now, after], axis=-1)[:, :SHOWN]
    if scaling_of(descent) == "standard" and result.design.spec.intercept:
        table[:, 0][np.abs(table[:, 0]) < 1e-12] = 0  # the centred intercept's rounding
    return {
        step: [
            [name, *(phrases.cell("", value) for value in row)]
            for name, row in zip(names, rows, strict=True)
        ]
        for step, rows in zip(steps.tolist(), table.tolist(), strict=True)
    }


def normal_equation(result: Result) -> Passage:
    design, problem = result.design, result.design.problem
    kept = np.flatnonzero([problem.fit_intercept, *problem.estimable])
    with np.errstate(all="ignore"):
        products = problem.hessian[np.ix_(kept, kept)] * problem.total_weight
        theta = problem.optimum.parameters[kept]
        right = products @ theta
    order = phrases.listing((design.encoding.names[term] for term in kept), SHOWN + 1)
    centred = " Powers and products are centred." if design.encoding.basis.centres.any() else ""
    weights = _weights(result)
    return Passage(
        "The normal equation",
        f"Setting the gradient to zero gives least squares at once. θ holds {order}.{centred}",
        rf"\underbrace{{{_matrix(_tidied(products))}}}_{{X^\top {weights} X}} "
        rf"\underbrace{{{_matrix(theta[:, None])}}}_{{\theta}} = "
        rf"\underbrace{{{_matrix(right[:, None])}}}_{{X^\top {weights} y}}",
    )


def _weights(result: Result) -> str:
    return "" if result.design.training.weights is None else "W"


def _tidied(values: Matrix | Vector) -> Matrix:
    """With zeros for what is only rounding beside the rest of its row and column."""
    sizes = np.sqrt(np.abs(values.diagonal())) if values.ndim == 2 else None
    scale = np.abs(values).max() if sizes is None else np.outer(sizes, sizes)
    return np.where(np.abs(values) < 1e-14 * scale, 0, values)


def _matrix(values: Matrix) -> str:
    wide = [r"\cdots"] if values.shape[1] > SHOWN else []
    rows = [[*map(latex, row), *wide] for row in values[:SHOWN, :SHOWN].tolist()]
    if len(values) > SHOWN:
        rows.append([r"\vdots"] * len(rows[0]))
    body = r" \\ ".join(" & ".join(row) for row in rows)
    return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"
