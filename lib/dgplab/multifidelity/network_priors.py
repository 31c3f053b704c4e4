"""Rival priors for one level's network. The evidence says which of them the data support."""

import numpy as np

from dgplab.arrays import Array
from dgplab.neural.network import Network
from dgplab.neural.regression import Regression, regress

GAINS = (0.3, 1.0, 3.0, 8.0)  # along x, from gentle to wiggly
LINK_GAINS = ((0.1, 0.5), (0.1, 2.0), (0.5, 0.5), (0.5, 2.0), (2.0, 0.5), (2.0, 2.0), (0.5, 6.0))
DEAF = 1e-6  # the gain of an input that is to be ignored


def lowest_fits(
    X: Array, y: Array, hidden: tuple[int, ...], rng: np.random.Generator
) -> list[Regression]:
    blank = Network.zeros(X.shape[1], hidden)
    return [regress(blank, X, y, blank.prior_std(gain), rng) for gain in GAINS]


def link_fits(
    inputs: Array, y: Array, hidden: tuple[int, ...], rng: np.random.Generator
) -> tuple[Regression, list[Regression], list[Regression]]:
    """An affine fit, curved fits, and fits that ignore the level below (the last column)."""
    D = inputs.shape[1] - 1
    affine, blank = Network.zeros(D + 1), Network.zeros(D + 1, hidden)

    def fit(along_x: float, along_f: float) -> Regression:
        return regress(blank, inputs, y, blank.prior_std([along_x] * D + [along_f]), rng)

    linear = regress(affine, inputs, y, affine.prior_std(), rng)
    return linear, [fit(*gains) for gains in LINK_GAINS], [fit(gain, DEAF) for gain in GAINS]
