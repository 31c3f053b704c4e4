"""The one stochastic training loop: Adam, run inside a graph for a chunk of steps at a time."""

from collections.abc import Hashable
from typing import Any, Protocol

import numpy as np

from dgplab.arrays import Array
from dgplab.deep.backend import Tensor, Tree, tf
from dgplab.deep.graphs import in_order, merged, traced
from dgplab.runtime import one_blas_thread

BETA1, BETA2 = 0.9, 0.99
RUNAWAY = 500  # no parameter of a model of standardised data is this large; exp would overflow


class Objective(Hashable, Protocol):
    """Objectives that are equal share one traced graph."""

    def __call__(self, params: Tree, state: Tree, batch: Tree) -> tuple[Tree, Tree]:
        """Named scalars, of which the first is maximised, and the next state.

        `params` are float64, and moved by Adam. `state` is all else that lasts between steps.
        """

    def trained(self, params: Tree, state: Tree) -> dict[str, Any]:
        """The fitted model's attributes, in NumPy."""


class Adam:
    """One run. `params` and `state` are NumPy trees that are never changed in place."""

    def __init__(self, objective: Objective, params: Tree, state: Tree) -> None:
        self.objective, self.params, self.state = objective, params, state
        size = sum(np.size(leaf) for leaf in tf.nest.flatten(params))
        self.memory = {"first": np.zeros(size), "second": np.zeros(size), "step": np.zeros(())}

    def trained(self) -> dict[str, Any]:
        with one_blas_thread():
            return self.objective.trained(self.params, self.state)

    def advance(self, batches: Tree, rates: Array) -> dict[str, Array] | None:
        """Take one step for each rate. Returns each term at each step, or None on divergence.

        Every leaf of `batches` has the steps as its first axis.
        """
        arguments = (self.params, self.state, self.memory, batches, rates)
        results = traced(_chunk, self.objective, *arguments)(*arguments)
        finite = all(np.isfinite(leaf).all() for leaf in tf.nest.flatten(results))
        if not finite or max(np.abs(leaf).max() for leaf in tf.nest.flatten(results[0])) > RUNAWAY:
            return None
        self.params, self.state, self.memory, terms = results
        return merged(terms)


def _chunk(
    objective: Objective, params: Tree, state: Tree, memory: Tree, batches: Tree, rates: Tensor
) -> Tree:
    # Adam works on one long vector: a few large operations beat many small ones.
    leaves = tf.nest.flatten(params)
    sizes, shapes = tf.stack([tf.size(leaf) for leaf in leaves]), list(map(tf.shape, leaves))
    names: list[str] = []

    def flatten(tree: Tree) -> Tensor:
        return tf.concat([tf.reshape(leaf, [-1]) for leaf in tf.nest.flatten(tree)], 0)

    def unflatten(theta: Tensor) -> Tree:
        pieces = map(tf.reshape, tf.split(theta, sizes, num=len(leaves)), shapes, strict=True)
        return tf.nest.pack_sequence_as(params, list(pieces))

    def step(i: Tensor, theta: Tensor, state: Tree, memory: Tree, log: Any) -> Tree:
        current = unflatten(theta)
        terms, state = objective(current, state, tf.nest.map_structure(lambda b: b[i], batches))
        names[:] = terms
        slopes = tf.gradients(
            terms[names[0]], tf.nest.flatten(current), unconnected_gradients="zero"
        )
        gradient, t = flatten(slopes), memory["step"] + 1
        first = BETA1 * memory["first"] + (1 - BETA1) * gradient
        second = BETA2 * memory["second"] + (1 - BETA2) * gradient * gradient
        rate = rates[i] * tf.sqrt(1 - BETA2**t) / (1 - BETA1**t)
        theta += rate * first / (tf.sqrt(second) + 1e-8)
        memory = {"first": first, "second": second, "step": t}
        return i + 1, theta, state, memory, log.write(i, tf.stack(list(terms.values())))

    count = tf.size(rates)
    start = (0, flatten(params), state, memory, tf.TensorArray(tf.float64, count))
    _, theta, state, memory, log = tf.while_loop(
        lambda i, *_: i < count, step, start, parallel_iterations=1
    )
    history = log.stack()
    terms = {name: history[:, i] for i, name in enumerate(names)}
    return unflatten(theta), state, memory, in_order(terms)
