from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.stats import norm

from dgpcourse.classroom import Axes, Exercise, Explorer, Mistake, Panel, Slider, Wrong, matches
from dgpcourse.lessons.nonlinear_multifidelity.figures import (
    HIGH,
    K_DELTA,
    K_F,
    K_RHO,
    LOW,
    WAVE_SIZES,
    WAVES,
    X,
    fit_with_matrix,
)
from dgpcourse.lessons.two_fidelities import (
    UNIT,
    Design,
    draw_fit,
    draw_runs,
    fit,
    outline,
    pair_frame,
    score,
)
from dgplab import Kernel, Mixture, scores
from dgplab.arrays import Array

Answer = Callable[..., Any]
CHEAP_X = np.linspace(*UNIT, 60)
CHEAP_Y = WAVES.levels[0](CHEAP_X)
EXPENSIVE_RUNS, GOOD_ENOUGH = 9, 0.6


def link_kernel(x: Array, f: Array, k_rho: Kernel, k_f: Kernel, k_delta: Kernel, A: float) -> Array:
    return k_rho(x) * (k_f(f) + A**2 * np.outer(f, f)) + k_delta(x)


def kernel_cases() -> list[tuple[Any, ...]]:
    x, f = np.random.default_rng(0).normal(size=(2, 5))
    small = np.array([0.0, 1.0]), np.array([1.0, -2.0])
    return [(*small, K_RHO, K_F, K_DELTA, 2.0), (x, f, Kernel(2.0), Kernel(0.7, 1.5), K_DELTA, 0.5)]


def kernel_picture(answer: Answer) -> Explorer:
    inputs, y, level = runs = WAVES.design(0, WAVE_SIZES)
    x = np.r_[inputs[level == 1, 0], X]

    def draw(panel: Panel, *, lengthscale: float) -> None:
        K = answer(x, WAVES.levels[0](x), Kernel(lengthscale), K_F, Kernel(0.3, 1e-4), 0.3)
        panel.title(f"Your kernel: {draw_fit(panel, X, fit_with_matrix(K, y[level == 1]), HIGH)}")
        draw_runs(panel, *runs, cheap=False)

    slider = Slider("lengthscale in x", 0.02, 3.0, 1.0, log=True)
    return Explorer(draw, Axes("", "$x$", "$y$", UNIT, (-2, 1)), height=3, lengthscale=slider)


def propagate(
    x: Array, mean: Array, variance: Array, g: Answer, epsilon: Array
) -> tuple[Array, Array]:
    means, variances = zip(*(g(x, f) for f in mean + np.sqrt(variance) * epsilon), strict=True)
    return np.array(means), np.array(variances)


def wave_link(x: Array, f: Array) -> tuple[Array, Array]:
    """A stand-in for a fitted g, which is less sure of itself at extreme cheap values."""
    return (x - np.sqrt(2)) * f**2, 0.001 * (1 + f**2)


def propagate_cases() -> list[tuple[Any, ...]]:
    rng = np.random.default_rng(0)
    return [
        (rng.random(N), rng.normal(size=N), rng.random(N), wave_link, rng.normal(size=(R, N)))
        for R, N in ((3, 2), (20, 7))
    ]


def propagate_picture(answer: Answer) -> Explorer:
    epsilon = np.repeat(norm.ppf(np.linspace(0.03, 0.97, 15))[:, None], len(X), axis=1)

    def draw(before: Panel, after: Panel, *, sd: float) -> None:
        before.line(X, LOW + sd * epsilon, "low", width=0.8, alpha=0.6)
        means, _ = answer(X, LOW, np.full(len(X), sd**2), wave_link, epsilon)
        after.line(X, means, width=0.8, alpha=0.5)

    return Explorer(
        draw,
        Axes("Draws of the cheap level", "$x$", "$f$", (0, 0.5), (-1.8, 1.8)),
        Axes("Your mean for each draw", "$x$", "$E_r$", (0, 0.5), (-3, 0.3)),
        height=2.8,
        sd=Slider("cheap standard deviation", 0.0, 0.3, 0.12),
    )


def total_variance(E: Array, V: Array) -> Array:
    return Mixture(E, V).variance


def mixture_cases() -> list[tuple[Array, Array]]:
    rng = np.random.default_rng(0)
    small = np.array([[0.0, 1], [2, 1], [4, 1]]), np.array([[1.0, 2], [1, 3], [1, 4]])
    return [small, (rng.normal(size=(30, 4)), rng.random((30, 4)) + 0.1)]


def variance_picture(answer: Answer) -> Explorer:
    epsilon = norm.ppf((np.arange(40)[:, None] + 0.5) / 40)

    def draw(panel: Panel, *, sd: float) -> None:
        E, V = propagate(X, LOW, np.full(len(X), sd**2), wave_link, epsilon)
        panel.band(X, 0, V.mean(axis=0), "hidden", alpha=0.4, label="doubt about the link")
        panel.band(
            X, V.mean(axis=0), answer(E, V), "low", alpha=0.4, label="doubt about the cheap level"
        )
        panel.line(X, answer(E, V), label="your total")

    frame = Axes("Where the variance comes from", "$x$", "variance", UNIT, (0, 0.022))
    return Explorer(draw, frame, height=2.9, sd=Slider("cheap standard deviation", 0.0, 0.05, 0.04))


def nlpd(E: Array, V: Array, y: Array) -> float:
    return -scores.log_likelihood(Mixture(E, V), y)


def nlpd_cases() -> list[tuple[Array, Array, Array]]:
    (E, V), (many_E, many_V) = mixture_cases()
    return [
        (E, V, np.array([1.0, 0.0])),
        (many_E, many_V, np.ones(4)),
        (E, V, np.array([90.0, 0.0])),
    ]


def nlpd_picture(answer: Answer) -> Explorer:
    widths, misses = np.geomspace(0.1, 10, 50), norm.ppf((np.arange(100) + 0.5) / 100)

    def draw(panel: Panel, *, size: float) -> None:
        E = np.zeros((1, len(misses)))
        panel.vline(size, "truth", dashed=True, label="the real size of the misses")
        panel.line(
            widths, [answer(E, E + sd**2, size * misses) for sd in widths], label="your score"
        )

    frame = Axes(
        "The same misses, under bands of every width",
        "claimed standard deviation",
        "NLPD",
        (0.1, 10),
        (0, 8),
        logx=True,
    )
    return Explorer(
        draw, frame, height=2.9, size=Slider("size of the misses", 0.3, 3.0, 1.0, log=True)
    )


def runs_at(x_high: Array) -> Design:
    level = np.repeat([0, 1], [len(CHEAP_X), len(x_high)])
    return np.r_[CHEAP_X, x_high], np.r_[CHEAP_Y, WAVES.levels[1](x_high)], level


def inspect_design(design: Answer) -> Explorer:
    """NARGP on the waves, with expensive runs at `design(x_low, y_low)`."""
    x_high = np.ravel(design(CHEAP_X.copy(), CHEAP_Y.copy()))
    runs = runs_at(x_high)

    def draw(panel: Panel, seen: Panel) -> None:
        curves = outline(fit("NARGP", *runs).predict_dist(X))
        panel.title(f"NARGP: {draw_fit(panel, X, curves, HIGH)}")
        draw_runs(panel, *runs, cheap=False)
        seen.line(X, LOW, "low", label="cheap level")
        seen.points(x_high, WAVES.levels[0](x_high), "high", size=46)

    seen = Axes("Where the link was observed", "$x$", "$f$", (-0.03, 1.03), (-1.15, 1.15))
    return Explorer(draw, pair_frame("nonlinear_a"), seen, widths=(3, 2), height=3)


def verify_design(design: Answer) -> None:
    x_high = np.ravel(np.asarray(design(CHEAP_X.copy(), CHEAP_Y.copy()), dtype=float))
    if len(x_high) != EXPENSIVE_RUNS or not ((x_high >= 0) & (x_high <= 1)).all():
        raise Wrong("Return nine inputs, each between 0 and 1.")
    if np.ptp(WAVES.levels[0](x_high)) < 0.5:
        raise Mistake(
            "Your runs all have much the same cheap value, so the link's shape is unseen."
        )
    if np.ptp(x_high) < 0.5:
        raise Mistake(
            "Your runs are bunched in $x$, so they cannot show how the link changes with it."
        )
    fits = (fit("NARGP", *runs_at(x_high), seed) for seed in range(3))
    error = np.median([score(model.predict_dist(X), HIGH)[0] for model in fits])
    if error > GOOD_ENOUGH:
        raise Wrong(
            f"The error is {error:.2f}, and should be under {GOOD_ENOUGH}. Spread the runs over "
            "the right-hand panel, so that runs with similar $x$ have different $f$."
        )


EXERCISES = {
    "link_kernel": Exercise(
        matches(
            link_kernel,
            kernel_cases,
            {
                "`@` is the matrix product. Kernels multiply entry by entry, with `*`.": (
                    lambda x, f, r, k, d, A: r(x) @ (k(f) + A**2 * np.outer(f, f)) + d(x)
                ),
                "`f * f` pairs each value with itself. You need every pair: `np.outer`.": (
                    lambda x, f, r, k, d, A: r(x) * (k(f) + A**2 * f * f) + d(x)
                ),
                "$k_\\rho$ multiplies the straight term too. Check your brackets.": (
                    lambda x, f, r, k, d, A: r(x) * k(f) + A**2 * np.outer(f, f) + d(x)
                ),
                "$k_f$ compares cheap values. You gave it `x`.": (
                    lambda x, f, r, k, d, A: r(x) * (k(x) + A**2 * np.outer(f, f)) + d(x)
                ),
                "$A$ is a standard deviation, so the kernel has its square.": (
                    lambda x, f, r, k, d, A: link_kernel(x, f, r, k, d, A**0.5)
                ),
            },
        ),
        hints=[
            "Each of the four terms is an [N, N] matrix. Two are made from `x`, and two from `f`.",
            "The straight term is `A**2 * np.outer(f, f)`. Add `k_f(f, f)`, and multiply by "
            "`k_rho(x, x)` with `*`.",
        ],
        takeaway="Shorten $k_\\rho$'s lengthscale, and the waves stop learning from each other.",
        picture=kernel_picture,
    ),
    "propagate": Exercise(
        matches(
            propagate,
            propagate_cases,
            {
                "You scaled $\\epsilon$ by the variance. Use the standard deviation.": (
                    lambda x, mean, variance, g, e: propagate(x, mean, variance**2, g, e)
                ),
                "Every draw is the cheap mean, so the cheap level's uncertainty is lost.": (
                    lambda x, mean, variance, g, e: propagate(x, mean, 0 * variance, g, e)
                ),
            },
        ),
        hints=[
            "Draw $r$ of the cheap level is `mean + np.sqrt(variance) * epsilon[r]`.",
            "Make `E` and `V` with `np.empty(epsilon.shape)`, and fill them in a loop: "
            "`E[r], V[r] = g(x, draw)`.",
        ],
        takeaway="The draws are equally spread going in. They fan out where the link is steep, and "
        "bunch where it is flat.",
        picture=propagate_picture,
    ),
    "total_variance": Exercise(
        matches(
            total_variance,
            mixture_cases,
            {
                "You left out the variance of the means.": lambda E, V: V.mean(axis=0),
                "You left out the mean of the variances.": lambda E, V: E.var(axis=0),
                "Divide by $R$, not $R - 1$: the mixture is exactly these $R$ Gaussians.": (
                    lambda E, V: V.mean(axis=0) + E.var(axis=0, ddof=1)
                ),
                "That is the variance of an *average* of $R$ values. A mixture picks one.": (
                    lambda E, V: V.mean(axis=0) / len(V)
                ),
            },
        ),
        hints=[
            "Within component $r$, the mean of $y^2$ is $V_r + E_r^2$. Average that over $r$.",
            "Subtract the square of the overall mean. The draws run along `axis=0`.",
        ],
        takeaway="The split says what to buy next: cheap runs for the gold part, and expensive "
        "runs for the green.",
        picture=variance_picture,
    ),
    "nlpd": Exercise(
        matches(
            nlpd,
            nlpd_cases,
            {
                "You averaged the *log* densities over the draws. Average the densities, and then "
                "take the logarithm.": lambda E, V, y: -norm.logpdf(y, E, np.sqrt(V)).mean(),
                "That scores one Gaussian with the mixture's mean and variance, and not the "
                "mixture itself.": lambda E, V, y: nlpd(
                    E.mean(axis=0)[None], total_variance(E, V)[None], y
                ),
                "Your formula is right, but for a far-off target every density underflows to zero. "
                "Stay in logarithms, with `logsumexp`.": (
                    lambda E, V, y: -np.log(norm.pdf(y, E, np.sqrt(V)).mean(axis=0)).mean()
                ),
                "You summed the $R$ densities. Subtract $\\log R$ to average them.": (
                    lambda E, V, y: nlpd(E, V, y) - np.log(len(E))
                ),
                "The sign is reversed: this is the *negative* log density.": (
                    lambda E, V, y: -nlpd(E, V, y)
                ),
            },
        ),
        hints=[
            "The log density of every component at once is "
            "`-0.5 * (np.log(2 * np.pi * V) + (y - E) ** 2 / V)`, of shape [R, N].",
            "`logsumexp(that, axis=0) - np.log(R)` is the mixture's log density at each target.",
        ],
        takeaway="An honest band scores best, and too narrow is far worse than too wide.",
        picture=nlpd_picture,
    ),
    "mended_design": Exercise(
        verify_design,
        hints=[
            "Look at the right-hand panel. NARGP learns a function of $x$ *and* $f$, and these "
            "runs all have the same $f$.",
            "Cut the cheap runs into nine stretches with `np.array_split`. From each, take the run "
            "whose value is nearest a target, and let the targets go round 1, 0 and −1.",
        ],
        takeaway="Run the cheap level first, and let it choose the expensive runs.",
        picture=inspect_design,
    ),
}
