"""Two-level problems made from a seed, so that nobody can have tuned a model on them."""

from collections.abc import Callable

import numpy as np

from dgplab.arrays import Array
from dgplab.data.problem import Problem

Function = Callable[[Array], Array]
SIZES = {1: (20, 7), 2: (35, 9), 3: (45, 12), 5: (55, 10)}  # for each number of inputs
LINKS = ("linear", "scaled", "varying", "curved", "shifted", "coarse")


def random_function(D: int, frequency: float, rng: np.random.Generator) -> Function:
    """Three ridges or hills of mixed shapes on the unit cube, with mean 0 and variance 1."""
    shapes = [np.sin, np.tanh, lambda u: u * np.cos(u), lambda u: np.exp(u / frequency)]
    relevance = rng.permutation(0.65 ** np.arange(D))

    def part() -> Function:
        centre, w = rng.random(D), frequency * relevance * rng.uniform(0.5, 1.5, D)
        if rng.random() < 0.3:
            return lambda X: 1 / (1 + (((X - centre) * w / 2) ** 2).sum(axis=1))
        shape, signs = shapes[rng.integers(len(shapes))], rng.choice([-1, 1], D)
        return lambda X: shape((X - centre) @ (signs * w))

    def standardised(f: Function) -> Function:
        values = f(rng.random((500, D)))
        return lambda X: (f(X) - values.mean()) / values.std()

    parts, weights = [standardised(part()) for _ in range(3)], rng.normal(size=3)
    return standardised(lambda X: weights @ [f(X) for f in parts])


def random_problem(link: str, D: int, rng: np.random.Generator) -> Problem:
    """A low level, and a high one that `link` relates to it. "useless" does not relate them."""
    frequency = 12 / D**0.8
    f, other = random_function(D, frequency, rng), random_function(D, frequency, rng)
    gentle = random_function(D, frequency / 4, rng)
    rho, size = rng.uniform(0.5, 2), rng.uniform(0.1, 0.6)
    shift, slope = rng.normal(0, 0.03, D), rng.normal(size=D)
    high = {
        "linear": lambda X: rho * f(X) + X @ slope,
        "scaled": lambda X: rho * f(X) + size * gentle(X),
        "varying": lambda X: (rho + size * gentle(X)) * f(X),
        "curved": lambda X: np.sin(rho * f(X)) + size * f(X) ** 2 + 0.1 * gentle(X),
        "shifted": lambda X: rho * f(X + shift),
        "coarse": lambda X: f(X) + size / 3 * other(X),
        "useless": other,
    }[link]
    return Problem((f, high), np.array([[0.0, 1.0]] * D), SIZES[D])


def random_problems(seed: int, links: tuple[str, ...] = LINKS) -> dict[str, Problem]:
    """One problem for each link, with the numbers of inputs dealt out among them."""
    rng = np.random.default_rng(seed)
    widths = rng.permutation(np.resize(list(SIZES), len(links)))
    return {
        f"{link}{index}_{D}d": random_problem(link, D, rng)
        for index, (link, D) in enumerate(zip(links, widths, strict=True))
    }
