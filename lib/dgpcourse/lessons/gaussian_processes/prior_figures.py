"""What a kernel believes before it sees any data."""

import numpy as np

from dgpcourse.classroom import SERIES, Axes, Button, Choice, Explorer, Panel, Slider
from dgpcourse.lessons.gaussian_processes.examples import SPAN, X
from dgplab import Kernel
from dgplab.arrays import Array
from dgplab.exact.linalg import square_root

Z95 = 1.96
KERNELS = {
    "squared exponential": "squared_exponential",
    "Matérn 5/2": "matern52",
    "Matérn 3/2": "matern32",
    "Matérn 1/2": "matern12",
}


def draws(covariance: Array, count: int, seed: int) -> Array:
    """[count, N]. The symmetric root, unlike L, makes them morph gently as a slider moves."""
    epsilon = np.random.default_rng(seed).standard_normal((count, len(covariance)))
    return epsilon @ square_root(covariance)


def prior_draws() -> Explorer:
    def draw(
        shape: Panel,
        sample: Panel,
        *,
        lengthscale: float,
        s: float,
        sigma: float,
        family: str,
        seed: int,
    ) -> str:
        kernel = Kernel(lengthscale, s**2, family)
        shape.band(X, 0, kernel([0.0], X)[0])
        shape.line(X, kernel([0.0], X)[0])
        functions = draws(kernel(X), 3, seed)
        noise = sigma * np.random.default_rng([seed, 1]).standard_normal(len(X))
        sample.band(X, -Z95 * s, Z95 * s, alpha=0.1, label="95% of f at each input")
        sample.line(X, functions[1:], SERIES[1:3], width=1.5)
        sample.line(X, functions[0], label="a draw of f")
        sample.points(X[2::4], (functions[0] + noise)[2::4], label="observations y of that draw")
        return (
            f"Two values of f, one unit apart, have correlation {kernel([0, 1])[0, 1] / s**2:.2f}."
        )

    return Explorer(
        draw,
        Axes("The kernel", "$x - x'$", "$k(x, x')$", SPAN, (0, 2.35)),
        Axes("Three draws from the prior", "$x$", "$f(x)$", SPAN, (-4.2, 4.2)),
        widths=(1, 2.4),
        lengthscale=Slider("lengthscale ℓ", 0.1, 5.0, 0.7, log=True),
        s=Slider("signal s", 0.3, 1.5, 1.2, step=0.05),
        sigma=Slider("noise σ", 0.0, 1.0, 0.2),
        family=Choice("kernel", KERNELS),
        seed=Button("New draw"),
    )


def two_lengthscales() -> Explorer:
    grid = X[::3]
    middle = len(grid) // 2

    def draw(surface: Panel, slices: Panel, *, first: float, second: float, seed: int) -> None:
        # This kernel is a product over the columns, so a grid is mixed one axis at a time.
        epsilon = np.random.default_rng(seed).standard_normal((len(grid), len(grid)))
        f = square_root(Kernel(second)(grid)) @ epsilon @ square_root(Kernel(first)(grid))
        surface.image(f, (-3, 3), "signed")
        surface.hline(0, "data", width=1.5)
        surface.vline(0, "hidden", width=1.5)
        slices.line(grid, f[middle], "data", label="along $x_1$")
        slices.line(grid, f[:, middle], "hidden", label="along $x_2$")

    return Explorer(
        draw,
        Axes("One draw of $f(x_1, x_2)$", "$x_1$", "$x_2$", SPAN, SPAN),
        Axes("The same draw, along the two lines", "$x_1$ or $x_2$", "$f$", SPAN, (-3.4, 3.4)),
        widths=(1, 1.9),
        first=Slider("ℓ₁", 0.3, 100.0, 0.5, log=True),
        second=Slider("ℓ₂", 0.3, 100.0, 2.0, log=True),
        seed=Button("New draw"),
    )
