"""A fitted model without its rows: what is saved, loaded and asked for predictions."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Self

import pandas as pd

from mlr_app.analysis.design.encoding import Encoding
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.inference.uncertainty import Uncertainty
from mlr_app.analysis.prediction.region import Region
from mlr_app.analysis.prediction.scoring import predict, read_rows
from mlr_app.analysis.solvers.kinds import name_of
from mlr_app.analysis.wording.equation import equation
from mlr_app.errors import InputError
from mlr_app.reading import ReadOptions
from mlr_core import Vector


@dataclass(frozen=True)
class Weights:
    column: str
    mean: float


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A fitted model without its rows. Get one from `Analysis.model` or `load_model`."""

    equation: str
    solver: str
    rows: int
    weights: Weights | None
    errors: str  # their kind, in words; empty for classical ones
    encoding: Encoding
    estimates: Vector  # to read: coefficients of the raw terms, NaN where there is none
    parameters: Vector  # to compute with: coefficients of the centred terms
    uncertainty: Uncertainty | None
    why_no_inference: str
    region: Region
    # What the user said about codes such as -200 holds for new rows too.
    missing: tuple[str, ...]
    not_missing: tuple[str, ...]

    @classmethod
    def of(cls, result: Result) -> Self:
        """The model of a finished fit."""
        if not result.is_finished:
            raise InputError(
                "The solver did not reach the optimum, so there is no model to use or keep. "
                "Let it converge, or use an exact solver."
            )
        if result.is_least_squares:  # or a descent's answer is one of many
            result.design.problem.require_enough_rows()
        design, spec, options = (
            result.design,
            result.design.spec,
            result.design.table.receipt.options,
        )
        return cls(
            equation=equation(design.encoding, result.estimates),
            solver=name_of(result.solver),
            rows=len(design.training),
            weights=Weights(spec.weights, result.mean_weight) if spec.weights else None,
            errors=spec.errors,
            encoding=design.encoding,
            estimates=result.estimates,
            parameters=result.solution.parameters,
            uncertainty=result.uncertainty,
            why_no_inference=result.why_no_inference,
            region=Region.of(design),
            missing=options.missing,
            not_missing=options.not_missing,
        )

    def __repr__(self) -> str:
        return f"<Model of {self.encoding.target.label}: {len(self.encoding.terms):,} terms>"

    def predict(
        self, rows: pd.DataFrame | str | Path, options: ReadOptions | None = None
    ) -> pd.DataFrame:
        """Predict new rows, with 95% prediction intervals.

        Parameters
        ----------
        rows : DataFrame or path
            Columns are matched by name, in any order.
        options : ReadOptions, optional
            How to read them, where the model and the file leave doubt.

        Returns
        -------
        DataFrame
            `prediction`, `lower`, `upper` and `note`, on the frame's own index or the file's line
            numbers. A row that cannot be predicted is NaN, and its note says why.
        """
        if not isinstance(rows, pd.DataFrame | str | PathLike):
            kind = type(rows).__name__
            raise InputError(f"The rows are a {kind}. Give a DataFrame or a file's path.")
        source = rows if isinstance(rows, pd.DataFrame) else Path(rows)
        scored = predict(self, read_rows(self, source, options or ReadOptions()))
        scored = scored.drop(columns=["mean_lower", "mean_upper"])
        return scored.set_axis(rows.index) if isinstance(rows, pd.DataFrame) else scored
