import numpy as np
import pytest

from dgplab.deep.backend import tf
from dgplab.neural.relu import moments, random_weights
from dgplab.neural.variational import ELBO

RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(12, 2)), RNG.normal(size=(12, 1))
MEANS = random_weights([2, 4, 1], RNG)
SDS = [RNG.uniform(0.2, 0.8, M.shape) for M in MEANS]
NOISE = 0.5


def terms(rows, epsilons):
    params = {"means": MEANS, "log_sds": list(map(np.log, SDS)), "log_noise": np.log([NOISE])}
    batch = {"X": X[rows], "Y": Y[rows], "epsilons": [epsilons]}
    batch = tf.nest.map_structure(lambda leaf: tf.constant(leaf, tf.float32), batch)
    found, _ = ELBO()(params, {"rows": float(len(X))}, batch | {"kl_weight": 1.0})
    return {name: float(value) for name, value in found.items()}


@pytest.mark.parametrize("batches", [1, 3, 12])
def test_the_kl_is_counted_once_whatever_the_batch_size(batches):
    from tensorflow_probability import distributions

    kl = 0.0
    for M, sd in zip(MEANS, SDS, strict=True):
        prior = distributions.Normal(0 * M, np.sqrt((2 + np.sum(M**2 + sd**2)) / (2 + M.size)))
        kl += np.sum(distributions.Normal(M, sd).kl_divergence(prior))
    epsilons = np.random.default_rng(1).normal(size=(12, 4))
    whole = terms(np.arange(12), epsilons)
    parts = [terms(rows, epsilons[rows]) for rows in np.split(np.arange(12), batches)]
    for name in ("elbo", "eased elbo"):
        assert np.mean([part[name] for part in parts]) == pytest.approx(whole["fit"] - kl, rel=1e-5)


def test_the_sampled_fit_is_the_exact_expected_log_likelihood():
    E, V = moments(X, MEANS, [sd**2 for sd in SDS])
    exact = -np.sum(np.log(2 * np.pi * NOISE) + ((Y - E) ** 2 + V) / NOISE) / 2
    rows = np.tile(np.arange(12), 10_000)
    sampled = terms(rows, np.random.default_rng(1).normal(size=(len(rows), 4)))
    assert sampled["fit"] == pytest.approx(exact, rel=0.005)
