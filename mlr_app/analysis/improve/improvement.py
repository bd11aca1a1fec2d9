"""What `Analysis.improve` returns."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import pandas as pd

from mlr_app import phrases
from mlr_app.analysis.improve import wording
from mlr_app.analysis.improve.path import SearchPath

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from mlr_app.analysis.analysis import Analysis


@dataclass(frozen=True, eq=False, repr=False)
class Improvement:
    """The path of a search. `improvement[n]` is the `Analysis` after n changes.

    Attributes
    ----------
    start : Analysis
        The model that was to be improved.
    path : SearchPath
        Its `steps`, and the index of the `chosen` one.
    """

    start: "Analysis"
    path: SearchPath

    def __len__(self) -> int:
        return len(self.path.steps)

    def __getitem__(self, step: int) -> "Analysis":
        return replace(self.start, spec=self.path.steps[step].spec, improvement=self)

    def __iter__(self) -> Iterator["Analysis"]:
        return (self[step] for step in range(len(self)))

    @property
    def best(self) -> "Analysis":
        """Where the search ends, unless unseen rows show that to be worse than the start."""
        return self[self.path.chosen]

    @property
    def gain(self) -> float:
        """The share by which the error on unseen rows falls; 0 if that could be chance."""
        return self.path.gain

    @property
    def steps(self) -> pd.DataFrame:
        """Each `change`, with the model's `size` and its `unseen_rmse` after it."""
        rows = [(step.change, step.size, step.rmse) for step in self.path.steps]
        return pd.DataFrame(rows, columns=["change", "size", "unseen_rmse"]).rename_axis("step")

    @property
    def title(self) -> str:
        return wording.title(self.path)

    @property
    def text(self) -> str:
        return wording.text(self.path)

    @property
    def notes(self) -> list[str]:
        """How the errors were measured, and what was not tried."""
        return wording.notes(self.path)

    @property
    def figure(self) -> "go.Figure":
        """The error, change by change."""
        from mlr_app.figures.improvement import path_figure

        return path_figure(self.path, self.path.chosen)

    @property
    def written_steps(self) -> str:
        """`steps` as text. Empty if there was no search."""
        if not self.path.rows_tested:
            return ""
        lines = [
            f"{at:>4}  {phrases.number(step.rmse):>11}  {step.size:>4}  {step.change}"
            for at, step in enumerate(self.path.steps)
        ]
        return "\n".join(["Step  Unseen RMSE  Size  Change", *lines])

    def __repr__(self) -> str:
        return f"{self.title}. {self.text}\n\n{self.written_steps}".rstrip()
