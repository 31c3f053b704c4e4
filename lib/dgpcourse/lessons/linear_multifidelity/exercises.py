from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import dgplab
from dgpcourse.classroom import Axes, Exercise, Explorer, Mistake, Panel, Slider, Wrong, matches
from dgpcourse.lessons.linear_multifidelity.figures import (
    FORRESTER,
    KERNELS,
    RHO,
    ROD,
    ROD_SIZES,
    X,
    heat_curve,
    label_blocks,
    toy_prediction,
    toy_runs,
)
from dgpcourse.lessons.two_fidelities import (
    UNIT,
    draw_fit,
    draw_outline,
    draw_runs,
    gaussian_outline,
    grid,
    outline,
    pair_frame,
    score,
)
from dgplab import Kernel
from dgplab.arrays import Array
from dgplab.exact.regression import Posterior
from dgplab.multifidelity.ar1 import joint_covariance

Answer = Callable[..., Any]
JITTER = 1e-8


def ar1_covariance(
    x_low: Array, x_high: Array, rho: float, k_low: Kernel, k_delta: Kernel
) -> Array:
    level = np.repeat([0, 1], [len(x_low), len(x_high)])
    return joint_covariance([k_low, k_delta], [rho], np.r_[x_low, x_high], level)


def slipped_covariance(
    x_low: Array,
    x_high: Array,
    rho: float,
    k_low: Kernel,
    k_delta: Kernel,
    *,
    between: int,
    within: int,
) -> Array:
    """With ρ raised to the given powers, which should be 1 and 2."""
    cross = rho**between * k_low(x_low, x_high)
    return np.block(
        [[k_low(x_low), cross], [cross.T, rho**within * k_low(x_high) + k_delta(x_high)]]
    )


def covariance_cases() -> list[tuple[Any, ...]]:
    rng = np.random.default_rng(0)
    return [
        (np.array([0.0, 1.0]), np.array([0.0]), 2.0, Kernel(1.0), Kernel(1.0, 0.25)),
        (rng.random(5), rng.random(3), -0.7, *KERNELS),
    ]


def covariance_picture(answer: Answer) -> Explorer:
    x = np.linspace(*UNIT, 60)
    epsilon = np.random.default_rng(0).standard_normal(2 * len(x))

    def draw(matrix: Panel, draws: Panel, *, rho: float) -> None:
        K = np.asarray(answer(x, x, rho, *KERNELS))
        matrix.image(K[::-1], (-2.5, 2.5), "signed", smooth=False)
        low, high = np.split(np.linalg.cholesky(K + 1e-6 * np.eye(len(K))) @ epsilon, 2)
        draws.line(x, low, "low", label="cheap level")
        draws.line(x, high, "high", label="expensive level")

    return Explorer(
        draw,
        Axes("Your matrix", xlim=UNIT, ylim=UNIT, equal=True, setup=label_blocks),
        Axes("One draw from it", "$x$", "$y$", UNIT, (-3, 3)),
        height=3,
        widths=(2, 3),
        rho=Slider("scale ρ", -1.5, 1.5, -1.0, step=0.1),
    )


def estimate_rho(low: Array, high: Array, C: Array) -> float:
    H = np.c_[low, np.ones(len(low))]
    weighted = np.linalg.solve(C, H).T
    return float(np.linalg.solve(weighted @ H, weighted @ high)[0])


def forrester_case(count: int, lengthscale: float) -> tuple[Array, Array, Array]:
    x = np.linspace(0.05, 0.95, count)
    low, high = (level(x) for level in FORRESTER.levels)
    return low, high, Kernel(lengthscale)(x) + 1e-6 * np.eye(count)


def rho_picture(answer: Answer) -> Explorer:
    lengthscales = np.geomspace(0.02, 1.0, 40)

    def draw(panel: Panel, *, count: int) -> None:
        panel.hline(2, "truth", dashed=True, label="the true ρ")
        estimates = [answer(*forrester_case(count, scale)) for scale in lengthscales]
        panel.line(lengthscales, estimates, label="your estimate")

    frame = Axes(
        "Forrester's pair", "δ's lengthscale", r"$\hat\rho$", (0.02, 1), (0, 2.6), logx=True
    )
    return Explorer(draw, frame, height=2.9, count=Slider("expensive runs", 4, 10, 6))


def recursive(
    x_high: Array,
    y_high: Array,
    x_new: Array,
    rho: float,
    low: Answer,
    k_delta: Kernel,
    *,
    removed: float = 1.0,
    power: int = 2,
    inherited: float = 1.0,
) -> tuple[Array, Array]:
    """The keywords make the usual slips."""
    delta = Posterior(k_delta, x_high, y_high - removed * rho * low(x_high)[0], JITTER)
    (mean, variance), (shift, doubt) = low(x_new), delta.moments(x_new)
    return rho * mean + shift, inherited * rho**power * variance + doubt


def toy_case(shift: float, rho: float = RHO) -> tuple[tuple[Array, Array, Array], tuple[Any, ...]]:
    """Runs whose expensive inputs lie `shift` from cheap ones, and `recursive`'s arguments."""
    x_low = np.linspace(*UNIT, 6)
    x, y, _ = runs = toy_runs(x_low, x_low[[0, 2, 4]] + shift)
    low = Posterior(KERNELS[0], x_low, y[:6], JITTER)
    return runs, (x[6:], y[6:], X, rho, lambda at: low.moments(at), KERNELS[1])


def recursive_picture(answer: Answer) -> Explorer:
    def draw(panel: Panel, *, shift: float) -> None:
        runs, arguments = toy_case(shift)
        draw_outline(panel, X, gaussian_outline(*answer(*arguments)), label="your recursion")
        exact = gaussian_outline(*toy_prediction(runs))
        panel.line(X, exact, "rival", width=1.2, dashed=True, label="the joint model")
        draw_runs(panel, *runs)

    frame = Axes("One level at a time, against both at once", "$x$", "$y$", UNIT, (-3.2, 3.2))
    return Explorer(
        draw, frame, height=3.1, shift=Slider("shift the expensive runs", 0.0, 0.2, 0.0)
    )


def leave_one_out(K: Array, y: Array) -> Array:
    inverse = np.linalg.inv(K)
    return inverse @ y / np.sqrt(inverse.diagonal())


def left_out_case(rho: float) -> tuple[Array, Array]:
    x, y, _ = toy_runs(np.linspace(*UNIT, 10), np.linspace(0.04, 0.96, 5))
    return ar1_covariance(x[:10], x[10:], rho, *KERNELS) + 1e-4 * np.eye(len(x)), y


def left_out_picture(answer: Answer) -> Explorer:
    x = np.linspace(0.04, 0.96, 5)

    def draw(panel: Panel, *, rho: float) -> str:
        z = np.asarray(answer(*left_out_case(rho)))[-len(x) :]
        panel.band(UNIT, -2, 2, label="where 95% should fall")
        panel.hline(0)
        panel.points(x, np.clip(z, -11, 11), "high", size=60, label="expensive runs")
        return f"The largest surprise is {np.abs(z).max():.1f} standard deviations."

    frame = Axes("Each expensive run, left out in turn", "$x$", "your $z$", UNIT, (-12, 12))
    return Explorer(draw, frame, height=2.9, rho=Slider("assumed ρ", 0.9, 1.5, 1.1, step=0.02))


def rod_runs(seed: int = 0) -> tuple[Array, Array, Array]:
    """Heater positions [65, 1], stored heat [65], and the cells [65] of each run's mesh."""
    inputs, y, level = ROD.design(seed, ROD_SIZES)
    return inputs, y, np.where(level, 80, 10)


def inspect_fit(fit: Answer) -> Explorer:
    """What `fit(X, y, cells)` predicts for the rod, on two designs."""

    def draw(*panels: Panel) -> None:
        for seed, panel in enumerate(panels):
            curves = outline(fit(*rod_runs(seed)).predict_dist(grid(ROD)))
            panel.title(f"Design {seed + 1}: {draw_fit(panel, grid(ROD), curves, heat_curve(80))}")
            draw_runs(panel, *ROD.design(seed, ROD_SIZES))

    return Explorer(draw, *[pair_frame("heat")] * 2, height=3)


def verify_mended(fit: Answer) -> None:
    models = [fit(*rod_runs(seed)) for seed in range(5)]
    if not all(isinstance(model, dgplab.AR1) and hasattr(model, "levels_") for model in models):
        raise Wrong("Return a `dgplab.AR1` that has been fitted.")
    dists = [model.predict_dist(grid(ROD)) for model in models]
    coarse, fine = (np.array([score(d, heat_curve(cells)) for d in dists]) for cells in (10, 80))
    if np.median(coarse[:, 0]) < np.median(fine[:, 0]):
        raise Mistake("Your model predicts the *coarse* mesh. Level 0 must be the cheapest.")
    found = f"Over five designs, the 95% band covers {fine[:, 1].mean():.0%} of the truth."
    if not models[0].average:
        raise Mistake(f"The levels are right, but the band rests on one best guess. {found}")
    if fine[:, 1].mean() < 0.8 or np.median(fine[:, 0]) > 0.25:
        raise Wrong(f"{found} The error is {np.median(fine[:, 0]):.2f}. Use all of the runs.")


EXERCISES = {
    "ar1_covariance": Exercise(
        matches(
            ar1_covariance,
            covariance_cases,
            {
                "In the expensive block, $\\rho$ multiplies *both* values, so it is squared.": (
                    partial(slipped_covariance, between=1, within=1)
                ),
                "Between the levels only one value carries $\\rho$, so it is not squared.": (
                    partial(slipped_covariance, between=2, within=2)
                ),
                "The blocks between the levels need a factor of $\\rho$.": (
                    partial(slipped_covariance, between=0, within=2)
                ),
                "The expensive block has lost $k_\\delta$.": (
                    lambda low, high, rho, k, _: ar1_covariance(low, high, rho, k, Kernel(1.0, 0.0))
                ),
            },
        ),
        hints=[
            "Put $\\rho f_\\text{low} + \\delta$ in place of $f_\\text{high}$, and expand. "
            "Any covariance of $\\delta$ with $f_\\text{low}$ is zero.",
            "The top right block is `rho * k_low(x_low, x_high)`, and the bottom left is its "
            "transpose. `np.block([[A, B], [B.T, D]])` joins the four.",
        ],
        takeaway="With this matrix, everything in lesson 01 works for two levels.",
        picture=covariance_picture,
    ),
    "estimate_rho": Exercise(
        matches(
            estimate_rho,
            lambda: [forrester_case(4, 0.3), forrester_case(7, 0.2)],
            {
                "That is ordinary least squares, which takes the leftovers to be independent. "
                "Weight by $C^{-1}$.": lambda low, high, C: estimate_rho(low, high, np.eye(len(C))),
                "You weighted by $C$. The weights are its *inverse*.": (
                    lambda low, high, C: estimate_rho(low, high, np.linalg.inv(C))
                ),
                "$H$ needs its column of ones, or an offset between the levels is blamed on "
                "$\\rho$.": lambda low, high, C: (
                    low @ np.linalg.solve(C, high) / (low @ np.linalg.solve(C, low))
                ),
            },
        ),
        hints=[
            "Build `H = np.column_stack([low, np.ones(len(low))])`. Setting the gradient to zero "
            "gives $H^\\top C^{-1} H\\, b = H^\\top C^{-1} y$.",
            "With `W = np.linalg.solve(C, H).T`, solve `(W @ H) b = W @ high`, and return `b[0]`.",
        ],
        takeaway="A short lengthscale gives ordinary least squares, which mistakes δ's slope for "
        "part of ρ. Knowing that δ is smooth separates the two.",
        picture=rho_picture,
    ),
    "recursive": Exercise(
        matches(
            recursive,
            lambda: [toy_case(0.0, 2.0)[1], toy_case(0.2, -0.6)[1]],
            {
                "Scaling a variable by $\\rho$ scales its variance by $\\rho^2$.": (
                    partial(recursive, power=1)
                ),
                "Your variance is δ's alone. Add what the cheap level leaves uncertain.": (
                    partial(recursive, inherited=0.0)
                ),
                "You fitted δ to `y_high` itself. Subtract $\\rho$ times the cheap level first.": (
                    partial(recursive, removed=0.0)
                ),
            },
            tolerance=1e-4,
        ),
        hints=[
            "δ's data are `y_high - rho * low(x_high)[0]`. Predict δ at `x_new` as in lesson 01.",
            "With `gain = np.linalg.solve(C, k_delta(x_high, x_new)).T`, δ's mean is `gain @ "
            "leftover`, and its covariance is `k_delta(x_new, x_new) - gain @ k_delta(x_high, "
            "x_new)`. Keep the diagonal.",
        ],
        takeaway="The two agree while the design is nested. Shift the expensive runs off the cheap "
        "ones, and they part.",
        picture=recursive_picture,
    ),
    "leave_one_out": Exercise(
        matches(
            leave_one_out,
            lambda: [(np.array([[2.0, 1], [1, 3]]), np.array([1.0, -2])), left_out_case(0.9)],
            {
                "You divided by the variance. Divide by the standard deviation.": (
                    lambda K, y: np.linalg.solve(K, y)
                ),
                "Those are the raw misses. Divide each by its standard deviation.": (
                    lambda K, y: np.linalg.solve(K, y) / np.linalg.inv(K).diagonal()
                ),
                "The sign is reversed: take the observation minus the prediction.": (
                    lambda K, y: -leave_one_out(K, y)
                ),
            },
        ),
        hints=[
            "For row `i`, let `rest = np.arange(len(y)) != i`. The other rows' matrix is "
            "`K[rest][:, rest]`, and their covariance with row `i` is `K[rest, i]`.",
            "With `w = np.linalg.solve(K[rest][:, rest], K[rest, i])`, the mean is `w @ y[rest]` "
            "and the variance is `K[i, i] - w @ K[rest, i]`.",
        ],
        takeaway="Find the values of ρ that pass the check. These runs were made with 1.2.",
        picture=left_out_picture,
    ),
    "mended_fit": Exercise(
        verify_mended,
        hints=[
            "Which runs does the blue curve follow? A model predicts its *highest* level.",
            "Once the levels are right, look at the band. Section 5 of the lesson says what "
            "`average=False` does to it.",
        ],
        takeaway="Neither fault raised an error. Always draw a fit over its data.",
        picture=inspect_fit,
    ),
}
