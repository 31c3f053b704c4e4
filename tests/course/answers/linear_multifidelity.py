import numpy as np

from dgplab import AR1
from dgplab.multifidelity.cokriging import coregional_covariance


def as_cokriging(x_low, x_high, rho, k_low, k_delta, corner=None, own=1):
    Bs = [[[1, rho], [rho, rho**2 if corner is None else corner]], [[0, 0], [0, own]]]
    level = np.repeat([0, 1], [len(x_low), len(x_high)])
    return coregional_covariance([k_low, k_delta], Bs, np.r_[x_low, x_high], level)


def whitened_regression(low, high, C, constant=True):
    white = np.linalg.inv(np.linalg.cholesky(C))
    H = np.vander(low, 2)[:, : 1 + constant]
    return np.linalg.lstsq(white @ H, white @ high, rcond=None)[0][0]


def recursion(scale):
    def predict(x_high, y_high, x_new, rho, low, k_delta):
        cross, inverse = k_delta(x_new, x_high), np.linalg.inv(k_delta(x_high, x_high))
        mean = rho * low(x_new)[0] + cross @ inverse @ (y_high - rho * low(x_high)[0])
        own = k_delta.variance - (cross @ inverse * cross).sum(axis=1)
        return mean, scale(rho) * low(x_new)[1] + own

    return predict


def left_out(power):
    def surprises(K, y):
        rests = [np.delete(np.arange(len(y)), i) for i in range(len(y))]
        weights = [np.linalg.solve(K[np.ix_(r, r)], K[r, i]) for i, r in enumerate(rests)]
        rows = enumerate(zip(weights, rests, strict=True))
        return [(y[i] - w @ y[r]) / (K[i, i] - w @ K[r, i]) ** power for i, (w, r) in rows]

    return surprises


RIGHT = {
    "ar1_covariance": as_cokriging,
    "estimate_rho": whitened_regression,
    "recursive": recursion(np.square),
    "leave_one_out": left_out(0.5),
    "mended_fit": lambda X, y, cells: AR1(random_state=7).fit(X, y, cells // 80),
}

WRONG = {
    "ar1_covariance": [
        (lambda *given: as_cokriging(*given, corner=given[2]), "so it is squared"),
        (lambda *given: as_cokriging(*given, own=0), "has lost"),
    ],
    "estimate_rho": [
        (lambda low, high, C: np.polyfit(low, high, 1)[0], "ordinary least squares"),
        (lambda *given: whitened_regression(*given, constant=False), "column of ones"),
    ],
    "recursive": [
        (recursion(lambda rho: rho), "scales its variance"),
        (recursion(lambda rho: 0), "δ's alone"),
    ],
    "leave_one_out": [(left_out(1), "divided by the variance"), (left_out(0), "raw misses")],
    "mended_fit": [
        (lambda X, y, cells: AR1(random_state=0).fit(X, y, 1 - cells // 80), "*coarse* mesh"),
        (lambda X, y, cells: AR1(average=False, random_state=0).fit(X, y, cells // 80), "guess"),
        (lambda X, y, cells: AR1(), "has been fitted"),
    ],
}
