"""Factorise standardised `[X y]`, and decide which columns carry information of their own."""

import math
from dataclasses import dataclass

import numpy as np

from mlr_core.blocks import BLOCK_CELLS, shifted_blocks
from mlr_core.inputs import Mask, Matrix, Vector
from mlr_core.lazy import lazy
from mlr_core.short_repr import ShortRepr
from mlr_core.summary import Standardised

# Cross-products lose about log10 of the largest variance inflation factor in digits.
INFLATION_LIMIT = 1e5
WEAK_VARIANCE = 0.1  # along a direction with less, the cross-products lose more than a digit


@dataclass(frozen=True, eq=False, repr=False)
class Factor(ShortRepr):
    """Standardised X as `Q @ root`, for a Q with orthonormal columns that is never formed."""

    estimable: Mask
    root: Matrix  # rank x p
    inverse: Matrix  # p x rank: inverts the estimable columns of root, and is zero elsewhere
    target: Vector  # Q.T @ y

    @property
    def slopes(self) -> Vector:
        return self.inverse @ self.target

    @lazy
    def inflation(self) -> float:
        """The largest variance inflation factor."""
        return float(np.einsum("ij,ij->i", self.inverse, self.inverse).max(initial=1))


def cholesky(gram: Matrix, columns: Mask, noise: Vector) -> Factor | None:
    """Factorise the cross-products of these columns, or None if that would cost too many digits."""
    whole = bool(columns.all())  # the usual case, which needs no columns gathered or spread
    kept = slice(len(columns)) if whole else np.flatnonzero(columns)
    try:
        root = np.asarray(np.linalg.cholesky(gram[kept][:, kept], upper=True), np.float64)
    except np.linalg.LinAlgError:
        return None
    if (root.diagonal() ** 2 < 1 / INFLATION_LIMIT).any():
        return None
    inverse = _invert_upper(root)
    if not whole:
        spread = np.zeros((2, len(columns), len(root)))
        spread[:, kept] = root.T, inverse
        root, inverse = spread[0].T, spread[1]
    factor = Factor(columns, root, inverse, gram[-1, :-1] @ inverse)
    accurate = factor.inflation <= INFLATION_LIMIT and (noise @ np.abs(inverse) < 1).all()
    return factor if accurate else None


def householder(
    X: Matrix, y: Vector, weights: Vector | None, centre: Vector, scale: Vector, centred: bool
) -> Matrix:
    """The triangular factor of standardised `[X y]`, by QR of one block of rows after another."""
    width = X.shape[1] + 2
    first = 0 if centred else 1  # the column of ones removes what rounding left of the means
    roots = None if weights is None else np.sqrt(weights / weights.mean())
    triangle = np.empty((0, width - first))
    for rows, block in shifted_blocks(X, y, centre, max(BLOCK_CELLS // width, 8 * width)):
        block[1:] /= scale[:, None]
        if roots is not None:
            block *= roots[rows]
        triangle = triangular(np.vstack([triangle, triangular(block[first:].T)]))
    return triangle[1 - first :, 1 - first :] / math.sqrt(len(y))


def rotated_root(
    X: Matrix, y: Vector, weights: Vector | None, standardised: Standardised, centred: bool
) -> Matrix:
    """A root of the cross-products of standardised `[X y]`, as accurate as QR's and much quicker.

    Rounding hides the weak directions of the cross-products, but not which way they lie. With X
    turned to the eigenvectors, each has a column of its own, whose products keep their digits.
    Only those columns need the rows again.
    """
    centre, scale, gram = standardised
    varies = np.flatnonzero(gram.diagonal()[:-1] > 0)
    axes, block = np.zeros_like(gram), np.ix_(varies, varies)
    variances, axes[block] = np.linalg.eigh(gram[block])
    axes[-1, -1], weak = 1, varies[variances < WEAK_VARIANCE]
    target, origin = (y - centre[-1]) / scale[-1], np.append(centre[:-1], 0)
    turn = axes[:-1, weak] / scale[:-1, None]
    with_own, with_given = _turned_products(X, target, weights, origin, turn)
    moments = with_given / np.append(scale[:-1], 1) @ axes
    moments[:, weak] = with_own
    squares = axes.T @ gram @ axes
    squares[weak] = moments[1:] - centred * np.outer(moments[0, weak], moments[0])
    squares[:, weak] = squares[weak].T
    lengths = np.sqrt(np.abs(squares.diagonal()))
    lengths[weak] = np.sqrt(with_own[1:].diagonal())  # with what rounding left of the mean
    units = np.where(lengths > 0, lengths, 1)
    values, vectors = np.linalg.eigh(squares / units / units[:, None])
    root: Matrix = np.sqrt(np.maximum(values, 0))[:, None] * vectors.T * lengths @ axes.T
    return root


def _turned_products(
    X: Matrix, y: Vector, weights: Vector | None, origin: Vector, turn: Matrix
) -> tuple[Matrix, Matrix]:
    """The mean products of `[1 T]` with T and with `[X y]`, all shifted, for `T = X @ turn`."""
    size, count = max(BLOCK_CELLS // len(origin), 2000), turn.shape[1]
    shares = np.broadcast_to(1 / len(y), len(y)) if weights is None else weights / weights.sum()
    with_own, with_given = np.zeros((count + 1, count)), np.zeros((count + 1, len(origin)))
    for rows, block in shifted_blocks(X, y, origin, size):
        turned = turn.T @ block[1:-1]
        weighted = np.vstack([block[0], turned]) * shares[rows]
        with_own += weighted @ turned.T
        with_given += weighted @ block[1:].T
    return with_own, with_given


def triangular(rows: Matrix) -> Matrix:
    """The R of QR. Slices that fit the first cache need no threads and go faster."""
    width = rows.shape[1]
    height = max(6000 // width, 8 * width)
    while len(rows) > height:
        whole = len(rows) // height * height
        tops = np.linalg.qr(rows[:whole].reshape(-1, height, width), mode="r")
        rows = np.vstack([*tops, rows[whole:]])
    return np.asarray(np.linalg.qr(rows, mode="r"))


def reveal_rank(triangle: Matrix, columns: Mask, noise: Vector) -> Factor:
    """Keep each column, in order, if what earlier ones leave of it is more than rounding noise."""
    height, count = len(triangle), len(columns)
    directions = np.zeros((height, height))
    root, inverse = np.zeros((height, count)), np.zeros((count, height))
    estimable = np.zeros(count, dtype=bool)
    rank = 0
    for j in np.flatnonzero(columns):
        rest = triangle[:, j]
        for _ in range(2):  # Gram-Schmidt twice is orthogonal to working precision
            shares = directions[:rank] @ rest
            rest = rest - shares @ directions[:rank]
            root[:rank, j] += shares
        combination = -(inverse[:, :rank] @ root[:rank, j])
        combination[j] = 1
        length = np.sqrt(rest @ rest)
        if rank < height and length > noise @ np.abs(combination):
            directions[rank], inverse[:, rank] = rest / length, combination / length
            root[rank, j], estimable[j] = length, True
            rank += 1
    # Built column by column, the inverse is good only from the left. Solving makes it good from
    # the right, so that `X @ inverse` is orthonormal, without which refinement can diverge.
    inverse[estimable, :rank] = np.linalg.inv(root[:rank, estimable])
    return Factor(estimable, root[:rank], inverse[:, :rank], directions[:rank] @ triangle[:, -1])


def singular(factor: Factor) -> Factor:
    """The same factorisation, turned to the singular vectors and inverted through them."""
    left, values, right = np.linalg.svd(factor.root[:, factor.estimable])
    inverse = np.zeros_like(factor.inverse)
    inverse[factor.estimable] = right.T / values
    return Factor(factor.estimable, left.T @ factor.root, inverse, left.T @ factor.target)


def _invert_upper(upper: Matrix) -> Matrix:
    """Invert by halves: NumPy has no triangular solver, and its general one does 8x the work."""
    if len(upper) <= 48:
        return np.asarray(np.linalg.inv(upper), dtype=np.float64)
    half = len(upper) // 2
    inverse = np.zeros_like(upper)
    top = inverse[:half, :half] = _invert_upper(upper[:half, :half])
    bottom = inverse[half:, half:] = _invert_upper(upper[half:, half:])
    inverse[:half, half:] = -top @ upper[:half, half:] @ bottom
    return inverse
