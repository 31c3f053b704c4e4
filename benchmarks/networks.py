"""The figures in docs/networks.md.

usage: python -m benchmarks.networks [targets] [problems] [optimisers]
"""

import argparse
import time

import numpy as np
from scipy.optimize import minimize

import dgplab
from dgplab import scores
from dgplab.arrays import Array
from dgplab.data import PROBLEMS
from dgplab.data.soil import TRUE_SOIL, soil_column
from dgplab.multifidelity.mpinn import MPINN
from dgplab.neural.least_squares import descend
from dgplab.neural.network import Network

SEEDS = range(100, 120)  # the defaults were chosen on seeds below 100
NAMES = ("linear_a", "linear_b", "nonlinear_a", "nonlinear_b", "currin", "park", "hartmann3")


def forrester_table() -> tuple[Array, Array, Array]:
    """Meng and Karniadakis's design: 21 even low points, and four high ones."""
    inputs = np.linspace(0, 1, 21), np.array([0, 0.4, 0.6, 1])
    y = [f(x) for f, x in zip(PROBLEMS["forrester"].levels, inputs, strict=True)]
    return np.concatenate(inputs), np.concatenate(y), np.repeat([0, 1], [21, 4])


def forrester_error(seed: int) -> float:
    """The composite network's relative L2 error."""
    model = dgplab.CompositeNetwork(random_state=seed, progress=False).fit(*forrester_table())
    x = np.linspace(0, 1, 1000)
    truth = PROBLEMS["forrester"].levels[1](x)
    return float(np.linalg.norm(model.predict(x) - truth) / np.linalg.norm(truth))


def soil_error(seed: int, noise: float = 0.0) -> float:
    """The larger of MPINN's relative errors in alpha and m."""
    x, head, level = soil_column()
    head = head + level * np.random.default_rng(seed).normal(0, noise, len(x))
    model = MPINN(flux=TRUE_SOIL.flux(), random_state=seed, progress=False).fit(x, head, level)
    return float(np.abs(np.divide(model.soil_, TRUE_SOIL) - 1).max())


def targets() -> None:
    print("| relative error | target | seeds that meet it | median | worst |\n" + "|---" * 5 + "|")
    for name, error, target in [
        ("CompositeNetwork on Forrester", forrester_error, 0.02),
        ("MPINN, exact heads", soil_error, 0.05),
        ("MPINN, heads measured to 0.01 cm", lambda seed: soil_error(seed, 0.01), 0.05),
    ]:
        errors = np.array([error(seed) for seed in SEEDS])
        met = f"{np.sum(errors < target)} of {len(errors)}"
        print(f"| {name} | {target:.0%} | {met} | {np.median(errors):.2%} | {errors.max():.2%} |")


def problem_scores(name: str, seed: int) -> list[float]:
    """Three models' relative RMSE, and the stacked network's coverage."""
    problem, settings = PROBLEMS[name], {"random_state": seed, "progress": False}
    X, y, level = problem.design(seed)
    X_new, top = problem.inputs(500, seed + 1000), level == level.max()
    truth = problem.levels[-1](X_new)
    dist = dgplab.StackedNetwork(**settings).fit(X, y, level).predict_dist(X_new)
    means = [
        dgplab.GP(**settings).fit(X[top], y[top]).predict(X_new),
        dgplab.CompositeNetwork(**settings).fit(X, y, level).predict(X_new),
        dist.mean,
    ]
    errors = [np.sqrt(np.mean((mean - truth) ** 2)) / truth.std() for mean in means]
    return [*errors, scores.coverage(dist, truth)]


def problems() -> None:
    print("| problem | rows | GP on the top level | composite | stacked | stacked covers |")
    print("|---" * 6 + "|")
    for name in NAMES:
        *errors, covered = np.median([problem_scores(name, seed) for seed in SEEDS[:3]], axis=0)
        cells = ["/".join(map(str, PROBLEMS[name].sizes)), *(f"{error:.3f}" for error in errors)]
        print(f"| {name} |", " | ".join(cells), f"| {covered:.0%} |", flush=True)


def optimisers() -> None:
    """One 481-weight network on Forrester's low level, from the same start."""
    x, y, _ = (column[:21] for column in forrester_table())
    X, y = ((x - x.mean()) / x.std())[:, None], (y - y.mean()) / y.std()
    blank = Network.zeros(1, (20, 20))
    start = np.random.default_rng(SEEDS[0]).normal(0, blank.prior_std())
    decay = np.full(len(start), 1e-6)

    def residuals(theta: Array) -> tuple[Array, Array]:
        values, by_weights, _ = blank.with_weights(theta).linearise(X)
        return values - y, by_weights

    def loss(theta: Array) -> tuple[float, Array]:
        r, J = residuals(theta)
        return r @ r + decay @ theta**2, 2 * (r @ J + decay * theta)

    options = {"maxiter": 5000, "ftol": 0, "gtol": 0}
    for name, search in {
        "Levenberg–Marquardt, 200 steps": lambda: list(descend(residuals, start, decay, 200))[-1],
        "L-BFGS, 5,000 steps": lambda: (
            minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
        ),
    }.items():
        began = time.process_time()
        value = loss(search())[0]
        print(f"{name}: loss {value:.1e} in {time.process_time() - began:.2f} CPU seconds")


def main() -> None:
    studies = {study.__name__: study for study in (targets, problems, optimisers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", help=f"any of {', '.join(studies)}; by default, all")
    chosen = parser.parse_args().studies or list(studies)
    if unknown := set(chosen) - set(studies):
        parser.error(f"there is no study {unknown.pop()!r}")
    for name in chosen:
        studies[name]()


if __name__ == "__main__":
    main()
