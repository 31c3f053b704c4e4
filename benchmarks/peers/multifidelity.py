"""Fit one multi-fidelity model to problem files, and print one JSON line for each.

usage: python multifidelity.py MODEL SECONDS,… PROBLEM.npz...

It stands alone, because the peers live in an environment of their own. A problem holds X0, y0,
X1, y1, … (lowest level first), X_test and y_test. Peers get inputs scaled to the unit cube and
standardised targets, and Emukit five restarts; scores are in the original units. The time is
the CPU time of fitting and predicting, on one thread. Each fit is stopped after its SECONDS;
0 sets no limit.
"""

import contextlib
import io
import json
import os
import signal
import sys
import time
import warnings
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import numpy as np
from scipy.special import logsumexp, ndtr


class OutOfTime(BaseException):
    """Not an Exception, which GPy's restarts would swallow."""


def dgplab_model(name):
    import dgplab

    def fit_predict(Xs, ys, X_test):
        model = getattr(dgplab, name)(progress=False, random_state=0)
        if name == "GP":
            model.fit(Xs[-1], ys[-1])
        else:
            level = np.repeat(np.arange(len(ys)), [len(y) for y in ys])
            model.fit(np.concatenate(Xs), np.concatenate(ys), level=level)
        dist = model.predict_dist(X_test)
        return dist.means, dist.variances

    return fit_predict


def emukit_model(name):
    from emukit.examples.multi_fidelity_dgp import baseline_model_wrappers

    def fit_predict(Xs, ys, X_test):
        model = getattr(baseline_model_wrappers, name)(Xs, [y[:, None] for y in ys], n_restarts=5)
        model.optimize()
        return model.predict(np.c_[X_test, np.full(len(X_test), len(Xs) - 1)])

    return scaled(fit_predict)


def smt_model():
    from smt.applications.mfk import MFK

    def fit_predict(Xs, ys, X_test):
        model = MFK(theta0=[1.0] * X_test.shape[1], print_global=False)
        for level in range(len(Xs) - 1):
            model.set_training_values(Xs[level], ys[level], name=level)
        model.set_training_values(Xs[-1], ys[-1])
        model.train()
        return model.predict_values(X_test), model.predict_variances(X_test)

    return scaled(fit_predict)


def scaled(peer):
    def fit_predict(Xs, ys, X_test):
        low, span = Xs[0].min(axis=0), np.ptp(Xs[0], axis=0)
        centre, scale = np.concatenate(ys).mean(), np.concatenate(ys).std()
        Xs, ys = [(X - low) / span for X in Xs], [(y - centre) / scale for y in ys]
        mean, variance = peer(Xs, ys, (X_test - low) / span)
        variance = np.maximum(variance, 1e-12)
        return mean.reshape(1, -1) * scale + centre, variance.reshape(1, -1) * scale**2

    return fit_predict


PEERS = {
    "emukit-ar1": lambda: emukit_model("LinearAutoRegressiveModel"),
    "emukit-nargp": lambda: emukit_model("NonLinearAutoRegressiveModel"),
    "smt-mfk": smt_model,
}


def score(fit_predict, path, limit):
    """Each prediction is an equal mixture of Gaussians, [S, N]; a peer's has S = 1."""
    data = dict(np.load(path))
    levels = range(len(data) // 2 - 1)
    Xs, ys = [data[f"X{t}"] for t in levels], [data[f"y{t}"] for t in levels]
    np.random.seed(0)
    start = time.process_time()
    try:
        with deadline(limit), contextlib.redirect_stdout(io.StringIO()):
            means, variances = fit_predict(Xs, ys, data["X_test"])
    except OutOfTime:
        return {"seconds": limit, "stopped": True}
    except Exception as error:  # a failure on a problem is a result too
        return {"failed": f"{type(error).__name__}: {error}"[:120]}
    seconds = time.process_time() - start
    z = (data["y_test"] - means) / np.sqrt(variances)
    densities = logsumexp(-0.5 * (np.log(2 * np.pi * variances) + z**2), axis=0, b=1 / len(z))
    return {
        "seconds": seconds,
        "rmse": np.sqrt(np.mean((data["y_test"] - means.mean(axis=0)) ** 2)),
        "nlpd": -densities.mean(),
        "coverage": np.mean(np.abs(ndtr(z).mean(axis=0) - 0.5) < 0.475),
    }


@contextlib.contextmanager
def deadline(seconds):
    """Raises OutOfTime after that long. A limit needs Linux or macOS."""

    def stop(*_):
        raise OutOfTime

    if seconds:
        signal.signal(signal.SIGPROF, stop)
        signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        if seconds:
            signal.setitimer(signal.ITIMER_PROF, 0)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    name, limits, *paths = sys.argv[1:]
    model = PEERS[name]() if name in PEERS else dgplab_model(name)
    for path, limit in zip(paths, limits.split(","), strict=True):
        print(json.dumps({"file": Path(path).stem, **score(model, path, float(limit))}), flush=True)
