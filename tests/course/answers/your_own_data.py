import numpy as np
from scipy import stats
from sklearn.base import clone

TARGET = "surplus heat"


def row_by_row(model, X, y, fold):
    fits = {k: clone(model).fit(X[fold != k], y[fold != k]) for k in set(fold)}
    return [fits[k].predict_dist(X).logpdf(y)[row] for row, k in enumerate(fold)]


RIGHT = {
    "held_out_scores": row_by_row,
    "paired_gap": lambda a, b: (a.mean() - b.mean(), stats.sem(a - b)),
    "calibration": lambda cdf, levels: [
        np.mean((cdf >= (1 - level) / 2) & (cdf <= (1 + level) / 2)) for level in levels
    ],
    "mend": lambda table: table[table[TARGET] > -100],
}

WRONG = {
    "held_out_scores": [
        (lambda model, X, y, fold: model.fit(X, y).predict_dist(X).logpdf(y), "saw the rows"),
        (lambda *case: np.mean(row_by_row(*case)), "shape"),
    ],
    "paired_gap": [
        (lambda a, b: (np.mean(a - b), np.hypot(stats.sem(a), stats.sem(b))), "Subtract first"),
        (lambda a, b: (np.mean(a - b), stats.sem(a - b, ddof=0)), "ddof=1"),
    ],
    "calibration": [
        (lambda cdf, levels: [np.mean(cdf < level) for level in levels], "both tails"),
        (lambda cdf, levels: [np.mean(abs(cdf - 0.5) < level) for level in levels], "only half"),
    ],
    "mend": [
        (lambda table: table.dropna(), "still there"),
        (lambda table: table.replace(-999, 0), "no run gave"),
        (lambda table: table[table[TARGET] > 0], "sound runs too"),
    ],
}
