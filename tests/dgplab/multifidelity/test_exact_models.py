"""AR1, NARGP and CoKriging against the textbook's statements, and against known answers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import cross_val_score

import dgplab
from dgplab import scores
from dgplab.data.fidelities import PROBLEMS
from dgplab.exact.kernels import Kernel
from dgplab.exact.regression import Posterior
from dgplab.multifidelity import covariances
from dgplab.multifidelity.ar1 import (
    GivenRho,
    joint_covariance,
    joint_prediction,
    recursive_prediction,
)
from dgplab.multifidelity.cokriging import coregional_covariance
from dgplab.multifidelity.covariances import Covariance
from dgplab.multifidelity.cross_validation import TopLevelKFold
from dgplab.multifidelity.ensemble import Ensemble
from dgplab.multifidelity.nargp import TERMS, expected_correlation
from dgplab.multifidelity.pairs import Points

KERNELS = [Kernel(0.3), Kernel(0.5, 0.2), Kernel(0.4, 0.1, "matern52")]
EXACT = [dgplab.AR1, dgplab.NARGP, dgplab.CoKriging]
seeds = st.integers(0, 10_000)


def scattered(seed, sizes=(9, 6, 4)):
    rng = np.random.default_rng(seed)
    level = np.repeat(np.arange(len(sizes)), sizes)
    return rng.random((len(level), 2)), rng.normal(size=len(level)), level, rng.random((5, 2))


def test_the_joint_covariance_of_two_levels_is_co_krigings():
    X, _, level, _ = scattered(0, (5, 3))
    K = joint_covariance(KERNELS[:2], [-2.0], X, level)
    Bs = [[[1, -2], [-2, 4]], np.diag([0, 1])]
    np.testing.assert_allclose(K, coregional_covariance(KERNELS[:2], Bs, X, level))
    np.testing.assert_allclose(K[5:, 5:], 4 * KERNELS[0](X[5:]) + KERNELS[1](X[5:]))


@given(seeds, st.lists(st.floats(-3, 3), min_size=2, max_size=2))
def test_recursive_prediction_equals_joint_prediction_for_any_design(seed, rhos):
    arguments = (KERNELS, rhos, [0.01, 0.1, 0.001], *scattered(seed))
    np.testing.assert_allclose(
        recursive_prediction(*arguments), joint_prediction(*arguments), atol=1e-8
    )


def test_a_nested_noise_free_design_splits_into_two_ordinary_gps():
    X, y, _, new = scattered(1, (13,))
    X[9:], level = X[:4], np.repeat([0, 1], [9, 4])
    mean_low, var_low = Posterior(KERNELS[0], X[:9], y[:9], 0).moments(new)
    mean_gap, var_gap = Posterior(KERNELS[1], X[9:], y[9:] - 2 * y[:4], 0).moments(new)
    found = joint_prediction(KERNELS[:2], [2.0], [0, 0], X, y, level, new)
    np.testing.assert_allclose(found, [2 * mean_low + mean_gap, 4 * var_low + var_gap], atol=1e-8)


@given(seeds)
def test_ar1_at_fixed_parameters_is_the_joint_model(seed):
    X, y, level, new = scattered(seed)
    rng, noise, rhos = np.random.default_rng(seed), (-2.0, 1.0, 1.0), [1.5, -0.7]
    model = dgplab.AR1()
    model.ensembles_, kernels, noises = [], [], []
    for t, (rho, scale) in enumerate(zip([0.0, *rhos], [1.0, 0.3, 2.0], strict=True)):
        kernel = GivenRho(2, noise) if t else Covariance(2, noise)
        z = rng.normal(0, 0.3, (1, kernel.size))
        if t:
            z = np.c_[z[:, :-1], 0.0, rho / np.sqrt(scale)]  # κ = 1
        known = model._told(X[level >= t], t) if t else Points.certain(X, 0.0, len(X))
        model.ensembles_.append(
            Ensemble.condition(kernel, z, known, y[level == t], rng, np.r_[scale], np.r_[rho])
        )
        kernels.append(written_out(kernel, z, scale))
        noises.append(scale * kernel.noise_shares(z).item())
    found = np.squeeze(model._components(new, level=2, noise=False))
    expected = joint_prediction(kernels, rhos, noises, X, y, level, new)
    np.testing.assert_allclose(found, expected, atol=1e-8)


def written_out(kernel, z, scale):
    share = {term: value.item() for term, value in kernel.shares(z).items()}
    [lengthscale] = covariances.lengthscales(z[:, 1:3], covariances.LENGTHSCALE)
    smooth = Kernel(lengthscale, share["smooth"])
    rough = Kernel(lengthscale, share["rough"], "matern52")

    def k(A, B):
        product = A @ B.T / 2
        trend = share["linear"] * product + share.get("quadratic", 0) * (1 + product) ** 2
        return scale * (smooth(A, B) + rough(A, B) + trend + covariances.OFFSET)

    return k


@given(st.floats(-2, 2), st.floats(0, 1), st.floats(0.5, 3))
def test_the_expected_correlation_matches_quadrature(mean, variance, lengthscale):
    nodes, weights = np.polynomial.hermite_e.hermegauss(80)
    gaps = mean + np.sqrt(variance) * nodes
    expected = np.average(np.exp(-0.5 * (gaps / lengthscale) ** 2), weights=weights)
    assert expected_correlation(mean**2, variance, lengthscale) == pytest.approx(expected)


def test_rho_is_reported_in_the_datas_units():
    X, y, level = PROBLEMS["forrester"].design(0, (20, 7))
    model = dgplab.AR1(random_state=0).fit(X, np.where(level, y, -1000 * y), level)
    assert model.rho_ == pytest.approx([-2 / 1000], rel=0.01)
    assert 0 < model.rho_std_[0] < 0.05 * 2 / 1000


@pytest.mark.parametrize("kernel", TERMS)
def test_the_surface_is_the_link_between_the_levels(kernel):
    problem, x = PROBLEMS["nonlinear_a"], np.linspace(0.1, 0.9, 50)
    model = dgplab.NARGP(kernel=kernel, random_state=0).fit(*problem.design(0, (60, 30)))
    on_the_curve = model.surface(x, model.predict(x, level=0))
    np.testing.assert_allclose(on_the_curve.mean, model.predict(x), atol=0.01)
    off_the_curve = scores.rmse(model.surface(x, np.full(50, 0.8)), (x - np.sqrt(2)) * 0.64)
    assert (off_the_curve < 0.02) == (kernel != "ar1")  # which is linear in f


def test_nargps_bad_arguments_are_named():
    data = PROBLEMS["forrester"].design(0)
    with pytest.raises(ValueError, match="kernel must be one of"):
        dgplab.NARGP(kernel="rbf").fit(*data)
    with pytest.raises(ValueError, match="average must be one of"):
        dgplab.NARGP(average="no").fit(*data)
    model = dgplab.NARGP().fit(*data)
    with pytest.raises(ValueError, match="X has 2, f has 1"):
        model.surface([0.1, 0.2], [1.0])
    with pytest.raises(ValueError, match="level must be at least 1"):
        model.surface([0.1], [1.0], level=0)


def test_co_kriging_finds_a_negative_correlation():
    X, y, level = PROBLEMS["currin"].design(0, (20, 8))
    model = dgplab.CoKriging(random_state=0).fit(X, np.where(level, y, -y), level)
    assert model.correlation_[0, 1] < -0.8


@pytest.mark.parametrize("cls", EXACT)
def test_each_levels_noise_is_learned(cls):
    X, y, level = PROBLEMS["forrester"].design(0, (80, 40))
    noisy = y + np.where(level, 1.0, 0.2) * np.random.default_rng(0).normal(size=120)
    model = cls(random_state=0).fit(X, noisy, level)
    assert np.sqrt(model.noise_variance_) == pytest.approx([0.2, 1.0], rel=0.3)


@pytest.mark.parametrize("cls", EXACT)
def test_averaging_covers_what_the_best_guess_misses(cls):
    problem = PROBLEMS["currin"]
    new = problem.inputs(100, 0)

    def covered(average):
        fits = [cls(average=average, random_state=0).fit(*problem.design(s)) for s in range(4)]
        dists = [fit.predict_dist(new) for fit in fits]
        assert (len(dists[0].means) > 1) == average
        return np.mean([scores.coverage(dist, problem.levels[1](new)) for dist in dists])

    assert covered(average=False) < 0.85 < covered(average=True)


@pytest.mark.slow
@pytest.mark.parametrize("cls", EXACT)
def test_more_rows_than_the_hyperparameters_are_learned_from(cls):
    problem = PROBLEMS["park"]
    model, new = cls(random_state=0).fit(*problem.design(0, (900, 60))), problem.inputs(200, 1)
    assert scores.rmse(model.predict_dist(new), problem.levels[1](new)) < 0.01


def test_cross_validation_holds_out_each_top_row_once():
    X, y, level = PROBLEMS["forrester"].design(0, (20, 8))
    folds = TopLevelKFold(level, n_splits=3)
    assert sorted(np.concatenate([test for _, test in folds.split(X)])) == list(range(20, 28))
    assert all(len(train) + len(test) == 28 for train, test in folds.split(X))
    assert TopLevelKFold(level, n_splits=50).get_n_splits() == 8
    scoring = "neg_root_mean_squared_error"
    model = dgplab.AR1(random_state=0)
    errors = -cross_val_score(model, X, y, cv=folds, params={"level": level}, scoring=scoring)
    assert errors.max() < 0.1 * y.std()


def test_cross_validation_names_what_is_wrong():
    with pytest.raises(ValueError, match="one row at its top level"):
        TopLevelKFold([0, 0, 1])
    with pytest.raises(ValueError, match="X has 3, level has 4"):
        list(TopLevelKFold([0, 0, 1, 1]).split(np.zeros((3, 1))))


@pytest.mark.parametrize(("family", "limit"), [(dgplab.AR1, 0.02), (dgplab.NARGP, 0.1)])
def test_eight_rows_reveal_a_quadratic_discrepancy(family, limit):
    """Without the quadratic term, both errors are about 0.5."""

    def low(X):
        return np.sin(3 * X[:, 0]) + np.cos(2 * X[:, 1])

    def high(X):
        return 1.5 * low(X) + 4 * (X[:, 0] - X[:, 1]) ** 2

    errors = []
    for seed in range(7):
        rng = np.random.default_rng(seed)
        X, level, new = rng.random((38, 2)), np.repeat([0, 1], [30, 8]), rng.random((200, 2))
        model = family(random_state=seed).fit(X, np.where(level, high(X), low(X)), level=level)
        errors.append(np.std(model.predict(new) - high(new)) / np.std(high(new)))
    assert np.median(errors) < limit
