import numpy as np
from scipy import stats


def through_link(spread):
    def propagate(x, mean, variance, g, epsilon):
        results = np.array([g(x, mean + spread(variance) * row) for row in epsilon])
        return results[:, 0], results[:, 1]

    return propagate


def log_densities(E, V, y):
    return stats.norm(E, np.sqrt(V)).logpdf(y)


def crests_and_slopes(x_low, y_low):
    """In sixteenths, odd numbers are crests and troughs of the cheap level, and even ones zeros."""
    return np.array([1, 2.4, 3, 5.5, 8, 9, 11.5, 13, 15.6]) / 16


RIGHT = {
    "link_kernel": lambda x, f, r, k, d, A: d(x) + r(x) * k(f) + A * f[:, None] * r(x) * A * f,
    "propagate": through_link(np.sqrt),
    "total_variance": lambda E, V: (V + E**2).mean(axis=0) - E.mean(axis=0) ** 2,
    "nlpd": lambda E, V, y: np.log(len(E)) - np.logaddexp.reduce(log_densities(E, V, y)).mean(),
    "mended_design": crests_and_slopes,
}

WRONG = {
    "link_kernel": [
        (lambda x, f, r, k, d, A: r(x) @ (k(f) + np.outer(A * f, A * f)) + d(x), "matrix product"),
        (lambda x, f, r, k, d, A: r(x) * (k(f) + (A * f) ** 2) + d(x), "every pair"),
        (lambda x, f, r, k, d, A: r(x) * (k(f) + A * np.outer(f, f)) + d(x), "its square"),
    ],
    "propagate": [
        (through_link(lambda variance: variance), "standard deviation"),
        (through_link(lambda variance: 0), "uncertainty is lost"),
    ],
    "total_variance": [
        (lambda E, V: V.mean(axis=0), "variance of the means"),
        (lambda E, V: E.var(axis=0), "mean of the variances"),
    ],
    "nlpd": [
        (lambda *given: -log_densities(*given).mean(), "averaged the *log*"),
        (lambda *given: -np.log(np.exp(log_densities(*given)).mean(axis=0)).mean(), "underflows"),
    ],
    "mended_design": [
        (lambda x, y: np.linspace(0, 1, 9), "same cheap value"),
        (lambda x, y: x[:9], "bunched"),
        (lambda x, y: np.linspace(0.05, 0.95, 9), "should be under"),
        (lambda x, y: x, "nine inputs"),
    ],
}
