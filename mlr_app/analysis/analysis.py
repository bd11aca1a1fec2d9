"""One table, one spec and one solver, and all that follows from them."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from mlr_app.analysis.checks import run_checks
from mlr_app.analysis.checks.check import Check
from mlr_app.analysis.checks.error_change import ErrorChange, error_change
from mlr_app.analysis.checks.verdict import Verdict, next_step, verdict
from mlr_app.analysis.design.matrix import Design, build_design
from mlr_app.analysis.design.spec import Remedy, Spec
from mlr_app.analysis.inference import statistics
from mlr_app.analysis.inference.fitting import Result, fit
from mlr_app.analysis.inference.importance import importance_table
from mlr_app.analysis.lab.advice import Advice, advise
from mlr_app.analysis.lab.history import history_table
from mlr_app.analysis.prediction.model import Model
from mlr_app.analysis.prediction.profiles import profile
from mlr_app.analysis.prediction.typed_row import row_values, typed_from
from mlr_app.analysis.solvers.kinds import Family, kind_of
from mlr_app.analysis.wording.effects import effect_table
from mlr_app.analysis.wording.equation import equation
from mlr_app.analysis.wording.notes import design_notes, fit_notes
from mlr_app.analysis.wording.sentences import sentences
from mlr_app.errors import refuse_unknown
from mlr_app.files import write_file
from mlr_app.memo import lazy
from mlr_app.reading import ReadOptions, Table, names
from mlr_core import Exact, Solver

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from mlr_app.analysis.improve.improvement import Improvement

EXACT = Exact()


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """A regression. Each part is computed when first asked for; `analyse` makes one.

    Attributes
    ----------
    table, spec, solver
        What was read, what was asked for, and how it is solved.
    source : str
        The name of the file.
    target_is_guess : bool
        Whether the defaults chose the target.
    improvement : Improvement or None
        The search on whose path this model lies.
    """

    table: Table
    spec: Spec
    solver: Solver = EXACT
    _: KW_ONLY
    source: str = "table"
    target_is_guess: bool = False
    improvement: "Improvement | None" = None

    def with_solver(self, solver: Solver) -> "Analysis":
        """The same model under another solver. The rows are not read again."""
        exact = self._exact or self
        if solver in (self.solver, EXACT):
            return self if solver == self.solver else exact
        other = replace(self, solver=solver)
        vars(other)["_exact"] = exact
        return other

    def with_spec(self, spec: Spec) -> "Analysis":
        """Another model of the same table, such as a remedy's."""
        if spec == self.spec:
            return self
        return replace(self, spec=spec, target_is_guess=False, improvement=None)

    @lazy
    def _exact(self) -> "Analysis | None":
        """The exact solver's analysis, which holds the design for every other solver."""
        return None if self.solver == EXACT else replace(self, solver=EXACT)

    @property
    def at_optimum(self) -> "Analysis":
        """The fit to believe: a descent, finished or not, gives way to the optimum it seeks."""
        descends = kind_of(self.solver).family is Family.DESCENT
        return self.with_solver(EXACT) if descends and self.design.has_enough_rows else self

    @lazy
    def design(self) -> Design:
        """The rows that count, as numbers."""
        return self._exact.design if self._exact else build_design(self.table, self.spec)

    @lazy
    def result(self) -> Result:
        """What the solver reached, with `fitted` values and `residuals`."""
        return fit(self.design, self.solver)

    @property
    def history(self) -> pd.DataFrame:
        """A descent's `step`, `cost` and coefficients from step 0, as its update rule sees them."""
        return history_table(self.result)

    @property
    def equation(self) -> str:
        """The fitted equation, with enough digits to compute with."""
        return equation(self.design.encoding, self.result.estimates)

    @property
    def coefficients(self) -> pd.DataFrame:
        """One row for each term: see `coefficient_table`."""
        return statistics.coefficient_table(self.result).copy()

    @property
    def sentences(self) -> list[str]:
        """What each row of `coefficients` says, in plain words."""
        return sentences(self.result)[not self.spec.intercept :]

    @property
    def importance(self) -> pd.DataFrame:
        """How far each whole feature typically moves the prediction, with the strongest first."""
        return importance_table(self.result).copy()

    @property
    def effects(self) -> pd.DataFrame:
        """The average `effect` of a `change` in each feature, its interval, and its `meaning`."""
        return effect_table(self.result).copy()

    def profile(
        self, feature: str, at: Mapping[str, object] | None = None, points: int = 21
    ) -> pd.DataFrame:
        """The prediction along one feature, with a 95% confidence interval.

        Parameters
        ----------
        feature : str
        at : dict, optional
            Where the other features are held. By default, at typical values.
        points : int
            How many values of a quantity to try.

        Returns
        -------
        DataFrame
            `value`, `prediction`, `lower` and `upper`, in the target's own units. With an
            interaction there are several lines, and `where` names each.
        """
        ranked = self.importance["feature"].tolist()
        name = next(iter(names.matches(ranked, feature)), feature)
        refuse_unknown("feature", [name], ranked)
        values = row_values(self.model, typed_from(self.model, at or {}))
        rows = self.design.training
        return profile(self.model, rows, name, values, ranked, max(points, 2)).table()

    @property
    def term_tests(self) -> pd.DataFrame:
        """An F test of each whole feature and interaction."""
        return statistics.term_tests(self.result).copy()

    @property
    def anova(self) -> pd.DataFrame:
        """The regression, residual and total sums of squares; empty unless it is least squares."""
        return statistics.anova_table(self.result)

    @property
    def scores(self) -> dict[str, float]:
        """R², the errors and the other figures of the model as a whole. NaN is undefined."""
        scores = asdict(self.result.scores) | asdict(statistics.model_statistics(self.result))
        unseen = statistics.cross_validated_rmse(self.at_optimum.result)
        return scores | {"cross_validated_rmse": unseen}

    @property
    def held_out_scores(self) -> dict[str, float]:
        """The errors and R² on the held-out rows; empty if there are none."""
        scores = self.result.held_out_scores
        return asdict(scores) if scores else {}

    @lazy
    def checks(self) -> tuple[Check, ...]:
        """Each check's `title`, `outcome`, `text` and `remedies`. An unfinished fit has none."""
        if not self.result.is_finished:
            return ()
        return run_checks(self.result) if self.at_optimum is self else self.at_optimum.checks

    @lazy
    def verdict(self) -> Verdict:
        """Whether to trust the fit, leading with what most threatens it."""
        return verdict(self.result, self.checks)

    @lazy
    def next_step(self) -> Remedy | None:
        """The remedy to try first. `with_spec` applies its `spec`."""
        return next_step(self.at_optimum.result, self.checks)

    def error_change(self, remedy: Remedy) -> ErrorChange:
        """The cross-validated RMSE `before` and `after` a remedy, in the target's own units."""
        return error_change(self.at_optimum.result, remedy.spec)

    def improve(self, progress: Callable[[int], object] | None = None) -> "Improvement":
        """Search for a better equation, and test the search on rows that it does not see.

        Parameters
        ----------
        progress : callable, optional
            Is told the number of changes so far.

        Returns
        -------
        Improvement
            With the `best` analysis, and every other on the path by its index.
        """
        from mlr_app.analysis.improve.improvement import Improvement  # slow to import
        from mlr_app.analysis.improve.path import walk

        for path in walk(self.table, self.spec):
            if progress:
                progress(len(path.steps) - 1)
        return Improvement(replace(self, improvement=None), path)

    @lazy
    def advice(self) -> Advice | None:
        """Why the solver did not finish, and what would mend that."""
        return advise(self.result)

    @property
    def notes(self) -> list[str]:
        """All else that a person should be told, with left-out rows by their line in the file."""
        notes = [self.advice.text] if self.advice else []
        if self.target_is_guess:
            notes.append(f'The target, "{self.spec.target}", is a guess. Name another if need be.')
        return notes + design_notes(self.design) + fit_notes(self.result)

    @lazy
    def model(self) -> Model:
        """The fit without its rows."""
        return Model.of(self.result)

    def predict(
        self, rows: pd.DataFrame | str | Path, options: ReadOptions | None = None
    ) -> pd.DataFrame:
        """`prediction`, `lower`, `upper` and `note` for each new row: see `Model.predict`."""
        return self.model.predict(rows, options)

    # A notebook's ways to the renderers. They are imported late, as Plotly is slow to load.

    def summary(self) -> str:
        """What `mlr-lab fit` prints. A notebook shows it as HTML."""
        from mlr_app.export.summary import PrintedSummary

        return PrintedSummary(self)

    @property
    def figures(self) -> "dict[str, go.Figure]":
        """Plotly figures: `scene`, `fit`, `importance`, `profile 1`, `loss`, each check's own."""
        from mlr_app.figures.overview import all_figures

        return all_figures(self)

    def report(self, path: str | Path) -> None:
        """Write one HTML file that works offline. It contains the plotted rows."""
        from mlr_app.export.report import report_html

        write_file(Path(path), report_html(self))

    def workbook(self, path: str | Path) -> None:
        """Write an Excel workbook: the tables, the residuals and a sheet that predicts."""
        from mlr_app.export.workbook import workbook_xlsx

        write_file(Path(path), workbook_xlsx(self))

    def save(self, path: str | Path) -> None:
        """Write the model file, which `load_model` and `mlr-lab predict` open."""
        from mlr_app.export.model_file import dump_model

        write_file(Path(path), dump_model(self.model))

    def _repr_html_(self) -> str:
        from mlr_app.export.report import notebook_html

        return notebook_html(self)

    def __repr__(self) -> str:
        return f"<Analysis of {self.spec.target} in {self.source}: {kind_of(self.solver).title}>"
