"""The data that the lesson's figures show, and the numbers that they plot."""

import numpy as np

from dgplab import GP, Kernel, data
from dgplab.arrays import Array
from dgplab.exact.regression import Posterior

SPAN = (-3.0, 3.0)
X = np.linspace(*SPAN, 181)
SENSOR_NOISE = 0.2  # a standard deviation
STRETCHES = {"calm": (0, 14), "crash": (14, 40), "settling": (40, 60)}  # in milliseconds


def truth(x: Array) -> Array:
    """A slow swell, with a ripple on top."""
    return np.sin(0.9 * x) + 0.4 * np.sin(4.5 * x)


def measure(count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Noisy readings of the lesson's function at random inputs: x [count] and y [count]."""
    x = rng.uniform(*SPAN, count)
    return x, truth(x) + SENSOR_NOISE * rng.standard_normal(count)


def sensor_data(seed: int) -> tuple[Array, Array, Array, Array]:
    """x and y for training, then x and y held out."""
    rng = np.random.default_rng(seed)
    return *measure(60, rng), *measure(300, rng)


def ambiguous_data(seed: int = 0) -> tuple[Array, Array]:
    """So few readings that the ripple could pass for noise."""
    rng = np.random.default_rng(seed)
    x = np.linspace(-2.9, 2.9, 20) + rng.uniform(-0.1, 0.1, 20)
    return x, truth(x) + 0.12 * rng.standard_normal(20)


def least_sure_inputs(count: int, kernel: Kernel, noise: float) -> Array:
    """Inputs chosen one by one, each where the posterior variance is largest."""
    chosen = [0.0]
    while len(chosen) < count:
        _, variance = Posterior(kernel, chosen, np.zeros(len(chosen)), noise).moments(X)
        chosen.append(X[variance.argmax()])
    return np.array(chosen[:count])


def evidence_grid(x: Array, y: Array, lengthscales: Array, sigmas: Array) -> Array:
    """The log evidence with s = 1: [len(sigmas), len(lengthscales)]."""
    return np.array(
        [
            [Posterior(Kernel(scale), x, y, sigma**2).log_evidence() for scale in lengthscales]
            for sigma in sigmas
        ]
    )


def stretch_rows(time: Array) -> dict[str, Array]:
    return {name: (start <= time) & (time < end) for name, (start, end) in STRETCHES.items()}


def stretch_evidence(model: GP, lengthscales: Array) -> dict[str, Array]:
    """Each stretch's own log evidence, less its best, at the model's s and σ."""
    time, acceleration = data.motorcycle()
    centred, found = acceleration - acceleration.mean(), {}
    for name, rows in stretch_rows(time).items():
        kernels = (Kernel(scale, model.variance_) for scale in lengthscales)
        fits = (Posterior(k, time[rows], centred[rows], model.noise_variance_) for k in kernels)
        evidence = np.array([fit.log_evidence() for fit in fits])
        found[name] = evidence - evidence.max()
    return found
