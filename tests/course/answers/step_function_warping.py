import numpy as np
from scipy import stats
from sklearn.gaussian_process.kernels import RBF

from dgplab import GP, DeepGP, Mixture


def rbf(a, b, lengthscale):
    return RBF(lengthscale)(a[:, None], b[:, None])


def recursive(layers, x, epsilons, spread=np.sqrt):
    E, V = layers[0](x)
    if len(layers) == 1:
        return E, V
    return recursive(layers[1:], E + spread(V) * epsilons[0], epsilons[1:], spread)


def by_quadrature(y, E, V, noise, kls, N):
    """Two points integrate a quadratic exactly."""
    ends = [stats.norm.logpdf(y, E + side * np.sqrt(V), np.sqrt(noise)) for side in (-1, 1)]
    return N * np.mean(ends) - sum(kls)


def raw_moments(E, V, noise):
    mean = Mixture(E, V).mean
    return mean, np.mean(E**2 + V + noise, axis=0) - mean**2


def fitted(**settings):
    return DeepGP(inducing=10, random_state=1, progress=False, **settings).fit


RIGHT = {
    "warped_kernel": lambda a, b, warp, scale: rbf(warp(a), warp(b), scale),
    "through_layers": recursive,
    "elbo_estimate": by_quadrature,
    "mixture_moments": raw_moments,
    "mended_model": fitted(layers=3),
}

WRONG = {
    "warped_kernel": [
        (lambda a, b, warp, scale: rbf(a, b, scale), "plain kernel"),
        (lambda a, b, warp, scale: rbf(warp(a), b, scale), "Only one"),
        (
            lambda a, b, warp, scale: np.exp(-(warp(a[:, None] - b) ** 2) / (2 * scale**2)),
            "warped the difference",
        ),
    ],
    "through_layers": [
        (lambda *given: recursive(*given, spread=lambda V: V), "by the variance"),
        (lambda *given: recursive(*given, spread=np.zeros_like), "mean alone"),
        (lambda layers, x, e: recursive(layers, x, [e[0]] * len(e)), "its own"),
        (lambda layers, x, e: layers[-1](x), "shape"),
    ],
    "elbo_estimate": [
        (lambda y, E, V, *rest: by_quadrature(y, E, 0, *rest), "left out"),
        (lambda y, E, V, noise, kls, N: by_quadrature(y, E, V, noise, kls, len(y)), "stands in"),
        (
            lambda y, E, V, noise, kls, N: N / len(y) * by_quadrature(y, E, V, noise, kls, len(y)),
            "paid once",
        ),
    ],
    "mixture_moments": [
        (lambda E, V, noise: (E.mean(0), V.mean(0) + noise), "variance of the means"),
        (lambda E, V, noise: raw_moments(E, V, 0), "noise as well"),
        (lambda E, V, noise: (E.mean(0), V.mean(0) + E.var(0, ddof=1) + noise), "not $R - 1$"),
    ],
    "mended_model": [
        (lambda x, y: GP().fit(x, y), "Return a"),
        (lambda x, y: DeepGP(layers=3), "not been trained"),
        (fitted(layers=3, steps=300, learning_rate=0.001), "far enough"),
    ],
}
