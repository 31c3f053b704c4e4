from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from dgpcourse.classroom import (
    SERIES,
    Axes,
    Button,
    Exercise,
    Explorer,
    Mistake,
    Panel,
    Slider,
    Wrong,
    matches,
)
from dgpcourse.lessons.step_function_warping.drawing import (
    SPAN,
    draw_step,
    step_model,
)
from dgpcourse.lessons.step_function_warping.maths import (
    Fit,
    Moments,
    elbo_estimate,
    layer_functions,
    mixture_moments,
    s_curve,
    standardised,
    through_layers,
    warped_kernel,
)
from dgpcourse.lessons.step_function_warping.studies import STEP, step_score
from dgpcourse.lessons.step_function_warping.training import inspect_fit
from dgplab import DeepGP, Kernel
from dgplab.arrays import Array
from dgplab.exact.linalg import square_root

Answer = Callable[..., Any]
PASS_MARK = 2.6


def kernel_cases() -> list[tuple[Any, ...]]:
    a, b = np.random.default_rng(0).uniform(-1, 1, (2, 5))
    return [
        (np.array([-1.0, 0.0]), np.array([0.0, 0.5, 2.0]), np.tanh, 0.5),
        (a, b, partial(s_curve, steepness=4.0, centre=0.2), 1.5),
        (b, a[:2], np.square, 0.3),
    ]


def kernel_picture(kernel: Answer) -> Explorer:
    x = np.linspace(*SPAN, 120)

    def draw(matrix: Panel, prior: Panel, *, steepness: float, seed: int) -> None:
        K = np.asarray(kernel(x, x, partial(s_curve, steepness=steepness), 0.4))
        matrix.image(K, (0, 1), smooth=False)
        epsilon = np.random.default_rng(seed).standard_normal((3, len(x)))
        prior.line(x, epsilon @ square_root(K), SERIES[:3])

    return Explorer(
        draw,
        Axes("Your kernel", "$x$", "$x'$", SPAN, SPAN, equal=True),
        Axes("Three draws from its GP", "$x$", "$y$", SPAN, (-3.4, 3.4)),
        widths=(1, 2),
        height=3,
        steepness=Slider("steepness β", 0.3, 30.0, 6.0, log=True),
        seed=Button("New draws"),
    )


def layer_cases() -> list[tuple[Any, ...]]:
    rng = np.random.default_rng(0)
    layers: list[Moments] = [
        lambda h: (h + np.tanh(h), 0.1 + 0.2 * h**2),
        lambda h: (h - np.sin(2 * h), 0.3 + 0.2 * np.cos(h)),
        lambda h: (np.tanh(h), 0.5 / (1 + h**2)),
        lambda h: (h**2, 0.1 + np.abs(h)),
    ]
    return [
        (layers[:J], rng.normal(size=N).round(1), rng.normal(size=(J - 1, R, N)).round(1))
        for J, R, N in ((2, 2, 2), (3, 5, 3), (4, 3, 4))
    ]


def _altered(change: Callable[[Array, Array, Array], tuple[Array, Array]]) -> Answer:
    """A sampler whose hidden layers give `change(h, E, V)` in place of (E, V)."""

    def sample(layers: Sequence[Moments], x: Array, epsilons: Array) -> tuple[Array, Array]:
        hidden: list[Any] = [lambda h, f=layer: change(h, *f(h)) for layer in layers[:-1]]
        return through_layers([*hidden, layers[-1]], x, epsilons)

    return sample


def _draws(sampler: Answer, model: DeepGP, x: Array, R: int, seed: int = 0) -> tuple[Array, Array]:
    """E and V [R, N] in the units of y. All rows share their ε, which keeps curves smooth."""
    shared = np.random.default_rng(seed).standard_normal((R, model.layers - 1, 1)).swapaxes(0, 1)
    E, V = sampler(layer_functions(model), standardised(model, x), shared * np.ones(len(x)))
    return model.y_scaling_.restore(E), V * model.y_scaling_.scale**2


CLOSE_UP = np.linspace(-0.12, 0.12, 100)
CLOSE_FRAME = Axes("", "$x$", "$y$", (-0.12, 0.12), (-0.3, 1.3))


def sampler_picture(sampler: Answer) -> Explorer:
    model = step_model()

    def draw(panel: Panel, *, draws: int, seed: int) -> None:
        panel.title("The last layer's mean E for each of your draws, close to the jump")
        panel.line(CLOSE_UP, _draws(sampler, model, CLOSE_UP, draws, seed)[0], width=1, alpha=0.5)
        panel.points(*STEP, size=30)

    return Explorer(
        draw, CLOSE_FRAME, height=3, draws=Slider("draws R", 1, 50, 20), seed=Button("New draws")
    )


def elbo_cases() -> list[tuple[Any, ...]]:
    rng = np.random.default_rng(0)
    return [
        (
            rng.normal(size=B).round(1),
            rng.normal(size=(R, B)).round(1),
            rng.uniform(0.1, 1, (R, B)).round(1),
            noise,
            rng.uniform(1, 5, J).round(1),
            N,
        )
        for R, B, J, N, noise in ((1, 2, 2, 10, 0.5), (3, 4, 3, 50, 0.1), (5, 5, 2, 5, 2.0))
    ]


def elbo_picture(estimate: Answer) -> Explorer:
    model, rng = step_model(), np.random.default_rng(0)
    x, y = STEP
    epsilons = rng.standard_normal((model.layers - 1, 1000, len(x)))
    E, V = through_layers(layer_functions(model), standardised(model, x), epsilons)
    E, V = model.y_scaling_.restore(E), V * model.y_scaling_.scale**2
    rest = (model.noise_variance_, np.array([layer.kl() for layer in model.layers_]), len(x))
    exact = elbo_estimate(y, E, V, *rest)

    def draw(panel: Panel, *, B: int, R: int) -> str:
        rng, found = np.random.default_rng(0), []
        for _ in range(150):
            rows = rng.permutation(len(x))[:B]
            picked = rng.integers(len(E), size=(R, 1)), rows
            found.append(estimate(y[rows], E[picked], V[picked], *rest))
        panel.hline(exact, "truth", dashed=True, label="all rows, and 1,000 draws")
        panel.points(np.arange(150), found, "mean", size=14, label="your estimates")
        return (
            f"Their mean is {np.mean(found):.0f}, and their standard deviation {np.std(found):.1f}."
        )

    frame = Axes("The trained model's ELBO, 150 times over", "repeat", "", (-2, 151), (60, 145))
    return Explorer(
        draw, frame, height=3, B=Slider("batch size B", 2, 50, 10), R=Slider("draws R", 1, 20)
    )


def mixture_cases() -> list[tuple[Array, Array, float]]:
    rng = np.random.default_rng(0)
    return [
        (np.array([[0.0], [1.0]]), np.array([[0.1], [0.3]]), 0.01),
        (rng.normal(size=(4, 3)), rng.uniform(size=(4, 3)), 0.2),
    ]


def mixture_picture(moments: Answer) -> Explorer:
    model = step_model()

    def draw(whole: Panel, parts: Panel, *, draws: int) -> None:
        E, V = _draws(through_layers, model, CLOSE_UP, draws)
        mean, variance = moments(E, V, model.noise_variance_)
        sd = np.sqrt(variance)
        whole.title("Your mean ± 2 sd, close to the jump")
        draw_step(whole, Fit(CLOSE_UP, mean, mean - 2 * sd, mean + 2 * sd))
        parts.line(CLOSE_UP, sd)
        without = np.sqrt(V.mean(axis=0) + model.noise_variance_)
        parts.line(CLOSE_UP, without, "rival", label="without the variance of the means")

    spread = Axes("Your standard deviation", "$x$", "", CLOSE_FRAME.xlim, (0, 0.25))
    return Explorer(draw, CLOSE_FRAME, spread, height=3, draws=Slider("draws R", 1, 60, 40))


@lru_cache(maxsize=1)
def _trained_once(train: Answer) -> Any:
    """So that the picture shows the very model that was judged."""
    return train(*(values.copy() for values in STEP))


def verify_mended(train: Answer) -> None:
    _trained_once.cache_clear()
    model = _trained_once(train)
    if not isinstance(model, DeepGP):
        raise Wrong("Return a `dgplab.DeepGP`.")
    if not hasattr(model, "layers_"):
        raise Mistake("This model has not been trained. Return `model.fit(x, y)`.")
    if model.layers == 1:
        raise Mistake("One layer is a sparse GP, with nothing to warp its input. Keep some depth.")
    if model.width not in (None, 1):
        raise Wrong("Leave the width at 1. The fault lies elsewhere.")
    score, sd = step_score(model), np.sqrt(model.noise_variance_)
    found = f"The score is {score:.2f}, and should be over {PASS_MARK}."
    if score < PASS_MARK and sd > 0.02:
        raise Mistake(
            f"{found} The model puts the noise at {sd:.3f}, where the truth is 0.01, so it is "
            "still calling its own misfit noise. Has training gone far enough? That depends "
            "on the number of steps as well as their size."
        )
    if not score >= PASS_MARK:
        raise Wrong(f"{found} Look at the fit with `lesson.inspect_fit`.")


EXERCISES = {
    "warped_kernel": Exercise(
        matches(
            warped_kernel,
            kernel_cases,
            {
                "That is the plain kernel. Pass both sets of inputs through `warp` first.": (
                    lambda a, b, warp, scale: Kernel(scale)(a, b)
                ),
                "You warped the difference, $w(x - x')$, which is still the same everywhere along "
                "$x$. Warp each input, and then subtract.": lambda a, b, warp, scale: np.exp(
                    -0.5 * (warp(a[:, None] - b) / scale) ** 2
                ),
                "Only one of the two inputs is warped, so the kernel is not even symmetric.": (
                    lambda a, b, warp, scale: Kernel(scale)(warp(a), b)
                ),
                "The squared distance is divided by $\\ell^2$, not by $\\ell$.": (
                    lambda a, b, warp, scale: warped_kernel(a, b, warp, np.sqrt(scale))
                ),
            },
        ),
        hints=[
            "Work out `warp(a)` and `warp(b)`. From there on, it is lesson 01's kernel.",
            "`warp(a)[:, None] - warp(b)[None, :]` is the matrix of all the differences.",
        ],
        takeaway="The two dark blocks are the plateaus: within one, every pair of values agrees.",
        picture=kernel_picture,
    ),
    "through_layers": Exercise(
        matches(
            through_layers,
            layer_cases,
            {
                "You multiplied $\\epsilon$ by the variance. It needs the standard deviation, "
                "$\\sqrt V$.": _altered(lambda h, E, V: (E, V**2)),
                "You passed on each layer's mean alone, which throws its uncertainty away. Add "
                "$\\epsilon \\sqrt V$.": _altered(lambda h, E, V: (E, 0 * V)),
                "You added the layer's input to its output. `E` already includes the identity "
                "mean.": _altered(lambda h, E, V: (h + E, V)),
                "Every hidden layer uses `epsilons[0]`. They are independent, so each needs its "
                "own.": lambda layers, x, e: through_layers(layers, x, e[:1] + 0 * e),
            },
        ),
        hints=[
            "Start with `h = x`, and loop over `zip(layers[:-1], epsilons)`.",
            "In the loop, `E, V = layer(h)` and then `h = E + epsilon * np.sqrt(V)`. "
            "Broadcasting turns [N] into [R, N] for you.",
            "The last layer is not sampled: return `layers[-1](h)`.",
        ],
        takeaway="Every draw is a steep ramp across the gap. They disagree about just where it is.",
        picture=sampler_picture,
    ),
    "elbo_estimate": Exercise(
        matches(
            elbo_estimate,
            elbo_cases,
            {
                "You left out $V / 2\\sigma^2$, so the last layer's uncertainty costs nothing.": (
                    lambda y, E, V, noise, kls, N: elbo_estimate(y, E, 0 * V, noise, kls, N)
                ),
                "The batch stands in for all the rows: multiply its sum by $N / B$.": (
                    lambda y, E, V, noise, kls, N: elbo_estimate(y, E, V, noise, kls, len(y))
                ),
                "You summed over the draws. Average them.": (
                    lambda y, E, V, noise, kls, N: elbo_estimate(y, E, V, noise, kls, N * len(E))
                ),
                "The KL terms are paid once, whatever the batch. Do not scale them by $N / B$.": (
                    lambda y, E, V, noise, kls, N: elbo_estimate(
                        y, E, V, noise, kls * N / len(y), N
                    )
                ),
                "The KL terms are a cost: subtract them.": (
                    lambda y, E, V, noise, kls, N: elbo_estimate(y, E, V, noise, -kls, N)
                ),
                "You added $V$ to the noise, as in a prediction. The ELBO needs the average of "
                "the log density, which keeps $\\sigma^2$ and subtracts $V / 2\\sigma^2$.": (
                    lambda y, E, V, noise, kls, N: elbo_estimate(y, E, 0 * V, noise + V, kls, N)
                ),
            },
        ),
        hints=[
            "First make the [R, B] array of bracketed terms. `y - E` broadcasts correctly.",
            "Averaging over draws, summing over rows and multiplying by $N / B$ is the same as "
            "`N * terms.mean()`. Then subtract `np.sum(kls)`.",
        ],
        takeaway="Raise B to 50, and the scatter that is left comes from the draws. Most estimates "
        "lie a little above the line, and a rare one lies far below it.",
        picture=elbo_picture,
    ),
    "mixture_moments": Exercise(
        matches(
            mixture_moments,
            mixture_cases,
            {
                "You left out the variance of the means: the draws' disagreement.": (
                    lambda E, V, noise: (E.mean(axis=0), V.mean(axis=0) + noise)
                ),
                "You left out the mean of the variances: each draw's own uncertainty.": (
                    lambda E, V, noise: mixture_moments(E, 0 * V, noise)
                ),
                "That is the variance of $f$. A new observation has the noise as well.": (
                    lambda E, V, noise: mixture_moments(E, V, 0)
                ),
                "Divide by $R$, not $R - 1$: these $R$ Gaussians *are* the mixture.": (
                    lambda E, V, noise: mixture_moments(E, V + E.var(axis=0) / (len(E) - 1), noise)
                ),
            },
        ),
        hints=[
            "Draws run along `axis=0`. One draw's $\\mathbb E[y^2]$ is $E^2 + V + \\sigma^2$.",
            "Average that over the draws and subtract the squared mean. Three terms are left: "
            "`V.mean(axis=0)`, `E.var(axis=0)` and the noise.",
        ],
        takeaway="At the jump, most of the doubt is the draws' disagreement. One draw has none.",
        picture=mixture_picture,
    ),
    "mended_model": Exercise(
        verify_mended,
        hints=[
            "Your colleague's hidden layers are still straight, so more of them will not help. "
            "The ELBO levels off only because every run ends by lowering its learning rate.",
            "Adam moves each parameter by about `learning_rate` a step, at most. In 300 steps of "
            "0.001, how far can anything get?",
            "Remove `steps` and `learning_rate`, and let the model choose them.",
        ],
        takeaway="Nothing was wrong with the model. Check the training before you add a layer.",
        picture=lambda train: inspect_fit(_trained_once(train)),
    ),
}
