import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial.hermite_e import hermegauss

from dgplab import Kernel
from dgplab.exact.layer import Layer
from dgplab.exact.projection import project, psi_statistics

seeds = st.integers(0, 10_000)


def random_layer(rng, D=2, W=2, M=5, skip=False):
    kernel = Kernel(rng.uniform(0.7, 2, D), rng.uniform(0.3, 2))
    root = 0.4 * rng.standard_normal((W, M, M))
    Z, m = 3 + 1.5 * rng.standard_normal((M, D)), rng.standard_normal((M, W))
    return Layer(
        kernel, Z, m, root @ root.swapaxes(1, 2), rng.normal(size=(D, W)) if skip else None
    )


def by_quadrature(layer, mean, variance):
    nodes, weights = hermegauss(50)
    grid = np.stack(np.meshgrid(nodes, nodes), -1).reshape(-1, 2)
    weights = np.outer(weights, weights).ravel() / (2 * np.pi)
    E, V = layer.moments(mean + grid * np.sqrt(variance))
    return weights @ E, weights @ (V + E**2) - (weights @ E) ** 2


@given(seeds, st.booleans())
def test_moments_equal_quadrature(seed, skip):
    rng = np.random.default_rng(seed)
    layer = random_layer(rng, skip=skip)
    mean, variance = 3 + rng.standard_normal((3, 2)), rng.uniform(0, 0.5, (3, 2))
    expected = [by_quadrature(layer, *row) for row in zip(mean, variance, strict=True)]
    found = np.swapaxes(project(layer, mean, variance), 0, 1)
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-7)


@given(seeds, st.booleans())
def test_a_known_input_gives_the_known_input_moments(seed, skip):
    rng = np.random.default_rng(seed)
    layer, H = random_layer(rng, skip=skip), 3 + rng.standard_normal((6, 2))
    np.testing.assert_allclose(project(layer, H, 0.0), layer.moments(H), atol=1e-7)


def test_an_input_that_could_be_anywhere_gives_the_prior():
    layer = random_layer(np.random.default_rng(0))
    E, V = project(layer, np.zeros((1, 2)), 1e14)
    np.testing.assert_allclose(E, 0, atol=1e-8)
    np.testing.assert_allclose(V, layer.kernel.variance, atol=1e-8)


def test_inputs_far_from_zero_lose_no_precision():
    rng = np.random.default_rng(0)
    Z, mean = np.arange(5.0), np.arange(0.25, 4)
    variance = rng.random(4)
    near, far = (psi_statistics(Kernel(), Z + c, mean + c, variance) for c in (0, 1e9))
    np.testing.assert_allclose(far.second_summed(), near.second_summed(), rtol=1e-12)


def test_memory_does_not_grow_as_rows_times_pairs():
    rng, N, M = np.random.default_rng(0), 5000, 60
    layer, H = random_layer(rng, M=M), rng.standard_normal((N, 2))
    tracemalloc.start()
    project(layer, H, 0.1)
    psi_statistics(layer.kernel, layer.Z, H, 0.1).second_summed()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * N * M * M / 15


def test_bad_input_is_named():
    with pytest.raises(ValueError, match=r"matern32.*closed-form"):
        psi_statistics(Kernel(family="matern32"), [0.0], [0.0], [1.0])
    with pytest.raises(ValueError, match="variance must not be negative"):
        psi_statistics(Kernel(), [0.0], [0.0], [-1.0])
