"""The solvers that a user can pick, with their names, wording and maths."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from enum import Enum, auto
from typing import Any, TypeVar

from mlr_app import limits, phrases
from mlr_app.analysis.design.matrix import Design
from mlr_app.analysis.solvers.settings import SETTINGS
from mlr_app.errors import InputError, refuse_unknown
from mlr_app.phrases import latex
from mlr_core import (
    SGD,
    Adam,
    Descent,
    ElasticNet,
    Exact,
    GradientDescent,
    Lasso,
    Momentum,
    Problem,
    Ridge,
    Solver,
)

# (solver, problem, the rate in LaTeX) -> a sentence, and the update in LaTeX
UpdateRule = Callable[[Any, Problem, str], tuple[str, str]]
AnySolver = TypeVar("AnySolver", bound=Solver)
STEP = r"\theta \leftarrow \theta -"


class Family(Enum):
    DESCENT = auto()
    EXACT = auto()
    PENALTY = auto()


@dataclass(frozen=True)
class SolverKind:
    title: str
    family: Family
    default: Solver
    description: str
    update: UpdateRule | None = None


def _plain_update(solver: GradientDescent, problem: Problem, rate: str) -> tuple[str, str]:
    return "Step against the gradient.", rf"{STEP} {rate} \, g"


def _momentum_update(solver: Momentum, problem: Problem, rate: str) -> tuple[str, str]:
    kept = latex(solver.momentum_for(problem))
    move = rf"(g + {kept} \, v)" if solver.nesterov else "v"
    formula = rf"v \leftarrow {kept} \, v + g, \qquad {STEP} {rate} \, {move}"
    return "The velocity v gathers past gradients.", formula


def _adam_update(solver: Adam, problem: Problem, rate: str) -> tuple[str, str]:
    means = "".join(
        rf"{mean} \leftarrow {latex(beta, 7)} \, {mean} + {latex(1 - beta)} \, {of}, \quad "
        for mean, beta, of in (("u", solver.beta1, "g"), ("v", solver.beta2, "g^2"))
    )
    move = rf"{rate} \, \frac{{\hat u}}{{\sqrt{{\hat v}} + {latex(solver.epsilon)}}}"
    text = "u and v are running means of g and g²; a hat corrects for their start at 0."
    return text, f"{means}{STEP} {move}"


def _sgd_update(solver: SGD, problem: Problem, rate: str) -> tuple[str, str]:
    batch = phrases.count(solver.batch_size_for(problem), "row")
    slowing = rf"1 + {latex(solver.decay_for(problem))} \, t"
    text = f"At step t the move follows the gradient of {batch}, a noisy stand-in for g."
    return text, rf"{STEP} \frac{{{rate}}}{{{slowing}}} \, g_\text{{batch}}"


DESCENT, EXACT, PENALTY = Family
SOLVERS = {
    "gd": SolverKind(
        "Gradient descent", DESCENT, GradientDescent(), "Steps straight downhill.", _plain_update
    ),
    "momentum": SolverKind(
        "Momentum", DESCENT, Momentum(), "Keeps its speed along narrow valleys.", _momentum_update
    ),
    "adam": SolverKind(
        "Adam", DESCENT, Adam(), "Gives each coefficient a step size of its own.", _adam_update
    ),
    "sgd": SolverKind(
        "Mini-batch SGD", DESCENT, SGD(), "Takes each step from a few random rows.", _sgd_update
    ),
    "auto": SolverKind("Exact (auto)", EXACT, Exact(), "The fastest method that keeps the digits."),
    "normal": SolverKind("Normal equation", EXACT, Exact("normal"), "Solves XᵀX b = Xᵀy directly."),
    "qr": SolverKind("QR", EXACT, Exact("qr"), "Uses an orthogonal factorisation of the rows."),
    "svd": SolverKind("SVD", EXACT, Exact("svd"), "Uses the singular value decomposition."),
    "ridge": SolverKind("Ridge", PENALTY, Ridge(), "Shrinks every coefficient towards zero."),
    "lasso": SolverKind("Lasso", PENALTY, Lasso(), "Shrinks coefficients, the weak ones to zero."),
    "elastic-net": SolverKind("Elastic net", PENALTY, ElasticNet(), "Blends ridge and lasso."),
}


def names_in(family: Family) -> list[str]:
    """The usual one comes first."""
    return [name for name, kind in SOLVERS.items() if kind.family is family]


def settings_of(solver: Any) -> dict[str, Any]:
    """A solver's hyperparameters, by name."""
    names = [field.name for field in fields(solver) if field.init and field.name in SETTINGS]
    return {name: getattr(solver, name) for name in names}


def make_solver(name: str, **settings: Any) -> Solver:
    """A solver with the given hyperparameters, and its defaults for the rest."""
    refuse_unknown("solver", [name], SOLVERS)
    refuse_unknown("setting", settings, SETTINGS)
    default: Any = SOLVERS[name].default
    for setting in settings.keys() - settings_of(default):
        owners = [each for each, kind in SOLVERS.items() if setting in settings_of(kind.default)]
        flag = f" ({SETTINGS[setting].flag})" if SETTINGS[setting].flag else ""
        raise InputError(
            f"The setting {setting}{flag} belongs to {phrases.listing(owners)}, but the solver "
            f"is {name}. Choose {owners[0]} (--solver {owners[0]}), or drop the setting."
        )
    solver: Solver = replace(default, **settings)
    if settings.get("iterations", 0) > limits.ITERATIONS:
        raise InputError(
            f"{settings['iterations']:,} iterations are more than the limit of "
            f"{limits.ITERATIONS:,}. Ask for fewer, or use an exact solver."
        )
    return solver


def name_of(solver: Any) -> str:
    for name, kind in SOLVERS.items():
        default: Any = kind.default
        if type(default) is type(solver) and replace(default, **settings_of(solver)) == solver:
            return name
    raise InputError(f"{solver!r} is not a solver. Give one of {', '.join(SOLVERS)}.")


def kind_of(solver: Solver) -> SolverKind:
    return SOLVERS[name_of(solver)]


def suited(solver: AnySolver, design: Design) -> AnySolver:
    """The solver, without a start that was meant for other terms."""
    if not isinstance(solver, Descent) or solver.start is None:
        return solver
    fits = len(solver.start) == len(solver.coordinates(design.problem).free)
    return solver if fits else replace(solver, start=None)
