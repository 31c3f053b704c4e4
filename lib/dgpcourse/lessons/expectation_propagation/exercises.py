from collections.abc import Callable
from typing import Any

import numpy as np

from dgpcourse.classroom import Axes, Exercise, Explorer, Mistake, Panel, Slider, Wrong, matches
from dgpcourse.classroom.judging import Function
from dgpcourse.lessons.expectation_propagation.deep_figures import inspect_fit
from dgpcourse.lessons.expectation_propagation.site_figures import (
    GRID,
    density,
    density_frame,
    draw_history,
    fill,
)
from dgpcourse.lessons.expectation_propagation.studies import (
    ONE_CROWD,
    SENSOR_NOISE,
    TWO_CROWDS,
    UPDATES,
    exact_log_evidence,
    run_ep,
    sensor_readings,
)
from dgplab.arrays import Array
from dgplab.deep.ep_deep_gp import EPDeepGP
from dgplab.exact.ep import Clutter, TiedEP, log_normaliser, moments, natural

LogZ = Callable[[Any, Any], Array]


def cavity(mean: float, variance: float, site: Array) -> tuple[Array, Array]:
    return moments(natural(mean, variance) - site)


def cavity_cases() -> list[tuple[float, float, Array]]:
    sites = np.array([[1.0, 3.0], [-0.5, 0.2], [0.0, 0.0]])
    return [(2.0, 0.25, sites[0]), (-1.0, 2.0, sites[1]), (0.7, 3.0, sites[2])]


def cavity_picture(answer: Function) -> Explorer:
    state = run_ep(ONE_CROWD)[-1]

    def draw(panel: Panel, *, reading: int) -> None:
        without = density(natural(*answer(*moments(state.q), state.sites[reading - 1].copy())))
        panel.line(GRID, density(state.q) / 0.72, label="q")
        fill(panel, GRID, without / 0.72, "hidden", "your cavity")
        panel.points(ONE_CROWD.y, -0.04, "guide")
        panel.points(ONE_CROWD.y[reading - 1], -0.04, "rival", size=40, label="left out")

    frame = density_frame("What the other readings believe", (-5, 7))
    return Explorer(draw, frame, height=2.8, reading=Slider("reading n", 1, 8, 4))


def new_site(site: Array, cavity: Array, mean: float, variance: float, damping: float) -> Array:
    return damping * site + (1 - damping) * (natural(mean, variance) - cavity)


def site_cases() -> list[tuple[Array, Array, float, float, float]]:
    return [
        (np.zeros(2), np.array([1.0, 2.0]), 3.0, 0.5, 0.0),
        (np.array([0.4, -1.0]), np.array([2.0, 1.0]), 1.0, 0.8, 0.25),
        (np.array([1.0, 2.0]), np.array([0.5, -1.0]), -0.5, 0.4, 0.6),
    ]


def site_picture(answer: Function) -> Explorer:
    def draw(panel: Panel, *, damping: float) -> None:
        problem = TWO_CROWDS
        sites, history = np.zeros((len(problem.y), 2)), [problem.prior]
        for update in range(UPDATES):
            n = update % len(sites)
            without = history[-1] - sites[n]
            if without[0] > 0:
                _, mean, variance = problem.tilt(without, n)
                sites[n] = answer(sites[n].copy(), without, mean, variance, damping)
            history.append(problem.prior + sites.sum(axis=0))
        draw_history(panel, np.array(history), "q, from your updates")
        panel.points(UPDATES - 0.5, problem.y, label="readings")

    frame = Axes("Two crowds of readings", "update", r"$\theta$", (0, UPDATES), (-12, 12))
    return Explorer(draw, frame, height=2.8, damping=Slider("damping", 0.0, 0.8, 0.0, step=0.1))


def phi(m: Array, S: Array) -> float:
    return 0.5 * (np.linalg.slogdet(S)[1] + m @ np.linalg.solve(S, m))


def phi_cases() -> list[tuple[Array, Array]]:
    rng = np.random.default_rng(0)
    root = rng.standard_normal((4, 4))
    return [
        (np.array([1.0, 2.0]), np.array([[2.0, 1.0], [1.0, 3.0]])),
        (rng.standard_normal(4), root @ root.T + np.eye(4)),
        (np.full(200, 0.01), 1e-3 * np.eye(200)),
    ]


def energy(site: Array, prior: Array, N: int, log_z: LogZ) -> float:
    return _phi_terms(site, prior, N) + N * log_z(*moments(prior + (N - 1) * site)).mean()


def _phi_terms(site: Array, prior: Array, N: int) -> float:
    q, without, alone = log_normaliser(prior + np.outer([N, N - 1, 0], site))
    return (1 - N) * q + N * without - alone


def log_z_of(problem: Clutter) -> LogZ:
    return lambda mean, variance: problem.tilt(natural(mean, variance)).log_z


def energy_cases() -> list[tuple[Array, Array, int, LogZ]]:
    log_z = log_z_of(ONE_CROWD)
    return [
        (np.array([0.25, 0.5]), natural(0.0, 25.0), 8, log_z),
        (np.array([0.1, -0.1]), natural(1.0, 4.0), 40, log_z),
    ]


def energy_picture(answer: Function) -> Explorer:
    means, problem = np.linspace(-4, 7, 60), ONE_CROWD

    def draw(panel: Panel, *, spread: float) -> None:
        sites = [TiedEP.from_q(problem, q).site for q in natural(means, spread**2)]
        values = [answer(site, problem.prior, len(problem.y), log_z_of(problem)) for site in sites]
        panel.hline(exact_log_evidence(problem), "truth", dashed=True, label="exact log evidence")
        panel.line(means, values, label="your energy")

    frame = Axes("The hill that Adam would climb", "mean of $q$", "", (-4, 7), (-34, -18))
    spread = Slider("standard deviation of q", 0.1, 5.0, 1.5, log=True)
    return Explorer(draw, frame, height=2.8, spread=spread)


def verify_mended(fit: Function) -> None:
    x, y = sensor_readings()
    model = fit(x, y)
    if not isinstance(model, EPDeepGP) or not hasattr(model, "layers_"):
        raise Wrong("Return a `dgplab.EPDeepGP` that has been fitted to `x` and `y`.")
    noise = np.sqrt(model.noise_variance_)
    found = f"The learned noise is {noise:.3f}, and should lie between 0.15 and 0.25."
    if noise < 0.75 * SENSOR_NOISE:
        raise Mistake(
            f"{found} At a power of {model.alpha_:g}, $V$ is still doing the noise's job."
        )
    if noise > 1.25 * SENSOR_NOISE:
        raise Wrong(f"{found} Part of the wave is being called noise. Use more pins or steps.")


EXERCISES = {
    "cavity": Exercise(
        matches(
            cavity,
            cavity_cases,
            {
                "Those are the cavity's natural parameters. Turn them back into a mean and a "
                "variance.": lambda m, v, site: tuple(natural(m, v) - site),
                "Those are the cavity's shift and precision. Its mean is the shift over the "
                "precision.": lambda m, v, site: tuple(natural(m, v) - site)[::-1],
                "You multiplied by the site. To divide by it, subtract.": (
                    lambda m, v, site: cavity(m, v, -site)
                ),
                "The shift is the mean *times the precision*, $m/v$.": (
                    lambda m, v, site: cavity(m * v, v, site)
                ),
                "Return the mean first, and then the variance.": (
                    lambda m, v, site: cavity(m, v, site)[::-1]
                ),
            },
        ),
        hints=[
            "Go to natural parameters, subtract, and come back.",
            "The cavity's precision is `1 / variance - site[0]`, and its shift is "
            "`mean / variance - site[1]`. Its mean is the shift over the precision.",
        ],
        takeaway="Leave out reading 5, and the cavity is *narrower* than $q$.",
        picture=cavity_picture,
    ),
    "new_site": Exercise(
        matches(
            new_site,
            site_cases,
            {
                "That is the new $q$. Divide it by the cavity to get the site.": (
                    lambda site, c, m, v, d: new_site(site, 0 * c, m, v, d)
                ),
                "You left out the damping.": lambda site, c, m, v, d: new_site(site, c, m, v, 0),
                "`damping` is the share of the *old* site to keep.": (
                    lambda site, c, m, v, d: new_site(site, c, m, v, 1 - d)
                ),
                "You divided by the old $q$. Divide by the cavity, which lacks the old site.": (
                    lambda site, c, m, v, d: new_site(site, c + site, m, v, d)
                ),
            },
        ),
        hints=[
            "The projection of the tilted distribution has natural parameters "
            "`np.array([1 / variance, mean / variance])`.",
            "Subtract `cavity` from that to get the undamped site, and then blend it with `site`.",
        ],
        takeaway="That is all of EP. Raise the damping, and see $q$ stop taking sides.",
        picture=site_picture,
    ),
    "phi": Exercise(
        matches(
            phi,
            phi_cases,
            {
                "The formula is right, but so small a determinant underflows to zero. Add the "
                "logarithms of a Cholesky factor's diagonal.": lambda m, S: (
                    0.5 * (np.log(np.linalg.det(S)) + m @ np.linalg.solve(S, m))
                ),
                "The quadratic term is *added*: this is an integral, not a log density.": (
                    lambda m, S: phi(m, S) - m @ np.linalg.solve(S, m)
                ),
                "The quadratic term needs $S^{-1}$, not $S$.": lambda m, S: phi(S @ m, S),
                "$\\sum_i \\log L_{ii}$ is already *half* of $\\log|S|$.": (
                    lambda m, S: phi(m, S) - 0.25 * np.linalg.slogdet(S)[1]
                ),
            },
        ),
        hints=[
            "With $S = LL^\\top$, $\\frac12 \\log|S|$ is $\\sum_i \\log L_{ii}$.",
            "With `w = np.linalg.solve(L, m)`, the quadratic term is `0.5 * w @ w`.",
        ],
        takeaway="With this $\\phi$, the next exercise's formula serves a GP layer unchanged.",
    ),
    "energy": Exercise(
        matches(
            energy,
            energy_cases,
            {
                "You took $Z_n$ under $q$. It belongs under the cavity.": lambda g, p, N, log_z: (
                    _phi_terms(g, p, N) + N * log_z(*moments(p + N * g)).mean()
                ),
                "The minibatch stands for all $N$ rows, so scale its sum by $N/B$.": (
                    lambda g, p, N, log_z: (
                        _phi_terms(g, p, N) + log_z(*moments(p + (N - 1) * g)).sum()
                    )
                ),
                "You left out $-\\phi(p)$. It matters once the prior has a kernel to learn.": (
                    lambda g, p, N, log_z: energy(g, p, N, log_z) + log_normaliser(p)
                ),
                "`site` is one copy of $g$, and $q$ holds $N$ of them.": (
                    lambda g, p, N, log_z: energy(g / N, p, N, log_z)
                ),
            },
        ),
        hints=[
            "In natural parameters, $q$ is `prior + N * site`, and the cavity has one site fewer.",
            "$\\frac NB \\sum \\log Z_n$ is `N * log_z(mean, variance).mean()`, at the cavity's "
            "mean and variance.",
        ],
        takeaway="The peak rises above the exact log evidence, which an ELBO can never do.",
        picture=energy_picture,
    ),
    "mended_fit": Exercise(
        verify_mended,
        hints=[
            "The band pinches and swells, though the sensor's noise is the same everywhere. Which "
            "setting lets $V$ stand in for $\\sigma^2$?",
            "Lower `alpha`, to 0.1 for instance.",
        ],
        takeaway="A low power gives the noise back to $\\sigma^2$, and the band is even again.",
        picture=lambda fit: inspect_fit(fit(*sensor_readings())),
    ),
}
