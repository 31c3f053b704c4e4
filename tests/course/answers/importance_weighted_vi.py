import numpy as np
from scipy import stats

from dgpcourse.lessons.importance_weighted_vi import colleagues_model
from dgpcourse.lessons.importance_weighted_vi.studies import FITS
from dgplab import LatentDeepGP, Mixture

logpdf = stats.norm.logpdf


def likelihood(w, y, f, noise):
    return logpdf(y, f(w), np.sqrt(noise))


def by_quadrature(y, E, V, noise):
    """Two points integrate a quadratic exactly."""
    return np.mean([logpdf(y[:, None], E + s * np.sqrt(V), np.sqrt(noise)) for s in (-1, 1)], 0)


RIGHT = {
    "log_weights": lambda w, y, f, noise, mean, sd: (
        likelihood(w, y, f, noise) + np.log(stats.norm.pdf(w) / stats.norm.pdf(w, mean, sd))
    ),
    "iw_bound": lambda lambdas: np.logaddexp.reduce(lambdas - np.log(lambdas.shape[1]), 1).sum(),
    "expected_log_likelihood": by_quadrature,
    "log_density": lambda y, E, V, noise: Mixture(E.T, V.T + noise).logpdf(y),
    "mended_fit": lambda x, y: FITS["branches", "LV-DGP"](),
}

WRONG = {
    "log_weights": [
        (lambda w, y, f, noise, mean, sd: likelihood(w, y, f, noise), "likelihood alone"),
        (
            lambda w, y, f, noise, mean, sd: (
                likelihood(w, y, f, noise) - logpdf(w) + logpdf(w, mean, sd)
            ),
            "upside down",
        ),
    ],
    "iw_bound": [
        (lambda lambdas: np.log(np.mean(np.exp(lambdas), 1)).sum(), "underflows"),
        (lambda x: np.sum(x.max() + np.log(np.mean(np.exp(x - x.max()), 1))), "One shift"),
        (lambda lambdas: np.logaddexp.reduce(lambdas, 1).sum(), "summed the weights"),
        (lambda lambdas: lambdas.sum() / lambdas.shape[1], "ordinary ELBO"),
    ],
    "expected_log_likelihood": [
        (lambda y, E, V, noise: logpdf(y[:, None], E, np.sqrt(V + noise)), "for predicting"),
        (lambda y, E, V, noise: logpdf(y[:, None], E, np.sqrt(noise)), "not always at its mean"),
    ],
    "log_density": [
        (lambda y, E, V, noise: logpdf(y, E.T, np.sqrt(V.T + noise)).mean(0), "averages the dens"),
        (lambda y, E, V, noise: Mixture(E.T, V.T).logpdf(y), "noisy"),
        (
            lambda y, E, V, noise: Mixture(E.T, V.T + noise).logpdf(y) + np.log(E.shape[1]),
            "summed the components",
        ),
    ],
    "mended_fit": [
        (lambda x, y: LatentDeepGP(), "fitted model"),
        (lambda x, y: colleagues_model(), "One smooth layer"),
        (lambda x, y: FITS["branches", "deep GP"](), "Without a latent"),
    ],
}
