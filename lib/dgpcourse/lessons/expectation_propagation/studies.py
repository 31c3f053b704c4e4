"""The lesson's data and fits. Those that need TensorFlow are stored."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from dgpcourse.lessons.common import stored_arrays, stored_model
from dgplab import data
from dgplab.arrays import Array
from dgplab.deep.ep_deep_gp import EPDeepGP
from dgplab.exact.ep import EP, Clutter, TiedEP

ONE_CROWD = Clutter([2.6, -4.5, 1.2, 3.3, 6.0, 1.8, -1.0, 2.2])
TWO_CROWDS = Clutter([-3.4, 3.0, -2.6, 3.6, 2.4, -3.0])
UPDATES = 48
THETA, SPACING = np.linspace(-25, 25, 2501, retstep=True)

STEP_ROWS, BATCH = 200, 50
STEP = data.step(STEP_ROWS, noise_sd=0.02, random_state=0)
POWERS = (0.001, 0.25, 0.5, 0.75, 0.9, 1.0)
TIMES = np.linspace(2, 58, 200)
SENSOR_NOISE = 0.2


@cache
def exact_log_evidence(problem: Clutter) -> float:
    return float(np.logaddexp.reduce(problem.log_joint(THETA)) + np.log(SPACING))


def exact_posterior(problem: Clutter, theta: Array) -> Array:
    return np.exp(problem.log_joint(theta) - exact_log_evidence(problem))


def run_ep(problem: Clutter, damping: float = 0.0, updates: int = UPDATES) -> list[EP]:
    """The state at the start, and after each update."""
    states = [EP.start(problem)]
    for count in range(updates):
        states.append(states[-1].update(count % len(problem.y), damping))
    return states


class Answers(NamedTuple):
    """Three ways to approximate one posterior, each as natural parameters."""

    untied: Array
    stochastic: Array
    energy_peak: Array

    @classmethod
    def to(cls, problem: Clutter) -> Answers:
        tied = TiedEP.start(problem)
        for n in list(range(len(problem.y))) * 6:
            tied = tied.update(n)
        return cls(EP.start(problem).sweep(4).q, tied.q, tied.climb().q)


def fit_step(seed: int = 0) -> EPDeepGP:
    model = EPDeepGP(alpha=1.0, inducing=20, steps=1600, batch_size=BATCH, random_state=seed)
    return model.set_params(progress=False).fit(*STEP)


def fit_crash(alpha: float, seed: int = 0) -> EPDeepGP:
    model = EPDeepGP(alpha=alpha, inducing=20, steps=1000, batch_size=133, random_state=seed)
    return model.set_params(progress=False).fit(*data.motorcycle())


def _by_power() -> dict[str, Any]:
    """Each array has a row for each of POWERS."""
    models = [fit_crash(alpha) for alpha in POWERS]
    dists = [model.predict_dist(TIMES, noise=False) for model in models]
    return {
        "mean": [dist.mean for dist in dists],
        "variance": [dist.variance for dist in dists],
        "noise": [model.noise_variance_ for model in models],
    }


def sensor_readings(seed: int = 0) -> tuple[Array, Array]:
    """Sixty readings of a sine wave, with noise of standard deviation SENSOR_NOISE."""
    rng = np.random.default_rng(seed)
    x = np.sort(rng.uniform(-3, 3, 60))
    return x, np.sin(2 * x) + rng.normal(0, SENSOR_NOISE, 60)


STEP_FIT = stored_model(__file__, "step", fit_step)
BY_POWER = stored_arrays(__file__, "by_power", _by_power)
STORED = [STEP_FIT, BY_POWER]
