from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import logsumexp
from scipy.stats import norm, rankdata


def log_densities(means, variances, y, centre, scale):
    return norm.logpdf((y - centre) / scale, means, np.sqrt(variances))


def standardised(*case):
    return np.mean(logsumexp(log_densities(*case), axis=0)) - np.log(len(case[0]))


def pairs(divisor=6, times=1):
    def answer(average, n, q):
        difference = q * (len(average) * (len(average) + 1) / divisor / n) ** 0.5
        return difference, times * sum(abs(a - b) > difference for a, b in combinations(average, 2))

    return answer


def every_fourth(x, rng):
    rows = pd.Series(x).drop_duplicates().index.to_list()
    return [row for row in rows if row not in rows[::4]], rows[::4]


def grouped(x, rng):
    held = np.isin(x, np.unique(x)[::4])
    return np.flatnonzero(~held), np.flatnonzero(held)


def quartered(rows):
    return rows[len(rows) // 4 :], rows[: len(rows) // 4]


RIGHT = {
    "log_likelihood": lambda *case: standardised(*case) - np.log(case[-1]),
    "average_ranks": lambda s: pd.DataFrame(s).rank(axis=1, ascending=False).mean().to_numpy(),
    "differing_pairs": pairs(),
    "probability_below": lambda m, v, y: norm(m, v**0.5).cdf(y).mean(axis=0),
    "honest_split": every_fourth,
}

WRONG = {
    "log_likelihood": [
        (standardised, "standardised units"),
        (lambda *case: standardised(*case) + np.log(case[-1]), "You added"),
        (lambda *case: log_densities(*case).mean() - np.log(case[-1]), "*logarithms*"),
    ],
    "average_ranks": [
        (lambda s: rankdata(s, axis=1).mean(axis=0), "backwards"),
        (lambda s: np.argsort(np.argsort(-s)).mean(axis=0) + 1, "by position"),
        (lambda s: 1 + (s[:, None] > s[..., None]).sum(axis=2).mean(axis=0), "best of their"),
        (lambda s: rankdata(-s.mean(axis=0)), "Rank each row first"),
    ],
    "differing_pairs": [(pairs(times=2), "twice"), (pairs(divisor=12), "With 12")],
    "probability_below": [
        (lambda m, v, y: norm(m, v).cdf(y).mean(axis=0), "square root"),
        (lambda m, v, y: norm(m.mean(0), (v.mean(0) + m.var(0)) ** 0.5).cdf(y), "one Gaussian"),
    ],
    "honest_split": [
        (lambda x, rng: quartered(rng.permutation(len(x))), "a copy in training"),
        (grouped, "still hold copies"),
        (lambda x, rng: quartered(np.unique(x, return_index=True)[1]), "at one end"),
        (lambda x, rng: quartered(np.unique(x)), "row numbers"),
    ],
}
