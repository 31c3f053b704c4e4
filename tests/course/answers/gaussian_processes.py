import numpy as np
from scipy import stats
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

from dgplab import GP


def covariance(kernel, x, noise):
    return kernel(x) + noise * np.eye(len(x))


def by_inverse(finish=lambda cov, noise: np.diag(cov), inside=lambda noise: noise):
    def posterior(kernel, x, y, noise, x_new):
        gain = kernel(x_new, x) @ np.linalg.inv(covariance(kernel, x, inside(noise)))
        return gain @ y, finish(kernel(x_new) - gain @ kernel(x, x_new), noise)

    return posterior


def without_the_diagonal(kernel, x, y, noise, x_new):
    gain = kernel(x_new, x) @ np.linalg.inv(covariance(kernel, x, noise))
    return gain @ y, kernel.variance - gain @ kernel(x, x_new)


def without_the_identity(kernel, x, y, noise, x_new):
    gain = kernel(x_new, x) @ np.linalg.inv(kernel(x) + noise)
    return gain @ y, kernel.variance - np.diag(gain @ kernel(x, x_new))


def evidence(log_det, constant=True):
    def log_evidence(kernel, x, y, noise):
        C = covariance(kernel, x, noise)
        return -(y @ np.linalg.solve(C, y) + log_det(C) + constant * len(y) * np.log(2 * np.pi)) / 2

    return log_evidence


def by_scikit_learn(optimizer="fmin_l_bfgs_b", noise=True, power=2):
    def fit(x, y, x_new):
        model = GaussianProcessRegressor(
            ConstantKernel() * RBF() + WhiteKernel(), optimizer=optimizer
        )
        model.fit(stats.zscore(x)[:, None], stats.zscore(y))
        mean, std = model.predict(stats.zmap(x_new, x)[:, None], return_std=True)
        variance = std**2 - (0 if noise else model.kernel_.k2.noise_level)
        return y.mean() + y.std() * mean, y.std() ** power * variance

    return fit


RIGHT = {
    "kernel_matrix": lambda A, B, scale, s2: s2 * RBF(scale)(A, B),
    "posterior": by_inverse(),
    "log_evidence": lambda kernel, x, y, noise: stats.multivariate_normal.logpdf(
        y, cov=covariance(kernel, x, noise)
    ),
    "mended_fit": lambda x, y: GP(kernel="matern52", noise=0.2**2).fit(x, y),
    "gpflow_fit": by_scikit_learn(),
}

WRONG = {
    "kernel_matrix": [
        (lambda A, B, scale, s2: s2 * RBF(scale)(A, B) ** 2, "factor of ½"),
        (lambda A, B, scale, s2: s2**2 * RBF(scale)(A, B), "do not square"),
        (lambda A, B, scale, s2: s2 * RBF(scale)(B, A), "transpose"),
        (lambda A, B, scale, s2: s2 * RBF(scale[0])(A, B), "wrong value"),
    ],
    "posterior": [
        (by_inverse(lambda cov, noise: np.diag(cov) + noise), "new *observation*"),
        (by_inverse(lambda cov, noise: cov), "only its diagonal"),
        (by_inverse(inside=lambda noise: noise**2), "do not square"),
        (by_inverse(inside=lambda noise: 0), "noise is missing"),
        (without_the_diagonal, "subtract only that"),
        (without_the_identity, "every entry"),
    ],
    "log_evidence": [
        (evidence(lambda C: np.log(np.linalg.det(C))), "underflows"),
        (evidence(lambda C: np.log(np.diag(np.linalg.cholesky(C))).sum()), "*twice*"),
        (evidence(lambda C: np.linalg.slogdet(C)[1], constant=False), "constant"),
    ],
    "mended_fit": [
        (lambda x, y: GP(noise=0.01**2).fit(x, y), "noise for signal"),
        (lambda x, y: GP(noise=0.2).fit(x, y), "*variance*"),
        (lambda x, y: GP(lengthscale=3.0).fit(x, y), "held fixed"),
        (lambda x, y: GP(), "not seen the data"),
    ],
    "gpflow_fit": [
        (by_scikit_learn(optimizer=None), "Run the optimiser"),
        (by_scikit_learn(noise=False), "predict_y"),
        (by_scikit_learn(power=1), "*square*"),
    ],
}
