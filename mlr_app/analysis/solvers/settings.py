"""The hyperparameters. Each is keyed by the name of its field in the solvers that have it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_args

from mlr_app import phrases
from mlr_app.errors import InputError
from mlr_core import Cost, Problem, Scaling


@dataclass(frozen=True)
class Setting:
    flag: str | None  # None where a model's option serves; a switch's flag reverses its default
    label: str
    help: str
    type: type = float  # a tuple is one of numbers, and a str is one of `choices`
    least: float = 0.0
    most: float | None = None
    step: float = 0.05
    automatic: Callable[[Any, Problem], float] | None = None  # what a solver uses for None
    choices: tuple[str, ...] = ()


SETTINGS = {
    "learning_rate": Setting("--learning-rate", "Learning rate", "The size of each step."),
    "iterations": Setting("--iterations", "Iterations", "The most steps to take.", int),
    "standardise": Setting(
        "--no-scale", "Standardise", "Descend on scaled columns, or else in their own units.", bool
    ),
    "scaling": Setting(
        "--scaling",
        "Scaling",
        "z-score and min-max scale the features only, as courses do; standard also the target.",
        str,
        choices=get_args(Scaling),
    ),
    "start": Setting(
        "--start", "Start", "The coefficients at step 0, intercept first, after scaling.", tuple
    ),
    "cost": Setting(
        "--cost", "Cost", "mse has twice the gradient of half-mse.", str, choices=get_args(Cost)
    ),
    "momentum": Setting(
        "--momentum",
        "Momentum",
        "How much of its speed each step keeps.",
        most=1.0,
        automatic=lambda solver, problem: solver.momentum_for(problem),
    ),
    "nesterov": Setting(
        "--nesterov", "Nesterov", "Take the gradient where the momentum is about to land.", bool
    ),
    "beta1": Setting("--beta1", "β₁", "How long the mean of the gradients remembers.", most=1.0),
    "beta2": Setting(
        "--beta2", "β₂", "How long the mean of their squares remembers.", most=1.0, step=0.001
    ),
    "batch_size": Setting(
        "--batch-size",
        "Batch size",
        "The rows behind each step.",
        int,
        least=1,
        step=1,
        automatic=lambda solver, problem: solver.batch_size_for(problem),
    ),
    "decay": Setting(
        "--decay",
        "Decay",
        "Step t uses the rate ÷ (1 + decay × t).",
        step=0.01,
        automatic=lambda solver, problem: solver.decay_for(problem),
    ),
    "seed": Setting(None, "Seed", "Another seed deals the rows differently.", int, 0, step=1),
    "alpha": Setting(
        "--alpha",
        "Penalty α",
        "How hard the coefficients are shrunk.",
        step=0.1,
        automatic=lambda solver, problem: solver.path(problem).best_alpha,
    ),
    "l1_ratio": Setting(
        "--l1-ratio", "L1 ratio", "0 is ridge, and 1 is lasso.", most=1.0, step=0.1
    ),
}
CONVENTIONS = ("scaling", "start", "cost")  # what differs from one course to the next
SCALING_NAMES = {
    "standard": "z-scores of features and target",
    "z-score": "z-scores of the features",
    "min-max": "min-max of the features",
    "none": "no scaling",
}
COST_NAMES: dict[Cost, str] = {"half-mse": "half-MSE", "mse": "MSE"}


def parse_numbers(text: str) -> tuple[float, ...]:
    """A list as it is typed or as NumPy prints it: `0,-1.5,2` or `[0. -1.5 2.]`."""
    try:
        return tuple(map(float, text.translate(str.maketrans("[](),−", "     -")).split()))
    except ValueError:
        raise InputError(
            f"{phrases.quote(text)} is not a list of numbers. Write one such as 0,-1.5,2."
        ) from None
