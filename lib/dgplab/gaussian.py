"""The Gaussian's log density, for arrays or for tensors. `xp` is NumPy or TensorFlow."""

from typing import Any

import numpy as np


def log(values: Any, xp: Any = np) -> Any:
    return np.log(values) if xp is np else xp.math.log(values)


def log_normal(x: Any, mean: Any, variance: Any, xp: Any = np) -> Any:
    """log N(x | mean, variance)."""
    return -0.5 * (log(2 * np.pi * variance, xp) + (x - mean) ** 2 / variance)
