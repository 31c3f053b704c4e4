from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError

from dgpcourse.classroom import (
    Exercise,
    Mistake,
    Wrong,
    matches,
)
from dgpcourse.lessons.gaussian_processes.examples import (
    SENSOR_NOISE,
    X,
    ambiguous_data,
    measure,
    sensor_data,
)
from dgpcourse.lessons.gaussian_processes.exercise_figures import (
    Fitter,
    Moments,
    evidence_picture,
    gpflow_picture,
    kernel_picture,
    mended_picture,
    posterior_picture,
)
from dgpcourse.lessons.gaussian_processes.fit_figures import (
    describe_scores,
)
from dgplab import GP, Kernel, data, scores
from dgplab.arrays import Array
from dgplab.exact.linalg import log_determinant
from dgplab.exact.regression import Posterior


def kernel_matrix(A: Array, B: Array, lengthscale: Any, variance: float) -> Array:
    return Kernel(lengthscale, variance)(A, B)


def kernel_cases() -> list[tuple[Any, ...]]:
    A, B = np.random.default_rng(0).standard_normal((2, 4, 3))
    return [
        (np.array([[0.0], [1.0]]), np.array([[0.0], [2.0], [3.0]]), np.array([2.0]), 3.0),
        (A, B, np.array([0.7, 1.5, 4.0]), 0.5),
    ]


def posterior(kernel: Kernel, x: Array, y: Array, noise: float, x_new: Array) -> Moments:
    return Posterior(kernel, x, y, noise).moments(x_new)


def posterior_cases() -> list[tuple[Any, ...]]:
    return [
        (
            Kernel(1.0, 2.0),
            np.array([0.0, 1.0]),
            np.array([1.0, -1.0]),
            0.25,
            np.array([0, 0.5, 9]),
        ),
        (Kernel(0.6, 0.7, "matern32"), *ambiguous_data(), 0.04, X[::20]),
    ]


def posterior_slip(change: Callable[[Array, Kernel, float], Array]) -> Callable[..., Moments]:
    """The right mean, with `change(variance, kernel, noise)` in place of the variance."""

    def slip(kernel: Kernel, x: Array, y: Array, noise: float, x_new: Array) -> Moments:
        mean, variance = posterior(kernel, x, y, noise, x_new)
        return mean, change(variance, kernel, noise)

    return slip


def noise_everywhere(kernel: Kernel, x: Array, y: Array, noise: float, x_new: Array) -> Moments:
    cross = kernel(x, x_new)
    weights = np.linalg.solve(kernel(x) + noise, cross)
    return weights.T @ y, kernel.variance - (cross * weights).sum(axis=0)


def whole_matrix(kernel: Kernel, x: Array, y: Array, noise: float, x_new: Array) -> Moments:
    fit = Posterior(kernel, x, y, noise)
    return fit.moments(x_new)[0], kernel.variance - kernel(x_new) + fit.covariance(x_new)


def log_evidence(kernel: Kernel, x: Array, y: Array, noise: float) -> float:
    return Posterior(kernel, x, y, noise).log_evidence()


def evidence_cases() -> list[tuple[Any, ...]]:
    many = measure(400, np.random.default_rng(0))  # enough rows for |C| to underflow
    return [*(case[:4] for case in posterior_cases()), (Kernel(0.5), *many, SENSOR_NOISE**2)]


def evidence_slip(log_det: Callable[[Array], float]) -> Callable[..., float]:
    """The log evidence, with `log_det(L)` in place of log|C|."""

    def slip(*case: Any) -> float:
        fit = Posterior(*case)
        return fit.log_evidence() + 0.5 * (log_determinant(fit.L) - log_det(fit.L))

    return slip


def verify_mended(fit: Fitter) -> None:
    x, y, x_test, y_test = sensor_data(1)
    model = fit(x.copy(), y.copy())
    if not isinstance(model, GP):
        raise Wrong("Return a fitted `dgplab.GP`.")
    try:
        dist = model.predict_dist(x_test)
    except NotFittedError:
        raise Mistake("The model has not seen the data yet. Call its `fit(x, y)`.") from None
    target = scores.log_likelihood(GP().fit(x, y).predict_dist(x_test), y_test) - 0.15
    if scores.log_likelihood(dist, y_test) >= target:
        return
    found = f"On held-out data: {describe_scores(dist, y_test)}. Aim for at least {target:.2f}."
    sigma = np.sqrt(model.noise_variance_)
    if sigma < 0.7 * SENSOR_NOISE:
        raise Mistake(f"{found} With σ = {sigma:.2g}, the model still takes noise for signal.")
    if model.noise is not None and sigma > 1.4 * SENSOR_NOISE:
        raise Mistake(f"{found} σ = {sigma:.2g} is too large. `noise` is a *variance*, σ².")
    raise Wrong(f"{found} Is a setting held fixed that the evidence could choose?")


def fitted_moments(
    x: Array, y: Array, x_new: Array, observed: bool = True, **settings: Any
) -> Moments:
    dist = GP(**settings).fit(x, y).predict_dist(x_new, noise=observed)
    return dist.mean, dist.variance


def variance_scaled(power: int) -> Callable[..., Moments]:
    def slip(x: Array, y: Array, x_new: Array) -> Moments:
        mean, variance = fitted_moments(x, y, x_new)
        return mean, variance * y.std() ** (power - 2)

    return slip


EXERCISES = {
    "kernel_matrix": Exercise(
        matches(
            kernel_matrix,
            kernel_cases,
            {
                "The factor of ½ in the exponent is missing.": (
                    lambda A, B, scale, s2: kernel_matrix(A, B, scale / np.sqrt(2), s2)
                ),
                "You divided the squared difference by $\\ell$. It should be $\\ell^2$.": (
                    lambda A, B, scale, s2: kernel_matrix(A, B, np.sqrt(scale), s2)
                ),
                "`variance` is already $s^2$, so do not square it.": (
                    lambda A, B, scale, s2: kernel_matrix(A, B, scale, s2**2)
                ),
                "Multiply by `variance`, so that $k(x, x) = s^2$.": (
                    lambda A, B, scale, s2: kernel_matrix(A, B, scale, 1.0)
                ),
                "That is the transpose. Rows belong to `A`, and columns to `B`.": (
                    lambda A, B, scale, s2: kernel_matrix(B, A, scale, s2)
                ),
            },
        ),
        hints=[
            "`A[:, None, :] - B[None, :, :]` holds every difference, with shape `[N, N', D]`.",
            "Divide that by `lengthscale`, square it, and sum over the last axis to get $r^2$.",
        ],
        takeaway="The stripe's width is the lengthscale: how far one value's influence reaches.",
        picture=kernel_picture,
    ),
    "posterior": Exercise(
        matches(
            posterior,
            posterior_cases,
            {
                "That is the variance of a new *observation*. For $f$, do not add the noise at "
                "the end.": posterior_slip(lambda V, kernel, noise: V + noise),
                "That is the standard deviation. Return the variance.": (
                    posterior_slip(lambda V, kernel, noise: np.sqrt(V))
                ),
                "That is the whole covariance matrix. Return only its diagonal.": (
                    lambda k, x, y, noise, new: (
                        posterior(k, x, y, noise, new)[0],
                        Posterior(k, x, y, noise).covariance(new),
                    )
                ),
                "With many new inputs, $K_{*X} C^{-1} K_{X*}$ is a matrix. Each input's own "
                "term is on its diagonal, so subtract only that.": whole_matrix,
                "You added the noise to every entry of $C$. It belongs on the diagonal: "
                "`noise * np.eye(len(x))`.": noise_everywhere,
                "You took the prior variance to be 1. It is `kernel.variance`.": (
                    posterior_slip(lambda V, kernel, noise: V - kernel.variance + 1)
                ),
                "`noise` is already the variance $\\sigma^2$, so do not square it.": (
                    lambda k, x, y, noise, new: posterior(k, x, y, noise**2, new)
                ),
                "The noise is missing from $C$. Add `noise * np.eye(len(x))`.": (
                    lambda k, x, y, noise, new: posterior(k, x, y, 0.0, new)
                ),
            },
        ),
        hints=[
            "Build `C` from `kernel(x, x)` and the noise, and `cross = kernel(x, x_new)`.",
            "`weights = np.linalg.solve(C, cross)` has one column for each new input. The mean is "
            "`weights.T @ y`.",
            "The variance that the data remove is `(cross * weights).sum(axis=0)`.",
        ],
        takeaway="That is all of GP regression. The picture below runs your code.",
        picture=posterior_picture,
    ),
    "log_evidence": Exercise(
        matches(
            log_evidence,
            evidence_cases,
            {
                "Your formula is right, but with 400 rows the determinant underflows to zero. Add "
                "up the logarithms of $L$'s diagonal instead.": evidence_slip(
                    lambda L: np.log(np.linalg.det(L @ L.T))
                ),
                "You used $\\log|L|$. Since $C = LL^\\top$, $\\log|C|$ is *twice* that.": (
                    evidence_slip(lambda L: log_determinant(L) / 2)
                ),
                "The constant, $-\\frac N2 \\log 2\\pi$, is missing.": (
                    lambda k, x, y, noise: (
                        log_evidence(k, x, y, noise) + len(y) / 2 * np.log(2 * np.pi)
                    )
                ),
                "That is the *negative* log evidence, which an optimiser would minimise.": (
                    lambda k, x, y, noise: -log_evidence(k, x, y, noise)
                ),
            },
        ),
        hints=[
            "With `L = np.linalg.cholesky(C)` and `z = np.linalg.solve(L, y)`, $y^\\top C^{-1} y$ "
            "is `z @ z`.",
            "A triangular matrix's determinant is the product of its diagonal, so $\\log|C|$ is "
            "`2 * np.log(np.diag(L)).sum()`.",
        ],
        takeaway="Raise σ, and watch the best lengthscale jump from one explanation to the other.",
        picture=evidence_picture,
    ),
    "mended_fit": Exercise(
        verify_mended,
        hints=[
            "Print `colleague.lengthscale_`, and compare it with the width of the ripples. What "
            "forced the evidence to choose it?",
            "The number of decimal places is not the size of the noise. Any setting that you leave "
            "out of `dgplab.GP(...)` is learned.",
        ],
        takeaway="The training error went *up*, and the model got far better.",
        picture=mended_picture,
    ),
    "gpflow_fit": Exercise(
        matches(
            fitted_moments,
            lambda: [(*data.motorcycle(), np.array([5.0, 20.0, 30.0, 50.0]))],
            {
                "That is the variance of $f$, from `predict_f`. Use `predict_y`, which adds the "
                "noise.": lambda x, y, new: fitted_moments(x, y, new, observed=False),
                "The hyperparameters are still at their starting values. Run the optimiser.": (
                    lambda x, y, new: fitted_moments(
                        x, y, new, lengthscale=x.std(), variance=y.var(), noise=y.var()
                    )
                ),
                "The variance is still in standardised units. Multiply it by `y.var()`.": (
                    variance_scaled(0)
                ),
                "A variance scales with the *square* of `y.std()`.": variance_scaled(1),
            },
            tolerance=5e-3,
        ),
        hints=[
            "Standardise `x_new` with the mean and standard deviation of `x`, not with its own. "
            "`[:, None]` makes a column.",
            "`predict_y` returns two tensors of shape `[N*, 1]`. `.numpy()[:, 0]` flattens each.",
            "Return `y.mean() + y.std() * mean` and `y.var() * variance`.",
        ],
        takeaway="The same model and the same evidence give the same fit, whoever wrote the code.",
        picture=gpflow_picture,
    ),
}
