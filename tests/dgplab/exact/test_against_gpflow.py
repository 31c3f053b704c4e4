import numpy as np
import pytest

import dgplab
from dgplab.deep.backend import gpflow
from dgplab.exact.collapsed import CollapsedBound
from dgplab.exact.layer import Layer

KERNELS = {
    "squared_exponential": gpflow.kernels.SquaredExponential,
    "matern12": gpflow.kernels.Matern12,
    "matern32": gpflow.kernels.Matern32,
    "matern52": gpflow.kernels.Matern52,
}
each_family = pytest.mark.parametrize("family", KERNELS)
rng = np.random.default_rng(0)
X, NEW = rng.uniform(0, [5, 50], (60, 2)), rng.uniform(0, [5, 50], (9, 2))
Y = (3 * np.sin(X[:, 0]) * np.cos(X[:, 1] / 20) + rng.normal(7, 0.3, 60))[:, None]


def twin(model, theirs, **extra):
    """GPflow's model at our fitted parameters, in the data's own units."""
    kernel = KERNELS[model.kernel](model.variance_, lengthscales=model.lengthscale_)
    return theirs((X, Y - Y.mean()), kernel, noise_variance=model.noise_variance_, **extra)


def assert_same_predictions(ours, theirs, tolerance):
    mean, variance = theirs.predict_y(NEW)
    dist = ours.predict_dist(NEW)
    np.testing.assert_allclose(dist.mean, mean[:, 0] + Y.mean(), rtol=tolerance)
    np.testing.assert_allclose(dist.variance, variance[:, 0], rtol=tolerance)


@each_family
def test_gp_equals_gpr_and_its_optimum_is_gprs(family):
    ours = dgplab.GP(kernel=family).fit(X, Y)
    theirs = twin(ours, gpflow.models.GPR)
    assert_same_predictions(ours, theirs, 1e-5)
    assert ours.log_evidence_ == pytest.approx(theirs.log_marginal_likelihood().numpy(), abs=1e-4)
    gpflow.optimizers.Scipy().minimize(
        theirs.training_loss, theirs.trainable_variables, compile=False
    )
    assert ours.log_evidence_ == pytest.approx(theirs.log_marginal_likelihood().numpy(), abs=0.01)


@each_family
def test_sparse_gp_equals_sgpr(family):
    ours = dgplab.SparseGP(inducing=12, kernel=family, random_state=0).fit(X, Y)
    theirs = twin(ours, gpflow.models.SGPR, inducing_variable=ours.inducing_inputs_)
    with gpflow.config.as_context(gpflow.config.Config(jitter=1e-6 * float(ours.variance_))):
        assert_same_predictions(ours, theirs, 1e-5)
        assert ours.elbo_ == pytest.approx(theirs.elbo().numpy(), abs=1e-4)


@each_family
def test_a_one_layer_deep_gp_equals_svgp(family):
    model = dgplab.DeepGP(layers=1, inducing=12, kernel=family, steps=30, random_state=0).fit(X, Y)
    [layer] = model.layers_
    theirs = gpflow.models.SVGP(
        KERNELS[family](layer.kernel.variance, lengthscales=layer.kernel.lengthscale),
        gpflow.likelihoods.Gaussian(model.noise_[0]),
        layer.Z,
        q_mu=layer.m,
        q_sqrt=np.linalg.cholesky(layer.S),
    )
    data = model.x_scaling_.standardise(X), model.y_scaling_.standardise(Y)
    with gpflow.config.as_context(gpflow.config.Config(jitter=1e-6 * layer.kernel.variance)):
        mean, variance = theirs.predict_y(model.x_scaling_.standardise(NEW))
        elbo = theirs.elbo(data).numpy()
    dist = model.predict_dist(NEW)
    np.testing.assert_allclose(dist.mean, mean[:, 0] * Y.std() + Y.mean(), rtol=1e-5)
    np.testing.assert_allclose(dist.variance, variance[:, 0] * Y.var(), rtol=1e-5)
    assert layer.kl() == pytest.approx(theirs.prior_kl().numpy())
    assert model.history_["elbo"][-1] == pytest.approx(elbo, rel=0.02)  # one small step apart


def test_the_unwhitened_layer_equals_svgps():
    root, m = np.tril(rng.normal(size=(5, 5))), rng.normal(size=(5, 1))
    layer = Layer.from_q(dgplab.Kernel(9.0), X[:5], m, root @ root.T)
    kernel, likelihood = (
        KERNELS["squared_exponential"](lengthscales=9),
        gpflow.likelihoods.Gaussian(),
    )
    theirs = gpflow.models.SVGP(kernel, likelihood, X[:5], q_mu=m, q_sqrt=root[None], whiten=False)
    np.testing.assert_allclose(layer.moments(NEW), theirs.predict_f(NEW), rtol=1e-6)
    assert layer.kl() == pytest.approx(theirs.prior_kl().numpy())
    np.testing.assert_allclose(layer.q()[1][0], root @ root.T, atol=1e-9)


def test_the_collapsed_bound_with_two_outputs_equals_sgprs():
    both = np.c_[Y, -2 * Y]
    kernel = KERNELS["squared_exponential"](lengthscales=4)
    theirs = gpflow.models.SGPR((X, both), kernel, X[:7], noise_variance=0.5).elbo().numpy()
    assert CollapsedBound(dgplab.Kernel(4.0), X[:7], X, both, 0.5).value() == pytest.approx(theirs)
