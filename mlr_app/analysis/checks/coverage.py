"""Does the fit speak for the file, or were many rows or a column of numbers lost on the way?"""

from dataclasses import replace

from mlr_app import phrases
from mlr_app.analysis.checks.check import CheckKind, Finding, Outcome
from mlr_app.analysis.checks.trial import Trial
from mlr_app.analysis.design.defaults import gappy_numbers
from mlr_app.analysis.design.spec import Remedy

LARGEST_LOSS = 0.15
FEWEST_LOST = 3


def coverage(trial: Trial) -> Finding:
    design, spec = trial.design, trial.design.spec
    damaged = design.table.receipt.rows_lost
    lost = damaged + sum(design.gaps.values())
    rows = lost + len(design.training) + len(design.held_out or ())
    said, remedies = [], []
    if lost >= FEWEST_LOST and lost > LARGEST_LOSS * rows:
        gappiest = sorted(design.gaps, key=design.gaps.__getitem__, reverse=True)
        causes = [f"gaps in {phrases.quoted(gappiest, 3)}"] if gappiest else []
        causes += ["lines that could not be read"] if damaged else []
        said.append(
            f"{lost:,} of {rows:,} rows are lost to {' and to '.join(causes)}. "
            "If they differ from the rest, the fit does not speak for them."
        )
    if columns := gappy_numbers(design.table, spec):
        s, it = ("s", "they") if len(columns) > 1 else ("", "it")
        said.append(
            f"The numeric column{s} {phrases.quoted(columns, 4)}, over a third blank, went unused. "
            f"Other coefficients may be standing in for what {it} would explain."
        )
        included = replace(spec, features=(*spec.features, *columns), fill_gaps=True)
        remedies.append(Remedy(f"Use {phrases.listing(columns, 2)}, and fill the gaps", included))
    if not said:
        return Finding(Outcome.FINE, "Few or no rows are lost, and no column of numbers.")
    if not spec.fill_gaps and design.gaps.keys() & set(spec.inputs):
        remedies.insert(0, Remedy("Fill the gaps", replace(spec, fill_gaps=True)))
    return Finding(Outcome.PROBLEM, " ".join(said), tuple(remedies), statistic=lost / rows)


COVERAGE = CheckKind(
    "coverage",
    "Lost rows or columns",
    "The fit leaves out much of the table",
    "A row with a gap is left out, and by default so is a column that is over a third blank.",
    coverage,
    why_skip=lambda trial: "",
)
