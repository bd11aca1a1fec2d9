"""A least-squares problem, and everything about it that solvers and statistics share."""

import math
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Protocol, TypeVar, cast, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from mlr_core.basis import TOO_LARGE, Basis
from mlr_core.dependence import find_dependencies
from mlr_core.factor import (
    INFLATION_LIMIT,
    Factor,
    cholesky,
    householder,
    reveal_rank,
    rotated_root,
)
from mlr_core.inputs import (
    FitError,
    Indices,
    Mask,
    Matrix,
    Vector,
    as_matrix,
    as_vector,
    as_weights,
    counted_rows,
    rounding_of,
)
from mlr_core.lazy import lazy
from mlr_core.refine import Refined, refine
from mlr_core.solution import LEAST_SQUARES, Solution
from mlr_core.sparse import Rows, SparseRows, take_rows
from mlr_core.summary import Standardised, Summary

T = TypeVar("T")

SMALL_TABLE_CELLS = 20_000  # refining so few costs next to nothing, so it is always done
NOISE_FLOOR = 1e-12  # of a column's spread: covers numbers saved with 15 digits
CANCELLATION_LIMIT = 1e-5  # a difference this small beside its terms has lost five digits


@runtime_checkable
class Solver(Protocol):
    """Anything that turns a `Problem` into a `Solution`."""

    def solve(self, problem: "Problem") -> Solution:
        """Fit the problem."""


class Problem:
    """Minimise `J = sum(w * r^2) / (2 * sum(w))`. All that is derived is computed once, on demand.

    Parameters have p + 1 entries, intercept first.

    Parameters
    ----------
    X : array_like of shape (n, p), or Summary
        It is not copied, so leave it unchanged. A summary stands for X, y and the weights.
    y : array_like of shape (n,)
    weights : array_like of shape (n,), optional
        Precisions, not counts: a row of weight 2 has half the variance, and is still one row.
    fit_intercept : bool, default True
    basis : Basis, optional
        The powers and products that X already holds.
    """

    def __init__(
        self,
        X: ArrayLike | Summary,
        y: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        *,
        fit_intercept: bool = True,
        basis: Basis | None = None,
    ) -> None:
        self.fit_intercept = fit_intercept
        self.basis = basis
        self._cache: dict[Hashable, object] = {}
        self._given: tuple[Rows, Vector, Vector | None] | None = None
        self.sparse_rows: SparseRows | None = None
        if isinstance(X, Summary):
            self.summary = X
        elif y is None:
            raise FitError("Fitting requires y to be passed, but the target y is None.")
        else:
            given = X if isinstance(X, SparseRows) else as_matrix(X)
            y, weights = as_vector(y, "y", len(given)), as_weights(weights, len(given))
            self._given, self._rounding = (given, y, weights), rounding_of(X)
            if isinstance(X, SparseRows) and (weights is None or weights.all()):
                self.sparse_rows = X
            self.summary = self.summarise(slice(None))

    def __repr__(self) -> str:
        rows, columns = self.summary.count, len(self.centre)
        return (
            f"<Problem of {rows:,} rows x {columns:,} columns, fit_intercept={self.fit_intercept}>"
        )

    def cached(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """`compute(problem, *arguments)`, worked out once and kept with the problem."""
        key = (compute, arguments)
        if key not in self._cache:
            self._cache[key] = compute(self, *arguments)
        return cast(T, self._cache[key])

    @lazy
    def X(self) -> Matrix:
        """The features, as given. Sparse ones are made dense."""
        return np.asarray(self._require_given()[0])

    @property
    def y(self) -> Vector:
        """The target, as given."""
        return self._require_given()[1]

    @property
    def weights(self) -> Vector | None:
        """The weights, as given."""
        return self._require_given()[2]

    @lazy
    def rows(self) -> tuple[Matrix, Vector, Vector | None]:
        """X, y and weights without the rows of zero weight."""
        return counted_rows(self.X, self.y, self.weights)

    def take(self, indices: Indices | slice) -> tuple[Matrix, Vector, Vector | None]:
        """Some of `rows`."""
        X, y, weights = self._take(indices)
        return np.asarray(X), y, weights

    def summarise(self, indices: Indices | slice) -> Summary:
        """The summary of some of `rows`."""
        X, y, weights = self._take(indices)
        summary = X.summary(y, weights) if isinstance(X, SparseRows) else None
        return summary or replace(Summary.of(X, y, weights), rounding=self._rounding)

    @lazy
    def standardised(self) -> Standardised:
        """The centre and scale of each column of `[X y]`, and their scaled cross-products."""
        return self.summary.standardised(self.fit_intercept)

    @property
    def centre(self) -> Vector:
        """The weighted mean of each column of X; zeros without an intercept."""
        return self.standardised.centre[:-1]

    @property
    def total_weight(self) -> float:
        """The sum of the weights, or else the number of rows."""
        return self.summary.total_weight

    @property
    def has_enough_rows(self) -> bool:
        """Whether there are as many rows as coefficients."""
        return self.summary.count >= len(self.centre) + self.fit_intercept

    def require_enough_rows(self) -> None:
        """Raise `FitError` unless there are as many rows as coefficients."""
        if not self.has_enough_rows:
            count = "one sample" if self.summary.count == 1 else f"{self.summary.count:,}"
            raise FitError(
                f"Too few rows: {count} cannot determine "
                f"{len(self.centre) + self.fit_intercept:,} coefficients. "
                "Add rows, use fewer terms, or choose ridge or lasso."
            )

    @lazy
    def noise(self) -> Vector:
        """How much of each standardised column may be rounding error."""
        centre, scale, _ = self.standardised
        size = np.hypot(1, np.where(self._varies, centre[:-1], 0) / scale[:-1])
        return NOISE_FLOOR + 2 * self.summary.rounding * size

    @lazy
    def factor(self) -> Factor:
        """Cholesky's factor if the cross-products hold enough digits, or else one from the rows."""
        factor = cholesky(self.standardised.gram, self._varies, self.noise)
        if factor is None and self._given is None:
            raise FitError(
                "The columns are too nearly dependent to be solved accurately from a summary. "
                "Drop the redundant ones, choose ridge, or fit from the rows."
            )
        if factor is None and self.has_enough_rows:
            root = rotated_root(*self.rows, self.standardised, self.fit_intercept)
            return reveal_rank(root, self._varies, self.noise)
        return factor or self.qr_factor

    @lazy
    def qr_factor(self) -> Factor:
        """The factor from Householder's QR of the rows."""
        centre, scale, _ = self.standardised
        triangle = householder(*self.rows, centre, scale, self.fit_intercept)
        return reveal_rank(triangle, self._varies, self.noise)

    @property
    def estimable(self) -> Mask:
        """False for each column that is constant or depends on earlier ones."""
        return self.factor.estimable

    @lazy
    def whitener(self) -> Matrix:
        """p x rank: `whitener @ whitener.T` inverts the centred, weighted cross-products."""
        return (
            self.factor.inverse / self.standardised.scale[:-1, None] / math.sqrt(self.total_weight)
        )

    @lazy
    def optimum(self) -> Solution:
        """The least-squares solution. With too few rows it is one of many."""
        return self.solve_with(self.factor)

    def solve_with(self, factor: Factor) -> Solution:
        """Solve from a factorisation, refining whenever that is needed or costs next to nothing."""
        if self._should_refine(factor):
            parameters, rest, _ = self._refined if factor is self.factor else self._refine(factor)
            return Solution(parameters, self.estimates(parameters, rest), LEAST_SQUARES)
        parameters = self.standardised.unstandardise(factor.slopes)
        return Solution(parameters, self.estimates(parameters), LEAST_SQUARES)

    @lazy
    def unexplained(self) -> float:
        """The mean squared residual at the optimum, for the standardised target."""
        target, slopes = self.factor.target, self.factor.slopes
        difference = float(self.standardised.gram[-1, -1] - target @ target)
        cancels = difference < CANCELLATION_LIMIT * (1 + float(slopes @ slopes))
        if self._should_refine(self.factor, cancels):
            return self._refined.unexplained
        return max(difference, 0)

    @property
    def residual_sum_of_squares(self) -> float:
        """Weighted, at the optimum."""
        scale = float(self.standardised.scale[-1])
        return self.unexplained * scale * scale * self.total_weight

    @property
    def total_sum_of_squares(self) -> float:
        """About the mean, or about zero without an intercept."""
        scale = float(self.standardised.scale[-1])
        return float(self.standardised.gram[-1, -1]) * scale * scale * self.total_weight

    @lazy
    def hessian_root(self) -> Matrix:
        """(rank + 1) x (p + 1): takes a change of parameters to the change of fit that it makes."""
        root = np.zeros((len(self.factor.root) + 1, len(self.centre) + 1))
        root[0] = np.append(self.fit_intercept, self.centre)
        root[1:, 1:] = self.factor.root * self.standardised.scale[:-1]
        return root

    @lazy
    def hessian(self) -> Matrix:
        """Of J in the parameters. Without an intercept its first row and column are zero."""
        with np.errstate(over="ignore", invalid="ignore"):
            return self.hessian_root.T @ self.hessian_root

    def loss(self, parameters: ArrayLike) -> Vector:
        """J, over any leading axes: the optimum's loss plus a quadratic, which cannot cancel."""
        parameters = np.asarray(parameters, dtype=np.float64)
        if self.has_enough_rows:
            least = self.residual_sum_of_squares / self.total_weight / 2
            return least + self.excess_loss(parameters)
        X, y, weights = self.rows  # so few rows are quicker to read than to factorise
        with np.errstate(over="ignore", invalid="ignore"):
            residuals = parameters[..., :1] + parameters[..., 1:] @ X.T - y
            loss: Vector = np.average(residuals**2, axis=-1, weights=weights) / 2
        return loss

    def excess_loss(self, parameters: ArrayLike) -> Vector:
        """How far J is above the optimum's, over any leading axes. It keeps its digits near 0."""
        with np.errstate(over="ignore", invalid="ignore"):
            gaps = (np.asarray(parameters) - self.optimum.parameters) @ self.hessian_root.T
            excess: Vector = np.einsum("...i,...i", gaps, gaps) / 2
        return excess

    def to_raw(self, parameters: ArrayLike) -> Vector:
        """The coefficients of raw powers and products: a linear map, over any leading axes."""
        parameters = np.asarray(parameters, dtype=np.float64)
        if self.basis is None or not self.basis.centres.any():
            return parameters
        return self._folded(parameters @ self.basis.conversion.T, parameters)

    def estimates(self, parameters: Vector, *corrections: Vector) -> Vector:
        """`to_raw` in exact arithmetic, for one vector plus any digits beyond its own."""
        if not np.isfinite(parameters).all():
            raise FitError(TOO_LARGE)
        if self.basis is None:
            return parameters
        return self._folded(self.basis.to_raw(parameters, *corrections), parameters)

    @lazy
    def dependencies(self) -> dict[int, Vector]:
        """Each dependent raw term as a combination of the intercept and earlier estimable ones."""
        return find_dependencies(self.factor, self.standardised, self.noise, self.basis)

    @property
    def _varies(self) -> Mask:
        return self.standardised.gram.diagonal()[:-1] > 0

    @lazy
    def _refined(self) -> Refined:
        return self._refine(self.factor)

    def _should_refine(self, factor: Factor, cancels: bool = False) -> bool:
        small = self.summary.count * len(self.standardised.scale) <= SMALL_TABLE_CELLS
        return self._given is not None and (small or cancels or factor.inflation > INFLATION_LIMIT)

    def _refine(self, factor: Factor) -> Refined:
        return refine(*self.rows, self.summary, self.standardised.scale, factor, self.fit_intercept)

    def _folded(self, raw: Vector, parameters: Vector) -> Vector:
        """Pass what multiplying out put on a dependent term to the terms that it depends on."""
        if self.basis is None or not self.basis.centres.any():
            return raw
        # A penalty gives dependent columns shares of their own, and those stay where they are.
        own = (parameters * np.append(False, ~self.estimable)) @ self.basis.conversion.T
        for j, multipliers in self.dependencies.items():
            raw += np.multiply.outer(raw[..., j + 1] - own[..., j + 1], multipliers)
            raw[..., j + 1] = own[..., j + 1]
        return raw

    def _take(self, indices: Indices | slice) -> tuple[Rows, Vector, Vector | None]:
        X, y, weights = self._require_given() if self.sparse_rows else self.rows
        return take_rows(X, indices), y[indices], None if weights is None else weights[indices]

    def _require_given(self) -> tuple[Rows, Vector, Vector | None]:
        if self._given is None:
            raise FitError("This needs the rows, and only their summary was given. Pass X and y.")
        return self._given
