"""The psi statistics with their gradients, beside GPflow's, in one run.

usage: python -m benchmarks.psi

Both sides are graphs that take Ψ₁ and Ψ₂ = Σ ψ₂ for M = 50 inducing points in 10 dimensions, and
the gradient of a weighted sum of their entries in the inputs, Z and the kernel's parameters.
"""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from dgplab.deep.backend import Tensor, gpflow, tf
from dgplab.deep.projection import TensorPsi

M, D, SIZES, REPEATS = 50, 10, (100, 1000, 10_000), 5


def ours(kernel: Any, inducing: Any, mean: Tensor, variance: Tensor) -> tuple[Tensor, Tensor]:
    Z = tf.convert_to_tensor(inducing.Z)
    psi = TensorPsi(1 * kernel.variance, kernel.lengthscales**-2, Z, mean, variance)
    return psi.first, psi.second_summed()


def gpflows(kernel: Any, inducing: Any, mean: Tensor, variance: Tensor) -> tuple[Tensor, Tensor]:
    """As in `gpflow.models.BayesianGPLVM.elbo`."""
    p, pair = gpflow.probability_distributions.DiagonalGaussian(mean, variance), (kernel, inducing)
    second = gpflow.expectations.expectation(p, pair, pair)
    return gpflow.expectations.expectation(p, pair), tf.reduce_sum(second, 0)


def measure(statistics: Callable[..., Any], N: int) -> tuple[float, np.ndarray]:
    """The median seconds of a call, and all the numbers that it returns."""
    rng = np.random.default_rng(0)
    kernel = gpflow.kernels.SquaredExponential(lengthscales=rng.uniform(1, 3, D))
    inducing = gpflow.inducing_variables.InducingPoints(rng.standard_normal((M, D)))
    inputs = [tf.constant(rng.standard_normal((N, D))), tf.constant(rng.uniform(0.1, 1, (N, D)))]
    weights = rng.standard_normal((N, M)), rng.standard_normal((M, M))

    @tf.function
    def call(mean: Tensor, variance: Tensor) -> Any:
        with tf.GradientTape() as tape:
            tape.watch([mean, variance])
            first, second = statistics(kernel, inducing, mean, variance)
            total = tf.reduce_sum(weights[0] * first) + tf.reduce_sum(weights[1] * second)
        free = [mean, variance, *kernel.trainable_variables, *inducing.trainable_variables]
        return first, second, *tape.gradient(total, free)

    numbers, seconds = np.concatenate([np.ravel(part) for part in call(*inputs)]), []
    for _ in range(REPEATS):
        start = time.perf_counter()
        call(*inputs)
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds)), numbers


if __name__ == "__main__":
    print("| rows | dgplab (ms) | GPflow (ms) | share | largest difference |\n" + "|---" * 5 + "|")
    for N in SIZES:
        (mine, found), (theirs, expected) = measure(ours, N), measure(gpflows, N)
        gap = np.abs(found - expected).max()
        print(
            f"| {N:,} | {1e3 * mine:.1f} | {1e3 * theirs:.1f} | {mine / theirs:.2f} | {gap:.0e} |"
        )
