"""Conditional densities made from a seed, so that nobody can have tuned a model on them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import stats
from scipy.special import logsumexp, softmax

from dgplab.arrays import Array

Curve = Callable[[Array], Array]


class Branches(NamedTuple):
    """x is uniform on [−1, 1]. A row takes one branch, and lands at centre + width × noise."""

    centres: list[Curve]
    widths: list[Curve]
    log_odds: list[Curve]
    noise: Any = stats.norm

    def draw(self, rows: int, rng: np.random.Generator) -> tuple[Array, Array]:
        x = rng.uniform(-1, 1, rows)
        centres, widths, shares = self._at(x)
        taken = (shares.cumsum(axis=0) < rng.random(rows)).sum(axis=0), np.arange(rows)
        return x, centres[taken] + widths[taken] * self.noise.rvs(size=rows, random_state=rng)

    def logpdf(self, x: Array, y: Array) -> Array:
        centres, widths, shares = self._at(x)
        return logsumexp(self.noise.logpdf((y - centres) / widths), axis=0, b=shares / widths)

    def _at(self, x: Array) -> tuple[Array, Array, Array]:
        centres, widths, log_odds = (np.array([f(x) for f in curves]) for curves in self[:3])
        return centres, widths, softmax(log_odds, axis=0)


def random_densities(seed: int) -> dict[str, Branches]:
    """Branches differ in width, trade rows as x changes, and cross where they happen to."""
    rng = np.random.default_rng(seed)

    def wave(level: float, height: float) -> Curve:
        frequency, phase = rng.uniform(1, 4), rng.uniform(0, 2 * np.pi)
        return lambda x: level + height * np.sin(frequency * x + phase)

    def branches(levels: tuple[float, ...], unevenness: float, noise: Any = stats.norm) -> Branches:
        widths = rng.uniform(0.08, 0.2, len(levels))
        return Branches(
            [wave(level, rng.uniform(0.3, 0.7)) for level in levels],
            [wave(width, unevenness * width) for width in widths],
            [wave(0, 0.4) for _ in levels],
            noise,
        )

    return {
        "two waves": branches((-0.5, 0.5), 0),
        "three waves": branches((-1, 0, 1), 0),
        "uneven": branches((0,), 0.8),
        "skewed": branches((0,), 0.4, stats.skewnorm(8, scale=2)),
    }
