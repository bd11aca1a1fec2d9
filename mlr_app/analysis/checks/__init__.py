"""Can the fit be trusted? One threat, one record, one plain finding.

A fault is a problem only when it is both too clear to be chance and large enough to matter.
"""

from mlr_app.analysis.checks.autocorrelation import AUTOCORRELATION
from mlr_app.analysis.checks.check import Check
from mlr_app.analysis.checks.collinearity import COLLINEARITY
from mlr_app.analysis.checks.coverage import COVERAGE
from mlr_app.analysis.checks.curvature import CURVATURE
from mlr_app.analysis.checks.influence import INFLUENCE
from mlr_app.analysis.checks.normality import NORMALITY
from mlr_app.analysis.checks.overfitting import OVERFITTING, UNDERFITTING
from mlr_app.analysis.checks.trial import Trial
from mlr_app.analysis.checks.variance import VARIANCE
from mlr_app.analysis.inference.fitting import Result

# The greatest threat to the answer comes first. It is also the one to mend first, since a wrong
# shape or a mistyped row sets off the later checks too.
CHECKS = (
    OVERFITTING,
    COVERAGE,
    CURVATURE,
    INFLUENCE,
    UNDERFITTING,
    AUTOCORRELATION,
    VARIANCE,
    NORMALITY,
    COLLINEARITY,
)


def run_checks(result: Result) -> tuple[Check, ...]:
    trial = Trial.of(result)
    return tuple(kind.check(trial) for kind in CHECKS)
