"""What lesson 04 says that the learner will see.

The quick tests read the stored fits, which the prose quotes. The slow ones fit new data.
"""

import numpy as np
import pytest
from scipy import stats

from dgpcourse.lessons import step_function_warping as lesson
from dgpcourse.lessons.step_function_warping import maths, studies, training
from dgpcourse.lessons.step_function_warping.drawing import step_gp, step_model
from dgpcourse.lessons.step_function_warping.studies import STEP, deep_gp, shallow_gp, step_score
from dgplab import SparseGP, data

each_seed = pytest.mark.parametrize("seed", range(3))


def draws_at(model, x, seed, count=4000):
    """Each layer's E and V, for `count` draws at one input."""
    layers, h = maths.layer_functions(model), maths.standardised(model, np.full(count, x))
    epsilons = np.random.default_rng(seed).standard_normal((len(layers) - 1, count))
    return [maths.through_layers(layers[: j + 1], h, epsilons[:j]) for j in range(len(layers))]


def spreads(moments):
    return np.sqrt([E.var() + V.mean() for E, V in moments])


def final_elbo(model):
    return maths.elbo_history(model, 50)[-50:].mean()


def hidden_slopes(model):
    return maths.stretches(maths.mean_path(model))[:-1]


def sparse_score(M, x, y, seed=0):
    return step_score(SparseGP(inducing=M, random_state=0).fit(x, y), x, seed)


def boldness_in_the_gap(model, x):
    a, b, p = x[x < 0].max(), x[x >= 0].min(), np.array([0.25, 0.5, 0.75])
    return model.predict_dist(a + p * (b - a)).std / np.sqrt(p * (1 - p))


def test_the_opening_picture():
    shallow, deep = maths.Fit.of(step_gp()), maths.Fit.of(step_model())
    plateau = maths.X > 0.2
    assert shallow.mean.min() < -0.3
    assert deep.mean.min() > -0.03
    assert (shallow.upper - shallow.lower)[plateau].max() > 0.3
    assert (deep.upper - deep.lower)[plateau].max() < 0.06
    assert round(studies.CEILING, 2) == 3.19
    assert step_score(step_gp()) == pytest.approx(1.87, abs=0.01)


@each_seed
def test_a_good_warp_helps_and_a_misplaced_one_is_worse_than_none(seed):
    x, y = data.step(random_state=seed)
    straight, steep, misplaced = (
        maths.best_on_grid(maths.s_curve(x, *warp), y) for warp in ((0.3, 0), (30, 0), (30, 0.2))
    )
    assert steep.log_evidence() == pytest.approx(140, abs=10)
    assert misplaced.log_evidence() < straight.log_evidence() < 60
    growth = steep.kernel.lengthscale / straight.kernel.lengthscale
    assert growth > (10 if np.array_equal(x, STEP[0]) else 1)  # "tenfold" is of the data shown
    assert misplaced.noise > steep.noise


@each_seed
def test_the_cloud_grows_in_the_gap_shrinks_on_a_plateau_and_is_skewed_between(seed):
    model = step_model()
    assert np.all(np.diff(spreads(draws_at(model, 0.01, seed))) > 0)
    *hidden, last = spreads(draws_at(model, -0.3, seed))
    assert last < 0.1 * min(hidden)
    E, V = draws_at(model, 0.03, seed)[-1]
    assert stats.skew(np.random.default_rng(seed + 10).normal(E, np.sqrt(V))) < -0.4
    assert model.y_scaling_.restore(E).mean() == pytest.approx(model.predict([0.03])[0], abs=0.01)


@each_seed
def test_the_lessons_elbo_is_the_one_that_the_library_climbs(seed):
    model, (x, y) = step_model(), STEP
    epsilons = np.random.default_rng(seed).standard_normal((2, 2000, len(x)))
    E, V = maths.through_layers(
        maths.layer_functions(model), maths.standardised(model, x), epsilons
    )
    kls = [layer.kl() for layer in model.layers_]
    estimates = [
        maths.elbo_estimate(model.y_scaling_.standardise(y), *part, model.noise_[0], kls, len(x))
        for part in zip(np.split(E, 400), np.split(V, 400), strict=True)  # five draws, as it takes
    ]
    # Rare draws fall far below the rest, so medians are what can be compared closely.
    assert np.median(estimates) == pytest.approx(np.median(model.history_["elbo"][-20:]), abs=1)
    assert np.mean(estimates) < np.median(estimates)


def test_the_shape_comes_before_the_narrow_band():
    model = step_model()
    first, early = model.snapshot(1), model.snapshot(40)
    assert hidden_slopes(first).prod() < 1.5
    assert hidden_slopes(model).prod() > hidden_slopes(early).prod() > 4
    assert early.noise_variance_ > 9 * model.noise_variance_
    assert final_elbo(model) > step_gp().log_evidence_ + 30


def test_the_stored_layers_share_the_work():
    two, four = (maths.stretches(maths.mean_path(step_model(J))) for J in (2, 4))
    assert two[0] == pytest.approx(11, abs=0.5)
    assert four.max() < 4
    assert four.prod() > two.prod()
    for J in studies.DEPTHS:
        assert step_score(step_model(J)) == pytest.approx(3.1, abs=0.06)
        assert np.diff(maths.mean_path(step_model(J))[1]).min() < 0  # a fold


def test_the_sparse_gp_never_catches_up():
    for M in studies.INDUCING:
        sparse = sparse_score(3 * M, *STEP)
        assert sparse < step_score(step_gp()) + 0.05 < step_score(step_model(inducing=M))


@each_seed
def test_at_the_jump_the_draws_disagreement_is_most_of_the_variance(seed):
    E, V = draws_at(step_model(), 0.01, seed)[-1]
    assert E.var() > 2 * (V.mean() + step_model().noise_[0])


def test_the_stretch_problem():
    assert boldness_in_the_gap(step_model(), STEP[0]).max() < 0.5


def test_twenty_five_points_with_depth_beat_two_hundred_without():
    shallow, deep = studies.BY_ROWS()["scores"].transpose(2, 1, 0)  # each [sizes, seeds]
    assert deep[0].min() > shallow[-1].max()
    assert shallow[-1].mean() > shallow[0].mean()
    assert studies.CEILING - 0.5 < deep[-1].mean() < deep[0].mean() < studies.CEILING


def test_depth_wins_nothing_on_the_real_data():
    gains = {name: np.diff(scores) for name, scores in studies.CROSS_VALIDATED().items()}
    assert np.abs(gains["motorcycle"]).max() < 0.005
    assert gains["nile"].mean() == pytest.approx(0.05, abs=0.01)
    for name, table in studies.REAL.items():
        path = maths.mean_path(studies.REAL_FITS[name](), table()[0])
        assert np.abs(path[-2] - path[0]).max() < 0.01


@pytest.mark.slow
@each_seed
def test_one_layer_does_as_well_on_the_nile_as_three(seed):
    one = studies.cross_validate(deep_gp(seed, layers=1), *data.nile(), seed)
    assert one == pytest.approx(studies.CROSS_VALIDATED()["nile"][seed, 1], abs=0.01)


@each_seed
def test_a_warp_by_hand_helps_the_nile_a_little(seed):
    year, flow = data.nile()
    plain, warped = (
        studies.cross_validate(shallow_gp(), x, flow, seed) for x in (year, np.tanh(year - 1898.5))
    )
    assert 0.05 < warped - plain < 0.2


def test_what_the_real_data_are_like():
    year, flow = data.nile()
    before, after = flow[year <= 1898], flow[year > 1898]
    assert (before.mean() - after.mean()) / after.std() == pytest.approx(2, abs=0.2)
    time, acceleration = data.motorcycle()
    noise = studies.REAL_FITS["motorcycle"]().noise_variance_
    assert np.sqrt(noise) > 10 * acceleration[time < 14].std()
    ripples = shallow_gp().fit(time, acceleration).predict(time[time < 14])
    assert ripples.std() < 0.2 * np.sqrt(noise)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_depth_on_new_data(seed):
    x, y = data.step(random_state=seed)
    gp = shallow_gp().fit(x, y)
    one, two, four = (deep_gp(seed, J).fit(x, y) for J in (1, 2, 4))
    assert final_elbo(one) < gp.log_evidence_ < min(final_elbo(two), final_elbo(four))
    assert hidden_slopes(four).max() < hidden_slopes(two).max()
    assert boldness_in_the_gap(four, x).max() < 1
    few = step_score(deep_gp(seed, inducing=6).fit(x, y), x, seed)
    assert few > max(step_score(gp, x, seed), sparse_score(18, x, y, seed))


@pytest.mark.slow
def test_the_live_run_passes_the_line_and_leaves_its_model():
    explorer = lesson.train_live()
    explorer.controls["model"].start()
    explorer.controls["model"].thread.join()
    model = explorer.values["model"]
    assert model.steps_ == training.LIVE_STEPS
    assert final_elbo(model) > step_gp().log_evidence_ + 30
    assert model.predict([-0.5, 0.5]) == pytest.approx([0, 1], abs=0.02)
