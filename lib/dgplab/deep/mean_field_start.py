"""Where the mean-field models start, and the stages in which L-BFGS trains them.

The parameters are {"chains": [{"layers": […], "hidden": […]}, …], "latent": …}, with one chain
for each view, and with no "latent" if the input is observed.
"""

from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.decomposition import PCA

from dgplab.arrays import Array, require_positive
from dgplab.deep.parameters import KNEE, inverse_lengthscale, kernel_parameters
from dgplab.deep.stack import spread_normals
from dgplab.exact.inducing import choose_inducing

if TYPE_CHECKING:
    from dgplab.deep.lbfgs import LBFGS

FIRST_NOISE = 0.01  # of the standardised data
HELD_STEPS = 60  # free from the start, the noise would rise to explain everything
STAGE_ENDS, LATER_STAGES = (20, HELD_STEPS, 120, 200), 100
ENOUGH = 1e-9  # nats for each number, at each step: the bound crawls before a dimension goes off
MAX_WORK = 50_000_000  # rows × inducing²
Params = dict[str, Any]


def require_affordable(rows: int, inducing: int) -> None:
    if rows * min(inducing, rows) ** 2 > MAX_WORK:
        raise ValueError(
            f"inducing must be at most {int((MAX_WORK / rows) ** 0.5)} for {rows:,} rows, not "
            f"{inducing:,}: rows × inducing² is limited to {MAX_WORK:,}."
        )


def noise_share(hidden_noise: float | str) -> float | None:
    """A model's `hidden_noise` as a number, or None if it is to be learned."""
    if hidden_noise == "learn":
        return None
    require_positive(hidden_noise=hidden_noise)
    return float(hidden_noise)


def principal_components(table: Array, width: int) -> Array:
    """[N, width], the first with variance 1. Any that the table cannot supply are zero."""
    rank = min(width, *table.shape)
    with np.errstate(invalid="ignore", divide="ignore"):  # a constant table has no variance
        scores = PCA(rank, svd_solver="full").fit_transform(table)
    scores = np.pad(scores, [(0, 0), (0, width - rank)])
    return scores / (scores[:, 0].std() or 1.0)


def latent_means(Ys: list[Array], width: int) -> Array:
    """The principal components of all the views, with each view given the same weight."""
    return principal_components(np.hstack([Y / np.sqrt(Y.shape[1]) for Y in Ys]), width)


def gaussians(mean: Array, variance: float) -> Params:
    return {"mean": mean, "log_variance": np.full(mean.shape, np.log(variance))}


def chain(
    inputs: Array, hidden: list[Params], lengthscale: float, inducing: int, rng: np.random.Generator
) -> Params:
    """Layers that lead from `inputs` through the `hidden` Gaussians to one view."""
    layers = [
        kernel_parameters(choose_inducing(H, inducing, rng), lengthscale, 1.0)
        | {"log_noise": np.log(FIRST_NOISE)}
        for H in [inputs, *(q["mean"] for q in hidden)]
    ]
    return {"layers": layers, "hidden": hidden}


def epsilons(chain: Params, components: int, rng: np.random.Generator) -> list[Array]:
    """The draws that all predictions share, for each layer's input."""
    return [spread_normals(components, layer["Z"].shape[1], rng) for layer in chain["layers"]]


def search(params: Params, data: dict[str, Any], steps: int) -> LBFGS:
    from dgplab.deep.lbfgs import LBFGS, Stage  # TensorFlow loads here
    from dgplab.deep.mean_field import MeanFieldBound

    held = min(HELD_STEPS, steps // 2)
    ends = {held, *STAGE_ENDS, *range(STAGE_ENDS[-1], steps, LATER_STAGES), steps}
    marks = [0, *sorted(end for end in ends if 0 < end <= steps)]
    enough = ENOUGH * sum(Y.size for Y in data["Y"])
    stages = [
        Stage(end - start, partial(units, Ys=data["Y"], held=end <= held), enough * (start > held))
        for start, end in pairwise(marks)
    ]
    return LBFGS(MeanFieldBound(), params, data, stages)


def units(params: Params, Ys: list[Array], held: bool) -> Params:
    """Roughly 1/√curvature for each parameter. They span several powers of ten."""
    chains = []
    for each, Y in zip(params["chains"], Ys, strict=True):
        outputs = [*(q["mean"] for q in each["hidden"]), Y]
        layers = map(partial(_layer_units, held=held), each["layers"], outputs, strict=True)
        chains.append({"layers": list(layers), "hidden": list(map(_own_units, each["hidden"]))})
    latent = {"latent": _own_units(params["latent"])} if "latent" in params else {}
    return {"chains": chains} | latent


def _own_units(q: Params) -> Params:
    """Where q is at its best, 1/v is the bound's curvature in μ, and ½ is that in log v."""
    return {"mean": np.exp(0.5 * q["log_variance"]), "log_variance": np.sqrt(2)}


def _layer_units(layer: Params, outputs: Array, held: bool) -> Params:
    N, M, inverse = len(outputs), len(layer["Z"]), np.abs(inverse_lengthscale(layer))
    # With many rows, lengthscales that outrun the latent means settle on a lower bound.
    pace = np.interp(N, [300, 1000], [0.3, 0.12])
    return {
        "Z": 0.12 * np.sqrt(M / N) / np.maximum(inverse, 0.2),
        "relevance": pace / np.sqrt(N) * np.hypot(inverse, 0.03) / np.hypot(inverse, KNEE),
        "log_variance": 0.0 if held else 1 / np.sqrt(N),
        "log_noise": 0.0 if held else np.sqrt(2 / outputs.size),
    }
