from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

import dgplab
from dgpcourse.classroom import Axes, Exercise, Explorer, Mistake, Panel, Slider, Wrong, matches
from dgpcourse.lessons.multifidelity_networks import studies
from dgpcourse.lessons.multifidelity_networks.figures import SPAN, draw_runs, draw_truth
from dgpcourse.lessons.multifidelity_networks.studies import GRID, relative_error, table, truth
from dgplab.arrays import Array
from dgplab.data.soil import LENGTH, TRUE_SOIL, Soil
from dgplab.neural.network import Network

Layers = list[Array]
GOOD_ENOUGH = 0.1  # the relative error that the mended network must beat


def run(layers: Layers, X: Array) -> Array:
    sizes = (*(len(W) - 1 for W in layers), 1)
    return Network(sizes, np.concatenate([W.ravel() for W in layers]))(X)


def random_layers(inputs: int, units: int, rng: np.random.Generator) -> Layers:
    return [
        rng.normal(0, 1.5, (inputs + 1, units)).round(1),
        rng.normal(size=(units + 1, 1)).round(1),
    ]


def forward(x: Array, low: Layers, affine: Array, nonlinear: Layers) -> tuple[Array, Array]:
    f_low = run(low, x[:, None])
    return f_low, np.c_[f_low, x, np.ones(len(x))] @ affine + run(nonlinear, np.c_[x, f_low])


def forward_cases() -> list[tuple[Any, ...]]:
    rng = np.random.default_rng(0)
    return [
        (x, random_layers(1, 2, rng), rng.normal(size=3).round(1), random_layers(2, 3, rng))
        for x in (np.array([0.0, 0.5, 1.0]), rng.random(7))
    ]


def swapped_inputs(x: Array, low: Layers, affine: Array, nonlinear: Layers) -> tuple[Array, Array]:
    return forward(x, low, affine, [nonlinear[0][[1, 0, 2]], nonlinear[1]])


def forward_picture(answer: Callable[..., tuple[Array, Array]]) -> Explorer:
    data = table("linear")
    x, y, level = data
    centres = np.linspace(-0.1, 1.1, 16)
    first = np.array([np.full(16, 6.0), -6 * centres])
    features = np.c_[np.tanh(np.c_[x, np.ones(len(x))] @ first), np.ones(len(x))][level == 0]
    low = [first, np.linalg.lstsq(features, y[level == 0], rcond=None)[0][:, None]]
    silent = [np.zeros((3, 1)), np.zeros((2, 1))]

    def draw(panel: Panel, *, rho: float, a: float, b: float) -> str:
        f_low, f_high = answer(GRID, low, np.array([rho, a, b]), silent)
        panel.line(GRID, f_low, "low")
        panel.line(GRID, f_high, label="your high level")
        draw_runs(panel, data)
        return f"The relative error is {relative_error(f_high, truth('linear')):.0%}."

    return Explorer(
        draw,
        Axes("A trained low network, and no nonlinear branch", "$x$", "$y$", SPAN, (-20, 25)),
        height=3.0,
        rho=Slider("ρ", -3.0, 3.0, 1.0, step=0.1),
        a=Slider("a", -30.0, 30.0, 0.0, step=1.0),
        b=Slider("b", -30.0, 30.0, 10.0, step=1.0),
    )


def loss(low_errors: Array, high_errors: Array, nonlinear: Layers, penalty: float) -> float:
    size = sum(np.sum(W**2) for W in nonlinear)
    return np.mean(low_errors**2) + np.mean(high_errors**2) + penalty * size


def loss_cases() -> list[tuple[Any, ...]]:
    rng = np.random.default_rng(1)
    return [
        (np.array([1.0, -1, 2]), np.array([3.0]), random_layers(2, 1, rng), 0.1),
        (rng.normal(size=20), rng.normal(size=4), random_layers(2, 5, rng), 0.01),
    ]


def loss_picture(answer: Callable[..., float]) -> Explorer:
    x, y, level = table("linear")
    x, y = x[level == 1], y[level == 1]
    f_low, shares = studies.PAIRS["linear"].levels[0](x), np.linspace(-1, 1, 81)
    first = np.array([[0.0], [0.1], [0.0]])

    def draw(panel: Panel, *, penalty: float) -> None:
        losses = []
        for weight in 10 * shares:  # the affine branch is refitted around the nonlinear one
            nonlinear = [first, np.array([[weight], [0.0]])]
            rest, A = y - run(nonlinear, np.c_[x, f_low]), np.c_[f_low, x, np.ones(len(x))]
            errors = A @ np.linalg.lstsq(A, rest, rcond=None)[0] - rest
            losses.append(answer(np.zeros(21), errors, nonlinear, penalty))
        panel.line(10 * shares, losses)

    frame = Axes(
        "Your loss on Forrester's pair, with the affine branch at its best",
        "the nonlinear branch's last weight",
        "loss",
        (-10, 10),
        (-0.03, 1),
    )
    return Explorer(draw, frame, height=2.8, penalty=Slider("penalty λ", 1e-5, 0.1, 0.01, log=True))


def residual(h: Array, width: float, conductivity: Callable[[Array], Array], flux: float) -> Array:
    return -conductivity((h[:-1] + h[1:]) / 2) * np.diff(h) / width / flux - 1


def residual_cases() -> list[tuple[Any, ...]]:
    x = np.linspace(0, LENGTH, 9)
    return [
        (np.array([-3.0, -5, -10]), 100.0, TRUE_SOIL.conductivity, 0.01),
        (TRUE_SOIL.head(x), x[1], Soil(0.05, 0.3).conductivity, TRUE_SOIL.flux()),
    ]


def residual_picture(answer: Callable[..., Array]) -> Explorer:
    edges, width = np.linspace(0, LENGTH, 41, retstep=True)
    h, flux = TRUE_SOIL.head(edges), TRUE_SOIL.flux()

    def draw(panel: Panel, *, alpha: float, m: float) -> str:
        r = answer(h, width, Soil(alpha, m).conductivity, flux)
        panel.hline(0)
        panel.bars(edges[:-1] + width / 2, r, width=0.8 * float(width))
        return f"The root mean square is {np.sqrt(np.mean(r**2)):.4f}."

    return Explorer(
        draw,
        Axes("Your residual, for the true heads", "$x$ (cm)", "residual", (0, LENGTH), (-1, 1)),
        height=2.8,
        alpha=Slider("α", 0.01, 0.08, 0.02, step=0.001),
        m=Slider("m", 0.2, 0.6, 0.31, step=0.005),
    )


def inspect_network(model: dgplab.CompositeNetwork) -> Explorer:
    """A fitted composite network's two levels and its branches, on the nonlinear pair."""
    data = table("nonlinear")

    def draw(low: Panel, parts: Panel, high: Panel) -> None:
        x, y, level = data
        low.line(GRID, model.predict(GRID, level=0), "low")
        low.points(x[level == 0], y[level == 0], "low")
        affine, nonlinear = model.branches(GRID)
        parts.line(GRID, affine, "rival", label="affine")
        parts.line(GRID, nonlinear, "hidden", label="nonlinear")
        high.line(GRID, affine + nonlinear)
        draw_truth(high, truth("nonlinear"))
        high.points(x[level == 1], y[level == 1], "high", size=30, marker="s")

    titles = ("Low level", "The two branches", "High level")
    return Explorer(draw, *(Axes(title, "$x$", xlim=SPAN) for title in titles), height=2.9)


@cache
def _fitted(settings: tuple[tuple[str, Any], ...]) -> dgplab.CompositeNetwork:
    return dgplab.CompositeNetwork(**dict(settings)).fit(*table("nonlinear"))


def fit_answer(make: Callable[[], object]) -> dgplab.CompositeNetwork:
    model = make()
    if not isinstance(model, dgplab.CompositeNetwork):
        raise Wrong("Return a `dgplab.CompositeNetwork`. The check will fit it.")
    settings = model.get_params() | {"random_state": 0, "progress": False}
    return _fitted(tuple((k, tuple(v) if isinstance(v, list) else v) for k, v in settings.items()))


def verify_mended(make: Callable[[], object]) -> None:
    model, target = fit_answer(make), truth("nonlinear")
    error = relative_error(model.predict(GRID), target)
    if error < GOOD_ENOUGH:
        return
    found = f"The relative error is {error:.0%}, and should be under {GOOD_ENOUGH:.0%}."
    if model.branches(GRID).nonlinear.std() < 0.1 * target.std():
        raise Mistake(f"{found} The nonlinear branch is still flat.")
    low = studies.PAIRS["nonlinear"].levels[0](GRID)
    if relative_error(model.predict(GRID, level=0), low) > GOOD_ENOUGH:
        raise Mistake(f"{found} The low level is badly fitted, so the link has a poor input.")
    raise Wrong(f"{found} The nonlinear branch is working, but something still holds it back.")


EXERCISES = {
    "composite_forward": Exercise(
        matches(
            forward,
            forward_cases,
            {
                "The nonlinear branch is missing. Add it to the affine one.": (
                    lambda x, low, affine, g: forward(x, low, affine, [0 * W for W in g])
                ),
                "The affine branch is missing. Add it to the nonlinear one.": (
                    lambda x, low, affine, g: forward(x, low, 0 * affine, g)
                ),
                "The nonlinear branch's columns are swapped: `x` comes first.": swapped_inputs,
                "`affine` is in the order $(\\rho, a, b)$: its first entry multiplies `f_low`.": (
                    lambda x, low, affine, g: forward(x, low, affine[[1, 0, 2]], g)
                ),
            },
        ),
        hints=[
            "`network` wants a table. `x[:, None]` has one column, and `np.c_[x, f_low]` has two.",
            "Find `f_low` first. Then unpack `rho, a, b = affine`, and add the two branches.",
        ],
        takeaway="Be the optimiser: find the three numbers that pass through all four squares.",
        picture=forward_picture,
    ),
    "composite_loss": Exercise(
        matches(
            loss,
            loss_cases,
            {
                "You summed the squared errors, so the many cheap runs outvote the few expensive "
                "ones. Take each level's mean.": lambda low, high, g, penalty: loss(
                    low * len(low) ** 0.5, high * len(high) ** 0.5, g, penalty
                ),
                "You pooled the two levels into one mean. Give each its own.": (
                    lambda low, high, g, penalty: loss(np.r_[low, high], np.zeros(1), g, penalty)
                ),
                "The shifts, in each matrix's last row, are weights too. Charge for them.": (
                    lambda low, high, g, penalty: loss(low, high, [W[:-1] for W in g], penalty)
                ),
                "The penalty is missing.": lambda low, high, g, _: loss(low, high, g, 0),
                "Square each weight before adding them up.": lambda low, high, g, penalty: loss(
                    low, high, [np.abs(W) ** 0.5 for W in g], penalty
                ),
            },
        ),
        hints=[
            "There are three terms. The first is `np.mean(low_errors**2)`.",
            "The layers have different shapes, so go through them: `sum(np.sum(W**2) for W in …)`.",
        ],
        takeaway="With a tiny penalty the valley is almost flat: four runs can hardly tell whether "
        "the nonlinear branch is wanted. The penalty decides for them.",
        picture=loss_picture,
    ),
    "mended_network": Exercise(
        verify_mended,
        hints=[
            "The spikes in the low level are a symptom, not the cause. In the middle panel, which "
            "branch is doing nothing?",
            "A branch goes flat when its weights cost more than the errors that they would remove. "
            "Lower `penalty`, by a few powers of ten.",
        ],
        takeaway="The branch was big enough all along, but could not afford its weights. So the "
        "low network, whose weights are almost free, was bent to do its job.",
        picture=lambda make: inspect_network(fit_answer(make)),
    ),
    "pde_residual": Exercise(
        matches(
            residual,
            residual_cases,
            {
                "The sign is wrong. Water flows down the slope, so the flux is $-\\kappa h'$.": (
                    lambda h, width, kappa, flux: residual(h, width, kappa, -flux)
                ),
                "Divide the difference in head by the cell's width, to make it a slope.": (
                    lambda h, _, kappa, flux: residual(h, 1, kappa, flux)
                ),
                "You took $\\kappa$ at each cell's left end. Use the mean of the two heads.": (
                    lambda h, width, kappa, flux: residual(h, width, lambda _: kappa(h[:-1]), flux)
                ),
                "You took $\\kappa$ at each cell's right end. Use the mean of the two heads.": (
                    lambda h, width, kappa, flux: residual(h, width, lambda _: kappa(h[1:]), flux)
                ),
                "That is the gap in cm/h. Divide by the flux, to make it a relative one.": (
                    lambda h, width, kappa, flux: flux * residual(h, width, kappa, flux)
                ),
            },
        ),
        hints=[
            "`h[:-1]` holds each cell's left end, and `h[1:]` its right end.",
            "The slopes are `np.diff(h) / width`, and the mean heads `(h[:-1] + h[1:]) / 2`.",
        ],
        takeaway="Flatten the bars. Many soils get the average right; only one gets the tilt too.",
        picture=residual_picture,
    ),
}
