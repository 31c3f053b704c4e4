"""Where inducing inputs start."""

import numpy as np
from sklearn.cluster import kmeans_plusplus

from dgplab.arrays import Array

MAX_INDUCING = 2000
ROWS_SEARCHED = 10_000


def choose_inducing(X: Array, count: int, rng: np.random.Generator) -> Array:
    """At most `count` distinct inputs that spread over the rows of X."""
    if count > MAX_INDUCING:
        if len(X) > MAX_INDUCING:
            raise ValueError(f"inducing must be at most {MAX_INDUCING:,}, not {count:,}.")
        count = len(X)
    if len(X) > ROWS_SEARCHED:
        X = X[rng.choice(len(X), ROWS_SEARCHED, replace=False)]
    distinct = np.unique(X, axis=0)
    if len(distinct) <= count:
        return distinct
    # Rounding keeps ties between distances, and so the choice, the same in any units.
    _, rows = kmeans_plusplus(distinct.round(8), count, random_state=int(rng.integers(2**31)))
    return distinct[np.sort(rows)]
