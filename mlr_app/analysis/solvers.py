"""The solvers that a user can pick, under the names that the command and the pages share."""

from dataclasses import dataclass, fields, replace
from typing import Any

from mlr_app import limits
from mlr_app.errors import InputError
from mlr_core import (
    SGD,
    Adam,
    Descent,
    ElasticNet,
    Exact,
    GradientDescent,
    Lasso,
    Momentum,
    Ridge,
    Solver,
)


@dataclass(frozen=True)
class Method:
    title: str
    default: Solver
    description: str

    @property
    def settings(self) -> tuple[str, ...]:
        """The names of the hyperparameters that this solver has."""
        return tuple(settings_of(self.default))


METHODS = {
    "gd": Method("Gradient descent", GradientDescent(), "Steps straight downhill, on all rows."),
    "momentum": Method("Momentum", Momentum(), "Keeps its speed, and so crosses narrow valleys."),
    "adam": Method("Adam", Adam(), "Gives each coefficient a step size of its own."),
    "sgd": Method("Mini-batch SGD", SGD(), "Takes each step from a few random rows."),
    "auto": Method(
        "Exact (auto)", Exact("auto"), "The fastest exact method that keeps the digits."
    ),
    "normal": Method("Normal equation", Exact("normal"), "Solves XᵀX b = Xᵀy directly."),
    "qr": Method("QR", Exact("qr"), "Solves with an orthogonal factorisation of the rows."),
    "svd": Method("SVD", Exact("svd"), "Solves with the singular value decomposition."),
    "ridge": Method("Ridge", Ridge(), "Shrinks every coefficient towards zero."),
    "lasso": Method("Lasso", Lasso(), "Shrinks coefficients, and sets the weak ones to zero."),
    "elastic-net": Method("Elastic net", ElasticNet(), "Blends the ridge and lasso penalties."),
}


def settings_of(solver: Any) -> dict[str, Any]:
    """A solver's hyperparameters, by name."""
    names = [field.name for field in fields(solver) if field.init and field.name != "method"]
    return {name: getattr(solver, name) for name in names}


def make_solver(name: str, **settings: Any) -> Solver:
    """A solver with the given hyperparameters, and its defaults for the rest."""
    if settings.get("iterations", 0) > limits.ITERATIONS:
        raise InputError(
            f"{settings['iterations']:,} iterations are more than the limit of "
            f"{limits.ITERATIONS:,}. Ask for fewer, or use an exact solver."
        )
    default: Any = METHODS[name].default
    solver: Solver = replace(default, **settings)
    return solver


def settled_solver(solver: Solver) -> Solver:
    """Every descent seeks the same optimum, so an exact solver stands for them all."""
    return Exact() if isinstance(solver, Descent) else solver


def name_of(solver: Solver) -> str:
    if isinstance(solver, Exact):
        return solver.method
    return next(name for name, method in METHODS.items() if type(method.default) is type(solver))
