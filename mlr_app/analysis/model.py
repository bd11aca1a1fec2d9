"""A fitted model without its rows: what is saved, loaded and asked for predictions."""

from dataclasses import dataclass
from typing import Self

from mlr_app.analysis.encoding import Encoding
from mlr_app.analysis.equation import equation
from mlr_app.analysis.region import Region
from mlr_app.analysis.result import Result
from mlr_app.analysis.solvers import name_of
from mlr_app.analysis.uncertainty import Uncertainty
from mlr_app.errors import InputError
from mlr_core import Vector


@dataclass(frozen=True)
class Weights:
    column: str
    mean: float


@dataclass(frozen=True, eq=False)
class Model:
    equation: str
    solver: str
    rows: int
    weights: Weights | None
    robust: bool
    encoding: Encoding
    estimates: Vector  # to read: coefficients of the raw terms, NaN where there is none
    parameters: Vector  # to compute with: coefficients of the centred terms
    uncertainty: Uncertainty | None
    withheld: str
    region: Region
    # What the user settled about codes such as -200 holds for new rows too.
    missing: tuple[str, ...]
    not_missing: tuple[str, ...]

    @classmethod
    def of(cls, result: Result) -> Self:
        if not result.is_finished:
            raise InputError(
                "The solver did not reach the optimum, so there is no model to keep. "
                "Let it converge, or use the solver auto."
            )
        design, options = result.design, result.design.table.receipt.options
        mean_weight = design.problem.total_weight / len(design.training)
        return cls(
            equation=equation(design.encoding, result.estimates),
            solver=name_of(result.solver),
            rows=len(design.training),
            weights=Weights(design.spec.weights, mean_weight) if design.spec.weights else None,
            robust=design.spec.robust,
            encoding=design.encoding,
            estimates=result.estimates,
            parameters=result.solution.parameters,
            uncertainty=result.uncertainty,
            withheld=result.withheld,
            region=Region.of(design),
            missing=options.missing,
            not_missing=options.not_missing,
        )
