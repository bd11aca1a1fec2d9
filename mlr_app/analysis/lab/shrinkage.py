"""A penalised fit at each stop of the penalty's slider, and why it lies where it does."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mlr_app import phrases
from mlr_app.analysis.design.matrix import Design
from mlr_app.analysis.lab.runs import Run
from mlr_app.memo import lazy, remembered
from mlr_core import Matrix, Penalised, Vector
from mlr_core.advice import round_numbers

QUARTER_TURN = np.linspace(0, np.pi / 2, 13)
ALIKE = 1 - 1e-6  # a squared correlation above this makes two terms' contours parallel lines


@dataclass(frozen=True, eq=False)
class Shrinkage:
    design: Design
    l1_ratio: float
    alphas: Vector  # rising
    run: Run  # a step for each of the alphas

    @lazy
    def deviations(self) -> Vector:
        return Penalised().deviations(self.design.problem)

    @property
    def names(self) -> list[str]:
        """Of the terms that the penalty can move."""
        varies = self.design.problem.standardised.gram.diagonal()[:-1] > 0
        return [self.design.encoding.names[term + 1] for term in np.flatnonzero(varies)]

    def describe(self, parameters: Vector) -> str:
        said = f"MSE {phrases.number(2 * float(self.design.problem.loss(parameters)))}"
        if held_out := self.design.held_out_problem:
            said += f", held out {phrases.number(2 * float(held_out.loss(parameters)))}"
        if self.l1_ratio:
            slopes = parameters[1:]
            said += f", with {np.count_nonzero(slopes):,} of {phrases.count(len(slopes), 'term')}"
        return said


@remembered()
def shrinkage(design: Design, l1_ratio: float) -> Shrinkage:
    solver = Penalised(l1_ratio=l1_ratio)
    grid = solver.penalties(design.problem)
    alphas = round_numbers(grid[-1], 1.5 * grid[0])
    run = Run(np.arange(len(alphas)), solver.fits(design.problem, alphas))
    return Shrinkage(design, l1_ratio, alphas, run)


@dataclass(frozen=True)
class Constraint:
    """The loss over two penalised slopes, with the others held, and the slopes of equal penalty.

    The fit is where a contour of the one touches the edge of the other.
    """

    path: Shrinkage
    pair: list[int]
    names: tuple[str, str]

    @classmethod
    def of(cls, path: Shrinkage, chosen: tuple[str, ...] = ()) -> Self | None:
        """Over the chosen terms, or else the two that withstand the penalty best."""
        names, gram = path.design.encoding.names[1:], path.design.problem.standardised.gram
        sizes = np.abs(path.run.parameters[:, 1:]) * path.deviations
        shares = (sizes / np.maximum(sizes.max(axis=1, keepdims=True), 1e-300)).sum(axis=0)
        ranked = [term for term in np.argsort(-shares, kind="stable").tolist() if gram[term, term]]
        wanted = [names.index(name) for name in chosen if name in names]
        for first, *others in filter(None, [wanted, ranked]):
            for other in others:
                if gram[first, other] ** 2 < ALIKE * gram[first, first] * gram[other, other]:
                    pair = [first, other] if [first, other] == wanted else sorted([first, other])
                    return cls(path, pair, (names[pair[0]], names[pair[1]]))
        return None

    @lazy
    def ellipse(self) -> Matrix:
        """Takes the unit circle to the contour on which the MSE is 1 above its least."""
        return np.linalg.inv(np.linalg.cholesky(self._products[0][self.pair]).T)

    def place(self, parameters: Matrix) -> Matrix:
        return np.asarray((parameters[:, 1:] * self.path.deviations)[:, self.pair])

    def contours(self, parameters: Matrix) -> Matrix:
        """Rows of their centre, then the multiples of `ellipse` through the fit and the origin."""
        products, with_target = self._products
        gradient = (parameters[:, 1:] * self.path.deviations) @ products - with_target
        gap = np.linalg.solve(products[self.pair], gradient.T).T
        centre = self.place(parameters) - gap
        radii = np.linalg.norm(np.array([gap, centre]) @ np.linalg.inv(self.ellipse).T, axis=2)
        return np.column_stack([centre, *radii])

    def edge(self, parameters: Matrix) -> Matrix:
        """How far the slopes of the fit's own penalty reach, at each angle of `QUARTER_TURN`."""
        place, l1 = self.place(parameters), self.path.l1_ratio
        penalty = (l1 * np.abs(place) + (1 - l1) / 2 * place**2).sum(axis=1, keepdims=True)
        linear = l1 * (np.cos(QUARTER_TURN) + np.sin(QUARTER_TURN))
        divisor = linear + np.sqrt(linear**2 + 2 * (1 - l1) * penalty)
        return np.asarray(2 * penalty / np.where(divisor > 0, divisor, 1))

    @lazy
    def _products(self) -> tuple[Matrix, Vector]:
        """The pair's mean products with every term and with the target, at unit deviation."""
        _, scale, gram = self.path.design.problem.standardised
        ratio = scale / np.append(self.path.deviations, 1)
        columns = ratio[:, None] * gram[:, self.pair] * ratio[self.pair]
        return columns[:-1], columns[-1]
