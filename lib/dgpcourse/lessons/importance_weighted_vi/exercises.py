from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import logsumexp, softmax

from dgpcourse.classroom import Axes, Exercise, Explorer, Mistake, Panel, Slider, Wrong, matches
from dgpcourse.classroom.judging import Function
from dgpcourse.lessons.importance_weighted_vi.figures import (
    draw_by_samples,
    quantiles,
    samples_frame,
)
from dgpcourse.lessons.importance_weighted_vi.fit_figures import VIEWS, branches_truth, inspect_fit
from dgpcourse.lessons.importance_weighted_vi.maths import (
    SAMPLE_COUNTS,
    OneRow,
    W,
    iw_bound,
)
from dgpcourse.lessons.importance_weighted_vi.studies import FITS, split
from dgplab import LatentDeepGP
from dgplab.arrays import Array
from dgplab.estimator import Regressor
from dgplab.gaussian import log_normal

ALLOWED_GAP = 0.12
Curve = Callable[[Array], Array]


def log_weights(w: Array, y: float, f: Curve, noise: float, mean: float, sd: float) -> Array:
    return log_normal(y, f(w), noise) + log_normal(w, 0, 1) - log_normal(w, mean, sd**2)


def weight_cases() -> list[tuple[Any, ...]]:
    w = np.random.default_rng(0).normal(size=7)
    return [
        (np.array([0.0, 1.0]), 1.0, lambda w: w**2, 0.25, 0.5, 2.0),
        (w, -0.4, np.tanh, 0.1, -0.3, 0.6),
    ]


def with_ratio(ratio: Callable[[Array, float, float], Array | float]) -> Function:
    """The log weights, with something else in place of log p(w) − log q(w)."""
    return lambda w, y, f, noise, mean, sd: log_normal(y, f(w), noise) + ratio(w, mean, sd)


def weights_picture(answer: Function) -> Explorer:
    row, normals = OneRow(), quantiles(2000)
    edges, posterior = np.linspace(-3, 3, 91), np.exp(row.log_joint(W) - row.log_evidence())
    centres, width = (edges[1:] + edges[:-1]) / 2, edges[1] - edges[0]

    def draw(panel: Panel, *, mean: float, sd: float) -> None:
        w = mean + sd * normals
        shares = softmax(answer(w, row.y, np.square, row.noise, mean, sd))
        for weights, colour, label in [
            (np.full(len(w), 1 / len(w)), "guide", "draws from $q$"),
            (shares, "mean", "counted by your weights"),
        ]:
            heights = np.histogram(w, edges, weights=weights)[0] / width
            panel.bars(centres, heights, colour, width=width, alpha=0.7, label=label)
        panel.line(W, posterior, "truth", width=1.2, dashed=True, label="exact posterior")

    return Explorer(
        draw,
        Axes("", "$w$", "density", (-3, 3), (0, 3.4)),
        height=2.8,
        mean=Slider("mean of q", -2.0, 2.0, 0.5),
        sd=Slider("sd of q", 0.2, 2.0, 1.0),
    )


def bound(lambdas: Array) -> float:
    return iw_bound(lambdas).sum()


def bound_cases() -> list[tuple[Array]]:
    spread = np.random.default_rng(0).normal(0, 3, (4, 6))
    all_low, some_low = spread - 1000, spread - 900 * np.arange(4)[:, None]
    return [(np.log(np.array([[1, 2, 6], [2, 2, 2]])),), (spread,), (all_low,), (some_low,)]


def bound_picture(answer: Function) -> Explorer:
    row, normals = OneRow(), np.random.default_rng(0).standard_normal(2**12)

    def draw(panel: Panel, *, sd: float) -> None:
        lambdas = row.log_weights(sd * normals, 0.0, sd)
        bounds = [answer(lambdas.reshape(-1, R)) * R / len(lambdas) for R in SAMPLE_COUNTS]
        panel.hline(row.log_evidence(), "truth", dashed=True, label=r"$\log p(y \mid x)$")
        draw_by_samples(panel, np.array(bounds), "mean", "your bound, for each row")

    frame = samples_frame("", (-14.0, -1.0))
    return Explorer(draw, frame, height=2.8, sd=Slider("sd of q", 0.3, 2.0, 1.0))


def expected_log_likelihood(y: Array, E: Array, V: Array, noise: float) -> Array:
    return log_normal(y[:, None], E, noise) - V / (2 * noise)


def moment_cases() -> list[tuple[Any, ...]]:
    rng = np.random.default_rng(0)
    E, V = rng.normal(size=(2, 3, 3))
    return [
        (np.array([1.0]), np.array([[1.0, 0.0]]), np.array([[0.2, 0.4]]), 0.5),
        (rng.normal(size=3), E, V**2, 0.1),
        (np.array([0.0, 60.0, 1.0]), E, V**2 / 100, 0.01),
    ]


def expectation_picture(answer: Function) -> Explorer:
    V, normals = np.linspace(0, 1, 21), quantiles(400)[:, None]

    def draw(panel: Panel, *, noise: float) -> None:
        drawn = log_normal(0.5, np.sqrt(V) * normals, noise)
        low, high = np.quantile(drawn, [0.1, 0.9], axis=0)
        panel.band(V, low, high, "rival", label="80% of single draws")
        panel.points(V, drawn.mean(axis=0), "rival", label="their average")
        exact = answer(np.array([0.5]), np.zeros((1, len(V))), V[None], noise)[0]
        panel.line(V, exact, label="your formula")

    frame = Axes("$y = 0.5$ and $E = 0$", "$V$", "log-likelihood", (0, 1), (-12, 1))
    return Explorer(draw, frame, height=2.8, noise=Slider("noise σ²", 0.05, 1.0, 0.15, log=True))


def log_density(y: Array, E: Array, V: Array, noise: float) -> Array:
    return iw_bound(log_normal(y[:, None], E, V + noise))


def density_picture(answer: Function) -> Explorer:
    view, model = VIEWS["branches"], FITS["branches", "LV-DGP"]()

    def draw(panel: Panel, *, x: float) -> None:
        parts = model.predict_dist([x], noise=False)
        E, V = (np.tile(m.T, (len(view.heights), 1)) for m in (parts.means, parts.variances))
        panel.points(E[0], -0.1, "hidden", size=12, alpha=0.6, label="the $E_r$")
        density = np.exp(answer(view.heights, E, V, model.noise_variance_))
        panel.band(view.heights, 0, density)
        panel.line(view.heights, density, label="your density")

    frame = Axes("The lesson's fit to the two branches", "$y$", "density", view.ylim, (-0.2, 3))
    return Explorer(draw, frame, height=2.8, x=Slider("x", -1.0, 1.0, 0.2))


def verify_model(answer: Function) -> None:
    rows = split("branches")
    model = answer(rows.x.copy(), rows.y.copy())
    if not isinstance(model, Regressor) or not hasattr(model, "noise_"):
        raise Wrong("Return a fitted model, as in `return dgplab.LatentDeepGP(...).fit(x, y)`.")
    gap = branches_truth() - rows.score(model)
    if gap <= ALLOWED_GAP:
        return
    found = f"It scores {gap:.2f} below the truth, and must come within {ALLOWED_GAP}."
    if not isinstance(model, LatentDeepGP):
        raise Mistake(f"{found} Without a latent input it has no way to give two answers.")
    if model.layers == 1:
        raise Mistake(f"{found} One smooth layer cannot jump from one branch to the other.")
    if model.importance_samples == 1:
        raise Mistake(f"{found} With one sample, the bound punishes a sharp jump in $w$.")
    raise Wrong(f"{found} The design is sound, so give it more steps or more inducing points.")


def model_picture(answer: Function) -> Explorer:
    return inspect_fit(answer(*split("branches")[:2]))


EXERCISES = {
    "log_weights": Exercise(
        matches(
            log_weights,
            weight_cases,
            {
                "That is the log-likelihood alone, which is right only when $q$ is the prior. "
                "Add $\\log p(w) - \\log q(w)$.": with_ratio(lambda w, mean, sd: 0.0),
                "The ratio is upside down. Draws that $q$ makes too often must count for "
                "*less*.": with_ratio(
                    lambda w, mean, sd: log_normal(w, mean, sd**2) - log_normal(w, 0, 1)
                ),
                "`log_normal` takes a variance, so give it `sd**2`.": with_ratio(
                    lambda w, mean, sd: log_normal(w, 0, 1) - log_normal(w, mean, sd)
                ),
                "You subtracted the KL divergence, which is the log ratio's *average*. Each draw "
                "needs its own ratio.": with_ratio(
                    lambda w, mean, sd: np.log(sd) - (sd**2 + mean**2 - 1) / 2
                ),
            },
        ),
        hints=[
            "There are three calls of `log_normal`: for $y$ given $w$, for the prior, and for $q$.",
            "The first is `log_normal(y, f(w), noise)`, and the prior's is `log_normal(w, 0, 1)`.",
        ],
        takeaway="Weights turn draws from $q$ into the posterior, but only where $q$ sends draws. "
        "Make it narrow, and watch a peak vanish.",
        picture=weights_picture,
    ),
    "iw_bound": Exercise(
        matches(
            bound,
            bound_cases,
            {
                "Right in principle, but `exp` underflows to zero on very negative numbers. "
                "Subtract each row's largest first.": (
                    lambda lambdas: np.log(np.exp(lambdas).mean(axis=1)).sum()
                ),
                "One shift for the whole table leaves the worst rows to underflow. Use each row's "
                "own largest value.": lambda lambdas: np.sum(
                    lambdas.max() + np.log(np.exp(lambdas - lambdas.max()).mean(axis=1))
                ),
                "You summed the weights. Take their mean, or the result grows like $\\log R$ for "
                "ever.": lambda lambdas: logsumexp(lambdas, axis=1).sum(),
                "That averages the logarithms, which is the ordinary ELBO. Average the weights, "
                "and take the logarithm last.": lambda lambdas: lambdas.mean(axis=1).sum(),
                "The samples run along `axis=1`, and the rows along `axis=0`.": (
                    lambda lambdas: bound(lambdas.T)
                ),
            },
        ),
        hints=[
            "For any $c$, $\\log \\sum_r e^{\\lambda_r} = c + \\log \\sum_r e^{\\lambda_r - c}$.",
            "Take `c = lambdas.max(axis=1, keepdims=True)`, so that each row's largest term is 1.",
        ],
        takeaway="This is called log-mean-exp. It returns in exercise 4.",
        picture=bound_picture,
    ),
    "expected_log_likelihood": Exercise(
        matches(
            expected_log_likelihood,
            moment_cases,
            {
                "That is the logarithm of the expected likelihood, which is for predicting. "
                "Here the logarithm is *inside* the expectation.": (
                    lambda y, E, V, noise: log_normal(y[:, None], E, V + noise)
                ),
                "$f$ is not always at its mean. The expected squared error is $(y - E)^2 + V$.": (
                    lambda y, E, V, noise: log_normal(y[:, None], E, noise)
                ),
                "Each $y$ belongs to a row of `E`, so use `y[:, None]`.": (
                    lambda y, E, V, noise: log_normal(y, E, noise) - V / (2 * noise)
                ),
            },
        ),
        hints=[
            "Only $(y - f)^2$ depends on $f$. Write $y - f = (y - E) - (f - E)$, and expand.",
            "The cross term averages to zero, and $(f - E)^2$ averages to $V$.",
        ],
        takeaway="The formula gives the draws' average, with none of their scatter.",
        picture=expectation_picture,
    ),
    "log_density": Exercise(
        matches(
            log_density,
            moment_cases,
            {
                "Right in principle, but far from every component `exp` underflows to zero. "
                "Subtract each row's largest log density first.": lambda y, E, V, noise: np.log(
                    np.exp(log_normal(y[:, None], E, V + noise)).mean(axis=1)
                ),
                "You summed the components. Each has probability $1/R$, so subtract $\\log R$.": (
                    lambda y, E, V, noise: logsumexp(log_normal(y[:, None], E, V + noise), axis=1)
                ),
                "You averaged the log densities. A mixture averages the densities.": (
                    lambda y, E, V, noise: log_normal(y[:, None], E, V + noise).mean(axis=1)
                ),
                "That is one Gaussian with the mixture's mean and variance, which has a single "
                "peak.": lambda y, E, V, noise: log_normal(
                    y, E.mean(axis=1), V.mean(axis=1) + E.var(axis=1) + noise
                ),
                "A new observation is noisy, so each component's variance is `V + noise`.": (
                    lambda y, E, V, noise: log_density(y, E, V, 0.0)
                ),
            },
        ),
        hints=[
            "`log_normal(y[:, None], E, V + noise)` has every component's log density.",
            "Now take log-mean-exp along `axis=1`. `scipy.special.logsumexp` does most of it.",
        ],
        takeaway="Its mean over held-out rows is the score that the lesson quotes.",
        picture=density_picture,
    ),
    "mended_fit": Exercise(
        verify_model,
        hints=[
            "There is density between the branches, where there are no data. What shape must "
            "$f$ have, as a function of $w$, to leave that gap empty?",
            "It needs a step in $w$. One setting lets the model make a step, and another lets the "
            "bound forgive a proposal that spills over it.",
            "Try `layers=2` and `importance_samples=5`.",
        ],
        takeaway="Depth made the step possible, and the samples made it affordable.",
        picture=model_picture,
    ),
}
