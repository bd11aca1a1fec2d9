"""The exports. Each is built on click, outside the script's thread, from values captured here."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import Any

import streamlit as st

from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.prediction.model import Model
from mlr_app.export.formula import formula_guide, spreadsheet_formula
from mlr_app.export.model_file import dump_model
from mlr_app.export.report import report_html
from mlr_app.export.script import python_script
from mlr_app.export.tables import residuals_csv
from mlr_app.export.workbook import workbook_xlsx
from mlr_app.ui.widgets import download_button, literal, named, refusals_shown
from mlr_app.ui.workspace import Workspace


def downloads(workspace: Workspace, model: Model, analysis: Analysis | None) -> None:
    if analysis:
        _files(workspace, model, analysis)
    else:
        st.caption("The other exports need the fitted rows, which no model file has.")
    formula = st.expander(
        "Spreadsheet formula", icon=":material/function:", key="formula", on_change="rerun"
    )
    if formula.open:
        with formula, refusals_shown():
            st.code(spreadsheet_formula(model), language=None, wrap_lines=True)
            st.caption(literal(formula_guide(model)))


def csv_button(
    label: str, build: Callable[[], bytes], source: str, ending: str, *, is_primary: bool = False
) -> None:
    kind = "primary" if is_primary else "secondary"
    download_button(label, build, named(source, f"{ending}.csv"), type=kind)


def workbook_button(analysis: Analysis, **looks: Any) -> None:
    build, name = partial(workbook_xlsx, analysis), named(analysis.source, "regression.xlsx")
    download_button("Download workbook", build, name, **looks)


def _files(workspace: Workspace, model: Model, analysis: Analysis) -> None:
    source, data = workspace.name, workspace.data
    with st.grid(3, min_column_width=240):
        with _card(
            "Report", "description", "One page to read, print or send. It has the plotted rows."
        ):
            download_button(
                "Download report",
                partial(report_html, workspace.analysis),
                named(source, "report.html"),
            )
        with _card("Workbook", "grid_on", "For Excel: the tables, and a sheet that predicts."):
            workbook_button(analysis)
        with _card(
            "Model file", "save", "To predict later, here or in a terminal. It has no rows."
        ):
            download_button(
                "Download model", partial(dump_model, model), named(source, "model.json")
            )
        with _card("Residuals", "table", "Each row of the fit, with its fitted value and error."):
            csv_button(
                "Download residuals", partial(residuals_csv, analysis.result), source, "residuals"
            )
        with _card("Python script", "code", "Makes the same fit, when run beside the data file."):
            # A sample or pasted cells are not a file that the user has.
            lacks_file = workspace.sample or not PurePath(source).suffix
            name = named(source, "data.csv") if lacks_file else source
            script = partial(python_script, analysis, name)
            download_button("Download script", script, named(source, "fit.py"))
            if lacks_file:
                download_button("Data", lambda: data, name, type="tertiary")


def _card(title: str, icon: str, caption: str) -> Any:
    card = st.card(title, icon=f":material/{icon}:", caption=caption)
    return card.container(horizontal=True, height="stretch", vertical_alignment="bottom")
