import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.base import BaseEstimator

import dgplab
from dgplab.study import Caps, Dataset, Study

RNG = np.random.default_rng(0)
DATA = [Dataset.shuffled(name, RNG.random(200), RNG.normal(5, 3, 200), 3) for name in "ab"]
FITS = []


class Average(BaseEstimator):
    def __init__(self, spread=1.0, random_state=None):
        self.spread, self.random_state = spread, random_state

    def fit(self, X, y):
        FITS.append((self.random_state, y))
        self.moments_ = y.mean(), y.var() * self.spread
        return self

    def predict_dist(self, X):
        return dgplab.Mixture(*(np.full((1, len(X)), value) for value in self.moments_))


@pytest.fixture
def study(tmp_path):
    FITS.clear()
    return Study({"plain": Average(), "timid": Average(9.0)}, DATA, tmp_path / "fits", splits=2)


def test_a_row_holds_the_scores_in_the_units_of_y(study):
    row = study.run().set_index(["model", "data", "split"]).loc["plain", "b", 1]
    _, y, _, y_test = DATA[1].split(1)
    truth = norm(y.mean(), y.std())
    lower, upper = truth.interval(0.95)
    assert row.log_likelihood == pytest.approx(truth.logpdf(y_test).mean())
    assert row.log_likelihood == pytest.approx(np.mean(row.parts))
    assert row.rmse == pytest.approx(np.sqrt(np.mean((y_test - y.mean()) ** 2)))
    assert row.coverage == np.mean((lower < y_test) & (y_test < upper))
    assert row.pit == np.bincount((20 * truth.cdf(y_test)).astype(int), minlength=20).tolist()


def test_every_model_has_the_same_rows_and_seed(study):
    table = replace(study, caps=Caps(train_rows=30, test_rows=7)).run()
    assert set(zip(table.train_rows, table.test_rows, strict=True)) == {(30, 7)}
    assert [seed for seed, _ in FITS] == [0] * 4 + [1] * 4
    np.testing.assert_array_equal([y for _, y in FITS[::2]], [y for _, y in FITS[1::2]])


def test_nothing_is_fitted_twice_but_a_damaged_file_is_made_again(study):
    assert set(study.results().status) == {"pending"}
    pd.testing.assert_frame_equal(study.run(), study.run())
    assert len(FITS) == 8
    next(study.folder.iterdir()).write_bytes(b"PK")
    assert set(study.run().status) == {"done"}
    assert len(FITS) == 9


@pytest.mark.parametrize(
    "change",
    [
        {"caps": Caps(train_rows=50)},
        {"caps": Caps(test_rows=5)},
        {"models": {"plain": Average(2.0)}},
        {"models": {"plain": Average(random_state=7)}},
        {"data": [replace(DATA[0], y=DATA[0].y + 1)]},
    ],
)
def test_results_from_other_conditions_are_not_used(study, change):
    study.run()
    assert set(replace(study, **change).results().status) == {"pending"}


def test_nor_are_results_from_another_time_cap(tmp_path):
    model = dgplab.SparseGP(inducing=3, steps=2)
    study = Study({"sparse": model}, DATA[:1], tmp_path, splits=1, caps=Caps(seconds=500))
    assert study.run().steps.item() == 2
    assert replace(study, caps=Caps(seconds=500.0)).results().status.item() == "done"
    assert replace(study, caps=Caps(seconds=600)).results().status.item() == "pending"


def test_a_failure_is_recorded_and_tried_again_only_on_request(study):
    models = {"raises": Average("wide"), "not finite": Average(np.nan), "plain": Average()}
    study = replace(study, models=models, data=DATA[:1], splits=1)
    table = study.run()
    assert list(table.status) == ["failed", "failed", "done"]
    assert table.error[0].startswith("TypeError")
    assert "not finite" in table.error[1]
    assert list(table.log_likelihood.isna()) == [True, True, False]
    study.run()
    assert len(FITS) == 3
    study.run(retry=True)
    assert len(FITS) == 5


KILLED_AT_THE_THIRD_FIT = """
import itertools, os, sys, dgplab
from dgplab.study import Dataset, Study
fit, count = dgplab.GP.fit, itertools.count()
dgplab.GP.fit = lambda *data: os.kill(os.getpid(), 9) if next(count) == 2 else fit(*data)
data = Dataset.shuffled("step", *dgplab.data.step(20, random_state=0), 4)
Study({"GP": dgplab.GP()}, [data], sys.argv[1]).run()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
def test_a_killed_run_resumes_in_parallel_to_the_same_table(tmp_path):
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_THE_THIRD_FIT, tmp_path], check=False)
    assert killed.returncode == -signal.SIGKILL
    data = Dataset.shuffled("step", *dgplab.data.step(20, random_state=0), 4)
    study = Study({"GP": dgplab.GP()}, [data], tmp_path)
    before, after = study.results(), study.run(jobs=2)
    assert list(before.status) == ["done", "done", "pending", "pending"]
    assert list(after.seconds[:2]) == list(before.seconds[:2])
    whole = replace(study, folder=tmp_path / "whole").run()
    np.testing.assert_allclose(after.log_likelihood, whole.log_likelihood, rtol=1e-6)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"models": [Average()]}, "models must be a dict"),
        ({"models": {"bare": BaseEstimator()}}, "no predict_dist"),
        ({"data": [DATA[0], DATA[0]]}, "no two of one name"),
        ({"splits": 0}, "splits"),
        ({"caps": Caps(seconds=1)}, "cannot be stopped"),
    ],
)
def test_a_bad_study_is_refused_before_any_fit(study, change, message):
    with pytest.raises(ValueError, match=message):
        replace(study, **change)


@pytest.mark.parametrize("name", ["train_rows", "test_rows", "seconds"])
def test_a_bad_cap(name):
    with pytest.raises(ValueError, match=name):
        Caps(**{name: 0})
