"""The exercises in NumPy: the three pieces of the bound."""

from collections.abc import Callable

import numpy as np

from dgpcourse.classroom import Axes, Choice, Exercise, Explorer, Panel, Slider, matches
from dgpcourse.lessons.sparse_variational_gps.drawing import (
    crash_frame,
    draw_belief,
    draw_crash,
    draw_exact_mean,
    draw_pins,
)
from dgpcourse.lessons.sparse_variational_gps.setting import (
    GRID,
    batches,
    crash,
    expected_log_likelihood,
    gaussian_kl,
    optimised_inputs,
)
from dgplab import Kernel
from dgplab.arrays import Array

Moments = tuple[Array, Array]


def sparse_moments(K_ZZ: Array, K_ZX: Array, s2: float, m: Array, S: Array) -> Moments:
    A = np.linalg.solve(K_ZZ, K_ZX)
    return A.T @ m, s2 - (A * ((K_ZZ - S) @ A)).sum(axis=0)


def moment_cases() -> list[tuple[Array, Array, float, Array, Array]]:
    rng, cases = np.random.default_rng(0), []
    for M, N, kernel in ((2, 3, Kernel()), (5, 5, Kernel(0.6, 2.5))):
        Z, root = np.linspace(-1, 1, M), 0.4 * rng.standard_normal((M, M))
        cross = kernel(Z, rng.uniform(-2, 2, N))
        cases.append((kernel(Z), cross, kernel.variance, rng.standard_normal(M), root @ root.T))
    return cases


def whole_covariance(K: Array, cross: Array, s2: float, m: Array, S: Array) -> Moments:
    A = np.linalg.solve(K, cross)
    return A.T @ m, s2 - A.T @ (K - S) @ A


def without_own_variance(K: Array, cross: Array, s2: float, m: Array, S: Array) -> Moments:
    E, V = sparse_moments(K, cross, s2, m, S)
    return E, V - sparse_moments(K, cross, s2, m, 0 * S)[1]


def moments_picture(answer: Callable[..., Moments]) -> Explorer:
    def draw(panel: Panel, *, M: int) -> None:
        bound = crash().bound(crash().evenly(M))
        (m, S), kernel = bound.layer().q(), bound.kernel
        E, V = answer(bound.Kzz, kernel(bound.Z, GRID), kernel.variance, m[:, 0], S[0])
        draw_crash(panel)
        draw_exact_mean(panel)
        draw_belief(panel, GRID, E, V, label="your $E$ and $V$")
        draw_pins(panel, bound.Z, m)

    frame = crash_frame("Your function, given the best $q(u)$")
    return Explorer(draw, frame, height=3.2, M=Slider("inducing points M", 2, 20, 7))


def kl_cases() -> list[tuple[Array, Array, Array]]:
    """The last case has determinants too small for a float."""
    rng = np.random.default_rng(0)
    root, K = rng.standard_normal((3, 3)), Kernel(1.0, 2.0)([0.0, 1.0, 1.8])
    return [
        (np.array([1.0]), np.array([[0.25]]), np.array([[4.0]])),
        (rng.standard_normal(3), root @ root.T, K),
        (np.zeros(150), 1e-3 * np.eye(150), np.eye(150)),
    ]


def kl_by_determinants(m: Array, S: Array, K: Array) -> float:
    return gaussian_kl(m, S, K) + 0.5 * (np.linalg.slogdet(S)[1] - np.log(np.linalg.det(S)))


def kl_picture(answer: Callable[[Array, Array, Array], float]) -> Explorer:
    angles = np.linspace(0, 2 * np.pi, 90)
    circle, S = np.array([np.cos(angles), np.sin(angles)]), 0.1 * np.eye(2)
    around = np.linspace(0, 360, 49)

    def mean_at(degrees: float) -> Array:
        return 1.5 * np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])

    def draw(plane: Panel, curve: Panel, *, distance: float, direction: int) -> None:
        K, m = Kernel()([0.0, distance]), mean_at(direction)
        for centre, covariance, colour, name in ((0, K, "rival", "p"), (m, S, "mean", "q")):
            ellipse = (2 * np.linalg.cholesky(covariance) @ circle).T + centre
            plane.shapes([ellipse], colour)
            plane.paths([ellipse], colour, label=f"${name}(u)$")
        curve.line(around, [answer(mean_at(angle), S, K) for angle in around], "data", width=1.6)
        curve.points(direction, answer(m, S, K), "mean", size=70)

    return Explorer(
        draw,
        Axes("Two inducing outputs", "$u_1$", "$u_2$", (-2.6, 2.6), (-2.6, 2.6), equal=True),
        Axes("Your KL, as $m$ circles the origin", "direction (°)", "nats", (0, 360), (0, 11)),
        height=3.2,
        widths=(1, 2),
        distance=Slider("distance apart / ℓ", 0.5, 3.0, 0.6),
        direction=Slider("direction of m (°)", 0, 360, 135, step=5),
    )


def elbo_estimate(y: Array, E: Array, V: Array, noise: float, kl: float, N: int) -> float:
    return N * expected_log_likelihood(y, E, V, noise).mean() - kl


def elbo_cases() -> list[tuple[Array, Array, Array, float, float, int]]:
    y, E, root = np.random.default_rng(0).standard_normal((3, 7))
    small = np.array([1.0, 0.0]), np.array([0.5, 0.0]), np.array([0.1, 0.2])
    return [(*small, 0.5, 3.0, 2), (y, E, root**2, 0.2, 11.0, 100)]


def elbo_picture(answer: Callable[..., float]) -> Explorer:
    helmet = crash()
    layer, N = helmet.bound(optimised_inputs(10)).layer(), len(helmet.x)
    columns, kl = np.array([helmet.y, *helmet.moments(layer)]), layer.kl()
    whole, count = answer(*columns, helmet.noise, kl, N), np.arange(1, 151)

    def draw(panel: Panel, *, B: int) -> None:
        found = [answer(*columns[:, rows], helmet.noise, kl, N) for rows in batches(N, B, 150)]
        panel.points(count, found, "mean", size=12, alpha=0.5, label="one batch")
        panel.line(count, np.cumsum(found) / count, label="running average")
        panel.hline(whole, "rival", dashed=True, width=1.6, label="all the rows at once")

    frame = Axes("Your estimates of the helmet's ELBO", "batch", "nats", (0, 151), (-280, -20))
    sizes = Choice("batch size B", [4, 8, 16, 32, 64, 128], 16, slider=True)
    return Explorer(draw, frame, height=3.2, B=sizes)


EXERCISES = {
    "sparse_moments": Exercise(
        matches(
            sparse_moments,
            moment_cases,
            {
                "That is $f$ given $u = m$ exactly. Add $a^\\top S a$, the doubt about $u$.": (
                    lambda K, cross, s2, m, S: sparse_moments(K, cross, s2, m, 0 * S)
                ),
                "$S$ has the wrong sign. Doubt about $u$ *adds* to the variance.": (
                    lambda K, cross, s2, m, S: sparse_moments(K, cross, s2, m, -S)
                ),
                "You kept only $a^\\top S a$, so your variance vanishes far from the pins. Add "
                "what $u$ leaves open, $s^2 - a^\\top K_{ZZ}\\,a$.": without_own_variance,
                "You made an $N \\times N$ matrix, and $V$ is its diagonal. Multiply elementwise "
                "and sum over the $M$ rows, so that it is never built.": whole_covariance,
            },
        ),
        hints=[
            "`A = np.linalg.solve(K_ZZ, K_ZX)` is [M, N], and its column `n` is $a$ for input `n`.",
            "For any matrix `C`, the $N$ numbers $a^\\top C a$ are `(A * (C @ A)).sum(axis=0)`.",
        ],
        takeaway="Every layer of a deep GP does this. Notice that it never touches the data.",
        picture=moments_picture,
    ),
    "gaussian_kl": Exercise(
        matches(
            gaussian_kl,
            kl_cases,
            {
                "Your formula is right, but the determinant of a large matrix underflows to zero. "
                "Use `np.linalg.slogdet`.": kl_by_determinants,
                "The $-M$ is missing. Without it, the divergence from $p$ to itself is not 0.": (
                    lambda m, S, K: gaussian_kl(m, S, K) + len(m) / 2
                ),
                "The factor ½ is missing.": lambda m, S, K: 2 * gaussian_kl(m, S, K),
                "That is $\\mathrm{KL}[p \\,\\|\\, q]$. Here it is $K$ that is inverted.": (
                    lambda m, S, K: gaussian_kl(m, K, S)
                ),
                "The log-determinants have changed places. A smaller $S$ must cost more.": (
                    lambda m, S, K: (
                        gaussian_kl(m, S, K) + np.linalg.slogdet(S)[1] - np.linalg.slogdet(K)[1]
                    )
                ),
            },
        ),
        hints=[
            "`np.linalg.solve(K, S)` is $K^{-1}S$, and `m @ np.linalg.solve(K, m)` is the second "
            "term.",
            "`np.linalg.slogdet(K)[1]` is $\\log|K|$.",
        ],
        takeaway="Close pins are cheap to move together (45°) and dear to pull apart (135°). "
        "That is how the KL term keeps a fit smooth.",
        picture=kl_picture,
    ),
    "elbo_estimate": Exercise(
        matches(
            elbo_estimate,
            elbo_cases,
            {
                "That is right for a batch of all the rows. Scale the sum by $N/B$.": (
                    lambda y, E, V, noise, kl, N: elbo_estimate(y, E, V, noise, kl, len(y))
                ),
                "You scaled the KL term too. It is counted once, whatever the batch.": (
                    lambda y, E, V, noise, kl, N: elbo_estimate(y, E, V, noise, kl * N / len(y), N)
                ),
                "The term $-V/2\\sigma^2$ is missing, so doubt about $f$ costs nothing.": (
                    lambda y, E, V, noise, kl, N: elbo_estimate(y, E, 0 * V, noise, kl, N)
                ),
                "$\\mathcal N(y \\mid E, V + \\sigma^2)$ gives the log of the average likelihood. "
                "The bound needs the average of the log.": lambda y, E, V, noise, kl, N: (
                    elbo_estimate(y, E, 0 * V, noise + V, kl, N)
                ),
                "The KL term is a cost. Subtract it.": (
                    lambda y, E, V, noise, kl, N: elbo_estimate(y, E, V, noise, -kl, N)
                ),
                "`noise` is already the variance $\\sigma^2$. Do not square it.": (
                    lambda y, E, V, noise, kl, N: elbo_estimate(y, E, V, noise**2, kl, N)
                ),
            },
        ),
        hints=[
            "$\\log \\mathcal N(y \\mid E, \\sigma^2) = -\\frac12 \\log 2\\pi\\sigma^2 - "
            "(y - E)^2 / 2\\sigma^2$.",
            "Make the $B$ terms as one array. Multiply their sum by `N / len(y)`, and only then "
            "subtract `kl`.",
        ],
        takeaway="One batch is a poor guide, but the errors have no direction.",
        picture=elbo_picture,
    ),
}
