from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from dgpcourse.classroom import (
    Axes,
    Exercise,
    Explorer,
    Mistake,
    Panel,
    Slider,
    Wrong,
    matches,
)
from dgpcourse.lessons.latent_deep_gps.drawing import digit_frame, draw_digit
from dgpcourse.lessons.latent_deep_gps.figures import (
    Map,
    draw_relevance,
    inspect_map,
    relevance_frame,
)
from dgpcourse.lessons.latent_deep_gps.studies import CLASSES, FITS, digits
from dgplab import DeepGPLVM, Kernel
from dgplab.arrays import Array
from dgplab.exact import mean_field
from dgplab.exact.mean_field import Gaussians
from dgplab.exact.projection import psi_statistics

Answer = Callable[..., Any]
MOST_ERRORS, MOST_NOISE = 15, 0.33


def entropy_and_kl(mean: Array, variance: Array) -> tuple[float, float]:
    q = Gaussians(mean, variance)
    return mean_field.entropy(q).sum(), mean_field.kl_to_prior(q).sum()


def gaussian_cases() -> list[tuple[Array, Array]]:
    rng = np.random.default_rng(0)
    small = np.array([[1.0, 0.0], [-2.0, 0.0]]), np.array([[0.25, 1.0], [0.5, 1.0]])
    return [small, (rng.normal(size=(7, 3)), rng.uniform(0.01, 2, (7, 3)))]


def entropy_picture(answer: Answer) -> Explorer:
    sds = np.geomspace(0.02, 4, 80)

    def draw(panel: Panel, *, mean: float) -> None:
        entropy, kl = np.transpose([answer(np.array([[mean]]), np.array([[s * s]])) for s in sds])
        panel.hline(0)
        panel.line(sds, entropy, "mean", label="your entropy")
        panel.line(sds, kl, "hidden", label="your KL")

    frame = Axes("One latent number", r"sd $\sqrt{v}$", "nats", (0.02, 4), (-3, 7), logx=True)
    return Explorer(draw, frame, height=3, mean=Slider("mean μ", 0.0, 3.0, 1.0))


def data_fit(
    Y: Array, Psi1: Array, Psi2: Array, beta: Array, C: Array, s2: float, noise: float
) -> float:
    squares = (Y * (Y - 2 * Psi1 @ beta)).sum() + Y.size * s2 + np.vdot(C, Psi2)
    return -0.5 * (Y.size * np.log(2 * np.pi * noise) + squares / noise)


def best_q(Y: Array, Psi1: Array, Psi2: Array, K: Array, noise: float) -> tuple[Array, Array]:
    gain = np.linalg.solve(K + Psi2 / noise, K).T
    return gain @ Psi1.T @ Y / noise, gain @ K


def statistics(
    kernel: Kernel, Z: Array, mean: Array, variance: Array
) -> tuple[Array, Array, Array]:
    """Ψ₁, Ψ₂ and K."""
    psi = psi_statistics(kernel, Z, mean, variance)
    return psi.first, psi.second_summed(), kernel(Z) + 1e-6 * kernel.variance * np.eye(len(Z))


def weights(K: Array, m: Array, S: Array) -> tuple[Array, Array]:
    """β, and C summed over the outputs."""
    inverse = np.linalg.inv(K)
    beta = inverse @ m
    return beta, beta @ beta.T + m.shape[1] * (inverse @ S @ inverse - inverse)


def q_cases() -> list[tuple[Any, ...]]:
    rng, cases = np.random.default_rng(0), []
    for N, M, P, noise in [(3, 2, 2, 0.5), (9, 4, 3, 0.1)]:
        inputs = rng.normal(size=(N, 2)), rng.uniform(0.1, 0.5, (N, 2))
        psi = statistics(Kernel(1.0, 1.5), rng.normal(size=(M, 2)), *inputs)
        cases.append((rng.normal(size=(N, P)), *psi, noise))
    return cases


def fit_cases() -> list[tuple[Any, ...]]:
    return [
        (Y, Psi1, Psi2, *weights(K, *best_q(Y, Psi1, Psi2, K, noise)), 1.5, noise)
        for Y, Psi1, Psi2, K, noise in q_cases()
    ]


def fit_picture(answer: Answer) -> Explorer:
    model = FITS["one_layer"]()
    [[layer]], q, [noise] = model.layers_, model.latent_, model.noise_
    Y, (m, S) = model.x_scaling_.standardise(digits().Y), layer.q()
    factors, fits = np.geomspace(0.03, 10, 25), []
    for factor in factors:
        Psi1, Psi2, K = statistics(layer.kernel, layer.Z, q.mean, factor * q.variance)
        fits.append(answer(Y, Psi1, Psi2, *weights(K, m, S[0]), layer.kernel.variance, noise))
    kls = [entropy_and_kl(q.mean, factor * q.variance)[1] for factor in factors]

    def draw(panel: Panel) -> None:
        fit, kl = (np.array(v) - np.interp(0, np.log(factors), v) for v in (fits, kls))
        panel.vline(1)
        panel.line(factors, fit / len(Y), "mean", label="your fit")
        panel.line(factors, -kl / len(Y), "hidden", label="−KL of w")
        panel.line(factors, (fit - kl) / len(Y), "data", label="their sum")

    title, x = "Change in the digits' bound", "every trained variance $v$, multiplied by"
    frame = Axes(title, x, "nats for each image", (0.03, 10), (-5, 3), logx=True)
    return Explorer(draw, frame, height=3.2)


def q_picture(answer: Answer) -> Explorer:
    model = FITS["one_layer"]()
    [[layer]], q, [noise] = model.layers_, model.latent_, model.noise_
    Y = model.x_scaling_.standardise(digits().Y)

    def draw(panel: Panel, *, rows: int) -> None:
        Psi1, Psi2, K = statistics(layer.kernel, layer.Z, q.mean[:rows], q.variance[:rows])
        m, _ = answer(Y[:rows], Psi1, Psi2, K, noise)
        decoded = layer.kernel(q.mean[-CLASSES:], layer.Z) @ np.linalg.solve(K, m)
        for n, image in enumerate(model.x_scaling_.restore(decoded)):
            draw_digit(panel, image, "mean", (n, 0))

    frame = digit_frame("Five places, decoded by your q(u)", CLASSES)
    return Explorer(draw, frame, height=2.3, rows=Slider("images seen", 1, 100, 50))


def _strong(relevance: Array, threshold: float, axis: int | None = 1) -> Array:
    return relevance > threshold * relevance.max(axis=axis, keepdims=True)


def dimensions_used(lengthscales: Array, means: Array, threshold: float) -> Array:
    return _strong(means.std(axis=0) / lengthscales, threshold)


def ard_cases() -> list[tuple[Array, Array, float]]:
    rng = np.random.default_rng(0)
    small = np.array([[1.0, 2.0, 50.0], [30.0, 900.0, 20.0]]), np.array([[1, 1, 1], [-1, -1, -1.0]])
    means = rng.normal(size=(20, 12)) * np.geomspace(0.01, 1, 12)
    return [(*small, 0.1), (np.exp(rng.normal(0, 1.5, (3, 12))), means, 0.2)]


def ard_picture(answer: Answer) -> Explorer:
    model = FITS["halves"]()
    lengthscales = np.array([layer.kernel.lengthscale for [layer] in model.layers_])
    relevance, names = model.relevance_, ["", "top", "bottom", "shared"]

    def draw(panel: Panel, *, threshold: float) -> None:
        top, bottom = np.asarray(answer(lengthscales, model.latent_.mean, threshold), dtype=int)
        draw_relevance(panel, relevance)
        panel.points(1, 1.12 * relevance.max(), "white")  # room for the tallest bar's label
        for place, (kind, height) in enumerate(
            zip(top + 2 * bottom, relevance.max(0), strict=True)
        ):
            panel.text(place + 1, height + 0.01, names[kind], ha="center")

    threshold = Slider("threshold", 0.01, 0.9, 0.1, log=True)
    return Explorer(draw, relevance_frame(model.latent), height=3.2, threshold=threshold)


@cache
def _fitted(**settings: Any) -> DeepGPLVM:
    return DeepGPLVM(**settings).fit(digits().Y)


def _trained(model: DeepGPLVM) -> DeepGPLVM:
    return _fitted(**model.get_params() | {"progress": False, "random_state": 0})


def verify_mended(make_model: Callable[[], DeepGPLVM]) -> None:
    model = make_model()
    if not isinstance(model, DeepGPLVM):
        raise Wrong("Return a `dgplab.DeepGPLVM`.")
    if model.latent != 2 or model.views is not None:
        raise Wrong("Keep `latent=2` and one view: the map has to fit on a page.")
    if model.steps > 1000 or model.inducing > 60 or model.layers > 2:
        raise Wrong("That would be slow. Stay within 1,000 steps, 60 inducing points and 2 layers.")
    if model.scale != "views":
        raise Mistake(
            'Keep `scale="views"`. Standardising each pixel on its own would magnify the ones at '
            "the edge, which are almost always blank."
        )
    fitted = _trained(model)
    errors, noise = Map.of(fitted).errors(), fitted.noise_[0]
    if errors > MOST_ERRORS or noise > MOST_NOISE:
        found = f"{errors} images are misplaced, and noise is {noise:.0%} of the variance."
        if model.inducing < 10:
            raise Mistake(
                f"{found} Every reconstruction is a blend of only {model.inducing} pictures, one "
                "for each inducing point, however long or deep you train."
            )
        raise Wrong(f"{found} Aim for at most {MOST_ERRORS}, and {MOST_NOISE:.0%}.")


EXERCISES = {
    "entropy_and_kl": Exercise(
        matches(
            entropy_and_kl,
            gaussian_cases,
            {
                "You averaged. The bound adds up every row and every dimension.": (
                    lambda m, v: tuple(term / m.size for term in entropy_and_kl(m, v))
                ),
                "The second argument is already a variance: do not square it.": (
                    lambda m, v: entropy_and_kl(m, v**2)
                ),
                "The entropy has $2\\pi e$ inside its logarithm, not $2\\pi$.": (
                    lambda m, v: (entropy_and_kl(m, v)[0] - m.size / 2, entropy_and_kl(m, v)[1])
                ),
                "Your KL lacks its $-1$. It must vanish when $q$ is the prior.": (
                    lambda m, v: (entropy_and_kl(m, v)[0], entropy_and_kl(m, v)[1] + m.size / 2)
                ),
                "That is minus the KL. A divergence is never negative.": (
                    lambda m, v: (entropy_and_kl(m, v)[0], -entropy_and_kl(m, v)[1])
                ),
            },
        ),
        hints=[
            "Under $q$, the average of $(w - \\mu)^2$ is $v$, and that of $w^2$ is $\\mu^2 + v$.",
            "One entry's entropy is $\\frac12 \\log(2\\pi e v)$, and its KL is "
            "$\\frac12(\\mu^2 + v - \\log v - 1)$. Sum each over all the entries.",
        ],
        takeaway="On the left the two curves are mirror images: what a narrow $q$ pays in KL is "
        "its lost entropy.",
        picture=entropy_picture,
    ),
    "data_fit": Exercise(
        matches(
            data_fit,
            fit_cases,
            {
                "You left out $V$. The misfit of the mean is only part of the average misfit.": (
                    lambda Y, P1, P2, b, C, s2, n: data_fit(Y, P1, P1.T @ P1, b, b @ b.T, 0, n)
                ),
                "You used $\\Psi_1^\\top\\Psi_1$ for $\\Psi_2$, as if the inputs were known.": (
                    lambda Y, P1, P2, b, C, s2, n: data_fit(Y, P1, P1.T @ P1, b, C, s2, n)
                ),
                "Every row *and every output* has its own $\\psi_0$: that makes $NPs^2$.": (
                    lambda Y, P1, P2, b, C, s2, n: data_fit(Y, P1, P2, b, C, s2 / Y.shape[1], n)
                ),
                "$E^2$ is counted twice. The $-E^2$ in $V$ cancels the one in $(y - E)^2$.": (
                    lambda Y, P1, P2, b, C, s2, n: (
                        data_fit(Y, P1, P2, b, C, s2, n) - ((P1 @ b) ** 2).sum() / (2 * n)
                    )
                ),
            },
        ),
        hints=[
            "Expand the square, and substitute $V$. One entry has "
            "$(y - E)^2 + V = y^2 - 2yE + s^2 + \\operatorname{tr}(C\\psi_2)$.",
            "`Psi1 @ beta` is every $E$ at once. The traces add up to `np.trace(C @ Psi2)`, and "
            "the other terms have `Y.size` entries.",
        ],
        takeaway="Your fit wants every variance smaller, and the KL wants it larger. Their sum "
        "peaks just where training left it.",
        picture=fit_picture,
    ),
    "best_q": Exercise(
        matches(
            best_q,
            q_cases,
            {
                "You used $\\Psi_1^\\top\\Psi_1$ for $\\Psi_2$, as if the inputs were known.": (
                    lambda Y, P1, P2, K, n: best_q(Y, P1, P1.T @ P1, K, n)
                ),
                "The mean needs a factor of $1/\\sigma^2$ too.": (
                    lambda Y, P1, P2, K, n: best_q(n * Y, P1, P2, K, n)
                ),
                "That is $\\beta = K^{-1}m$. Multiply it by $K$.": lambda Y, P1, P2, K, n: (
                    np.linalg.solve(K, best_q(Y, P1, P2, K, n)[0]),
                    best_q(Y, P1, P2, K, n)[1],
                ),
            },
        ),
        hints=[
            "$S^{-1} = K^{-1}(K + \\Psi_2/\\sigma^2)K^{-1}$. Call the bracket $A$.",
            "Then $S = KA^{-1}K$ and $m = KA^{-1}\\Psi_1^\\top Y/\\sigma^2$. Use "
            "`np.linalg.solve`.",
        ],
        takeaway="Go down to one image, and add them back one by one. Each teaches only the part "
        "of the map that is near it.",
        picture=q_picture,
    ),
    "dimensions_used": Exercise(
        matches(
            dimensions_used,
            ard_cases,
            {
                "You ignored the spread. A short lengthscale means nothing along a dimension in "
                "which the rows do not differ.": lambda ell, m, t: _strong(1 / ell, t),
                "Compare each view with its *own* largest relevance.": (
                    lambda ell, m, t: _strong(m.std(axis=0) / ell, t, axis=None)
                ),
                "A long lengthscale means *low* relevance. Divide by it.": (
                    lambda ell, m, t: _strong(m.std(axis=0) * ell, t)
                ),
                "Use the standard deviation: it has the units of a lengthscale.": (
                    lambda ell, m, t: _strong(m.var(axis=0) / ell, t)
                ),
            },
        ),
        hints=[
            "`means.std(axis=0) / lengthscales` broadcasts to [views, Q].",
            "Each view's largest is `relevance.max(axis=1, keepdims=True)`.",
        ],
        takeaway="Move the threshold. On real data, shared and private are matters of degree.",
        picture=ard_picture,
    ),
    "mended_model": Exercise(
        verify_mended,
        hints=[
            "Training stopped by itself, before its last step. More steps will change nothing.",
            "The mean is $E = \\psi_1^\\top\\beta$: a blend of the $M$ rows of $\\beta$, each of "
            "which is a picture. How many pictures do five kinds of digit need?",
            "Try `inducing=30`.",
        ],
        takeaway="A sparse model calls whatever it cannot represent noise. Raise $M$ before you "
        "believe a noise level, or a count of dimensions.",
        picture=lambda make_model: inspect_map(_trained(make_model())),
    ),
}
