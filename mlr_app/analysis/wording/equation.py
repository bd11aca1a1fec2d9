"""The fitted equation, written out in the user's column names."""

import math

import numpy as np

from mlr_app import phrases
from mlr_app.analysis.design.encoding import Encoding
from mlr_app.analysis.design.terms import Variable
from mlr_core import Vector

FEWEST_DIGITS = 4


def equation(encoding: Encoding, estimates: Vector) -> str:
    """Terms that are zero or cannot be estimated are left out."""
    names = ["", *encoding.names[1:]]
    parts = [part for part in zip(np.nan_to_num(estimates), names, strict=True) if part[0]]
    right_side = phrases.weighted_sum(parts, digits_needed(encoding, estimates))
    return f"{encoding.target.label} = {right_side}"


def digits_needed(encoding: Encoding, estimates: Vector) -> int:
    """Enough digits to compute with: terms that cancel, as powers of years do, need more."""
    sizes = [math.prod(factor.size for factor in term.factors) for term in encoding.terms]
    target = Variable(encoding.target)
    low, high = target.evaluate(np.array([encoding.target.low, encoding.target.high]))
    with np.errstate(all="ignore"):
        cancellation = np.nansum(np.abs(estimates) * [1.0, *sizes]) / (high - low)
        return int(np.clip(np.ceil(np.log10(cancellation)) + 3, FEWEST_DIGITS, 17))
