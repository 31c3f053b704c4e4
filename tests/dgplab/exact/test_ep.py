import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from dgplab.exact.ep import EP, Clutter, TiedEP, log_normaliser, moments, natural

THETA, STEP = np.linspace(-40, 40, 16_001, retstep=True)
readings = st.lists(st.floats(-8, 8), min_size=1, max_size=8)


def by_quadrature(log_density):
    """The log of the integral, the mean and the variance."""
    weights = np.exp(log_density - log_density.max())
    mean = np.average(THETA, weights=weights)
    variance = np.average((THETA - mean) ** 2, weights=weights)
    return log_density.max() + np.log(weights.sum() * STEP), mean, variance


@given(st.floats(-3, 3), st.floats(0.05, 9))
def test_phi_is_the_log_of_an_integral(mean, variance):
    precision, shift = gaussian = natural(mean, variance)
    log_integral, *found = by_quadrature(-0.5 * precision * THETA**2 + shift * THETA)
    assert log_normaliser(gaussian) == pytest.approx(log_integral - np.log(2 * np.pi) / 2, abs=1e-9)
    np.testing.assert_allclose(moments(gaussian), found, atol=1e-9)


@given(st.floats(-8, 8), st.floats(-3, 3), st.floats(0.05, 9), st.floats(0, 0.9))
def test_tilted_moments_equal_quadrature_and_the_slopes_of_log_z(y, m, v, share):
    problem = Clutter([y], share)
    tilted = problem.tilt(natural(m, v), 0)
    log_density = stats.norm.logpdf(THETA, m, v**0.5) + problem.log_factors(THETA)[0]
    np.testing.assert_allclose(tilted, by_quadrature(log_density), atol=1e-8)

    nudge = np.array([1e-6, -1e-6])
    by_m = problem.tilt(natural(m + nudge, v), 0).log_z @ nudge / 2e-12
    by_v = problem.tilt(natural(m, v + nudge), 0).log_z @ nudge / 2e-12
    from_slopes = m + v * by_m, v - v**2 * (by_m**2 - 2 * by_v)
    np.testing.assert_allclose(tilted[1:], from_slopes, atol=1e-5)


@given(readings)
def test_one_sweep_over_gaussian_factors_is_exact(y):
    state, N = EP.start(Clutter(y, share=0)).sweep(), len(y)
    variance = 1 / (1 / 25 + N)
    np.testing.assert_allclose(moments(state.q), (variance * sum(y), variance), atol=1e-10)
    evidence = stats.multivariate_normal(np.zeros(N), 25 + np.eye(N)).logpdf(y)
    assert state.log_evidence() == pytest.approx(evidence)


@pytest.mark.parametrize("seed", range(5))
def test_at_a_fixed_point_every_tilted_distribution_has_qs_moments(seed):
    problem = Clutter.simulate(30, random_state=seed)
    state = EP.start(problem).sweep(40, damping=0.5)
    _, means, variances = problem.tilt(state.cavities)
    np.testing.assert_allclose(natural(means, variances), np.tile(state.q, (30, 1)), rtol=1e-6)
    log_evidence, *exact = by_quadrature(problem.log_joint(THETA))
    np.testing.assert_allclose(moments(state.q), exact, rtol=0.02)
    assert state.log_evidence() == pytest.approx(log_evidence, abs=0.01)


def test_damping_keeps_a_share_of_the_old_site_and_the_old_state_is_untouched():
    old = EP.start(Clutter([1.0, 2.0, 4.0])).sweep()
    before = old.sites.copy()
    blend = 0.75 * old.sites + 0.25 * old.update(0).sites
    np.testing.assert_allclose(old.update(0, damping=0.75).sites, blend)
    np.testing.assert_array_equal(old.sites, before)


def test_a_negative_cavity_is_skipped_and_has_no_evidence():
    state = EP(Clutter([1.0, 5.0]), np.array([[1.0, 1.0], [-0.5, 0.0]]))
    after = state.update(0)
    assert (after.skipped, state.update(1).skipped) == (1, 0)
    np.testing.assert_array_equal(after.sites, state.sites)
    with pytest.raises(ValueError, match="negative variance"):
        state.log_evidence()


@given(readings, st.sampled_from([0, 0.5]))
def test_q_stays_a_distribution(y, damping):
    state, tied = EP.start(Clutter(y)).sweep(3, damping), TiedEP.start(Clutter(y))
    for n in range(len(y)):
        tied = tied.update(n)
    assert min(state.q[0], tied.q[0], tied.cavity[0]) > 0


@given(readings, st.floats(-3, 3), st.floats(0.05, 9))
def test_the_energy_is_eps_evidence_with_equal_sites(y, mean, variance):
    tied = TiedEP.from_q(Clutter(y), natural(mean, variance))
    untied = EP(tied.problem, np.tile(tied.site, (len(y), 1)))
    assert tied.energy() == pytest.approx(untied.log_evidence())


@pytest.mark.parametrize("seed", range(3))
def test_at_the_energys_peak_q_has_the_average_tilted_moments(seed):
    tied = TiedEP.start(Clutter.simulate(20, random_state=seed)).climb()
    _, means, variances = tied.problem.tilt(tied.cavity)
    average = means.mean(), variances.mean() + means.var()
    np.testing.assert_allclose(moments(tied.q), average, rtol=1e-4)


def test_tying_loses_nothing_when_the_factors_are_equal():
    problem = Clutter([2.0] * 6)
    untied, tied = EP.start(problem).sweep(30), TiedEP.start(problem)
    np.testing.assert_allclose(tied.climb().q, untied.q, rtol=1e-4)
    assert tied.climb().energy() == pytest.approx(untied.log_evidence())
    for _ in range(300):
        tied = tied.update(0)
    np.testing.assert_allclose(tied.q, untied.q)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Clutter([1.0, np.nan]), "y .*NaN"),
        (lambda: Clutter(np.ones((3, 2))), "y must be one column"),
        (lambda: Clutter([1.0], share=1), "share must be"),
        (lambda: Clutter([1.0], prior_variance=0), "prior_variance must be"),
        (lambda: EP.start(Clutter([1.0])).update(0, damping=1), "damping must be"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
