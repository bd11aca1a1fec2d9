"""Applying a remedy, showing what it changed, and taking it back."""

from dataclasses import dataclass, replace

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mlr_app import phrases
from mlr_app.analysis.checks import Check, Remedy, run_checks
from mlr_app.analysis.comparison import original_errors
from mlr_app.analysis.spec import Spec
from mlr_app.analysis.statistics import coefficient_table
from mlr_app.errors import InputError
from mlr_app.figures.diagnostics import check_figure, interval_figure
from mlr_app.ui.diagnose.tables import of_settled, side_by_side
from mlr_app.ui.widgets import attempt, literal, show_chart
from mlr_app.ui.workspace import Workspace
from mlr_core import FitError


@dataclass(frozen=True)
class Snapshot:
    """What there is to show of a fit. It holds no rows, so a long history costs little."""

    figures: dict[str, str]
    std_errors: "pd.Series[float]"  # by term, where the remedy is aimed at them
    chart: go.Figure


@dataclass(frozen=True)
class Step:
    remedy: Remedy
    check: Check
    spec: Spec  # as it was
    before: Snapshot
    after: Snapshot
    setting: object  # what the snapshots depend on besides the spec

    def table(self) -> pd.DataFrame:
        """The figures before and after, with the standard error that changed most."""
        cells = pd.DataFrame({"Before": self.before.figures, "After": self.after.figures})
        errors = pd.concat([self.before.std_errors, self.after.std_errors], axis=1).dropna()
        if len(errors):
            term = str((errors.max(axis=1) / errors.min(axis=1)).idxmax())
            cells.loc[f"Std. error of {term}"] = [*map(phrases.number, errors.T[term].tolist())]
        return cells

    def undone(self, spec: Spec) -> Spec | None:
        """`spec` without this remedy but with any later choices. None if those have undone it."""
        old, new = vars(self.spec), vars(self.remedy.spec)
        changed = [name for name in old if old[name] != new[name]]
        if spec.target != self.spec.target or any(vars(spec)[n] != new[n] for n in changed):
            return None
        restored = replace(spec, **{name: old[name] for name in changed})
        return restored.with_columns(restored.target, restored.features)


def checks_of(workspace: Workspace) -> tuple[Check, ...]:
    return of_settled(workspace, "checks", run_checks)


def remedy_button(
    workspace: Workspace, check: Check, remedy: Remedy, *, leading: bool = False
) -> None:
    st.button(
        literal(remedy.label),
        f"remedy {leading} {check.name} {remedy.label}",
        type="primary" if leading else "secondary",
        size=None if leading else "small",
        icon=":material/healing:",
        wrap=True,
        on_click=attempt,
        args=(_apply, workspace, check, remedy),
    )


def undo_button(workspace: Workspace) -> None:
    if steps := _steps(workspace):
        label = literal(f"Undo: {steps[-1].remedy.label}")
        st.button(
            label, "undo", icon=":material/undo:", wrap=True, on_click=_undo, args=(workspace,)
        )


def before_and_after(workspace: Workspace) -> None:
    """The last remedy's effect, for as long as nothing else has changed."""
    steps = _steps(workspace)
    if not steps or (steps[-1].remedy.spec, steps[-1].setting) != (
        workspace.spec,
        _setting(workspace),
    ):
        return
    step = steps[-1]
    earlier = phrases.listing(each.remedy.label for each in steps[:-1])
    caption = literal(f"Earlier: {earlier}.") if earlier else None
    title = literal(f"Applied: {step.remedy.label}")
    with st.card(title, icon=":material/healing:", caption=caption, key="applied"):
        grid = st.grid(3, min_column_width=280)
        with grid.cell():
            side_by_side(step.table())
            st.caption(
                literal(f"Errors are in the units of {step.spec.target}, on each fit's own rows.")
            )
        for moment, snapshot in (("Before", step.before), ("After", step.after)):
            with grid.cell():
                st.markdown(f"**{moment}**")
                show_chart(snapshot.chart, moment)


def _steps(workspace: Workspace) -> list[Step]:
    """The remedies in force, oldest first."""
    steps: list[Step] = workspace.extras.setdefault("remedies", [])
    while steps and steps[-1].undone(workspace.spec) is None:
        steps.pop()
    return steps


def _apply(workspace: Workspace, check: Check, remedy: Remedy) -> None:
    spec, steps = workspace.spec, _steps(workspace)
    if check not in checks_of(workspace):  # a second click, on a button that is already out of date
        return
    with st.spinner("Refitting"):
        before = _snapshot(workspace, check, spec, remedy.spec)
        workspace.chosen_spec = remedy.spec
        try:
            after = _snapshot(workspace, check, spec, remedy.spec)
        except (InputError, FitError):
            workspace.chosen_spec = spec
            raise
    steps.append(Step(remedy, check, spec, before, after, _setting(workspace)))
    st.toast("Applied. Before and after are at the top of Checks.", icon=":material/healing:")


def _undo(workspace: Workspace) -> None:
    if steps := _steps(workspace):
        workspace.chosen_spec = steps.pop().undone(workspace.spec)


def _setting(workspace: Workspace) -> object:
    return workspace.options, workspace.settled.solver


def _snapshot(workspace: Workspace, check: Check, old: Spec, new: Spec) -> Snapshot:
    """The current fit, drawn as `check` drew the old one so that the two charts match."""
    result, checks = workspace.settled, checks_of(workspace)
    errors = original_errors(result, result.design.training.weights)
    figures = {
        check.title: next(each.verdict for each in checks if each.name == check.name).title(),
        "Problems in all": str(sum(each.is_problem for each in checks)),
        **{phrases.HEADINGS[name]: phrases.number(value) for name, value in vars(errors).items()},
        "Rows": f"{len(result.design.training):,}",
    }
    # Robust errors and a dropped feature show in the intervals; other remedies, in the residuals.
    if (old.robust, old.features) == (new.robust, new.features):
        return Snapshot(figures, pd.Series(dtype=float), check_figure(result, check))
    std_errors = coefficient_table(result).drop_duplicates("term").set_index("term")["std_error"]
    return Snapshot(figures, std_errors, interval_figure(result))
