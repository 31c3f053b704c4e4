"""Generated data whose truth is known."""

import numpy as np
from numpy.typing import ArrayLike

from dgplab.arrays import Array, Seed, generator, require_counts


def step_function(x: ArrayLike) -> Array:
    """0 to the left of zero, and 1 from there on."""
    return (np.asarray(x) >= 0).astype(float)


def step(rows: int = 50, noise_sd: float = 0.01, random_state: Seed = None) -> tuple[Array, Array]:
    """Sorted uniform inputs on [−1, 1], and a unit step with Gaussian noise. Both are [rows]."""
    require_counts(rows=rows)
    rng = generator(random_state)
    x = np.sort(rng.uniform(-1, 1, rows))
    return x, step_function(x) + rng.normal(0, noise_sd, rows)
