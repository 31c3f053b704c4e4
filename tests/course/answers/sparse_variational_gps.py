import numpy as np
from scipy import stats

from dgplab.deep.backend import gpflow, tf


def whitened_moments(K, cross, s2, m, S):
    W = np.linalg.inv(np.linalg.cholesky(K))
    A = W @ cross
    return A.T @ W @ m, s2 + np.diag(A.T @ (W @ S @ W.T - np.eye(len(m))) @ A)


def gpflow_kl(m, S, K):
    return float(gpflow.kullback_leiblers.gauss_kl(m[:, None], np.linalg.cholesky(S)[None], K))


def naive_kl(m, S, K):
    inverse, log_ratio = np.linalg.inv(K), np.log(np.linalg.det(K) / np.linalg.det(S))
    return 0.5 * (np.trace(inverse @ S) + m @ inverse @ m - len(m) + log_ratio)


def by_quadrature(y, E, V, noise):
    nodes, weights = np.polynomial.hermite_e.hermegauss(5)
    f = E + np.sqrt(V) * nodes[:, None]
    return weights @ stats.norm.logpdf(y, f, np.sqrt(noise)) / weights.sum()


def stepper(loss):
    def step(model, optimiser, X, Y):
        with tf.GradientTape() as tape:
            value = loss(model, (X, Y))
        variables = model.trainable_variables
        optimiser.apply_gradients(zip(tape.gradient(value, variables), variables, strict=True))

    return step


def negated_off_the_tape(model, optimiser, X, Y):
    with tf.GradientTape() as tape:
        elbo = model.elbo((X, Y))
    variables = model.trainable_variables
    optimiser.apply_gradients(zip(tape.gradient(-elbo, variables), variables, strict=True))


def svgp(Z, **settings):
    return gpflow.models.SVGP(gpflow.kernels.RBF(), gpflow.likelihoods.Gaussian(), Z, **settings)


RIGHT = {
    "sparse_moments": whitened_moments,
    "gaussian_kl": gpflow_kl,
    "elbo_estimate": lambda y, E, V, noise, kl, N: N * by_quadrature(y, E, V, noise).mean() - kl,
    "training_step": stepper(lambda model, batch: model.training_loss(batch)),
    "mended_model": lambda X: svgp(X[::11], num_data=len(X)),
}

WRONG = {
    "sparse_moments": [
        (lambda K, cross, s2, m, S: whitened_moments(K, cross, s2, m, 0 * S), "doubt about"),
        (lambda K, cross, s2, m, S: whitened_moments(K, cross, s2, m, -S), "wrong sign"),
        (lambda K, cross, s2, m, S: whitened_moments(K, cross, 1.0, m, S), "wrong value"),
    ],
    "gaussian_kl": [
        (naive_kl, "underflows"),
        (lambda m, S, K: gpflow_kl(m, K, S), "$K$ that is inverted"),
        (lambda m, S, K: 2 * gpflow_kl(m, S, K), "½"),
    ],
    "elbo_estimate": [
        (lambda y, E, V, noise, kl, N: by_quadrature(y, E, V, noise).sum() - kl, "Scale the sum"),
        (
            lambda y, E, V, noise, kl, N: N / len(y) * (by_quadrature(y, E, V, noise).sum() - kl),
            "counted once",
        ),
        (
            lambda y, E, V, noise, kl, N: (
                N * stats.norm.logpdf(y, E, (V + noise) ** 0.5).mean() - kl
            ),
            "average of the log",
        ),
    ],
    "training_step": [
        (stepper(lambda model, batch: model.elbo(batch)), "downhill"),
        (negated_off_the_tape, "even its minus sign"),
        (stepper(lambda model, batch: -133 / 7 * model.elbo(batch)), "leave the factor"),
    ],
    "mended_model": [
        (lambda X: svgp(X[::11]), "num_data"),
        (lambda X: svgp(X[:12], num_data=len(X)), "spread over all"),
        (lambda X: svgp(X, num_data=len(X)), "at most 15"),
    ],
}
