"""The exact solvers."""

from dataclasses import dataclass

from mlr_core.factor import cholesky, singular
from mlr_core.inputs import FitError, require_choice
from mlr_core.problem import Problem
from mlr_core.solution import Solution

FACTORISATIONS = ("auto", "normal", "qr", "svd")


@dataclass(frozen=True)
class Exact:
    """Least squares by a factorisation.

    Parameters
    ----------
    method : {"auto", "normal", "qr", "svd"}, default "auto"
        "auto" takes the fastest one that is accurate.
    """

    method: str = "auto"

    def __post_init__(self) -> None:
        require_choice(self.method, "method", FACTORISATIONS)

    def solve(self, problem: Problem) -> Solution:
        """Find the least-squares solution. It needs as many rows as coefficients."""
        problem.require_enough_rows()
        if self.method == "auto":
            return problem.optimum
        if self.method == "qr":
            return problem.solve_with(problem.qr_factor)
        if self.method == "svd":
            return problem.solve_with(singular(problem.qr_factor))
        factor = cholesky(problem.standardised.gram, problem.estimable, problem.noise)
        if factor is None:
            raise FitError(
                "The columns are so nearly dependent that the normal equation would lose too many "
                "digits. Use the solver auto."
            )
        return problem.solve_with(factor)
