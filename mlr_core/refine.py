"""Iterative refinement: correct a solution by its residuals, computed in extended precision.

A number is held as a pair of floats, high and low. Matrix products are made exact by cutting both
sides into slices so short that their products and sums fit in a float, so BLAS does the work.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from mlr_core.blocks import column_ranges, shifted_blocks
from mlr_core.factor import Factor
from mlr_core.inputs import EPSILON, Matrix, Vector
from mlr_core.summary import Summary, power_of_two

Pair: TypeAlias = tuple[Vector, Vector]

# A product of two slices, summed over a block, needs 26 + 14 + 12 bits, and a float has 53.
MATRIX_BITS = 26
VECTOR_BITS = 14
BLOCK_ROWS = 4000
PASSES = 4
# Below this, one pass leaves about 2^-26 of the error, which is the residuals' own precision.
ONE_PASS_INFLATION = 4e12


class Refined(NamedTuple):
    parameters: Vector
    remainder: Vector  # what rounding the parameters to floats left out
    unexplained: float  # the mean squared residual of the standardised target


def refine(
    X: Matrix,
    y: Vector,
    weights: Vector | None,
    summary: Summary,
    scale: Vector,
    factor: Factor,
    centred: bool,
) -> Refined:
    """Polish the factor's solution until it is that of the rows exactly as given."""
    origin, unit = _exact_frame(X, y, centred)
    means, scale = centred * (summary.origin - origin + summary.offset) / unit, scale / unit
    mean, whitener = means[:-1], factor.inverse / scale[:-1, None]
    exact_weights = None if weights is None else weights / power_of_two(weights.max())

    # The residual is `high + low` times [1, X, y].
    slopes = whitener @ factor.target * scale[-1]
    intercept = means[-1] - mean @ slopes
    high = np.concatenate([[-intercept], -slopes, [1]])
    low = np.zeros_like(high)
    contraction = 300 * EPSILON * factor.inflation**0.5  # the most that a pass leaves of the error
    for _ in range(1 if factor.inflation < ONE_PASS_INFLATION else PASSES):
        products, mean_square = _residual_products(X, y, exact_weights, origin, unit, (high, low))
        level = products[0] if centred else 0.0
        whitened = (products[1:-1] - level * mean) @ whitener
        slopes = whitener @ whitened
        step = np.concatenate([[level - mean @ slopes], slopes, [0]])
        high, low = _two_sum(high, low - step)
        if np.abs(step).max() * contraction < 1e-19 * np.abs(high).max():
            break

    # Move the intercept from the origin back to zero, which may cancel most of its digits.
    zero = np.append(1, -origin / unit)[:, None]
    reach = 2 * power_of_two(np.abs(zero))
    coarse = _to_grid(zero / reach, 2.0**-MATRIX_BITS)
    high[:1], low[:1] = _product(
        (high * reach.T[0], low * reach.T[0]), coarse, zero / reach - coarse
    )
    with np.errstate(over="ignore", invalid="ignore"):
        high, low = 0 - np.array([high, low])[:, :-1] * unit[-1] / np.append(1, unit[:-1])
    remaining = max(mean_square - level**2 - whitened @ whitened, 0)
    return Refined(high, low, float(remaining / scale[-1] / scale[-1]))


def _exact_frame(X: Matrix, y: Vector, centred: bool) -> Pair:
    """An origin and unit that bring each column of `[X y]` within ±1 without any rounding."""
    least, most = map(np.append, column_ranges(X), (y.min(), y.max()))
    # Subtraction is exact between numbers within a factor of two (Sterbenz's lemma).
    narrow = (most / 2 <= least) | (least / 2 >= most)
    origin = least * (narrow & centred)
    return origin, 2 * power_of_two(np.maximum(most - origin, origin - least))


def _residual_products(
    X: Matrix, y: Vector, weights: Vector | None, origin: Vector, unit: Vector, coefficients: Pair
) -> tuple[Vector, float]:
    """The weighted means of the residual times each of `[1, X, y]`, and of its square."""
    total, carry, squares = np.zeros(len(unit) + 1), np.zeros(len(unit) + 1), 0.0
    for rows, block in shifted_blocks(X, y, origin, BLOCK_ROWS):
        block[1:] *= 1 / unit[:, None]  # as exact as dividing, and quicker
        coarse = _to_grid(block, 2.0**-MATRIX_BITS)
        fine = np.subtract(block, coarse, out=block)
        residual = weighted = _product(coefficients, coarse, fine)
        if weights is not None:
            weighted = residual[0] * weights[rows], residual[1] * weights[rows]
        high, low = _product(weighted, coarse.T, fine.T)
        total, error = _two_sum(total, high)
        carry += error + low
        squares += float(residual[0] @ weighted[0])
    total_weight = len(y) if weights is None else float(weights.sum())
    return (total + carry) / total_weight, squares / total_weight


def _product(vector: Pair, coarse: Matrix, fine: Matrix) -> Pair:
    """`vector @ (coarse + fine)`, with an error 2^-26 of the usual one."""
    high, low = vector
    grid = float(power_of_two(np.abs(high).max())) * 2.0 ** (1 - VECTOR_BITS)
    first = _to_grid(high, grid)
    rest = high - first
    second = _to_grid(rest, grid * 2.0**-VECTOR_BITS)
    large, medium, small = np.array([first, second, rest - second + low]) @ coarse
    total, error = _two_sum(large, medium)
    return _two_sum(total, error + small + high @ fine)


def _to_grid(values: Vector, grid: float) -> Vector:
    """Round to multiples of a power of two, by adding a number too large to keep finer bits."""
    large = 1.5 * 2**52 * grid
    result = values + large
    result -= large
    return result


def _two_sum(a: Vector, b: Vector) -> Pair:
    """The rounded sum and exactly what rounding lost (Knuth)."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)
