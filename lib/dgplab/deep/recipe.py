"""The settings that `DeepGP` chooses for itself, and where its parameters start."""

from typing import Any, NamedTuple, Self

import numpy as np

from dgplab.arrays import Array, given, require_choice, require_counts, require_positive
from dgplab.deep.parameters import kernel_parameters, posterior_parameters, prior_naturals
from dgplab.deep.stack import skip_connection
from dgplab.deep.training import cooling
from dgplab.exact.kernels import FAMILIES


class Start(NamedTuple):
    hidden_variance: float
    hidden_lengthscale: float  # both lengthscales are multiplied by √(number of inputs)
    last_lengthscale: float


# Neither suits all data, so they race. The bold hidden layers warp the inputs from the first
# step. The quiet ones let the last layer fit alone, and wake to explain what it could not.
BOLD, QUIET = Start(0.1, 0.8, 1.2), Start(1e-8, 0.7, 0.7)
# In few dimensions the rows can show a jump, which a lone hidden layer misses from those starts.
SHARP = Start(0.1, 0.1, 0.5)
BOLD_ALLOWANCE = 0.04  # nats a row: at the end of the race the bold start has more left to gain
STEPS = {200: 1000, 1000: 1800, 10_000: 2400, np.inf: 4800}  # for up to so many rows


class Recipe(NamedTuple):
    width: int
    steps: int
    samples: int  # draws through the hidden layers, for each row of a batch
    dtype: Any  # of the large matrix products
    jitter: float
    learning_rate: float
    starts: tuple[Start, ...]
    race: float  # the share of the steps after which only the best start goes on
    batch_size: int = 1000
    natural_step: float = 0.3

    @classmethod
    def for_data(cls, rows: int, columns: int, layers: int) -> Self:
        # In few dimensions inducing points crowd together, and single precision cannot cope.
        delicate = rows <= 200 or columns <= 3
        sharp = layers == 2 and columns <= 3
        return cls(
            width=min(columns, 30),
            steps=next(steps for most, steps in STEPS.items() if rows <= most),
            learning_rate=0.02 if rows <= 1000 else 0.03,
            starts=(QUIET,) if layers == 1 else (BOLD, QUIET, SHARP) if sharp else (BOLD, QUIET),
            race=0.6 if sharp and rows <= 200 else 0.3,
            samples=int(np.clip(250 // rows, 1, 5)),
            dtype=np.float64 if delicate else np.float32,
            jitter=1e-6 if delicate else 1e-5,
        )


def checked_settings(model: Any) -> dict[str, Any]:
    """The settings that the user of a `DeepGP` or `LatentDeepGP` chose, to override its recipe."""
    sizes = given(width=model.width, steps=model.steps, batch_size=model.batch_size)
    rates = given(learning_rate=model.learning_rate, natural_step=model.natural_step)
    require_counts(layers=model.layers, inducing=model.inducing, components=model.components)
    require_counts(**sizes)
    require_positive(**rates)
    require_choice(FAMILIES, kernel=model.kernel)
    if rates.get("natural_step", 0) > 1:
        raise ValueError(f"natural_step must be at most 1, not {model.natural_step}.")
    return sizes | rates


def natural_steps(steps: Array, size: float, total: int) -> Array:
    """Their sizes at these step numbers. At first they average all the batches so far."""
    return np.maximum(size * cooling(steps / total), 1 / (1 + steps))


def starting_point(
    X: Array, Y: Array, Z: Array, depth: int, width: int, start: Start
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The objective's parameters and state. Each hidden layer starts as its linear mean."""
    layers, skips = [], []
    for _ in range(depth - 1):
        lengthscale = start.hidden_lengthscale * np.sqrt(Z.shape[1])
        kernel = kernel_parameters(Z, lengthscale, start.hidden_variance)
        layers.append(kernel | posterior_parameters(len(Z), width))
        skips.append(skip_connection(X, width))
        X, Z = X @ skips[-1], Z @ skips[-1]
    layers.append(kernel_parameters(Z, start.last_lengthscale * np.sqrt(Z.shape[1]), 1.0))
    params = {"layers": layers, "log_noise": np.full(Y.shape[1], np.log(0.01))}
    return params, {"skips": skips, "rows": float(len(X))} | prior_naturals(len(Z), Y.shape[1])
