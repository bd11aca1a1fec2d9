"""A fitted model without its rows: what is saved, loaded and asked for predictions."""

from dataclasses import dataclass
from typing import Self

from mlr_app.analysis.encoding import Encoding
from mlr_app.analysis.equation import equation
from mlr_app.analysis.region import Region
from mlr_app.analysis.result import Result
from mlr_app.analysis.solvers import name_of
from mlr_app.analysis.spec import Spec
from mlr_app.analysis.uncertainty import Uncertainty
from mlr_app.errors import InputError
from mlr_core import Vector


@dataclass(frozen=True, eq=False)
class Model:
    spec: Spec
    solver: str
    rows: int
    encoding: Encoding
    estimates: Vector  # to read: coefficients of the raw terms, NaN where there is none
    parameters: Vector  # to compute with: coefficients of the centred terms
    uncertainty: Uncertainty | None
    withheld: str
    region: Region
    missing: tuple[str, ...]  # codes that meant "no value" in training mean it in new rows too

    @classmethod
    def of(cls, result: Result) -> Self:
        if not result.is_finished:
            raise InputError(
                "The solver did not reach the optimum, so there is no model to keep. "
                "Let it converge, or use the solver auto."
            )
        design = result.design
        return cls(
            spec=design.spec,
            solver=name_of(result.solver),
            rows=len(design.training),
            encoding=design.encoding,
            estimates=result.estimates,
            parameters=result.solution.parameters,
            uncertainty=result.uncertainty,
            withheld=result.withheld,
            region=Region.of(design),
            missing=design.table.receipt.options.missing,
        )

    @property
    def equation(self) -> str:
        return equation(self.encoding, self.estimates)
