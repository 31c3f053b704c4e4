"""Judging a sampler by the statistics of its draws, so that any correct method passes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from dgpcourse.classroom import Mistake, Wrong
from dgplab.arrays import Array

Sampler = Callable[[Array, int, float, np.random.Generator], Array]
POINTS, DEPTH, DRAWS = np.array([-0.4, -0.1, 1.0]), 3, 1200
LENGTHSCALES = (0.6, 1.6)
STANDARD_ERRORS = 5  # a right answer strays this far, on any statistic, once in 30,000 tries


@dataclass(frozen=True)
class Recipe:
    """A way to stack layers, right or wrong."""

    sees: Callable[[Array, Array], list[Array]]  # (h, x) → the inputs of a layer after the first
    factor: Callable[[Array], Array] = np.linalg.cholesky
    fresh_noise: bool = True
    plain_first_layer: bool = True

    def draws(self, lengthscale: float, count: int = 20_000) -> Array:
        """[count, DEPTH, 3]."""
        rng = np.random.default_rng(1)
        h = x = np.broadcast_to(POINTS, (count, len(POINTS)))
        noise, layers = rng.standard_normal((DEPTH, *x.shape, 1)), []
        for depth in range(DEPTH):
            inputs = [x] if depth == 0 and self.plain_first_layer else self.sees(h, x)
            r2 = sum((v[:, :, None] - v[:, None, :]) ** 2 for v in inputs) / lengthscale**2
            factor = self.factor(np.exp(-r2 / 2) + 1e-6 * np.eye(len(POINTS)))
            h = (factor @ noise[depth * self.fresh_noise])[..., 0]
            layers.append(h)
        return np.stack(layers, axis=1)


def statistics(draws: Array) -> dict[str, Array]:
    """For each draw, numbers whose averages tell recipes apart."""
    found = {}
    for j, h in enumerate(draws.transpose(1, 2, 0), 1):
        for a, b in ((0, 1), (1, 2)):
            found[f"$|h_{j}({POINTS[a]:g}) - h_{j}({POINTS[b]:g})|$"] = np.abs(h[a] - h[b])
        for a in (0, 2):
            found[f"$h_{j}({POINTS[a]:g})^2$"] = h[a] ** 2
        if j > 1:
            found[f"$h_{j - 1}({POINTS[0]:g})\\,h_{j}({POINTS[0]:g})$"] = draws[:, j - 2, 0] * h[0]
    return found


def disagreement(draws: Mapping[float, Array], recipe: Recipe) -> str | None:
    for lengthscale, own in draws.items():
        expected = statistics(recipe.draws(lengthscale))
        for name, values in statistics(own).items():
            mean, error = expected[name].mean(), expected[name].std() / np.sqrt(len(values))
            if not abs(values.mean() - mean) < STANDARD_ERRORS * error:
                return (
                    f"With lengthscale {lengthscale}, the average of {name} should be about "
                    f"{mean:.2f}. Over {len(values):,} of your draws it is {values.mean():.2f}."
                )
    return None


def verify_sampler(sampler: Sampler, right: Recipe, mistakes: Mapping[str, Recipe]) -> None:
    rng = np.random.default_rng(0)
    try:
        first = sampler(np.linspace(-1, 1, 60), 4, 1.0, rng)
    except np.linalg.LinAlgError:
        raise Mistake(
            "Rounding has made the kernel matrix singular. Add `1e-6 * np.eye(len(x))` to it."
        ) from None
    if first is None or np.shape(first) != (4, 60):
        got = "nothing" if first is None else f"shape `{np.shape(first)}`"
        raise Wrong(
            "With 60 inputs and depth 4 the result should have shape `(4, 60)`: one row for each "
            f"layer, and none for `x`. You returned {got}."
        )
    draws = {
        lengthscale: np.array(
            [sampler(POINTS.copy(), DEPTH, lengthscale, rng) for _ in range(DRAWS)]
        )
        for lengthscale in LENGTHSCALES
    }
    if any(np.array_equal(own[0], own[1]) for own in draws.values()):
        raise Mistake(
            "Every call gives the same draw. Take the random numbers from the `rng` passed in."
        )
    if problem := disagreement(draws, right):
        for diagnosis, recipe in mistakes.items():
            if disagreement(draws, recipe) is None:
                raise Mistake(diagnosis)
        raise Wrong(problem)
