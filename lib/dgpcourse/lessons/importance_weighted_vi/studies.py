"""The lesson's data, and the fits that are too slow to make as it opens."""

from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import KFold

from dgpcourse.lessons.common import stored_arrays, stored_model
from dgplab import GP, DeepGP, LatentDeepGP, data, scores
from dgplab.arrays import Array

MODELS = {"GP": (1, False), "deep GP": (2, False), "LV-GP": (1, True), "LV-DGP": (2, True)}
DATA_SETS = ("branches", "Melbourne")
SEVEN_YEARS = 7 * 365


class Split(NamedTuple):
    x: Array
    y: Array
    x_test: Array
    y_test: Array

    def score(self, model: Any) -> float:
        return scores.log_likelihood(model.predict_dist(self.x_test), self.y_test)


@cache
def split(name: str) -> Split:
    if name == "branches":
        return Split(*data.two_branches(1000, 0), *data.two_branches(1000, 1))
    x, y = data.melbourne()
    return Split(x[:SEVEN_YEARS], y[:SEVEN_YEARS], x[SEVEN_YEARS:], y[SEVEN_YEARS:])


def small_model(kind: str, seed: int = 0, **settings: int) -> Any:
    layers, latent = MODELS[kind]
    model = LatentDeepGP(components=50) if latent else DeepGP(components=50, batch_size=200)
    small = {"layers": layers, "inducing": 40, "steps": 600, "progress": False}
    return model.set_params(**small | settings, random_state=seed)


def without_history(model: Any) -> Any:
    """Snapshots would make a stored file many times larger."""
    model.snapshots_, model.history_ = [], {}
    return model


def fit_small(name: str, kind: str, seed: int = 0, **settings: int) -> Any:
    return without_history(small_model(kind, seed, **settings).fit(*split(name)[:2]))


def fit_letters(seed: int = 0) -> LatentDeepGP:
    model = LatentDeepGP(progress=False, random_state=seed)
    return without_history(model.fit(*data.letters(random_state=seed)))


def fit_letters_gp() -> DeepGP:
    return without_history(small_model("GP").fit(*data.letters(random_state=0)))


def fit_motorcycle(seed: int = 0) -> LatentDeepGP:
    return without_history(small_model("LV-GP", seed).fit(*data.motorcycle()))


def cross_validate_motorcycle(seed: int = 0) -> dict[str, Array]:
    """Each row's held-out log-likelihood, over five folds."""
    x, y = data.motorcycle()
    models = {"GP": GP(random_state=seed), "LV-GP": small_model("LV-GP", seed)}
    results = {name: np.empty(len(x)) for name in models}
    for train, test in KFold(5, shuffle=True, random_state=seed).split(x):
        for name, model in models.items():
            results[name][test] = (
                model.fit(x[train], y[train]).predict_dist(x[test]).logpdf(y[test])
            )
    return results


FITS = {
    (name, kind): stored_model(
        __file__,
        f"{name}_{kind}".lower().replace(" ", "_").replace("-", "_"),
        partial(fit_small, name, kind),
    )
    for name in DATA_SETS
    for kind in MODELS
}
LETTERS = stored_model(__file__, "letters", fit_letters)
LETTERS_GP = stored_model(__file__, "letters_gp", fit_letters_gp)
COLLEAGUE = stored_model(
    __file__, "colleague", partial(fit_small, "branches", "LV-GP", importance_samples=1)
)
MOTORCYCLE = stored_model(__file__, "motorcycle", fit_motorcycle)
MOTORCYCLE_SCORES = stored_arrays(__file__, "motorcycle_scores", cross_validate_motorcycle)
STORED = [*FITS.values(), LETTERS, LETTERS_GP, COLLEAGUE, MOTORCYCLE, MOTORCYCLE_SCORES]
