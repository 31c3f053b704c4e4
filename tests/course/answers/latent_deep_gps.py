import numpy as np
from numpy.linalg import inv
from scipy import stats

from dgplab import DeepGPLVM


def entropy_and_kl(mean, variance):
    q = stats.norm(mean, np.sqrt(variance))
    return q.entropy().sum(), (variance / 2 - stats.norm.logpdf(mean) - q.entropy()).sum()


def data_fit(Y, Psi1, Psi2, beta, C, s2, noise, spread=1):
    E = Psi1 @ beta
    total_V = Y.size * s2 + (C * Psi2).sum() - (E**2).sum()
    return stats.norm.logpdf(Y, E, np.sqrt(noise)).sum() - spread * total_V / (2 * noise)


def best_q(Y, Psi1, Psi2, K, noise):
    S = inv(inv(K) + inv(K) @ Psi2 @ inv(K) / noise)
    return S @ inv(K) @ Psi1.T @ Y / noise, S


def used(relevance, threshold):
    return [list(view / view.max() > threshold) for view in relevance]


def model(**settings):
    return lambda: DeepGPLVM(**{"latent": 2, "scale": "views", "steps": 150} | settings)


RIGHT = {
    "entropy_and_kl": entropy_and_kl,
    "data_fit": data_fit,
    "best_q": best_q,
    "dimensions_used": lambda ell, means, t: used(means.std(axis=0, ddof=1) / ell, t),
    "mended_model": model(inducing=20),
}

WRONG = {
    "entropy_and_kl": [
        (lambda m, v: entropy_and_kl(m, v**2), "already a variance"),
        (lambda m, v: tuple(np.divide(entropy_and_kl(m, v), m.size)), "You averaged"),
    ],
    "data_fit": [
        (lambda *given: data_fit(*given, spread=0), "left out $V$"),
        (lambda Y, P1, P2, *rest: data_fit(Y, P1, P1.T @ P1, *rest), "inputs were known"),
    ],
    "best_q": [
        (lambda Y, P1, P2, *rest: best_q(Y, P1, P1.T @ P1, *rest), "inputs were known"),
        (lambda Y, P1, P2, K, noise: best_q(noise * Y, P1, P2, K, noise), "needs a factor"),
    ],
    "dimensions_used": [
        (lambda ell, means, t: used(1 / ell, t), "ignored the spread"),
        (lambda ell, means, t: used(means.std(axis=0) * ell, t), "Divide by it"),
    ],
    "mended_model": [
        (model(inducing=4, steps=1000), "blend of only 4"),
        (model(latent=10), "Keep `latent=2`"),
        (model(scale="columns"), "magnify"),
    ],
}
