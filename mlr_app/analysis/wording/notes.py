"""All that a person should be told about a fit."""

from collections.abc import Iterator

from mlr_app import phrases
from mlr_app.analysis.design.defaults import left_out_columns
from mlr_app.analysis.design.features import POOLED_LEVEL, Feature
from mlr_app.analysis.design.matrix import Design
from mlr_app.analysis.inference.fitting import Result
from mlr_app.analysis.wording.sentences import dependency
from mlr_app.reading import Kind

FEW_CLUSTERS = 20
SEARCHED = (
    "A search of these rows chose the terms, so p-values, intervals and scores (cross-validated "
    "ones too) are optimistic."
)
LOGGED_PREDICTIONS = (
    "Predictions are in the original units, and estimate the median (the geometric mean), "
    "which lies below the mean."
)


def design_notes(design: Design) -> list[str]:
    """What the reader did to the file and to the model's columns, and what was left out."""
    relevant = (None, *design.spec.columns)
    notes = [note.text for note in design.table.receipt.notes if note.column in relevant]
    notes += design.table.unit_notes(dict.fromkeys(design.spec.columns))
    if left_out := left_out_columns(design.table, design.spec):
        reasons = "; ".join(f'"{name}", as {reason}' for name, reason in left_out.items())
        notes.append(f"Not used as features: {reasons}.")
    return [*notes, *design.notes, *_feature_notes(design)]


def _feature_notes(design: Design) -> Iterator[str]:
    features, splines = design.encoding.features, dict(design.spec.splines)
    for feature in features:
        if feature.kind is Kind.DATE and not feature.levels:
            yield f'"{feature.name}" counts in days since 1970-01-01.'
        if feature.pooled and POOLED_LEVEL in feature.levels:
            yield f'The rare labels of "{feature.name}", and any new ones, count as {POOLED_LEVEL}.'
        if (df := max(len(feature.knots) - 1, 1)) < splines.get(feature.name, 0):
            yield f'Tied values cut the degrees of freedom of "{feature.name}" to {df}.'
    if design.encoding.target.clamped:
        yield f"{clamped_target(design.encoding.target)} Scores and residuals are the equation's."
    if clamped := [feature.name for feature in features if feature.clamped]:
        yield f"Beyond the fitted range of {phrases.quoted(clamped, 6)}, predictions stay level."
    gappy = [each for each in features if each.fill is not None and not each.part]
    gappy = [each for each in gappy if design.table.frame[each.column].hasnans]
    if gappy:
        filled = (f'"{each.name}" with {each.show(each.fill or 0)}' for each in gappy)
        yield f"Gaps were filled: {phrases.listing(filled)}. For a number, that is its median."


def clamped_target(target: Feature) -> str:
    low, high = target.show(target.low), target.show(target.high)
    return f"Predictions are held within the fitted range, from {low} to {high}."


def fit_notes(result: Result) -> list[str]:
    """The terms that have no estimate, and how the numbers are to be read."""
    design, spec, objective = result.design, result.design.spec, result.solution.objective
    notes = [SEARCHED] if spec.searched else []
    if not result.is_least_squares:
        alpha = f" with alpha {phrases.number(objective.alpha)}" if objective.alpha else ""
        alpha += ", which cross-validation chose" if result.solution.path else ""
        notes.append(f"The fit is {objective.name}{alpha}. It minimises {objective.formula}.")
        if objective.alpha and not (result.solution.path or result.solution.parameters[1:].any()):
            notes.append(
                "That penalty is so strong that every slope is zero. Lower it, or clear it so that "
                "cross-validation chooses."
            )
    elif design.has_enough_rows:
        notes += [dependency(result, index) for index in design.dependencies]
    else:
        rows = phrases.count(len(design.training), "row")
        notes.append(f"With only {rows}, many sets of coefficients fit equally well.")
    if not spec.intercept:
        notes.append("Without an intercept, R² is the uncentred one.")
    if spec.logs_target:
        notes.append(f"Coefficients and scores are for log({spec.target}). {LOGGED_PREDICTIONS}")
    if result.uncertainty is None:
        notes.append(result.why_no_inference)
    elif spec.errors:
        order = ", in the order of the file" if spec.newey_west is not None else ""
        notes.append(f"Standard errors, tests and intervals are {spec.errors}{order}.")
        if spec.cluster and (df := result.uncertainty.residual_df) < FEW_CLUSTERS:
            notes.append(f"With only {df + 1} clusters, they may still be too sure.")
    return notes
