"""TensorFlow graphs, traced once for each architecture. A graph for each fit would leak memory."""

import threading
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from dgplab.deep.backend import Tree, tf

_GRAPHS: dict[Hashable, Callable[..., Any]] = {}
_TRACING = threading.Lock()


def traced(function: Callable[..., Tree], objective: Hashable, *like: Tree) -> Callable[..., Tree]:
    """`function(objective, …)` as a graph, from NumPy trees shaped `like` these to NumPy trees.

    Sizes are left open, so new data need no new graph.
    """
    like = tf.nest.map_structure(np.asarray, like)
    specs = tf.nest.map_structure(lambda a: tf.TensorSpec([None] * a.ndim, a.dtype), like)
    key = (function, objective, repr(specs))
    with _TRACING, tf.device("CPU"):
        if key not in _GRAPHS:
            bound = tf.function(lambda *tensors: function(objective, *tensors), autograph=False)
            _GRAPHS[key] = bound.get_concrete_function(*specs)

    def run(*arguments: Tree) -> Tree:
        with tf.device("CPU"):  # the steps are too small for an accelerator to help
            results = _GRAPHS[key](*tf.nest.map_structure(np.asarray, arguments))
        return tf.nest.map_structure(lambda tensor: tensor.numpy(), results)

    return run


def in_order(terms: Tree) -> Tree:
    """A graph sorts a dict's keys, but a list keeps its order. `merged` undoes this."""
    return [{name: value} for name, value in terms.items()]


def merged(terms: Tree) -> Tree:
    return {name: value for term in terms for name, value in term.items()}
