import numpy as np
import pytest

from dgplab.deep.backend import gpflow, tf
from dgplab.deep.projection import TensorPsi
from dgplab.exact.projection import Psi


def problem(N, M, D=3, W=2):
    rng = np.random.default_rng(N)
    settings = [1.3, rng.uniform(0.3, 2, D), rng.standard_normal((M, D))]
    inputs = [rng.standard_normal((N, D)), rng.uniform(0.01, 1, (N, D))]
    C = rng.standard_normal((W, M, M))
    return [*settings, *inputs], C + C.swapaxes(1, 2), rng


def gpflows(s2, relevance, Z, mean, variance):
    kernel = gpflow.kernels.SquaredExponential(lengthscales=np.ones(Z.shape[1]))
    inducing = gpflow.inducing_variables.InducingPoints(np.zeros(Z.shape))
    kernel.variance, kernel.lengthscales, inducing.Z = s2, relevance**-0.5, Z
    p = gpflow.probability_distributions.DiagonalGaussian(mean, variance)
    pair = (kernel, inducing)
    return gpflow.expectations.expectation(p, pair), gpflow.expectations.expectation(p, pair, pair)


@pytest.mark.parametrize(("N", "M"), [(4, 1), (7, 5), (700, 20)], ids=["one", "few", "blocks"])
def test_values_and_gradients_equal_gpflows(N, M):
    values, C, rng = problem(N, M)
    tensors = [tf.constant(value, tf.float64) for value in [*values, C]]
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(tensors)
        psi = TensorPsi(*tensors[:5])
        ours = [psi.first, psi.second_summed(), psi.second_traces(tensors[5])]
        first, second = gpflows(*tensors[:5])
        theirs = [first, tf.reduce_sum(second, 0), tf.einsum("nij,wij->nw", second, tensors[5])]
    in_numpy = Psi(*values)
    plain = [in_numpy.first, in_numpy.second_summed(), in_numpy.second_traces(C)]
    for mine, reference, array in zip(ours, theirs, plain, strict=True):
        np.testing.assert_allclose(mine, reference, rtol=1e-9, atol=1e-11)
        np.testing.assert_allclose(array, reference, rtol=1e-9, atol=1e-11)
        upstream = tf.constant(rng.standard_normal(mine.shape))
        found, expected = (
            tape.gradient(y, tensors, upstream, unconnected_gradients="zero")
            for y in (mine, reference)
        )
        # C is symmetric, so only the sum of its mirrored entries' slopes has a meaning.
        found[5], expected[5] = (g[5] + tf.transpose(g[5], [0, 2, 1]) for g in (found, expected))
        for a, b in zip(found, expected, strict=True):
            np.testing.assert_allclose(a, b, rtol=1e-7, atol=1e-9)


def test_moments_in_a_graph_of_open_sizes_equal_numpys():
    values, C, rng = problem(400, 20)
    arguments = [*values, rng.standard_normal((20, 2)), C, rng.standard_normal((3, 2))]

    @tf.function(
        input_signature=[tf.TensorSpec([None] * np.ndim(a), tf.float64) for a in arguments]
    )
    def graph(*tensors):
        psi = TensorPsi(*tensors[:5])
        E, V = psi.moments(*tensors[5:])
        return E, V, tf.gradients(tf.reduce_sum(V) + tf.reduce_sum(psi.second_summed()), tensors)

    *found, slopes = graph(*arguments)
    np.testing.assert_allclose(found, Psi(*values).moments(*arguments[5:]), rtol=1e-9)
    assert [slope.shape for slope in slopes] == [np.shape(a) for a in arguments]
