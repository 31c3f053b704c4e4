"""Cholesky factors, the one piece of linear algebra that every GP needs."""

import numpy as np
from scipy.linalg import lapack

from dgplab.arrays import Array

JITTER = 1e-6  # added to the diagonal of k(Z, Z), as a share of the kernel's variance


def cholesky(K: Array, diagonal: float | Array = 0.0) -> Array:
    """The lower triangular L with L Lᵀ = K + diag(diagonal)."""
    shifted = np.array(K, dtype=float)
    shifted.flat[:: len(K) + 1] += diagonal
    L, failed = lapack.dpotrf(shifted.T, lower=True, overwrite_a=True)  # .T spares LAPACK a copy
    if failed:
        raise np.linalg.LinAlgError("The covariance matrix is not positive definite.")
    return L


def invert_triangle(L: Array) -> Array:
    """L⁻¹. One matrix product with it is quicker than a solve for many right-hand sides."""
    return lapack.dtrtri(L, lower=True)[0]


def invert_from_cholesky(L: Array) -> Array:
    """(L Lᵀ)⁻¹."""
    lower = lapack.dpotri(L, lower=True)[0]
    inverse = lower + lower.T
    inverse.flat[:: len(L) + 1] /= 2
    return inverse


def log_determinant(L: Array) -> float:
    """log |L Lᵀ|."""
    return 2 * np.log(np.diagonal(L)).sum()


def square_root(covariance: Array) -> Array:
    """The symmetric R with R R = covariance, which may be singular.

    Unlike a Cholesky factor it needs no jitter, so draws made with it are smooth.
    """
    values, vectors = np.linalg.eigh(covariance)
    return (vectors * np.sqrt(np.maximum(values, 0))[..., None, :]) @ vectors.swapaxes(-1, -2)
