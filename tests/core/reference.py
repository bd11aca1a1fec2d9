"""Generated data, and answers worked out without the core."""

import mpmath
import numpy as np


def table(seed, rows=60, columns=4, correlation=0.5, noise=1.0):
    random = np.random.default_rng(seed)
    X = np.sqrt(1 - correlation) * random.normal(size=(rows, columns))
    X += np.sqrt(correlation) * random.normal(size=(rows, 1))
    slopes = random.uniform(1, 3, columns) * random.choice([-1, 1], columns)
    return X, 2 + X @ slopes + noise * random.normal(size=rows)


def weights_for(y, seed=0):
    return np.random.default_rng(seed).uniform(0.1, 5, len(y))


def exact_fit(X, y, weights=None, intercept=True, monomials=None):
    """Coefficients (intercept first), weighted RSS and the inverse cross-products' diagonal."""
    monomials = monomials or [(j,) for j in range(X.shape[1])]
    terms = [(), *monomials] if intercept else monomials
    with mpmath.workdps(150):
        roots = [1] * len(y) if weights is None else [mpmath.sqrt(w) for w in weights.tolist()]
        A = mpmath.matrix(
            [
                [root * mpmath.fprod(row[j] for j in term) for term in terms]
                for root, row in zip(roots, X.tolist(), strict=True)
            ]
        )
        b = mpmath.matrix([root * mpmath.mpf(v) for root, v in zip(roots, y.tolist(), strict=True)])
        inverse = (A.T * A) ** -1
        solution = inverse * (A.T * b)
        rss = float(mpmath.norm(A * solution - b) ** 2)
        diagonal = np.array([float(inverse[i, i]) for i in range(len(terms))])
        return np.array([0.0] * (not intercept) + [float(v) for v in solution]), rss, diagonal


def loss_from_rows(X, y, parameters, weights=None):
    residuals = parameters[..., :1] + parameters[..., 1:] @ X.T - y
    return np.average(residuals**2, axis=-1, weights=weights) / 2
