"""The unconstrained form in which an optimiser holds a sparse layer: a dict of arrays."""

from typing import Any

import numpy as np

from dgplab.arrays import Array

# 1/ℓ = KNEE · sinh(relevance). Short lengthscales move by ratios, as they would on a log scale,
# but an input that has been switched off sits at zero, a few steps from being switched on again.
KNEE = 0.3


def inverse_lengthscale(layer: dict[str, Any], xp: Any = np) -> Any:
    """1/ℓ [D], up to its sign. `xp` is NumPy or TensorFlow."""
    return KNEE * xp.sinh(layer["relevance"])


def kernel_parameters(Z: Array, lengthscale: float | Array, variance: float) -> dict[str, Any]:
    relevance = np.arcsinh(1 / (KNEE * np.broadcast_to(lengthscale, Z.shape[1])))
    return {"Z": Z, "relevance": relevance, "log_variance": np.log(variance)}


def posterior_parameters(M: int, width: int, sd: float = 0.01) -> dict[str, Any]:
    """A narrow whitened q(u). With several outputs it is diagonal, which is far cheaper."""
    spread = {"root": sd * np.eye(M)[None]} if width == 1 else {"sd": np.full((M, width), sd)}
    return {"m": np.zeros((M, width)), **spread}


def prior_naturals(M: int, outputs: int) -> dict[str, Any]:
    """The whitened prior as natural parameters: S⁻¹ [W, M, M] and S⁻¹m [W, M, 1]."""
    return {"precision": np.tile(np.eye(M), (outputs, 1, 1)), "shift": np.zeros((outputs, M, 1))}
