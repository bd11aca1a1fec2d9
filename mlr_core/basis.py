"""Powers and products, built around rounded centres and converted back exactly."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from mlr_core.inputs import FitError, Matrix, Vector
from mlr_core.lazy import lazy
from mlr_core.short_repr import ShortRepr

Monomial: TypeAlias = tuple[int, ...]

TOO_LARGE = "A coefficient is too large to represent. Express the columns in other units."


@dataclass(frozen=True, eq=False, repr=False)
class Basis(ShortRepr):
    """Columns that are products of variables, each less its centre.

    Raw powers of a year are almost the same column; centred ones are not.

    Parameters
    ----------
    monomials : tuple of tuple of int
        `(0,)` is x0, `(0, 0)` its square and `(0, 2)` an interaction. Every factor of a monomial
        comes earlier in the list.
    centres : ndarray
        One for each variable. `Basis.around` chooses them.
    """

    monomials: tuple[Monomial, ...]
    centres: Vector

    @classmethod
    def around(
        cls,
        variables: Sequence[Vector] | Matrix,
        monomials: Sequence[Monomial],
        centred: Sequence[bool],
    ) -> "Basis":
        """Centre each variable that is flagged and takes part in a power or product."""
        centres = np.zeros(len(variables))
        for index in {index for monomial in monomials if len(monomial) > 1 for index in monomial}:
            if centred[index]:
                centres[index] = _rounded_centre(variables[index])
        return cls(tuple(monomials), centres)

    def expand(self, variables: Sequence[Vector] | Matrix) -> Matrix:
        """One column per monomial, in Fortran order. An overflow becomes infinity."""
        rows = len(variables[0]) if len(variables) else 0
        X = np.empty((rows, len(self.monomials)), order="F")
        built: dict[Monomial, Vector] = {}

        with np.errstate(over="ignore", invalid="ignore"):
            for monomial, out in zip(self.monomials, X.T, strict=True):
                built[monomial] = self._column(monomial, variables, built, out)
        return X

    def _column(
        self,
        monomial: Monomial,
        variables: Sequence[Vector] | Matrix,
        built: dict[Monomial, Vector],
        out: Vector | None = None,
    ) -> Vector:
        """Not a closure, which by calling itself would keep X until the next garbage collection."""
        if out is None and monomial in built:
            return built[monomial]
        if len(monomial) == 1:
            values: Vector = variables[monomial[0]]
            return np.subtract(values, float(self.centres[monomial[0]]), out=out)
        first, last = (self._column(m, variables, built) for m in (monomial[:-1], monomial[-1:]))
        return np.multiply(first, last, out=out)

    def to_raw(self, *parts: Vector) -> Vector:
        """The raw terms' coefficients for the sum of these parameters, rounded only once."""
        parameters = [sum(map(Fraction, values)) for values in zip(*parts, strict=True)]
        raw = [Fraction(0)] * len(parameters)
        for (term, column), multiplier in self._expansion.items():
            raw[term] += multiplier * parameters[column]
        return _to_floats(raw)

    @lazy
    def conversion(self) -> Matrix:
        """`to_raw` as a matrix: raw coefficients are `conversion @ parameters`."""
        matrix = np.zeros((len(self.monomials) + 1,) * 2)
        places = tuple(zip(*self._expansion, strict=True))
        matrix[places] = _to_floats(list(self._expansion.values()))
        return matrix

    @lazy
    def _expansion(self) -> dict[tuple[int, int], Fraction]:
        """Multiply out the brackets: (raw term, column) -> multiplier."""
        places: dict[Monomial, int] = {}
        expansion = {}
        for column, monomial in enumerate(((), *self.monomials)):
            places.setdefault(tuple(sorted(monomial)), column)
            expansion[column, column] = Fraction(1)
            for factor, multiplier in self._multiplied_out(monomial).items():
                if len(factor) == len(monomial):
                    continue
                if factor not in places:
                    raise FitError(f"The term {monomial} needs its factor {factor} before it.")
                expansion[places[factor], column] = multiplier
        return expansion

    def _multiplied_out(self, monomial: Monomial) -> dict[Monomial, Fraction]:
        terms: dict[Monomial, Fraction] = {(): Fraction(1)}
        for index in sorted(monomial):
            product: dict[Monomial, Fraction] = defaultdict(Fraction)
            for factor, multiplier in terms.items():
                product[*factor, index] += multiplier
                if self.centres[index]:
                    product[factor] -= multiplier * Fraction(self.centres[index])
            terms = product
        return terms


def _to_floats(values: Sequence[Fraction]) -> Vector:
    try:
        return np.array([float(value) for value in values])
    except OverflowError:
        raise FitError(TOO_LARGE) from None


def _rounded_centre(values: Vector) -> float:
    """The mean with few digits, so that whole numbers and their powers stay exact."""
    with np.errstate(all="ignore"):
        mean = float(values.mean())
        spread = float(np.abs(values - mean).mean())
    if not 0 < spread < math.inf:
        return mean if spread == 0 else 0.0
    return round(mean, -math.floor(math.log10(spread / 3)))
