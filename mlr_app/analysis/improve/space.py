"""What the search may do: the forms that each column can take, and the changes to a formula."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mlr_app import limits
from mlr_app.analysis.checks.autocorrelation import time_column
from mlr_app.analysis.design.date_parts import DATE_PARTS
from mlr_app.analysis.design.defaults import default_features
from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.improve.formula import Block, Form, Formula
from mlr_app.analysis.improve.leaks import leaking_columns
from mlr_app.analysis.improve.projection import RIDGE, Projection, whiten
from mlr_app.analysis.improve.sample import RowSample
from mlr_app.memo import lazy
from mlr_app.reading import Kind, Table
from mlr_core import Matrix

SPLINES = (2, 3, 5, 8, 12)  # degrees of freedom
ROWS_PER_BEND = 25
MOST_NUMBERS_AS_LABELS = 31
ROWS_PER_COLUMN = 10  # for a number to become a category, or for an interaction
WIDEST_INTERACTION = 150
MOST_NEW_COLUMNS = 300
PAIRED_FEATURES = 12  # only the strongest are tried in pairs
SHAPED_FEATURES = 60
DAYS_OF_A_YEAR = 334  # from the first of one month to the first of the twelfth
LOGGED_RANGE = 2  # over a smaller ratio than this, a logarithm is nearly a line


class Change(NamedTuple):
    """One feature in a new form, or two in an interaction."""

    forms: tuple[Form, ...]
    replaces: Block = ()

    def apply(self, formula: Formula) -> Formula:
        return formula.crossing(*self.forms) if self.forms[1:] else formula.having(*self.forms)


@dataclass(frozen=True, eq=False)
class Space:
    table: Table
    spec: Spec  # the user's
    _forms: dict[str, list[Form]] = field(default_factory=dict)
    _probes: dict[tuple[Block, ...], Matrix] = field(default_factory=dict)

    @lazy
    def sample(self) -> RowSample:
        return RowSample.of(self.table, self.spec)

    @lazy
    def given(self) -> Formula:
        return Formula.of(self.spec, self.table)

    @lazy
    def start(self) -> Formula:
        """The user's formula, ready for labels that it has not seen."""
        return self.given.having(*(self._pooled(f) for f in self.given.forms if f.is_category))

    @lazy
    def clock(self) -> str | None:
        """The column that puts the rows in time order, if there is one."""
        return time_column(
            self.sample.table, self.spec.target, self.sample.table.frame.index.to_numpy()
        )

    @lazy
    def _unused(self) -> list[str]:
        """The columns that could be features, but for leaks. IDs and constants could not."""
        table, spec = self.sample.table, self.spec
        # An ID is told by all the rows, and a constant by those of the sample.
        defaults = default_features(self.table, spec.target, spec.weights)
        barred = {*spec.inputs, spec.cluster, *(q.column for q in table.receipt.questions)}
        usable = {*defaults.features, *defaults.gappy} - barred
        return [name for name in table.kinds if name in usable and table.frame[name].nunique() > 1]

    @lazy
    def leaks(self) -> list[str]:
        return leaking_columns(self.sample.table, self.spec.target, self.spec.inputs, self._unused)

    @lazy
    def predictors(self) -> dict[str, Form]:
        """Each feature that a formula can have, in its plainest form."""
        kinds = self.table.kinds
        columns = [*self.spec.inputs, *(name for name in self._unused if name not in self.leaks)]
        forms = [Form(name, None, kinds[name] is Kind.LABEL) for name in columns]
        dates = [name for name in columns if kinds[name] is Kind.DATE]
        parts = [Form(name, part, True) for name in dates for part in DATE_PARTS]
        parts = [f for f in parts if f.name not in kinds and f[:2] != (self.clock, "year")]
        forms += [form for form in parts if len(self.sample.input(form).feature.levels) > 1]
        plain = {form.name: self._pooled(form) if form.is_category else form for form in forms}
        return plain | {form.name: form for form in self.start.forms if form.is_category}

    @lazy
    def can_log_target(self) -> bool:
        return self.given.logs_target or self._can_log(self.spec.target)

    @lazy
    def most_columns(self) -> int:
        """Short of the limits, as all the rows may have more labels than the sample does."""
        limit = min(limits.TERMS, limits.DESIGN_CELLS // self.sample.rows_to_fit)
        given = sum(map(self.sample.width, self.start.blocks))
        return min(given + MOST_NEW_COLUMNS, int(0.8 * limit))

    def changes(
        self, formula: Formula, strongest: Sequence[str], rows: np.ndarray
    ) -> Iterator[Change]:
        """`strongest` ranks the formula's features. Those outside it come after them."""
        named = formula.named
        absent = (form for name, form in self.predictors.items() if name not in named)
        ranked = [*strongest, *(form.name for form in absent if self._comes_round(form, rows))]
        for place, name in enumerate(ranked):
            now = named.get(name)
            forms = self._forms_of(name) if place < SHAPED_FEATURES else [self.predictors[name]]
            replaced = (now,) if now else ()
            yield from (Change((form,), replaced) for form in forms if form != now)
        present = set(map(frozenset, formula.pairs))
        widest = min(WIDEST_INTERACTION, len(self.sample) // ROWS_PER_COLUMN)
        for pair in combinations(ranked[:PAIRED_FEATURES], 2):
            forms = [named.get(name) or self.predictors[name] for name in pair]
            width = self.sample.width(tuple(form.straight for form in forms))
            if width <= widest and frozenset(pair) not in present:
                yield Change(tuple(forms))

    def probe(self, change: Change) -> Matrix:
        """Orthonormal directions of what a change adds to the features that it starts from.

        The residuals' length along them is a quick guess at its gain.
        """
        forms = change.forms
        if forms[1:]:
            product = tuple(sorted((form.straight for form in forms), key=lambda f: f.name))
            key = (product, (), *((form,) for form in product))
        else:
            key = (forms, (), change.replaces) if change.replaces else (forms, ())
        if key not in self._probes:
            new, *known = (self.sample.columns(block) * self.sample.roots for block in key)
            span = Projection.of(np.vstack(known), self.sample.roots).span
            own = new - new @ span.T @ span
            sizes = np.sum(new**2, axis=1) + np.finfo(float).tiny
            probe = whiten(own @ own.T + np.diag(RIDGE**0.5 * sizes)) @ own
            self._probes[key] = probe.astype(np.float32)
        return self._probes[key]

    def _comes_round(self, form: Form, rows: np.ndarray) -> bool:
        """The months of less than a year say nothing about those that follow."""
        if form.column != self.clock or form.part not in ("month", "quarter"):
            return True
        return bool(np.ptp(self.sample.input(Form(form.column)).values[rows]) >= DAYS_OF_A_YEAR)

    def _forms_of(self, name: str) -> list[Form]:
        if name not in self._forms:
            plain = self.predictors[name]
            self._forms[name] = [plain] if plain.is_category else [plain, *self._shapes(name)]
        return self._forms[name]

    def _shapes(self, name: str) -> Iterator[Form]:
        rows, line = len(self.sample), self.sample.input(Form(name))
        distinct = len(np.unique(line.values))
        if distinct < 3:
            return
        logs = [False, True] if self._can_log(name) else [False]
        # Later rows lie beyond the last knot, where only a gentle curve of time can be believed.
        most = SPLINES[0] if name == self.clock else max(rows // ROWS_PER_BEND, SPLINES[0])
        for logged in logs:
            knots = {2}  # tied values merge knots, which makes some splines the same as others
            if logged:
                yield Form(name, logged=True)
            for df in (df for df in SPLINES if df <= min(most, distinct - 1)):
                curve = Form(name, logged=logged, spline=df)
                if (count := len(self.sample.input(curve).feature.knots) or 2) not in knots:
                    knots.add(count)
                    yield curve
        if name != self.clock and distinct <= min(MOST_NUMBERS_AS_LABELS, rows // ROWS_PER_COLUMN):
            yield self._pooled(Form(name, is_category=True))

    def _can_log(self, name: str) -> bool:
        """Every row must be positive: those beyond the sample, and held-out ones, are used too."""
        values = self.table.numbers(name)[self.sample.usable]
        is_wide = np.nanmax(values) > LOGGED_RANGE * np.nanmin(values)
        return bool(self.table.kinds[name] is Kind.NUMBER and np.nanmin(values) > 0 and is_wide)

    def _pooled(self, form: Form) -> Form:
        """Unless that would take away a reference level that the user chose."""
        pooled, reference = form._replace(pooled=True), dict(self.spec.references).get(form.name)
        is_lost = reference and reference not in self.sample.input(pooled).feature.levels
        return form if is_lost else pooled
