"""GPs that have seen data."""

from functools import lru_cache
from typing import Any

import numpy as np

from dgpcourse.classroom import SERIES, Axes, Choice, Explorer, Panel, Slider, Toggle
from dgpcourse.classroom.style import COLOUR_MAPS
from dgpcourse.lessons.common import draw_prediction
from dgpcourse.lessons.gaussian_processes.examples import (
    SPAN,
    STRETCHES,
    X,
    ambiguous_data,
    evidence_grid,
    least_sure_inputs,
    stretch_evidence,
    stretch_rows,
    truth,
)
from dgpcourse.lessons.gaussian_processes.prior_figures import Z95, draws
from dgplab import GP, Kernel, Mixture, data, scores
from dgplab.arrays import Array
from dgplab.exact.linalg import log_determinant
from dgplab.exact.regression import Posterior

HEIGHT = (-2.6, 2.6)
TIMES = np.linspace(0, 60, 200)
FINE = np.linspace(*SPAN, 900)  # an overfitted model has very narrow spikes
MOST_POINTS = 30


def gaussian(mean: Array, variance: Array) -> Mixture:
    return Mixture(mean[None], variance[None])


def observed(posterior: Posterior, x: Array, offset: float = 0.0) -> Mixture:
    """The distribution of a new observation at each x."""
    mean, variance = posterior.moments(x)
    return gaussian(mean + offset, variance + posterior.noise)


def crash_frame(title: str) -> Axes:
    return Axes(title, "time (ms)", "acceleration (g)", (0, 60), (-175, 125))


def opening() -> Explorer:
    x, y = np.array([-2.5, -2.0, -1.4, -0.9, 1.1, 1.7]), np.array([-0.6, 0.3, 0.9, 0.4, -0.7, 0.1])
    kernel = Kernel(0.8)
    posterior = Posterior(kernel, x, y, 1e-4)

    def draw(before: Panel, after: Panel, summary: Panel) -> None:
        colours = SERIES * 2
        before.line(X, draws(kernel(X), 12, 1), colours, width=1.1, alpha=0.8)
        survivors = posterior.moments(X)[0] + draws(posterior.covariance(X), 12, 0)
        after.line(X, survivors, colours, width=1.1, alpha=0.8)
        draw_prediction(summary, X, gaussian(*posterior.moments(X)))
        for panel in (before, after, summary):
            panel.points(x, y, size=36)

    titles = ("Plausible curves", "Curves that also fit", "Their mean and 95% band")
    frames = (Axes(title, "$x$", "", SPAN, (-3.2, 3.2)) for title in titles)
    return Explorer(draw, *frames, height=2.9)


def add_data() -> Explorer:
    rng = np.random.default_rng(0)
    scattered, errors = rng.uniform(*SPAN, MOST_POINTS), rng.standard_normal(MOST_POINTS)

    @lru_cache(maxsize=4)
    def chosen(lengthscale: float, sigma: float) -> Array:
        return least_sure_inputs(MOST_POINTS, Kernel(lengthscale), sigma**2)

    def draw(
        fit: Panel,
        doubt: Panel,
        *,
        count: int,
        lengthscale: float,
        sigma: float,
        greedy: bool,
        other: bool,
    ) -> str:
        function = (lambda x: 1.5 * np.cos(1.5 * x)) if other else truth
        x = (chosen(lengthscale, sigma) if greedy else scattered)[:count]
        y = function(x) + sigma * errors[:count]
        dist = gaussian(*Posterior(Kernel(lengthscale), x, y, sigma**2).moments(X))
        draw_prediction(fit, X, dist, label="posterior mean and 95% band for f")
        fit.line(X, function(X), "truth", dashed=True, width=1.4, label="truth")
        fit.points(x, y, size=30, label="data")
        doubt.hline(1)
        doubt.band(X, 0, dist.std)
        doubt.line(X, dist.std)
        doubt.points(x, 0, size=30, marker="^")
        return f"The largest standard deviation is {dist.std.max():.2f}. The prior's is 1."

    return Explorer(
        draw,
        Axes("The posterior", "$x$", "$f(x)$", SPAN, HEIGHT),
        Axes("Its standard deviation", "$x$", r"$\sqrt{V}$", SPAN, (-0.04, 1.08)),
        widths=(2, 1),
        count=Slider("points N", 1, MOST_POINTS, 6),
        lengthscale=Slider("lengthscale ℓ", 0.1, 3.0, 0.5, log=True),
        sigma=Slider("noise σ", 0.01, 1.0, 0.1, log=True),
        greedy=Choice("measure", {"at random": False, "where least sure": True}),
        other=Toggle("a different truth"),
    )


def evidence_surface() -> Explorer:
    x, y = ambiguous_data()
    lengthscales, sigmas = np.geomspace(0.1, 10, 60), np.geomspace(0.02, 1.5, 50)
    evidence = evidence_grid(x, y, lengthscales, sigmas)

    def landscape(ax: Any) -> None:
        grid = lengthscales, sigmas, evidence, evidence.max() + np.arange(-23.9, 0.2)
        ax.contourf(*grid, cmap=COLOUR_MAPS["density"], extend="min")
        ax.contour(*grid, colors="white", linewidths=0.4, linestyles="-")
        ax.set(xticks=[0.1, 0.3, 1, 3, 10], yticks=[0.03, 0.1, 0.3, 1])

    def draw(surface: Panel, fit: Panel, *, lengthscale: float, sigma: float) -> str:
        posterior = Posterior(Kernel(lengthscale), x, y, sigma**2)
        surface.points(lengthscale, sigma, "white", size=150)
        surface.points(lengthscale, sigma, "rival", size=75, label="your choice")
        draw_prediction(fit, X, observed(posterior, X), label="mean and 95% band for y")
        fit.points(x, y, size=24, label="data")
        fit.title(f"Log evidence {posterior.log_evidence():.1f}")
        return (
            f"Fit {-0.5 * y @ posterior.weights:.1f}, simplicity "
            f"{-0.5 * log_determinant(posterior.L):.1f}, constant "
            f"{-0.5 * len(y) * np.log(2 * np.pi):.1f}. The best total is {evidence.max():.1f}."
        )

    return Explorer(
        draw,
        Axes(
            "Log evidence: darker is higher",
            r"lengthscale $\ell$",
            r"noise $\sigma$",
            (0.1, 10),
            (0.02, 1.5),
            logx=True,
            logy=True,
            setup=landscape,
        ),
        Axes("", "$x$", "$y$", SPAN, HEIGHT),
        height=3.7,
        widths=(1, 1.3),
        lengthscale=Slider("lengthscale ℓ", 0.1, 10.0, 1.8, log=True),
        sigma=Slider("noise σ", 0.02, 1.5, 0.29, log=True),
    )


def rescaled(dist: Mixture, factor: float) -> Mixture:
    return gaussian(dist.mean, factor**2 * dist.variance)


def describe_scores(dist: Mixture, y: Array) -> str:
    return (
        f"RMSE {scores.rmse(dist, y):.2f}, coverage {scores.coverage(dist, y):.0%}, "
        f"log-likelihood {scores.log_likelihood(dist, y):.2f}"
    )


def draw_held_out(panel: Panel, curve: Mixture, dist: Mixture, x: Array, y: Array) -> None:
    missed = np.abs(y - dist.mean) > Z95 * dist.std
    draw_prediction(panel, FINE, curve, label="mean and 95% band for y")
    panel.points(x[~missed], y[~missed], size=9, label="held out, inside")
    panel.points(x[missed], y[missed], "rival", size=16, label="held out, outside")
    panel.title(describe_scores(dist, y))


def error_bars(model: GP, x_test: Array, y_test: Array) -> Explorer:
    curve, dist = model.predict_dist(FINE), model.predict_dist(x_test)
    factors = np.geomspace(0.25, 5, 60)
    likelihoods = [scores.log_likelihood(rescaled(dist, factor), y_test) for factor in factors]

    def draw(fit: Panel, score: Panel, *, factor: float) -> None:
        claimed = rescaled(dist, factor)
        draw_held_out(fit, rescaled(curve, factor), claimed, x_test, y_test)
        score.line(factors, likelihoods)
        score.points(factor, scores.log_likelihood(claimed, y_test), "mean", size=70)

    return Explorer(
        draw,
        Axes("", "$x$", "$y$", SPAN, HEIGHT),
        Axes(
            "Held-out log-likelihood",
            "scale of the band",
            "",
            (0.23, 5.4),
            (min(likelihoods) - 0.3, max(likelihoods) + 0.5),
            logx=True,
            setup=lambda ax: ax.set_xticks([0.25, 0.5, 1, 2, 4]),
        ),
        widths=(2, 1),
        factor=Slider("scale the band by", 0.25, 5.0, 1.0, log=True),
    )


def inspect_fit(model: GP, x: Array, y: Array, x_test: Array, y_test: Array) -> Explorer:
    """A fitted model against its training data, and against data that it has not seen."""
    curve = model.predict_dist(FINE)

    def draw(seen: Panel, unseen: Panel) -> None:
        draw_prediction(seen, FINE, curve)
        seen.points(x, y, size=14)
        seen.title(f"Training data: RMSE {scores.rmse(model.predict_dist(x), y):.2f}")
        draw_held_out(unseen, curve, model.predict_dist(x_test), x_test, y_test)

    return Explorer(draw, *[Axes("", "$x$", "$y$", SPAN, HEIGHT)] * 2, widths=(1, 1.2))


def crash_test(model: GP) -> Explorer:
    """`model`, fitted to the motorcycle data, sets s and the sliders' first positions."""
    time, acceleration = data.motorcycle()
    level, rows = acceleration.mean(), stretch_rows(time)
    lengthscales, fitted_sigma = np.geomspace(1, 50, 60), np.sqrt(model.noise_variance_)
    evidence = stretch_evidence(model, lengthscales)
    colours = dict(zip(STRETCHES, SERIES[1:], strict=False))

    def draw(fit: Panel, votes: Panel, *, lengthscale: float, sigma: float) -> str:
        kernel = Kernel(lengthscale, model.variance_)
        posterior = Posterior(kernel, time, acceleration - level, sigma**2)
        draw_prediction(
            fit, TIMES, observed(posterior, TIMES, level), label="mean and 95% band for y"
        )
        votes.vline(lengthscale, "mean")
        for name, own in rows.items():
            fit.points(time[own], acceleration[own], colours[name], size=16)
            votes.line(lengthscales, evidence[name], colours[name], label=name)
        inside = {
            name: scores.coverage(observed(posterior, time[own], level), acceleration[own])
            for name, own in rows.items()
        }
        return "Inside the band: " + ", ".join(f"{n} {v:.0%}" for n, v in inside.items()) + "."

    return Explorer(
        draw,
        crash_frame("A helmet in a crash test"),
        Axes(
            f"Each stretch alone, at σ = {fitted_sigma:.0f}",
            r"lengthscale $\ell$ (ms)",
            "log evidence, less its best",
            (1, 50),
            (-14, 1),
            logx=True,
            setup=lambda ax: ax.set_xticks([1, 2, 5, 10, 20, 50]),
        ),
        height=3.6,
        widths=(1.8, 1),
        lengthscale=Slider("lengthscale ℓ", 1.0, 50.0, float(model.lengthscale_[0]), log=True),
        sigma=Slider("noise σ", 1.5, 50.0, float(fitted_sigma), log=True),
    )
