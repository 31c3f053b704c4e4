import numpy as np
from numpy.polynomial.hermite_e import hermegauss

NODES, WEIGHTS = hermegauss(150)
WEIGHTS = WEIGHTS / WEIGHTS.sum()


def bumps(mu, v, Z, scale):
    return np.exp(-0.5 * ((mu + np.sqrt(v) * NODES)[:, None] - Z) ** 2 / scale**2)


def psi1(*case):
    return WEIGHTS @ bumps(*case)


def psi2(*case):
    return (WEIGHTS * bumps(*case).T) @ bumps(*case)


def moments(psi1, psi2, K, m, S):
    beta, whitened = np.linalg.solve(K, m), np.linalg.solve(K, psi2)
    spread = beta @ (psi2 - np.outer(psi1, psi1)) @ beta
    return beta @ psi1, spread + 1 + np.trace(np.linalg.solve(K, S - K) @ whitened)


def sampled(known_input, mu, v, epsilon):
    E, V = known_input(mu + v**0.5 * epsilon)
    return np.mean(E), np.mean(V) + np.var(E, ddof=1)


def forecast(layer, reading, v, noise):
    inputs = reading[:, None] + np.sqrt(v) * NODES
    E, V = (moment.reshape(inputs.shape) for moment in layer.moments(inputs.ravel()))
    return E @ WEIGHTS, (V + E**2) @ WEIGHTS - (E @ WEIGHTS) ** 2 + noise


def uncentred(*case):
    E, V = moments(*case)
    return E, V + E**2


def narrowed(by):
    def answer(mu, v, Z, scale):
        averages = np.array([psi1(mu, v, (z + Z) / 2, scale / by) for z in Z])
        return np.exp(-((Z[:, None] - Z) ** 2) / (4 * scale**2)) * averages

    return answer


def inner_product(psi1, psi2, K, m, S):
    return moments(psi1, psi2, K, m, S + m @ m - np.outer(m, m))


RIGHT = {
    "psi1": psi1,
    "psi2": psi2,
    "projected_moments": moments,
    "monte_carlo": sampled,
    "forecast": forecast,
}

WRONG = {
    "psi1": [
        (lambda mu, v, Z, scale: psi1(mu, 0, Z, scale), "ignores"),
        (lambda mu, v, Z, scale: np.exp(-0.5 * (mu - Z) ** 2 / (scale**2 + v)), "lower"),
    ],
    "psi2": [
        (lambda *case: np.outer(psi1(*case), psi1(*case)), "product of their means"),
        (lambda *case: psi1(*case) ** 2, "shape"),
        (narrowed(1), "narrower"),
        (narrowed(2), "halves"),
    ],
    "projected_moments": [
        (uncentred, "Subtract"),
        (inner_product, "is a number"),
        (lambda psi1, psi2, K, m, S: moments(psi1, psi2, K, m, 0 * S), "doubt about"),
    ],
    "monte_carlo": [
        (lambda known, mu, v, e: sampled(known, mu, v**2, e), "standard deviation"),
        (lambda known, mu, v, e: tuple(map(np.mean, known(mu + v**0.5 * e))), "of the means"),
    ],
    "forecast": [
        (lambda layer, reading, v, noise: forecast(layer, reading, 0, noise + v), "variance of"),
        (lambda layer, reading, v, noise: forecast(layer, reading, v, 0), "noise as well"),
    ],
}
