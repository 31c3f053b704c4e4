import numpy as np
from scipy import linalg, stats

from dgplab import DeepPrior, Kernel


def sampler(sees, factor=np.linalg.cholesky, jitter=1e-6, first=lambda x: x):
    def sample(x, depth, lengthscale, rng):
        layers = []
        for _ in range(depth):
            K = Kernel(lengthscale)(sees(layers[-1], x) if layers else first(x))
            layers.append(factor(K + jitter * np.eye(len(x))) @ rng.standard_normal(len(x)))
        return np.array(layers)

    return sample


def library_sampler(**settings):
    def sample(x, depth, lengthscale, rng):
        prior = DeepPrior(layers=depth, lengthscale=lengthscale, **settings)
        return prior.sample(x, random_state=rng)[:, 0, :, 0]

    return sample


RIGHT = {
    "sample_deep": library_sampler(),
    "gap_kurtosis": lambda y, other: stats.kurtosis(other - y),
    "log_slopes": lambda e, scale: np.log(e**2 / scale**2) @ np.tri(e.shape[1]).T / 2,
    "sample_connected": library_sampler(connected=True),
    "mended_prior": lambda: DeepPrior(layers=12, lengthscale=5.0, mean="identity"),
}

WRONG = {
    "sample_deep": [
        (sampler(lambda h, x: x), "from `x` alone"),
        (sampler(lambda h, x: h, factor=linalg.cholesky), "upper triangular"),
        (sampler(lambda h, x: h, factor=lambda K: K), "multiplied the noise"),
        (sampler(lambda h, x: h, jitter=0), "singular"),
        (sampler(lambda h, x: 2 * h), "should be about"),
    ],
    "gap_kurtosis": [
        (lambda y, other: stats.kurtosis(y - other, fisher=False), "Subtract 3"),
        (lambda y, other: stats.kurtosis(y), "`y` alone"),
    ],
    "log_slopes": [
        (lambda e, scale: np.log(np.abs(np.cumprod(e / scale, axis=1))), "underflows"),
        (lambda e, scale: np.log(np.abs(e / scale)).sum(axis=1), "shape"),
    ],
    "sample_connected": [
        (sampler(lambda h, x: h), "never see `x`"),
        (sampler(lambda h, x: h + x), "added `x` to `h`"),
        (sampler(lambda h, x: np.c_[h, x], first=lambda x: np.c_[x, x]), "counts `x` twice"),
    ],
    "mended_prior": [
        (lambda: DeepPrior(layers=12, lengthscale=0.53), "spread"),
        (lambda: DeepPrior(layers=12, lengthscale=1.5), "median should"),
        (lambda: DeepPrior(layers=12, lengthscale=1.5, mean="identity"), "gentle nudge"),
        (lambda: DeepPrior(layers=1), "Keep all 12"),
    ],
}
