"""The formulas behind a fit, in LaTeX, with its own numbers. A user's text stays out of them."""

import re
from dataclasses import dataclass

import numpy as np

from mlr_app import phrases
from mlr_app.analysis.lab.contours import coefficient_names
from mlr_app.analysis.result import Result
from mlr_core import SGD, Adam, Descent, Matrix, Momentum, Penalised, Vector

SHOWN = 5  # rows and columns of a matrix
UPDATE_HEADINGS = ["Coefficient", "θ before", "Gradient g", "Move", "θ after"]


@dataclass(frozen=True)
class Passage:
    title: str
    text: str
    formula: str


def cost(result: Result) -> Passage:
    design, solver = result.design, result.solver
    rows, weighted = len(design.training), design.training.weights is not None
    total, weight = _number(design.problem.total_weight, 7), "w_i" if weighted else ""
    formula = (
        rf"J(\theta) = \frac{{1}}{{2 \times {total}}} \sum_{{i=1}}^{{{_number(rows, 1)}}} "
        rf"{weight} (x_i^\top \theta - y_i)^2"
    )
    text = f"Half the MSE. This fit ends at J = {phrases.number(result.scores.mse / 2)}."
    if isinstance(solver, Penalised):
        norms = {
            r"\lVert b \rVert_1": solver.l1_ratio,
            r"\lVert b \rVert_2^2": (1 - solver.l1_ratio) / 2,
        }
        penalty = " + ".join(f"{_number(share)} {norm}" for norm, share in norms.items() if share)
        alpha = _number(result.solution.alpha or 0)
        formula += rf", \qquad \text{{minimise }} J + {alpha} \left( {penalty} \right)"
        text += " The penalty is on b, the slopes of the features scaled to unit deviation."
    return Passage("The cost", text, formula)


def gradient(descent: Descent, result: Result) -> Passage:
    space = descent.coordinates(result.design.problem)
    hessian, pull = _tidied(space.hessian), space.hessian @ space.optimum
    total = _number(result.design.problem.total_weight, 7)
    units = "the standardised columns, where θ starts at 0" if descent.standardise else "your units"
    return Passage(
        "The gradient",
        f"It points uphill, and is zero at the optimum. Here it is in {units}.",
        rf"g = \nabla J(\theta) = \frac{{1}}{{{total}}} X^\top {_weights(result)} (X \theta - y) = "
        rf"{_matrix(hessian)} \theta - {_matrix(_tidied(pull)[:, None])}",
    )


def update(descent: Descent, result: Result) -> Passage:
    problem, rate = result.design.problem, _number(result.solution.learning_rate or 0)
    text, before, move = "Step against the gradient.", "", rf"{rate} \, g"
    if isinstance(descent, Momentum):
        kept = _number(descent.momentum_for(problem))
        text = "The velocity v gathers past gradients."
        before = rf"v \leftarrow {kept} \, v + g, \qquad "
        move = rf"{rate} \, (g + {kept} \, v)" if descent.nesterov else rf"{rate} \, v"
    elif isinstance(descent, Adam):
        text = "u and v are running means of g and g²; a hat corrects for their start at 0."
        before = "".join(
            rf"{mean} \leftarrow {_number(beta, 7)} \, {mean} + {_number(1 - beta)} \, {of}, \quad "
            for mean, beta, of in (("u", descent.beta1, "g"), ("v", descent.beta2, "g^2"))
        )
        move = rf"{rate} \, \frac{{\hat u}}{{\sqrt{{\hat v}} + {_number(descent.epsilon)}}}"
    elif isinstance(descent, SGD):
        batch = phrases.count(descent.batch_size_for(problem), "row")
        text = f"At step t the move follows the gradient of {batch}, a noisy stand-in for g."
        slowing = rf"1 + {_number(descent.decay_for(problem))} \, t"
        move = rf"\frac{{{rate}}}{{{slowing}}} \, g_\text{{batch}}"
    return Passage("The update", text, rf"{before}\theta \leftarrow \theta - {move}")


def updates(descent: Descent, result: Result, steps: np.ndarray) -> dict[int, list[list[str]]]:
    """For each step, rows under `UPDATE_HEADINGS`: the update that led to it, or else the first."""
    assert result.solution.history
    space, trail = descent.coordinates(result.design.problem), result.solution.history.parameters
    names, last = coefficient_names(result)[:SHOWN], len(trail) - 1
    steps = steps[steps <= last]
    starts = np.maximum(steps - 1, 0)
    with np.errstate(all="ignore"):
        now, after = (space.to_working(trail[at]) for at in (starts, np.minimum(starts + 1, last)))
        table = np.stack([now, space.gradient(now), after - now, after], axis=-1)[:, :SHOWN]
    if descent.standardise and result.design.spec.intercept:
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
    rows = [[*map(_number, row), *wide] for row in values[:SHOWN, :SHOWN].tolist()]
    if len(values) > SHOWN:
        rows.append([r"\vdots"] * len(rows[0]))
    body = r" \\ ".join(" & ".join(row) for row in rows)
    return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"


def _number(value: float, digits: int = 4) -> str:
    text = phrases.number(value, digits).replace(",", "{,}")
    return re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", text)
