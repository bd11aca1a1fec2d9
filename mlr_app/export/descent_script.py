"""A descent as the loop that a student would write: plain NumPy, with the rows at its foot."""

import io

import numpy as np

from mlr_app import limits
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.lab.history import history_table, run_of, scaling_of, settings_in_use
from mlr_app.analysis.solvers.kinds import kind_of, name_of
from mlr_app.errors import InputError
from mlr_app.export.tables import csv_header


def why_no_script(result: Result) -> str:
    """Empty if the rows fit in a script."""
    cells = len(result.design.training) * len(result.design.encoding.names)
    if cells <= limits.SCRIPT_CELLS:
        return ""
    return (
        f"The script holds the rows, and {cells:,} numbers are more than its limit of "
        f"{limits.SCRIPT_CELLS:,}. Use fewer rows, or the script that calls MLR Lab (--script)."
    )


def descent_script(result: Result) -> bytes:
    """It prints the run's history. A user's text appears only inside a string literal."""
    import jinja2  # slow to import, and most commands need no template

    descent, history = run_of(result)
    if reason := why_no_script(result):
        raise InputError(reason)
    rows, free = result.design.training, history.scaler.free
    X = history.scaler.columns(np.asarray(rows.X))[:, free[free > 0] - 1]
    weights = [] if rows.weights is None else [rows.weights]
    numbers = io.StringIO()
    np.savetxt(numbers, np.column_stack([X, rows.y, *weights]), "%.15g")
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("mlr_app.export"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    script = templates.get_template("descent.py.jinja").render(
        settings_in_use(result),
        title=kind_of(descent).title,
        solver=name_of(descent),
        scaling=scaling_of(descent),
        epsilon=getattr(descent, "epsilon", None),
        steps=result.steps,
        intercept=result.design.spec.intercept,
        weighted=bool(weights),
        constant=np.flatnonzero(np.ptp(X, axis=0) == 0).tolist(),
        zero=np.flatnonzero(~X.any(axis=0)).tolist(),
        is_centred=history.scaler.to_raw is None and result.design.encoding.basis.centres.any(),
        header=ascii(csv_header(history_table(result).columns)),
        rows=numbers.getvalue(),
    )
    return script.encode()
