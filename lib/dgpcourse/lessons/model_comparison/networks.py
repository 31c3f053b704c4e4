"""Five Bayesian networks on one small problem, with a gap in its inputs."""

import numpy as np

import dgplab
from dgpcourse.classroom import Axes, Choice, Explorer, Panel
from dgpcourse.lessons.common import stored_arrays
from dgplab.arrays import Array

GRID = np.linspace(-4, 4, 161)
METHODS = {
    "PBP": "PBPNetwork",
    "Dropout": "DropoutNetwork",
    "VI": "VariationalNetwork",
    "SGLD": "SGLDNetwork",
    "HMC": "HMCNetwork",
}


def wave(x: Array) -> Array:
    return np.sin(1.6 * x)


def gapped_data(seed: int = 0) -> tuple[Array, Array]:
    rng = np.random.default_rng(seed)
    x = rng.uniform(1, 2.8, 80) * np.repeat([-1, 1], 40)
    return x, wave(x) + rng.normal(0, 0.1, len(x))


def bands(seed: int = 0) -> dict[str, Array]:
    """Each model's mean, and the two ends of its 95% interval, on GRID: [3, N]."""
    found = {}
    for name, kind in (METHODS | {"GP": "GP"}).items():
        model = getattr(dgplab, kind)(random_state=seed, progress=False)
        dist = model.fit(*gapped_data(seed)).predict_dist(GRID)
        found[name] = np.array([dist.mean, *dist.interval(0.95)], np.float32)
    return found


BANDS = stored_arrays(__file__, "networks", bands)


def five_networks() -> Explorer:
    stored, (x, y) = BANDS(), gapped_data()

    def draw(left: Panel, right: Panel, *, method: str) -> str:
        left.title(f"A network, by {method}")
        for panel, name, colour in ((left, method, "rival"), (right, "GP", "mean")):
            mean, lower, upper = stored[name]
            panel.band(GRID, lower, upper, colour)
            panel.line(GRID, wave(GRID), "truth", dashed=True, width=1.4, label="truth")
            panel.line(GRID, mean, colour)
            panel.points(x, y, size=10, label="data")
        gap, among = np.interp([0, 2], GRID, stored[method][2] - stored[method][1])
        return f"The network's 95% band is {among:.2f} wide at x = 2, and {gap:.2f} wide at x = 0."

    frames = (Axes(title, "$x$", "$y$", (-4, 4), (-2.6, 2.6)) for title in ("", "An exact GP"))
    return Explorer(draw, *frames, method=Choice("method", list(METHODS)))
