import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from dgplab import Mixture, scores

seeds = st.integers(0, 10_000)


def mixture(seed, shape=(3,), unit=1.0):
    rng = np.random.default_rng(seed)
    shape = (rng.integers(1, 6), *shape)
    return Mixture(unit * rng.normal(0, 3, shape), unit**2 * rng.uniform(0.05, 2, shape))


@given(seeds)
def test_it_agrees_with_scipys_mixture(seed):
    ours = mixture(seed, (1,))
    parts = zip(ours.means[:, 0], np.sqrt(ours.variances[:, 0]), strict=True)
    theirs = stats.Mixture([stats.Normal(mu=mean, sigma=sd) for mean, sd in parts])
    found = [ours.mean, ours.variance, ours.logpdf(0.3), ours.cdf(0.3)]
    expected = [theirs.mean(), theirs.variance(), theirs.logpdf(0.3), theirs.cdf(0.3)]
    np.testing.assert_allclose(np.ravel(found), expected, atol=1e-12)


@given(
    seeds,
    st.floats(0.01, 0.999),
    st.sampled_from([1e-9, 1.0, 1e9]),
    st.sampled_from([(3,), (3, 2)]),
)
def test_an_interval_holds_its_probability(seed, level, unit, shape):
    dist = mixture(seed, shape, unit)
    lower, upper = dist.interval(level)
    np.testing.assert_allclose(dist.cdf(lower), (1 - level) / 2, atol=1e-7)
    np.testing.assert_allclose(dist.cdf(upper), (1 + level) / 2, atol=1e-7)


def test_samples_follow_the_distribution_and_are_covered():
    dist = mixture(4, (4000,))
    [y] = dist.sample(1, random_state=0)
    assert stats.kstest(dist.cdf(y), "uniform").pvalue > 1e-3
    assert scores.coverage(dist, y, 0.8) == pytest.approx(0.8, abs=0.025)


@given(seeds, st.floats(-5, 5))
def test_crps_is_its_defining_integral(seed, y):
    dist = mixture(seed, (1,))
    below = integrate.quad(lambda t: dist.cdf(t)[0] ** 2, -30, y, limit=200)[0]
    above = integrate.quad(lambda t: (1 - dist.cdf(t)[0]) ** 2, y, 30, limit=200)[0]
    assert scores.crps(dist, [y]) == pytest.approx(below + above, rel=1e-5)


def test_scores_of_a_standard_normal():
    dist, y = Mixture(np.zeros((1, 2)), np.ones((1, 2))), np.array([[1.0], [-7.0]])
    assert scores.rmse(dist, y) == 5
    assert scores.coverage(dist, y) == 0.5
    assert scores.log_likelihood(dist, y) == pytest.approx(stats.norm.logpdf(y).mean())


def test_far_tails_do_not_underflow():
    assert np.isfinite(mixture(0).logpdf(1e4)).all()


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="y has shape"):
        mixture(0).logpdf([1.0, 2.0])
    with pytest.raises(ValueError, match="y contains NaN"):
        scores.coverage(mixture(0), [1.0, 2.0, np.nan])
    with pytest.raises(ValueError, match=r"such as 0\.95"):
        mixture(0).interval(95)
