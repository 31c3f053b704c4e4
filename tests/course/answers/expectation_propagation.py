import numpy as np
from scipy import stats

from dgplab import EPDeepGP
from dgplab.exact.ep import log_normaliser, moments, natural


def cavity(mean, variance, site):
    narrowed = variance / (1 - variance * site[0])
    return mean + narrowed * (site[0] * mean - site[1]), narrowed


def energy(copies=lambda N: N - 1, total=lambda log_z, N: N * log_z.mean()):
    def answer(site, prior, N, log_z):
        q, without = prior + N * site, prior + (N - 1) * site
        each = log_normaliser(without) - log_normaliser(q)
        fit = total(log_z(*moments(prior + copies(N) * site)), N)
        return log_normaliser(q) - log_normaliser(prior) + N * each + fit

    return answer


def fit(**settings):
    settings = {"layers": 1, "inducing": 20, "steps": 600, "random_state": 1} | settings
    return lambda x, y: EPDeepGP(progress=False, **settings).fit(x, y)


RIGHT = {
    "cavity": cavity,
    "new_site": lambda site, c, m, v, d: site + (1 - d) * (natural(m, v) - c - site),
    "phi": lambda m, S: (
        -stats.multivariate_normal(m, S).logpdf(0 * m) - len(m) / 2 * np.log(2 * np.pi)
    ),
    "energy": energy(),
    "mended_fit": fit(alpha=None),
}

WRONG = {
    "cavity": [
        (lambda m, v, site: (1 / v - site[0], m / v - site[1]), "natural parameters"),
        (lambda m, v, site: (m / v - site[1], 1 / v - site[0]), "shift and precision"),
        (lambda m, v, site: cavity(m, v, -site), "multiplied"),
        (lambda m, v, site: (m - site[1], v - site[0]), "wrong value"),
    ],
    "new_site": [
        (lambda site, c, m, v, d: natural(m, v) - c, "left out the damping"),
        (lambda site, c, m, v, d: site + d * (natural(m, v) - c - site), "*old* site"),
        (lambda site, c, m, v, d: d * site + (1 - d) * natural(m, v), "the new $q$"),
    ],
    "phi": [
        (lambda m, S: (np.log(np.linalg.det(S)) + m @ np.linalg.inv(S) @ m) / 2, "underflows"),
        (lambda m, S: (np.linalg.slogdet(S)[1] + m @ S @ m) / 2, "not $S$"),
    ],
    "energy": [
        (energy(copies=lambda N: N), "under the cavity"),
        (energy(total=lambda log_z, N: log_z.sum()), "scale its sum"),
    ],
    "mended_fit": [
        (fit(alpha=1.0), "noise's job"),
        (fit(alpha=0.1, inducing=2), "called noise"),
        (lambda x, y: EPDeepGP(alpha=0.1), "has been fitted"),
    ],
}
