"""GPflow's SVGP on the helmet. TensorFlow is imported only when one of these is called."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from dgpcourse.lessons.sparse_variational_gps.setting import GRID, batches, crash
from dgplab.arrays import Array

BATCH, RATE = 16, 0.01
PAUSES = (0, 10, 20, 40, 70, 100, 150, 250, 500, 1000)
Step = Callable[[Any, Any, Any, Any], object]


class Snapshot(NamedTuple):
    E: Array  # on GRID
    V: Array
    Z: Array
    u: Array  # the mean of f at Z
    elbo: float  # of all the rows, whatever the model believes N to be


def table() -> tuple[Array, Array]:
    """The helmet's X and Y, as the columns [N, 1] that GPflow wants."""
    return crash().x[:, None].copy(), crash().y[:, None].copy()


def svgp(Z: Array, num_data: int | None) -> Any:
    from dgplab.deep.backend import gpflow

    kernel, likelihood = gpflow.kernels.SquaredExponential(), gpflow.likelihoods.Gaussian()
    return gpflow.models.SVGP(kernel, likelihood, Z.reshape(-1, 1), num_data=num_data)


def snapshot(model: Any) -> Snapshot:
    (X, Y), Z = table(), model.inducing_variable.Z.numpy()
    E, V = (moment.numpy() for moment in model.predict_f(np.r_[X, GRID[:, None], Z]))
    rows, grid, pins = np.split(np.arange(len(E)), [len(X), len(X) + len(GRID)])
    fit = model.likelihood.variational_expectations(X, E[rows], V[rows], Y).numpy().sum()
    return Snapshot(E[grid, 0], V[grid, 0], Z[:, 0], E[pins, 0], float(fit - model.prior_kl()))


def training_step(model: Any, optimiser: Any, X: Any, Y: Any) -> None:
    from dgplab.deep.backend import tf

    with tf.GradientTape() as tape:
        loss = -model.elbo((X, Y))
    variables = model.trainable_variables
    optimiser.apply_gradients(zip(tape.gradient(loss, variables), variables, strict=True))


def as_graph(step: Step, model: Any, optimiser: Any) -> Callable[[Any, Any], object]:
    """Traced at once, so that repeated checks draw no warning about retracing."""
    from dgplab.deep.backend import tf

    column = tf.TensorSpec([None, 1], tf.float64)
    function = tf.function(lambda X, Y: step(model, optimiser, X, Y), autograph=False)
    return function.get_concrete_function(column, column)


def training(model: Any, step: Step = training_step, seed: int = 0) -> Iterator[int]:
    """Train the model in place, and yield the number of steps taken at each of PAUSES."""
    from dgplab.deep.backend import tf

    (X, Y), compiled = table(), as_graph(step, model, tf.keras.optimizers.Adam(RATE))
    yield 0
    for done, rows in enumerate(batches(len(X), BATCH, PAUSES[-1], seed), 1):
        compiled(tf.constant(X[rows]), tf.constant(Y[rows]))
        if done in PAUSES:
            yield done


def train(model: Any, seed: int = 0) -> Any:
    """The model, after 1,000 steps of Adam on batches of 16 of the helmet's rows."""
    for _ in training(model, seed=seed):
        pass
    return model
