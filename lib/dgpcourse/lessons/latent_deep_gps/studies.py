"""The lesson's digits and fits. The fits need TensorFlow, so they are stored."""

from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA

from dgpcourse.lessons.common import stored_arrays, stored_model
from dgplab import DeepGPLVM
from dgplab.arrays import Array
from dgplab.exact.mean_field import kl_to_prior

CLASSES, EACH, HELD_OUT = 5, 50, 10
STEPS, OFFERED = 300, 20
HALVES = [list(range(32)), list(range(32, 64))]
SWITCHED_OFF = 0.01  # nats for each row


class Digits(NamedTuple):
    Y: Array  # [250, 64], with ink from 0 to 16
    labels: Array
    Y_new: Array  # [50, 64], which no model is trained on


@cache
def digits(seed: int = 0) -> Digits:
    """Handwritten 0s to 4s from scikit-learn, in the order 0, 1, 2, 3, 4, 0, 1, …."""
    images, labels = load_digits(return_X_y=True)
    rng = np.random.default_rng(seed)
    shuffled = [rng.permutation(np.flatnonzero(labels == k)) for k in range(CLASSES)]
    rows = np.array([each[: EACH + HELD_OUT] for each in shuffled]).T.ravel()
    seen, new = np.split(rows, [CLASSES * EACH])
    return Digits(images[seen], labels[seen], images[new])


def white_noise(seed: int = 0) -> Array:
    return np.random.default_rng(seed).standard_normal(digits().Y.shape)


def pca(seed: int = 0) -> PCA:
    return PCA(2, svd_solver="full").fit(digits(seed).Y)


def gplvm(**settings: Any) -> DeepGPLVM:
    usual = {"latent": 2, "inducing": 30, "scale": "views", "steps": STEPS, "random_state": 0}
    return DeepGPLVM(progress=False).set_params(**usual | settings)


SETTINGS: dict[str, dict[str, Any]] = {
    "one_layer": {},
    "two_layers": {"layers": 2, "width": 5},
    "halves": {"latent": 12, "views": HALVES},
    "colleague": {"inducing": 4},
}


def fit(name: str, seed: int = 0) -> DeepGPLVM:
    """The snapshots are dropped, so that the file is small."""
    model = gplvm(**SETTINGS[name]).fit(digits(seed).Y)
    model.snapshots_ = []
    return model


def nats_stored(model: DeepGPLVM) -> Array:
    """[Q]: each latent dimension's KL from the prior, averaged over the rows."""
    return kl_to_prior(model.latent_).mean(axis=0)


def costs(model: DeepGPLVM) -> Array:
    """[4, steps], for each row: the misfit, the two KL terms, and their total, which is −ELBO."""
    h = model.history_
    terms = [-h["fit"], h["kl_inducing"], h["kl_latent"], -h["elbo"]]
    return np.array(terms) / len(model.latent_.mean)


def moment(model: DeepGPLVM) -> dict[str, Any]:
    """What the training explorers show of a model."""
    return {
        "step": model.steps_,
        "nats": nats_stored(model),
        "noise": model.noise_[0],
    }


def _training() -> dict[str, Any]:
    moments = []
    for model in gplvm(latent=OFFERED).training(digits().Y):
        if model.steps_ in (1, 3, 10, 20, 40, 60, 63, 66, 70, 80, 100, 150, 200, STEPS):
            moments.append(moment(model))
    return {key: [each[key] for each in moments] for key in moments[0]} | {"costs": costs(model)}


FITS = {name: stored_model(__file__, name, partial(fit, name)) for name in SETTINGS}
TRAINING = stored_arrays(__file__, "training", _training)
STORED = [*FITS.values(), TRAINING]
