"""The rival models that race in a fit of `MFDeepGP`, and where their parameters start."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from dgplab.arrays import Array
from dgplab.estimator import Scaling
from dgplab.exact.inducing import choose_inducing
from dgplab.multifidelity.mf_deep_kernel import (
    ALOOF_PRIOR,
    ANCHORED_PRIOR,
    FREE_PRIOR,
    LOWEST_PRIOR,
    log_prior,
)
from dgplab.multifidelity.mf_deep_stack import (
    LevelData,
)

ROWS_TO_STAND_ALONE = 5  # for each input; with fewer, a smooth top level can win by chance
FURTHEST_UNITS = 30  # spreads or means that differ by more than this factor are in other units


def level_data(
    Xs: Sequence[Array], ys: Sequence[Array], inducing: int, rng: np.random.Generator
) -> tuple[LevelData, ...]:
    """A layer's inducing inputs are among the rows that pass through it."""
    data = []
    for t, y in enumerate(ys):
        X = np.vstack(Xs[t:])
        distinct = np.unique(X, axis=0, return_index=True)[1]
        rows = distinct[KDTree(X[distinct]).query(choose_inducing(X, inducing, rng))[1]]
        prior = log_prior(FREE_PRIOR if t else LOWEST_PRIOR, len(y), X.shape[1])
        data.append(LevelData(X, y, np.sort(rows), *prior))
    return tuple(data)


def rivals(data: Sequence[LevelData], scalings: Sequence[Scaling]) -> list[Sequence[LevelData]]:
    """The models that race. In the first, each layer's mean is the level below it.

    Levels often measure one quantity in the same units, which saves learning a slope and an
    offset from very few points. Whether they do is left to the bound. The second model is free
    to find any link, and in the third the top level hardly leans on the others.
    """
    anchored = list(data)
    for t in range(1, len(data)):
        below, own = scalings[t - 1], scalings[t]
        gain, offset = (below.scale / own.scale).item(), own.standardise(below.centre).item()
        if max(gain, 1 / gain, abs(offset)) < FURTHEST_UNITS:
            mean, sd = log_prior(ANCHORED_PRIOR, len(data[t].y), data[t].X.shape[1])
            anchored[t] = replace(
                data[t], prior_mean=mean, prior_sd=sd, gain=gain, offset=offset, anchor=1.0
            )
    top = data[-1]
    unanchored = [data]
    if len(top.y) >= ROWS_TO_STAND_ALONE * top.X.shape[1]:
        mean, sd = log_prior(ALOOF_PRIOR, len(top.y), top.X.shape[1])
        unanchored.append([*data[:-1], replace(top, prior_mean=mean, prior_sd=sd)])
    return [anchored, *unanchored] if any(level.anchor for level in anchored) else unanchored


def starting_point(data: Sequence[LevelData]) -> list[dict[str, Array]]:
    """A narrow q(ξ), and then hints that each level equals the ones above it."""
    params: list[dict[str, Array]] = []
    hint, hint_sd = np.empty(0), 1.0
    for level in reversed(data):
        P = len(level.prior_mean)
        log_sd = np.log(np.repeat([0.1, hint_sd], [P, len(hint)]))
        params.insert(0, {"mean": np.append(np.zeros(P), hint), "log_sd": log_sd})
        hint = (np.append(level.y, hint) - level.offset) / level.gain
        hint_sd = 0.1 if level.anchor else 1.0
    # Short lengthscales soon grow; with long ones, a wiggly function is written off as noise.
    params[0]["mean"][2 : len(data[0].prior_mean)] = -1
    return params
