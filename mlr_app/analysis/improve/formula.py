"""The part of a spec that the search changes, in a form that is cheap to vary and to compare."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from mlr_app.analysis.design.date_parts import part_name
from mlr_app.analysis.design.spec import Spec
from mlr_app.memo import lazy
from mlr_app.reading import Kind, Table


class Form(NamedTuple):
    """The way in which one column enters a model."""

    column: str
    part: str | None = None  # of a date
    is_category: bool = False
    pooled: bool = False
    logged: bool = False
    degree: int = 1
    spline: int = 0  # its degrees of freedom

    @property
    def name(self) -> str:
        return part_name(self.column, self.part) if self.part else self.column

    @property
    def straight(self) -> "Form":
        """What an interaction takes of it."""
        return self._replace(degree=1, spline=0) if self.spline or self.degree > 1 else self

    @property
    def is_line(self) -> bool:
        return self == Form(self.column)


Pair = tuple[str, str]
Block = tuple[Form, ...]  # the columns of a feature, of the product of two, or of the intercept


@dataclass(frozen=True)
class Formula:
    forms: tuple[Form, ...]
    pairs: tuple[Pair, ...] = ()
    logs_target: bool = False
    intercept: bool = True

    @classmethod
    def of(cls, spec: Spec, table: Table) -> Self:
        def form(column: str, part: str | None = None) -> Form:
            if part or table.kinds[column] is Kind.LABEL or column in spec.categorical:
                return Form(column, part, True, Form(column, part).name in spec.pooled)
            curve = spec.degree_of(column), dict(spec.splines).get(column, 0)
            return Form(column, None, False, False, column in spec.logged, *curve)

        forms = (*map(form, spec.features), *(form(*each) for each in spec.date_parts))
        pairs = {frozenset(pair): pair for pair in spec.interactions}.values()
        return cls(forms, tuple(pairs), spec.logs_target, spec.intercept)

    def spec(self, base: Spec, table: Table) -> Spec:
        """With the rows, weights and errors of `base`, and the features in the table's order."""
        places = {name: place for place, name in enumerate(table.kinds)}
        forms = sorted(self.forms, key=lambda form: places[form.column])
        whole = [form for form in forms if not form.part]
        numbers = [form for form in whole if table.kinds[form.column] is not Kind.LABEL]
        logged = tuple(form.column for form in forms if form.logged)
        return replace(
            base,
            features=tuple(form.column for form in whole),
            date_parts=tuple((form.column, form.part) for form in forms if form.part),
            categorical=tuple(form.column for form in numbers if form.is_category),
            pooled=tuple(form.name for form in forms if form.pooled),
            logged=(base.target, *logged) if self.logs_target else logged,
            degree=1,
            powers=tuple((form.column, form.degree) for form in forms if form.degree > 1),
            splines=tuple((form.column, form.spline) for form in forms if form.spline),
            interactions=self.pairs,
        ).suited_to(table)

    @lazy
    def named(self) -> dict[str, Form]:
        return {form.name: form for form in self.forms}

    @lazy
    def blocks(self) -> tuple[Block, ...]:
        # Without an intercept, a category's levels stand in for it.
        has_constant = self.intercept or any(form.is_category for form in self.forms)
        terms = (*((form,) for form in self.forms), *map(self.product, self.pairs))
        return ((), *terms) if has_constant else terms

    @lazy
    def paired(self) -> set[str]:
        return {name for pair in self.pairs for name in pair}

    @property
    def size(self) -> int:
        """The number of features and interactions."""
        return len(self.forms) + len(self.pairs)

    @lazy
    def curves(self) -> int:
        return sum(bool(form.spline or form.logged or form.degree > 1) for form in self.forms)

    @lazy
    def removable(self) -> list[Block]:
        """A feature stays while it is in an interaction. So does the last column."""
        whole = [form for form in self.forms if not form.part] or self.forms
        staying = self.paired | ({whole[0].name} if len(whole) == 1 else set())
        alone = ((form,) for form in self.forms if form.name not in staying)
        return [*map(self.product, self.pairs), *alone]

    def product(self, pair: Pair) -> Block:
        return tuple(self.named[name].straight for name in pair)

    def having(self, *forms: Form) -> Self:
        """With these, each in place of any other form of its feature."""
        return replace(self, forms=(*(self.named | {form.name: form for form in forms}).values(),))

    def crossing(self, first: Form, second: Form) -> Self:
        return replace(self.having(first, second), pairs=(*self.pairs, (first.name, second.name)))

    def without(self, block: Block) -> Self:
        forms = tuple(form for form in self.forms if (form,) != block)
        pairs = (pair for pair in self.pairs if self.product(pair) != block)
        return replace(self, forms=forms, pairs=tuple(pairs))
