"""Pictures of EP on the clutter problem."""

from functools import cache, lru_cache

import numpy as np
from matplotlib.axes import Axes as MatplotlibAxes

from dgpcourse.classroom import Axes, Choice, Explorer, Panel, Slider
from dgpcourse.lessons.expectation_propagation.studies import (
    ONE_CROWD,
    TWO_CROWDS,
    UPDATES,
    Answers,
    exact_log_evidence,
    exact_posterior,
    run_ep,
)
from dgplab.arrays import Array
from dgplab.exact.ep import EP, Clutter, log_normaliser, moments
from dgplab.gaussian import log_normal

SPAN = (-8.0, 9.0)
GRID = np.linspace(*SPAN, 240)
ROWS = (10, 20, 40, 80, 160, 320, 640)


def density(gaussian: Array, theta: Array = GRID) -> Array:
    return np.exp(log_normal(theta, *moments(gaussian)))


def _no_heights(ax: MatplotlibAxes) -> None:
    ax.set_yticks([])
    ax.spines["left"].set_visible(False)


def density_frame(title: str, span: tuple[float, float] = SPAN, x: str = r"$\theta$") -> Axes:
    """For curves that are scaled to a height of about one."""
    return Axes(title, x, "", span, (-0.08, 1.08), setup=_no_heights)


def fill(panel: Panel, theta: Array, curve: Array, colour: str, label: str = "") -> None:
    panel.band(theta, 0, curve, colour)
    panel.line(theta, curve, colour, label=label)


def opening() -> Explorer:
    def draw(factors: Panel, product: Panel) -> None:
        curves = np.exp(ONE_CROWD.log_factors(GRID))
        factors.line(GRID, curves / curves.max(), "rival", width=1.3, alpha=0.7, label="factors")
        factors.points(ONE_CROWD.y, -0.04, label="readings")
        exact, q = exact_posterior(ONE_CROWD, GRID), density(run_ep(ONE_CROWD)[-1].q)
        fill(product, GRID, q / exact.max(), "mean", "EP's Gaussian")
        product.line(GRID, exact / exact.max(), "truth", dashed=True, label="exact posterior")
        product.points(ONE_CROWD.y, -0.04)

    return Explorer(
        draw,
        density_frame("What each reading says"),
        density_frame("What they say together"),
        height=2.9,
    )


def draw_history(panel: Panel, q: Array, label: str = "") -> None:
    """q's mean and two standard deviations, from its natural parameters [updates + 1, 2]."""
    (mean, variance), counts = moments(q), np.arange(len(q))
    panel.band(counts, mean - 2 * np.sqrt(variance), mean + 2 * np.sqrt(variance))
    panel.line(counts, mean, label=label)


def site_by_site() -> Explorer:
    runs = lru_cache(32)(run_ep)

    def draw(
        remove: Panel,
        include: Panel,
        project: Panel,
        history: Panel,
        *,
        update: int,
        damping: float,
        problem: Clutter,
    ) -> str:
        states, n = runs(problem, damping), (update - 1) % len(problem.y)
        before, after = states[update - 1], states[update]
        skipped = after.skipped > before.skipped
        cavity = np.zeros_like(GRID) if skipped else density(before.cavities[n])
        factor = np.exp(problem.log_factors(GRID)[n])
        z = 1.0 if skipped else np.exp(problem.tilt(before.cavities[n], n).log_z)
        old, new, tilted = density(before.q), density(after.q), cavity * factor / z
        top = max(curve.max() for curve in (old, new, cavity, tilted))

        remove.line(GRID, old / top, "mean", width=1.3)
        fill(remove, GRID, cavity / top, "hidden", "cavity")
        include.line(GRID, cavity / top, "hidden", width=1.3)
        include.line(GRID, 0.6 * factor / factor.max(), "rival", width=1.3, label="factor")
        fill(include, GRID, tilted / top, "inducing", "tilted")
        project.line(GRID, tilted / top, "inducing", width=1.3)
        fill(project, GRID, new / top, "mean", "q")
        for panel in (remove, include, project):
            panel.points(problem.y, -0.04, "guide", size=14)
            panel.points(problem.y[n], -0.04, "rival", size=30)
        draw_history(history, np.array([state.q for state in states]))
        exact = GRID @ exact_posterior(problem, GRID) * (GRID[1] - GRID[0])
        history.hline(exact, "truth", dashed=True, label="exact mean")
        history.vline(update, "rival", width=1.5)
        return _report(after, n, skipped)

    return Explorer(
        draw,
        density_frame("1 · Remove the site", x=""),
        density_frame("2 · Include the factor", x=""),
        density_frame("3 · Project", x=""),
        Axes("", "update", r"$\theta$", (0, UPDATES), (-14, 14)),
        height=4.0,
        mosaic="ABC;DDD",
        heights=(2, 1),
        update=Slider("update", 1, UPDATES, 4),
        damping=Slider("damping", 0.0, 0.8, 0.0, step=0.1),
        problem=Choice("readings", {"one crowd": ONE_CROWD, "two crowds": TWO_CROWDS}),
    )


def _report(state: EP, n: int, skipped: bool) -> str:
    mean, variance = moments(state.q)
    outcome = (
        "the cavity's variance is negative, so the update is skipped"
        if skipped
        else f"its site now has precision {state.sites[n, 0]:z.2f}"
    )
    return (
        f"Reading {n + 1} is {state.problem.y[n]:.1f}, and {outcome}. "
        f"q has mean {mean:.2f} and standard deviation {np.sqrt(variance):.2f}."
    )


def evidence_surface(problem: Clutter, total: Array, difference: Array) -> Array:
    """log Z_EP for two sites of precision 1, whose shifts have this sum and difference."""
    total, difference = np.broadcast_arrays(total, difference)
    q = problem.prior + np.stack([2 + 0 * total, total], -1)
    value = -log_normaliser(q) - log_normaliser(problem.prior)
    for n, sign in enumerate((-1, 1)):
        cavity = q - np.stack([1 + 0 * total, (total + sign * difference) / 2], -1)
        value = value + problem.tilt(cavity, n).log_z + log_normaliser(cavity)
    return value


def saddle() -> Explorer:
    totals, differences = np.linspace(-6, 6, 61), np.linspace(-2, 6, 41)

    def draw(surface: Panel, across: Panel, up: Panel, *, gap: float) -> str:
        problem = Clutter([-gap / 2, gap / 2], share=0)
        exact = exact_log_evidence(problem)
        excess = evidence_surface(problem, totals, differences[:, None]) - exact
        surface.contours(totals, differences, excess, [0.25, 0.5, 1, 2, 3], "mean", label="higher")
        surface.contours(
            totals, differences, excess, [-3, -2, -1, -0.5, -0.25], "rival", label="lower"
        )
        surface.hline(0, "hidden", width=2, label="equal sites")
        surface.points(0, gap, "data", size=50, label="EP's answer")
        for panel in (across, up):
            panel.hline(0)
        tied = evidence_surface(problem, totals, np.zeros(1)) - exact
        across.line(totals, tied, "hidden")
        across.line(totals, evidence_surface(problem, totals, np.array(gap)) - exact, "data")
        across.points(0, 0, size=50)
        up.line(differences, excess[:, len(totals) // 2], "data", label="a cut through it")
        up.points(0, tied.max(), "hidden", size=50)
        up.points(gap, 0, size=50)
        return (
            "Heights are measured from the exact log evidence: blue is above it, and orange "
            f"below. The best equal sites score {tied.max():z.2f} too high."
        )

    total, difference = r"$\eta_1 + \eta_2$", r"$\eta_2 - \eta_1$"
    return Explorer(
        draw,
        Axes(r"A map of $\log Z_{EP}$", total, difference, (-6, 6), (-2, 6)),
        Axes("Moving q: a maximum", total, "", (-6, 6), (-3, 3)),
        Axes("Sharing it out: a minimum", difference, "", (-2, 6), (-3, 3)),
        height=3.3,
        gap=Slider("distance between the readings", 0.0, 4.0, 3.0),
    )


def tied_against_untied() -> Explorer:
    theta, sizes = np.linspace(-0.5, 4.0, 400), np.geomspace(10, 1e6, 30)
    readings = Clutter.simulate(ROWS[-1], random_state=0).y

    @cache
    def solved(rows: int) -> tuple[Answers, Array]:
        problem = Clutter(readings[:rows])
        return Answers.to(problem), exact_posterior(problem, theta)

    for rows in ROWS:
        solved(rows)

    def draw(answer: Panel, memory: Panel, *, rows: int, inducing: int) -> str:
        answers, exact = solved(rows)
        untied, stochastic, peak = (density(q, theta) for q in answers)
        top = max(exact.max(), untied.max(), stochastic.max())
        fill(answer, theta, peak / top, "hidden", "tied, by the energy")
        answer.line(theta, stochastic / top, "rival", label="tied, by stochastic EP")
        answer.line(theta, untied / top, "mean", label="untied EP")
        answer.line(theta, exact / top, "data", width=1.2, dashed=True, label="exact")
        site = 8 * (inducing**2 + inducing) / 1e6  # megabytes, in double precision
        memory.line(sizes, site * sizes, "mean")
        memory.line(sizes, site + 0 * sizes, "hidden")
        memory.points(rows, [site * rows, site], ["mean", "hidden"], size=40)
        spreads = [f"{np.sqrt(moments(q)[1]):.3f}" for q in answers]
        return (
            "Standard deviations: untied {}, stochastic EP {}, energy {}. ".format(*spreads)
            + f"A million untied sites would take {site * 1e3:,.0f} GB."
        )

    def plain_numbers(ax: MatplotlibAxes) -> None:
        ax.set_xticks([10, 1e3, 1e5], ["10", "1,000", "100,000"])
        ax.set_yticks([1e-3, 1, 1e3, 1e6], ["1 kB", "1 MB", "1 GB", "1 TB"])

    return Explorer(
        draw,
        density_frame("The answer", (-0.5, 4.0)),
        Axes(
            "The memory, for one GP",
            "rows $N$",
            xlim=(7, 1e6),
            ylim=(3e-4, 1e6),
            logx=True,
            logy=True,
            setup=plain_numbers,
        ),
        widths=(3, 2),
        rows=Choice("rows N", ROWS, 40, slider=True),
        inducing=Slider("inducing points M", 10, 200, 100, step=10),
    )
