"""Passes over the rows, a cache-sized block at a time, so that X is never copied whole."""

from collections.abc import Iterator

import numpy as np

from mlr_core.inputs import Matrix, Vector

BLOCK_CELLS = 100_000
NARROW = 10  # up to this many columns, transposing a block costs less than it saves


def shifted_blocks(
    X: Matrix, y: Vector, origin: Vector, size: int
) -> Iterator[tuple[slice, Matrix]]:
    """Yield `[1, [X y] - origin]` transposed, `size` rows at a time, in one reused buffer."""
    buffer = np.empty((X.shape[1] + 2, min(size, len(y))))
    for start in range(0, len(y), size):
        rows = slice(start, start + size)
        block = buffer[:, : len(y[rows])]
        block[0] = 1
        if X.shape[1] > NARROW and X.flags.c_contiguous:  # a bare copy transposes twice as fast
            block[1:-1] = X[rows].T
            block[1:-1] -= origin[:-1, None]
        else:
            np.subtract(X[rows].T, origin[:-1, None], out=block[1:-1])
        np.subtract(y[rows], origin[-1], out=block[-1])
        yield rows, block


def column_ranges(X: Matrix) -> tuple[Vector, Vector]:
    """The least and the greatest value of each column."""
    if X.flags.c_contiguous and X.size > BLOCK_CELLS:
        # NumPy is slow over many short rows, so compare whole blocks of them, cell by cell.
        size = BLOCK_CELLS // 4 // X.shape[1] + 1
        least, most = X[-size:].copy(), X[-size:].copy()
        for start in range(0, len(X) - size, size):
            np.minimum(least, X[start : start + size], out=least)
            np.maximum(most, X[start : start + size], out=most)
        return least.min(axis=0), most.max(axis=0)
    return X.min(axis=0), X.max(axis=0)


def mean_products(X: Matrix, y: Vector, shares: Vector | None, origin: Vector) -> Matrix:
    """The weighted mean of each column of `[X y] - origin` times each of `[1, [X y] - origin]`."""
    roots = None if shares is None else np.sqrt(shares)
    with np.errstate():  # which also restores the buffer size
        np.setbufsize(512)  # NumPy copies any run of values that is shorter than its buffer
        if X.shape[1] <= NARROW:
            products = _narrow_products(X, y, roots, origin)
        else:
            products = _wide_products(X, y, roots, origin)
    return products / len(y) if shares is None else products


def _narrow_products(X: Matrix, y: Vector, roots: Vector | None, origin: Vector) -> Matrix:
    width = X.shape[1] + 2
    products = np.zeros((width - 1, width))
    for rows, block in shifted_blocks(X, y, origin, min(BLOCK_CELLS // width, 900_000 // width**2)):
        if roots is not None:
            block *= roots[rows]
        products += block[1:] @ block.T  # not square: the symmetric kernel is slow when narrow
    return products


def _wide_products(X: Matrix, y: Vector, roots: Vector | None, origin: Vector) -> Matrix:
    """Blocks keep X's own layout, so that shifting one is a single sweep through memory."""
    by_row = abs(X.strides[0]) > abs(X.strides[1])
    size = max(BLOCK_CELLS // X.shape[1], 2000)  # fewer rows would starve the matrix product
    size = min(len(y), size if by_row else 3 * size)  # a column's run must be long to stream well
    shift = np.tile(origin[:-1], (size, 1)) if by_row else origin[None, :-1]
    buffer, ends = np.empty_like(X[:size]), np.ones((2, size))
    products = np.zeros((X.shape[1] + 1, X.shape[1] + 2))
    for start in range(0, len(y), size):
        rows, count = slice(start, start + size), min(size, len(y) - start)
        block, ones_and_y = buffer[:count], ends[:, :count]
        np.subtract(X[rows], shift[:count], out=block)
        np.subtract(y[rows], origin[-1], out=ones_and_y[1])
        if roots is not None:
            block *= roots[rows, None]
            ones_and_y[0] = roots[rows]
            ones_and_y[1] *= roots[rows]
        products[:-1, 1:-1] += block.T @ block
        products[:-1, :: X.shape[1] + 1] += (ones_and_y @ block).T
        products[-1, :: X.shape[1] + 1] += ones_and_y @ ones_and_y[1]
    products[-1, 1:-1] = products[:-1, -1]
    return products
