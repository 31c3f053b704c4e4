from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from dgpcourse.classroom import Axes, Button, Exercise, Explorer, Panel, Slider, matches
from dgpcourse.lessons.gaussian_projection.clock import (
    crash,
    inspect_forecast,
    plug_in,
    projected,
)
from dgpcourse.lessons.gaussian_projection.densities import INPUTS, landscape, projection
from dgpcourse.lessons.gaussian_projection.signature import H, push_through
from dgplab import Kernel
from dgplab.arrays import Array
from dgplab.exact.layer import Layer
from dgplab.exact.projection import psi_statistics

Moments = Callable[[Array], tuple[Array, Array]]


def psi1(mu: float, v: float, Z: Array, lengthscale: float) -> Array:
    return psi_statistics(Kernel(lengthscale), Z, mu, v).first[0]


def psi2(mu: float, v: float, Z: Array, lengthscale: float) -> Array:
    return psi_statistics(Kernel(lengthscale), Z, mu, v).second_summed()


def _narrowed(mu: float, v: float, Z: Array, lengthscale: float, *, by: float) -> Array:
    """ψ₂, if a product of two bumps were `by` times narrower than one."""
    midpoints = (Z[:, None] + Z).ravel() / 2
    averages = psi1(mu, v, midpoints, lengthscale / by).reshape(len(Z), -1)
    return Kernel(np.sqrt(2) * lengthscale)(Z) * averages


def psi_cases() -> list[tuple[float, float, Array, float]]:
    Z = np.array([-1.0, 0.2, 0.5, 2.0])
    return [(0.0, 3.0, np.array([0.0, 2.0]), 1.0), (0.4, 0.3, Z, 0.7), (-1.0, 0.0, Z, 2.0)]


def psi1_picture(answer: Callable[..., Array]) -> Explorer:
    def draw(panel: Panel, *, mu: float, v: float) -> None:
        Z = np.linspace(-4, 4, 17)
        panel.bars(Z, answer(mu, v, Z, 0.7), "rival", width=0.3, label="your $\\psi_1$")
        panel.line(H, Kernel(0.7)(H, [mu])[:, 0], label=r"$k(\mu, z)$")

    frame = Axes("How much each inducing point is consulted", "$z$", "", INPUTS, (0, 1.05))
    return Explorer(draw, frame, height=2.8, **_input_sliders())


def psi2_picture(answer: Callable[..., Array]) -> Explorer:
    Z = np.linspace(-4, 4, 41)

    def draw(left: Panel, right: Panel, *, mu: float, v: float) -> None:
        second, first = answer(mu, v, Z, 0.7), psi1(mu, v, Z, 0.7)
        left.image(second)
        right.image(second - np.outer(first, first), (-0.15, 0.15), "signed")

    titles = r"Your $\psi_2$", r"$\psi_2 - \psi_1\psi_1^\top$: the bumps' covariance"
    frames = [Axes(title, "$z_i$", "$z_j$", (-4, 4), (-4, 4), equal=True) for title in titles]
    return Explorer(draw, *frames, height=3, **_input_sliders())


def _input_sliders() -> dict[str, Any]:
    return {
        "mu": Slider("input mean μ", -3.0, 3.0, 0.0, step=0.05),
        "v": Slider("input variance v", 0.0, 3.0, 1.0, step=0.05),
    }


def moments(
    psi1: Array, psi2: Array, K: Array, m: Array, S: Array, *, slip: str = ""
) -> tuple[float, float]:
    inverse = np.linalg.inv(K)
    slipped = {"no mean": S, "no S": np.outer(m, m), "inner": S + m @ m}
    second = slipped.get(slip, S + np.outer(m, m))
    C = inverse @ second @ inverse - (slip != "no prior") * inverse
    E = psi1 @ inverse @ m
    trace = np.trace(C * psi2 if slip == "elementwise" else C @ psi2)
    return E, 1 + trace - (slip != "no square") * E**2


def moment_cases() -> list[tuple[Array, ...]]:
    rng, cases = np.random.default_rng(0), []
    for mu, v, Z, lengthscale in psi_cases()[:2]:
        root, K = 0.3 * rng.standard_normal((len(Z), len(Z))), Kernel(lengthscale)(Z)
        statistics = (psi(mu, v, Z, lengthscale) for psi in (psi1, psi2))
        cases.append((*statistics, K, rng.standard_normal(len(Z)), root @ root.T))
    return cases


def moments_picture(answer: Callable[..., tuple[float, float]]) -> Explorer:
    layer = landscape()
    Z, (m, S) = layer.Z[:, 0], layer.q()
    K = layer.kernel(Z) + layer.jitter * np.eye(len(Z))

    def projector(mu: float, v: float) -> tuple[float, float]:
        statistics = (psi(mu, v, Z, float(layer.kernel.lengthscale)) for psi in (psi1, psi2))
        return answer(*statistics, K, m[:, 0], S[0])

    return push_through(projector)


def monte_carlo(
    known_input: Moments, mu: float, v: float, epsilon: Array, *, keep: tuple[int, int] = (1, 1)
) -> tuple[float, float]:
    E, V = known_input(mu + np.sqrt(v) * epsilon)
    return E.mean(), keep[0] * V.mean() + keep[1] * E.var()


def known_input(h: Array) -> tuple[Array, Array]:
    E, V = landscape().moments(h)
    return E[:, 0], V[:, 0]


def sampling_cases() -> list[tuple[Moments, float, float, Array]]:
    epsilon = np.random.default_rng(0).standard_normal(4000)
    return [(known_input, 1.0, 0.25, epsilon), (known_input, 3.5, 2.0, epsilon)]


def sampling_picture(answer: Callable[..., tuple[float, float]]) -> Explorer:
    counts = np.unique(np.geomspace(2, 2000, 12).astype(int))

    def draw(*panels: Panel, seed: int) -> None:
        epsilon = np.random.default_rng(seed).standard_normal(counts[-1])
        estimates = np.array([answer(known_input, 1.0, 0.5, epsilon[:R]) for R in counts]).T
        for panel, values, exact in zip(
            panels, estimates, projection(landscape(), 1.0, 0.5), strict=True
        ):
            panel.hline(exact, "rival", width=2, label="the formula")
            panel.line(counts, values, label="your estimate")
            panel.points(counts, values, "mean")

    return Explorer(
        draw,
        Axes("The mean $E$", "draws $R$", "", (1.8, 2200), (-1, 1.3), logx=True),
        Axes("The variance $V$", "draws $R$", "", (1.8, 2200), (0, 1.3), logx=True),
        height=2.8,
        seed=Button("New draws"),
    )


def forecast_cases() -> list[tuple[Layer, Array, float, float]]:
    readings = np.array([-0.8, -0.2, 0.3, 1.5])
    return [(crash().model.layer_, readings, 0.05, 0.2), (landscape(), readings, 0.3, 0.01)]


def _noise_free(layer: Layer, reading: Array, v: float, noise: float) -> tuple[Array, Array]:
    return projected(layer, reading, v, 0)


def _add_variance(layer: Layer, reading: Array, v: float, noise: float) -> tuple[Array, Array]:
    return plug_in(layer, reading, v, noise + v)


EXERCISES = {
    "psi1": Exercise(
        matches(
            psi1,
            psi_cases,
            {
                "That is $k(\\mu, z)$, which ignores $v$.": (
                    lambda mu, v, Z, scale: psi1(mu, 0, Z, scale)
                ),
                "Your bump is as wide as it should be, but still of height 1. Blurring keeps its "
                "area, so it must get lower.": lambda mu, v, Z, scale: psi1(
                    mu, 0, Z, np.sqrt(scale**2 + v)
                ),
                "`v` is already a variance. Do not square it.": (
                    lambda mu, v, Z, scale: psi1(mu, v**2, Z, scale)
                ),
            },
        ),
        hints=[
            "$k(h, z) = \\sqrt{2\\pi}\\,\\ell\\;\\mathcal N(z \\mid h, \\ell^2)$. Averaging over "
            "$h$ turns the density into $\\mathcal N(z \\mid \\mu, \\ell^2 + v)$.",
            "With `wide = lengthscale**2 + v`, the height is `lengthscale / np.sqrt(wide)` and "
            "the exponent is `-0.5 * (mu - Z)**2 / wide`.",
        ],
        takeaway="An uncertain input consults more inducing points, and each of them less.",
        picture=psi1_picture,
    ),
    "psi2": Exercise(
        matches(
            psi2,
            psi_cases,
            {
                "That is $\\psi_1\\psi_1^\\top$. Both bumps see the *same* $h$, so the mean of "
                "their product is not the product of their means.": lambda *case: np.outer(
                    psi1(*case), psi1(*case)
                ),
                "You left out the factor for the distance between $z_i$ and $z_j$. Bumps that do "
                "not overlap have almost no product.": lambda mu, v, Z, scale: (
                    psi2(mu, v, Z, scale) / Kernel(np.sqrt(2) * scale)(Z)
                ),
                "The product is a *narrower* bump: its lengthscale is $\\ell/\\sqrt2$, not "
                "$\\ell$.": partial(_narrowed, by=1),
                "It is $\\ell^2$ that halves, so the lengthscale is $\\ell/\\sqrt2$, not "
                "$\\ell/2$.": partial(_narrowed, by=2),
            },
        ),
        hints=[
            "`Z[:, None] - Z[None, :]` and `(Z[:, None] + Z[None, :]) / 2` are both [M, M]. The "
            "first factor has no $h$ in it, so it comes out of the average.",
            "The second factor is a bump at the midpoint with $\\ell^2/2$ in place of $\\ell^2$. "
            "Its average has height $\\ell/\\sqrt{\\ell^2 + 2v}$ and exponent "
            "$-(\\mu - \\bar z)^2/(\\ell^2 + 2v)$.",
        ],
        takeaway="On the right, bumps on the same side of μ rise together, and bumps on opposite "
        "sides take turns. Set v to zero, and that covariance vanishes.",
        picture=psi2_picture,
    ),
    "projected_moments": Exercise(
        matches(
            lambda psi1, psi2, K, m, S: moments(psi1, psi2, K, m, S),
            moment_cases,
            {
                "That is the mean of $f^2$. Subtract $E^2$.": partial(moments, slip="no square"),
                "$C$ needs $mm^\\top$ as well as $S$: `np.outer(m, m)`.": partial(
                    moments, slip="no mean"
                ),
                "`m` is flat, so `m @ m.T` is a number. Use `np.outer(m, m)`.": partial(
                    moments, slip="inner"
                ),
                "$C$ needs $S$, the doubt about $u$.": partial(moments, slip="no S"),
                "$C$ ends with $-K^{-1}$, the variance that knowing $u$ would remove.": partial(
                    moments, slip="no prior"
                ),
                "`C * psi2` multiplies entry by entry, so its trace sees the diagonals alone. Use "
                "`np.trace(C @ psi2)`, or `np.sum(C * psi2)`.": partial(
                    moments, slip="elementwise"
                ),
            },
        ),
        hints=[
            "These matrices are small, so `np.linalg.inv(K)` will do. Start with $\\beta$ and $E$.",
            "$mm^\\top$ is `np.outer(m, m)`; `m @ m` would be a number. Then "
            "`V = 1 + np.trace(C @ psi2) - E**2`.",
        ],
        takeaway="The orange curve below is now yours.",
        picture=moments_picture,
    ),
    "monte_carlo": Exercise(
        matches(
            lambda known_input, mu, v, epsilon: monte_carlo(known_input, mu, v, epsilon),
            sampling_cases,
            {
                "You left out the variance of the means, which is the input's own share.": partial(
                    monte_carlo, keep=(1, 0)
                ),
                "You left out the mean of the variances, which is the GP's own share.": partial(
                    monte_carlo, keep=(0, 1)
                ),
                "Scale $\\epsilon$ by the standard deviation $\\sqrt v$, not by $v$.": (
                    lambda known, mu, v, epsilon: monte_carlo(known, mu, v**2, epsilon)
                ),
            },
            tolerance=1e-3,  # dividing by R or by R − 1
        ),
        hints=[
            "The inputs are `mu + np.sqrt(v) * epsilon`, and `known_input` takes them all at once.",
            "You now have a mixture of $R$ Gaussians. Its variance is the mean of their variances "
            "plus the variance of their means.",
        ],
        takeaway="Sampling creeps up on what the formula gives at once, with no noise.",
        picture=sampling_picture,
    ),
    "forecast": Exercise(
        matches(
            projected,
            forecast_cases,
            {
                "This still trusts the clock: `v` is never used.": plug_in,
                "`v` is a variance of *time*, so it cannot be added to one of acceleration. How "
                "much it matters depends on the slope.": _add_variance,
                "That is the variance of $f$. An observation has noise as well.": _noise_free,
                "The variance is right, but the mean has not been blurred.": lambda *case: (
                    plug_in(*case)[0],
                    projected(*case)[1],
                ),
            },
        ),
        hints=[
            "The misses are on the steep stretches, where a small error in time is a large one in "
            "acceleration. The true time is $\\mathcal N(\\text{reading}, v)$.",
            "`project(layer, reading, v)` returns $E$ and $V$, each [N, 1]. Add the noise to $V$.",
        ],
        takeaway="The band now swells where the curve is steep, and nowhere else.",
        picture=inspect_forecast,
    ),
}
