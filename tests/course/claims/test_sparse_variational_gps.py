"""What lesson 03 says that the learner will see."""

import numpy as np
import pytest
from scipy import stats

from dgpcourse.lessons.sparse_variational_gps.figures import PIN_X, pinned, sampled_objective
from dgpcourse.lessons.sparse_variational_gps.gpflow_exercises import TARGET
from dgpcourse.lessons.sparse_variational_gps.setting import (
    GRID,
    RIVER_Z,
    batches,
    crash,
    gaussian_kl,
    optimised_inputs,
    river,
    river_guess,
    unscaled_optimum,
)
from dgpcourse.lessons.sparse_variational_gps.training import snapshot, svgp, table, train
from dgplab import GP, Kernel

each_seed = pytest.mark.parametrize("seed", range(3))


def gap(setting, Z):
    return setting.exact().log_evidence() - setting.bound(Z).value()


def test_the_helmets_settings_are_those_of_the_greatest_evidence():
    best = GP(progress=False, random_state=0).fit(*table())
    found = np.r_[best.lengthscale_, best.variance_, best.noise_variance_]
    kernel = crash().kernel
    assert found == pytest.approx([kernel.lengthscale, kernel.variance, crash().noise], abs=0.005)


def test_ten_points_look_like_the_exact_fit():
    E, V = crash().moments(crash().bound(optimised_inputs(10)).layer())
    exact_E, exact_V = crash().exact().moments(crash().x)
    assert np.abs(E - exact_E).max() < 0.1
    assert np.abs(np.sqrt(V) - np.sqrt(exact_V)).max() < 0.1


def test_pins_fix_the_function_near_them_and_nowhere_else():
    layer = pinned(4, 0, 0)
    assert layer.moments(layer.Z)[1].max() < 1e-5
    assert layer.moments([-5, 5])[1] == pytest.approx(1, abs=1e-3)
    assert pinned(4, 1, 0).moments(PIN_X)[1] == pytest.approx(layer.moments(PIN_X)[1])
    assert pinned(9, 0, 0).moments(PIN_X[np.abs(PIN_X) < 2.5])[1].max() < 0.01
    assert pinned(4, 0, 0.5).moments(layer.Z)[1] == pytest.approx(0.25, abs=1e-4)


def test_doubt_about_close_pins_bulges_past_the_ends():
    V = pinned(9, 0, 0.5).moments(PIN_X)[1][:, 0]
    assert 2.5 < abs(PIN_X[V.argmax()]) < 3.5
    assert 1 < V.max() < 1.6


@pytest.mark.parametrize(
    ("mean", "sd", "nats"), [(0, 1, 0), (1, 1, 0.5), (2, 1, 2), (0, 0.5, 0.32), (0, 2, 0.81)]
)
def test_the_quoted_divergences(mean, sd, nats):
    q = stats.norm(mean, sd)
    found = gaussian_kl(np.array([mean]), np.array([[sd**2]]), np.eye(1))
    assert found == pytest.approx(q.expect(lambda u: q.logpdf(u) - stats.norm.logpdf(u)), abs=1e-6)
    assert found == pytest.approx(nats, abs=0.005)


def test_close_pins_are_cheap_to_move_together():
    K, S = Kernel()([0, 0.6]), 0.1 * np.eye(2)
    assert gaussian_kl(np.array([1, -1]), S, K) > 3 * gaussian_kl(np.array([1, 1]), S, K)


@each_seed
def test_the_gap_is_the_divergence_to_the_posterior(seed):
    nile, rng = river(), np.random.default_rng(seed)
    best = nile.bound(RIVER_Z).layer()
    best_m, best_S = best.q()
    m, sd = rng.uniform(-1, 1, 3), rng.uniform(0.05, 0.8)
    shortfall = gaussian_kl(m - best_m[:, 0], sd**2 * np.eye(3), best_S[0])
    assert nile.elbo(best) - nile.elbo(river_guess(m, sd)) == pytest.approx(shortfall, rel=1e-6)
    assert gap(nile, nile.x) == pytest.approx(0, abs=1e-3)


def test_the_nile_by_hand():
    nile, m = river(), np.array([0.8, -0.4, -0.3])
    best_m, best_S = nile.bound(RIVER_Z).layer().q()
    assert best_m[:, 0] == pytest.approx(m, abs=0.05)
    assert np.sqrt(np.diag(best_S[0])) == pytest.approx(0.14, abs=0.01)
    assert gap(nile, RIVER_Z) == pytest.approx(0.35, abs=0.005)
    good, sure = river_guess(m, 0.14), river_guess(m, 0.01)
    assert nile.exact().log_evidence() - nile.elbo(good) < 1
    assert nile.costs(sure).spread < nile.costs(good).spread
    assert nile.costs(sure).kl > nile.costs(good).kl
    constant = -50 * np.log(2 * np.pi * nile.noise)
    assert constant - sum(nile.costs(good)) == pytest.approx(nile.elbo(good))


def test_the_collapsed_bound_is_the_formula_given():
    helmet, Z = crash(), crash().evenly(6)
    cross = helmet.kernel(Z, helmet.x)
    Q = cross.T @ np.linalg.solve(helmet.kernel(Z), cross)
    fit = stats.multivariate_normal(cov=Q + helmet.noise * np.eye(133)).logpdf(helmet.y)
    fine = np.trace(helmet.kernel(helmet.x) - Q) / (2 * helmet.noise)
    assert helmet.elbo(helmet.bound(Z).layer()) == pytest.approx(fit - fine, abs=0.01)


def test_how_many_points_the_helmet_needs():
    helmet = crash()
    even = {M: gap(helmet, helmet.evenly(M)) for M in range(4, 21)}
    assert [M for M in even if even[M] < 1] == list(range(12, 21))
    assert gap(helmet, optimised_inputs(9)) > 1 > gap(helmet, optimised_inputs(10))
    assert 10 < np.ptp(helmet.x) / helmet.kernel.lengthscale < 12
    assert even[5] > even[4]
    assert gap(helmet, helmet.evenly(20, last=0.0)) > even[8]


@each_seed
def test_adding_a_point_never_lowers_the_bound(seed):
    Z = np.random.default_rng(seed).uniform(-2, 2.5, 40)
    gaps = np.array([gap(crash(), Z[:M]) for M in range(1, 41)])
    assert np.all(np.diff(gaps) < 1e-8)
    assert gaps.min() > 0


@each_seed
def test_minibatches_are_unbiased_and_four_times_the_rows_halve_the_scatter(seed):
    helmet = crash()
    best = helmet.bound(optimised_inputs(10)).layer()
    small, large = (
        133 * helmet.row_terms(best)[batches(133, B, 20_000, seed)].mean(axis=1) - best.kl()
        for B in (16, 64)
    )
    assert [small.mean(), large.mean()] == pytest.approx([helmet.elbo(best)] * 2, abs=0.8)
    assert small.std() / large.std() == pytest.approx(2, rel=0.05)
    assert small.max() > helmet.exact().log_evidence()


def test_without_the_scale_the_fit_sinks_towards_the_prior():
    helmet, Z = crash(), optimised_inputs(10)
    layers = [unscaled_optimum(helmet, Z, B) for B in (133, 16, 2)]
    E, V = np.array([helmet.moments(layer) for layer in layers]).swapaxes(0, 1)
    assert np.all(np.diff(np.ptp(E, axis=1)) < -0.3)
    assert np.all(np.diff(V, axis=0) > 0)
    unscaled = [16 * helmet.row_terms(layer).mean() - layer.kl() for layer in layers]
    assert np.argmax(unscaled) == 1
    assert unscaled[0] > helmet.elbo(layers[0])


@each_seed
def test_held_noise_gives_unbiased_slopes_and_fresh_noise_gives_rough_ones(seed):
    rng, E = np.random.default_rng(seed), np.linspace(-2, 4, 120)

    def slope_errors(epsilon):
        return np.gradient(sampled_objective(E, epsilon), E, edge_order=2) - (1 - E)

    held = np.array([slope_errors(rng.standard_normal((1, 1))) for _ in range(2000)])
    assert held.std(axis=1).max() < 1e-9
    assert abs(held.mean()) < 0.06 < held.std()
    assert slope_errors(rng.standard_normal((100, len(E)))).std() > 1


@pytest.mark.slow
@each_seed
def test_gpflow_comes_within_a_few_nats_unless_it_has_either_fault(seed):
    helmet, early = crash(), table()[0][:12]
    good, unscaled, bunched = (
        snapshot(train(svgp(Z, N), seed))
        for Z, N in ((helmet.evenly(12), 133), (helmet.evenly(12), None), (early, 133))
    )
    assert 0 < helmet.exact().log_evidence() - good.elbo < 10
    assert np.sqrt(np.mean((good.E - helmet.exact().moments(GRID)[0]) ** 2)) < 0.15
    assert max(unscaled.elbo, bunched.elbo) < TARGET < good.elbo
    assert np.ptp(unscaled.E) < 0.8 * np.ptp(good.E)
