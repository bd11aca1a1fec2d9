"""The hyperparameters. Each is keyed by the name of its field in the solvers that have it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mlr_core import Problem


@dataclass(frozen=True)
class Setting:
    flag: str | None  # None where a model's option serves; a switch's flag reverses its default
    label: str
    help: str
    type: type = float
    least: float = 0.0
    most: float | None = None
    step: float = 0.05
    automatic: Callable[[Any, Problem], float] | None = None  # what a solver uses for None


SETTINGS = {
    "learning_rate": Setting("--learning-rate", "Learning rate", "The size of each step."),
    "iterations": Setting("--iterations", "Iterations", "The most steps to take.", int),
    "standardise": Setting(
        "--no-scale", "Standardise", "Descend on scaled columns, or else in their own units.", bool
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
