from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from scipy.stats import norm

from dgpcourse.classroom import Axes, Button, Choice, Explorer, Panel, Slider, Toggle
from dgpcourse.lessons.sparse_variational_gps.drawing import (
    crash_frame,
    draw_belief,
    draw_crash,
    draw_exact_mean,
    draw_layer,
    draw_pins,
    draw_snapshot,
    exact_moments,
)
from dgpcourse.lessons.sparse_variational_gps.setting import (
    GRID,
    RIVER_Z,
    batches,
    crash,
    expected_log_likelihood,
    gaussian_kl,
    optimised_inputs,
    river,
    river_guess,
    unscaled_optimum,
)
from dgpcourse.lessons.sparse_variational_gps.training import snapshot
from dgplab import Kernel
from dgplab.arrays import Array
from dgplab.exact.layer import Layer
from dgplab.exact.linalg import square_root

PIN_X = np.linspace(-5, 5, 140)


def opening() -> Explorer:
    def draw(exact: Panel, sparse: Panel) -> None:
        draw_crash(exact)
        draw_belief(exact, GRID, *exact_moments(), "rival", "exact GP, with a 95% band for $f$")
        draw_layer(sparse, GRID, crash().bound(optimised_inputs(10)).layer())

    return Explorer(
        draw, crash_frame("From all 133 rows"), crash_frame("From ten points"), height=3.2
    )


def pinned(M: int, lift: float, sd: float) -> Layer:
    """M pins along a wave, the middle one raised by `lift`, each with standard deviation `sd`."""
    Z = np.linspace(-2.5, 2.5, M)
    m = np.sin(1.2 * Z) + lift * (np.arange(M) == M // 2)
    return Layer.from_q(Kernel(0.7), Z, m, sd**2 * np.eye(M))


def pins() -> Explorer:
    rng = np.random.default_rng(0)
    between_noise, pin_noise = rng.standard_normal((4, len(PIN_X))), rng.standard_normal((4, 9))

    @cache
    def parts(M: int) -> tuple[Array, Array]:
        """The weights a [M, N], and four draws of what u leaves undecided."""
        layer = pinned(M, 0, 0)
        cross = layer.kernel(layer.Z, PIN_X)
        A = np.linalg.solve(layer.kernel(layer.Z), cross)
        return A, between_noise @ square_root(layer.kernel(PIN_X) - cross.T @ A)

    def draw(function: Panel, variance: Panel, *, M: int, lift: float, sd: float) -> None:
        layer, (A, between) = pinned(M, lift, sd), parts(M)
        E, V = (moment[:, 0] for moment in layer.moments(PIN_X))
        function.line(PIN_X, E + between + sd * pin_noise[:, :M] @ A, width=0.8, alpha=0.45)
        draw_belief(function, PIN_X, E, V, label="mean $E$, 95% band and four draws")
        draw_pins(function, layer.Z, layer.q()[0], sd)
        left_over = V - sd**2 * (A**2).sum(axis=0)
        variance.band(PIN_X, 0, left_over, alpha=0.45, label="left open by $u$")
        variance.band(PIN_X, left_over, V, "inducing", alpha=0.45, label="doubt about $u$")

    return Explorer(
        draw,
        Axes("A function on pins", "$x$", "$f$", (-5, 5), (-3.2, 3.2)),
        Axes("The two parts of its variance", "$x$", "$V$", (-5, 5), (0, 1.6)),
        widths=(3, 2),
        M=Slider("pins M", 2, 9, 4),
        lift=Slider("lift one pin", -1.5, 1.5, 0.0, step=0.05),
        sd=Slider("sd of each u", 0.0, 0.5, 0.35, step=0.01),
    )


def divergence() -> Explorer:
    u, sds = np.linspace(-5, 5, 401), np.geomspace(0.05, 3, 60)

    def kl(mean: float, sd: float) -> float:
        return gaussian_kl(np.array([mean]), np.array([[sd**2]]), np.eye(1))

    def draw(densities: Panel, curve: Panel, *, mean: float, sd: float) -> str:
        for density, colour, name in (
            (norm.pdf(u), "rival", "$p$"),
            (norm.pdf(u, mean, sd), "mean", "$q$"),
        ):
            densities.band(u, 0, density, colour)
            densities.line(u, density, colour, label=name)
        curve.line(sds, [kl(mean, each) for each in sds], "data", width=1.6)
        curve.points(sd, kl(mean, sd), "mean", size=70)
        return f"KL[q ‖ p] = {kl(mean, sd):.2f} nats."

    return Explorer(
        draw,
        Axes("Two beliefs about one number", "$u$", "density", (-5, 5), (0, 1.4)),
        Axes("The divergence, at this mean", "sd of $q$", "nats", (0.05, 3), (-0.15, 5.2), True),
        height=3.0,
        mean=Slider("mean of q", -2.0, 2.0, 1.0, step=0.05),
        sd=Slider("sd of q", 0.3, 3.0, 0.5, step=0.05),
    )


def by_hand() -> Explorer:
    nile, x = river(), np.linspace(-1.8, 1.8, 80)
    evidence, best = nile.exact().log_evidence(), nile.bound(RIVER_Z).layer()
    floor = 0.5 * len(nile.x) * np.log(2 * np.pi * nile.noise)
    names, colours = ["misfit", "spread", "KL"], ["data", "truth", "inducing"]

    def draw(fit: Panel, bill: Panel, *, sd: float, reveal: bool, **m: float) -> str:
        layer = best if reveal else river_guess(np.array(list(m.values())), sd)
        fit.points(nile.x, nile.y, size=11, alpha=0.55)
        draw_layer(fit, x, layer, "$f$ under $q$")
        costs = np.array(nile.costs(layer))
        tops = -floor - np.cumsum(costs) + costs
        elbo = tops[-1] - costs[-1]
        bill.bars(range(3), -costs, colours, bottom=tops, width=0.7, alpha=0.75)
        for place, (name, top, cost) in enumerate(zip(names, tops, costs, strict=True)):
            height = np.clip(top, -205, None) + 4
            bill.text(place, height, f"{name} {cost:.1f}", ha="center", size=9.5)
        bill.paths([[(2.6, evidence), (3.7, evidence)]], "rival", dashed=True)
        bill.text(3.7, evidence + 4, "log evidence", "rival", ha="right", size=9.5)
        bill.paths([[(2.35, elbo), (3.7, elbo)]], width=3)
        words = "ELBO" if elbo > -210 else "ELBO ↓"
        bill.text(3.7, max(elbo - 10, -208), words, "mean", ha="right", size=9.5)
        return (
            f"ELBO {elbo:.1f}, log evidence {evidence:.1f}. The gap is {evidence - elbo:.2f} nats."
        )

    return Explorer(
        draw,
        Axes("The Nile", "year, standardised", "flow, standardised", (-1.8, 1.8), (-3, 3)),
        Axes("Three costs", "", "nats", (-0.6, 3.7), (-210, -58), setup=_no_x_axis),
        widths=(5, 4),
        m1=Slider("m₁", -1.0, 1.0, 0.0),
        m2=Slider("m₂", -1.0, 1.0, 0.0),
        m3=Slider("m₃", -1.0, 1.0, 0.0),
        sd=Slider("sd of each u", 0.01, 0.8, 0.5, log=True),
        reveal=Toggle("show the best q"),
    )


def _no_x_axis(ax: Any) -> None:
    ax.xaxis.set_visible(False)
    ax.spines["bottom"].set_visible(False)


def how_many() -> Explorer:
    helmet, counts = crash(), range(4, 21)
    evidence = helmet.exact().log_evidence()
    placings: dict[str, Callable[[int], Array]] = {
        "evenly": helmet.evenly,
        "early only": lambda M: helmet.evenly(M, last=0.0),
        "optimised": optimised_inputs,
    }
    curves = {
        name: [helmet.bound(place(M)).value() for M in counts] for name, place in placings.items()
    }

    def draw(fit: Panel, climb: Panel, *, M: int, placed: str) -> str:
        bound = helmet.bound(placings[placed](M))
        draw_crash(fit)
        draw_exact_mean(fit)
        draw_layer(fit, GRID, bound.layer())
        climb.line(counts, list(curves.values()), "guide", width=1.4, label="other placings")
        climb.hline(evidence, "rival", dashed=True, width=1.6)
        climb.text(4, evidence + 5, "log evidence", "rival", size=9.5)
        climb.line(counts, curves[placed])
        climb.points(M, bound.value(), "mean", size=70)
        return f"The gap to the log evidence is {evidence - bound.value():.2f} nats."

    return Explorer(
        draw,
        crash_frame("The best $q(u)$ for these inputs"),
        Axes("Its bound", "inducing points $M$", "ELBO", (3.5, 20.5), (-330, -80)),
        widths=(3, 2),
        M=Slider("inducing points M", 4, 20, 6),
        placed=Choice("placed", list(placings)),
    )


def minibatches() -> Explorer:
    helmet, Z = crash(), optimised_inputs(10)
    best, N = helmet.bound(Z).layer(), len(helmet.x)
    terms, kl, elbo = helmet.row_terms(best), best.kl(), helmet.elbo(best)
    edges = np.linspace(-220, 0, 74)

    def draw(fit: Panel, spread: Panel, *, B: int, scaled: bool, seed: int) -> str:
        rows = batches(N, B, 2000, seed)
        estimates = (N / B if scaled else 1) * terms[rows].sum(axis=1) - kl
        fit.points(helmet.x, helmet.y, "guide", size=11)
        layer = best if scaled else unscaled_optimum(helmet, Z, B)
        draw_belief(fit, GRID, *layer.moments(GRID), label="sparse GP")
        fit.points(helmet.x[rows[0]], helmet.y[rows[0]], size=26, label="one batch")
        heights = np.histogram(estimates, edges)[0]
        spread.band(edges.repeat(2)[1:-1], 0, heights.repeat(2) / heights.max(), alpha=0.5)
        spread.vline(elbo, "rival", dashed=True, width=1.6, label="ELBO of all the rows")
        spread.points(estimates[0], 0.04, size=60, marker="v", label="that batch's estimate")
        return (
            f"The estimates have mean {estimates.mean():.1f} and standard deviation "
            f"{estimates.std():.1f}. The ELBO is {elbo:.1f}."
        )

    return Explorer(
        draw,
        crash_frame("The fit that these estimates favour"),
        Axes("2,000 batches, scoring the best $q$", "estimate", "how often", (-220, 0), (0, 1.08)),
        B=Choice("batch size B", [2, 4, 8, 16, 32, 64, 128], 16, slider=True),
        scaled=Toggle("multiply by N/B", True),
        seed=Button("New batch"),
    )


def sampled_objective(E: Array, epsilon: Array, sd: float = 0.7) -> Array:
    """The average of log N(1 | E + sd·ε, 1) over ε [R, 1] or [R, len(E)], at each E."""
    return expected_log_likelihood(1.0, E + sd * epsilon, 0.0, 1.0).mean(axis=0)


def reparameterisation() -> Explorer:
    E = np.linspace(-2, 4, 120)
    exact = expected_log_likelihood(1.0, E, 0.7**2, 1.0)

    def draw(fresh: Panel, held: Panel, *, R: int, seed: int) -> None:
        epsilon = np.random.default_rng(seed).standard_normal((6, R, len(E)))
        fresh.line(E, sampled_objective(E, epsilon[0]), width=1.3, label="estimate")
        held.line(E, [sampled_objective(E, each[:, :1]) for each in epsilon], width=1.3)
        for panel in (fresh, held):
            panel.line(E, exact, "truth", dashed=True, width=2.4, label="exact expectation")

    limits = (-2, 4), (-7, -0.5)
    return Explorer(
        draw,
        Axes("New draws of $f$ at every $E$", "$E$", "average log-likelihood", *limits),
        Axes(r"With $\epsilon$ held still, six times over", "$E$", "", *limits),
        height=3.1,
        R=Choice("draws R", [1, 3, 10, 30, 100], slider=True),
        seed=Button("New draws"),
    )


def inspect_model(model: Any) -> Explorer:
    """A GPflow SVGP of the helmet, beside the exact GP."""
    state = snapshot(model)
    title = (
        f"ELBO of all the rows: {state.elbo:.1f}. "
        f"The exact GP's log evidence: {crash().exact().log_evidence():.1f}."
    )
    frame = crash_frame(title.replace("-", "−"))
    return Explorer(lambda panel: draw_snapshot(panel, state), frame, height=3.2)
