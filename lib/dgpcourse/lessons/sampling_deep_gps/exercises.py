from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from dgpcourse.classroom import (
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
from dgpcourse.lessons.sampling_deep_gps.figures import HEIGHT, SPAN, inspect_prior
from dgpcourse.lessons.sampling_deep_gps.sampler_check import Recipe, Sampler, verify_sampler
from dgpcourse.lessons.sampling_deep_gps.simulation import (
    LOG_ABS_NORMAL,
    excess_kurtosis,
    output_pairs,
    slopes,
)
from dgplab import DeepPrior
from dgplab.arrays import Array

PLAIN, CONNECTED = Recipe(lambda h, x: [h]), Recipe(lambda h, x: [h, x])
ONLY_X = Recipe(lambda h, x: [x])


def sampling_slips(right: Recipe) -> dict[str, Recipe]:
    return {
        "Every layer builds its kernel matrix from `x` alone, so the layers are independent GPs. "
        "Each must see the previous layer's output.": ONLY_X,
        "You multiplied the noise by $K$. That gives covariance $KK^\\top$; the Cholesky factor "
        "$L$ gives $LL^\\top = K$.": replace(right, factor=lambda K: K),
        "Your factor is upper triangular, as SciPy's is by default. Use the lower one, as in "
        "`np.linalg.cholesky(K) @ epsilon`.": replace(
            right, factor=lambda K: np.linalg.cholesky(K).swapaxes(1, 2)
        ),
        "All the layers share one $\\epsilon$. They are independent functions, so draw new noise "
        "inside the loop.": replace(right, fresh_noise=False),
    }


def sampler_picture(sampler: Sampler, depth: int) -> Explorer:
    x = np.linspace(*SPAN, 160)

    def draw(first: Panel, last: Panel, *, depth: int, lengthscale: float, seed: int) -> None:
        layers = sampler(x, depth, lengthscale, np.random.default_rng(seed))
        first.line(x, layers[0], "hidden")
        last.line(x, layers[-1])

    return Explorer(
        draw,
        Axes("Your first layer", "$x$", "$h_1$", SPAN, HEIGHT),
        Axes("Your last layer", "$x$", "$h_J$", SPAN, HEIGHT),
        height=2.8,
        depth=Slider("layers J", 1, 10, depth),
        lengthscale=Slider("lengthscale ℓ", 0.4, 3.0, 1.0, log=True),
        seed=Button("New draw"),
    )


def gap_kurtosis(y: Array, y_other: Array) -> float:
    return excess_kurtosis(y - y_other)


def kurtosis_cases() -> list[tuple[Array, Array]]:
    y, other = output_pairs(1.0, 3, count=500)
    return [(np.array([0.0, 1, 0, 5]), np.array([0.0, 0, 1, 1])), (y, other), (3 * y + 2, other)]


def kurtosis_picture(statistic: Callable[[Array, Array], float]) -> Explorer:
    depths = range(1, 5)

    def draw(panel: Panel, *, width: int) -> None:
        values = [statistic(*output_pairs(1.0, depth, width, count=20_000)) for depth in depths]
        panel.bars(depths, values, width=0.6)
        for depth, value in zip(depths, values, strict=True):
            panel.text(depth, max(value, 0) + 0.4, f"{value:.1f}", ha="center")

    frame = Axes(
        "Your statistic, for inputs one lengthscale apart",
        "layers $J$",
        "excess kurtosis",
        (0.4, 4.6),
        (0, 20),
    )
    return Explorer(draw, frame, height=2.8, width=Slider("hidden width W", 1, 20))


def log_slopes(epsilon: Array, lengthscale: float) -> Array:
    return np.cumsum(np.log(np.abs(epsilon / lengthscale)), axis=1)


def slope_cases() -> list[tuple[Array, float]]:
    rng = np.random.default_rng(0)
    small = np.array([[1.0, -2.0, 0.5], [0.1, 3.0, -1.0]])
    return [(small, 2.0), (rng.standard_normal((5, 5)), 0.4), (rng.standard_normal((3, 900)), 3.0)]


def slope_picture(answer: Callable[[Array, float], Array]) -> Explorer:
    epsilon, depths = np.random.default_rng(0).standard_normal((40, 40)), np.arange(1, 41)

    def draw(panel: Panel, *, lengthscale: float) -> None:
        panel.hline(0)
        panel.line(depths, answer(epsilon, lengthscale), width=1, alpha=0.4, label="your draws")
        predicted = depths * (LOG_ABS_NORMAL - np.log(lengthscale))
        panel.line(depths, predicted, "data", dashed=True, label="predicted mean")

    frame = Axes("A random walk with a drift", "layers $J$", r"$\log|dy/dx|$", (1, 40), (-60, 40))
    return Explorer(
        draw, frame, height=3, lengthscale=Slider("lengthscale ℓ", 0.25, 2.0, 1.0, log=True)
    )


def verify_mended(make_prior: Callable[[], DeepPrior]) -> None:
    prior = make_prior()
    if not isinstance(prior, DeepPrior):
        raise Wrong("Return a `dgplab.DeepPrior`.")
    if (prior.layers, prior.width, prior.kernel) != (12, 1, "squared_exponential"):
        raise Wrong("Keep all 12 layers, a width of 1 and the squared-exponential kernel.")
    low, median, high = np.quantile(np.abs(slopes(prior, 20_000)[-1]), [0.05, 0.5, 0.95])
    found = f"The median slope is {median:.2g}, and 90% of slopes lie from {low:.2g} to {high:.2g}."
    if prior.mean == "identity" and not prior.connected and high / low > 1000:
        raise Mistake(
            f"{found} The identity mean helps only when each layer is a gentle nudge. Make "
            "$s/\\ell$ smaller."
        )
    if not 0.1 <= median <= 10:
        raise Wrong(f"{found} The median should lie between 0.1 and 10.")
    if high / low > 1000:
        raise Mistake(
            f"{found} The median is fine, but the spread is a factor of {high / low:,.0f}, and "
            "should be under 1,000. Draws will still be plateaus and cliffs."
        )


EXERCISES = {
    "sample_deep": Exercise(
        partial(verify_sampler, right=PLAIN, mistakes=sampling_slips(PLAIN)),
        hints=[
            "Start with `h = x`. Each pass of a loop replaces `h` by a GP draw at inputs `h`.",
            "One layer is `np.linalg.cholesky(K) @ rng.standard_normal(len(x))`, where `K` is "
            "`kernel(h, lengthscale)` plus the jitter.",
            "Append each new `h` to a list, and return `np.array` of that list.",
        ],
        takeaway="That is the whole generative model. The picture below runs your code.",
        picture=partial(sampler_picture, depth=3),
    ),
    "gap_kurtosis": Exercise(
        matches(
            gap_kurtosis,
            kurtosis_cases,
            {
                "That is the kurtosis. Subtract 3, a Gaussian's value, to get the *excess*.": (
                    lambda y, other: gap_kurtosis(y, other) + 3
                ),
                "That is the statistic of `y` alone, which is Gaussian at any depth. Use the "
                "difference.": lambda y, other: excess_kurtosis(y),
                "Subtract the mean of the differences before you take their powers.": (
                    lambda y, other: np.mean((y - other) ** 4) / np.mean((y - other) ** 2) ** 2 - 3
                ),
                "The denominator is the variance *squared*, so that the units cancel.": (
                    lambda y, other: (gap_kurtosis(y, other) + 3) * np.var(y - other) - 3
                ),
            },
        ),
        hints=[
            "Form `d = y - y_other`, and subtract its mean.",
            "The two averages are `np.mean(d**4)` and `np.mean(d**2)`.",
        ],
        takeaway="Depth drives the statistic up, and width brings it back towards zero.",
        picture=kurtosis_picture,
    ),
    "log_slopes": Exercise(
        matches(
            log_slopes,
            slope_cases,
            {
                "Your formula is right, but after several hundred layers the product underflows "
                "to zero. Take the logarithms first, and add them.": lambda e, scale: np.log(
                    np.abs(np.cumprod(e / scale, axis=1))
                ),
                "Slopes can be negative. Take the absolute value before the logarithm.": (
                    lambda e, scale: np.cumsum(np.log(e / scale), axis=1)
                ),
                "You accumulated over draws. The layers run along `axis=1`.": (
                    lambda e, scale: log_slopes(e.T, scale).T
                ),
                "$1/\\ell^2$ is the slope's variance. Use its standard deviation.": (
                    lambda e, scale: log_slopes(e, scale**2)
                ),
            },
        ),
        hints=[
            "The logarithm of a product is the sum of the logarithms.",
            "`np.cumsum(..., axis=1)` gives the running sum over layers.",
        ],
        takeaway="Find the lengthscale with no drift. Even there, the walks spread without limit.",
        picture=slope_picture,
    ),
    "sample_connected": Exercise(
        partial(
            verify_sampler,
            right=CONNECTED,
            mistakes={
                "The later layers never see `x`: this is still the plain deep GP.": PLAIN,
                "You added `x` to `h`, which leaves one input, so ties still form. Treat them as "
                "two inputs, and add their *squared distances*.": Recipe(lambda h, x: [h + x]),
                "Your first layer counts `x` twice, once as `x` and once as `h`, which shortens "
                "its lengthscale. It should use `kernel(x, lengthscale)` alone.": replace(
                    CONNECTED, plain_first_layer=False
                ),
                **sampling_slips(CONNECTED),
            },
        ),
        hints=[
            "The exponential of a sum is a product, so the new kernel matrix is an elementwise "
            "product of two that you can already make.",
            "Layer 1 uses `kernel(x, lengthscale)`. Later ones use "
            "`kernel(h, lengthscale) * kernel(x, lengthscale)`. Add the jitter last.",
        ],
        takeaway="Set both this picture and the one in exercise 1 to ten layers, and compare.",
        picture=partial(sampler_picture, depth=10),
    ),
    "mended_prior": Exercise(
        verify_mended,
        hints=[
            "The lengthscale moves the median, but leaves the spread as it is. You need one of "
            "the two remedies.",
            '`connected=True` gives every layer a fresh slope. `mean="identity"` works too, if '
            "$s/\\ell$ is small enough for each layer to be a gentle nudge.",
        ],
        takeaway="Twelve layers, and still a function that you could believe in.",
        picture=lambda make_prior: inspect_prior(make_prior()),
    ),
}
