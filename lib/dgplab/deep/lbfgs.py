"""The one deterministic training loop: SciPy's L-BFGS, on gradients from a graph."""

from collections.abc import Callable, Generator, Hashable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from queue import SimpleQueue
from threading import Thread
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy.optimize import minimize

from dgplab.arrays import Array
from dgplab.deep.backend import Tensor, Tree, tf
from dgplab.deep.graphs import in_order, merged, traced
from dgplab.runtime import one_blas_thread

MEMORY = 20  # past steps from which the curvature is estimated


class ExactObjective(Hashable, Protocol):
    """Objectives that are equal share one traced graph."""

    def __call__(self, params: Tree, data: Tree) -> tuple[Tree, Tree]:
        """Named scalars, of which the first is maximised, and whatever else `trained` needs."""

    def trained(self, params: Tree, extras: Tree) -> dict[str, Any]:
        """The fitted model's attributes, in NumPy."""


class Stage(NamedTuple):
    """L-BFGS starts afresh in each stage, measuring each parameter in a unit of its own.

    It is quickest when a move of one unit costs about one nat. A unit of zero holds it still.
    """

    steps: int
    units: Callable[[Tree], Tree]  # from the parameters as the stage begins
    enough: float = 0.0  # a stage that gains less than this for each step is the last


@dataclass(frozen=True)
class LBFGS:
    """Iterating gives the objective's terms and the fitted attributes after each step."""

    objective: ExactObjective
    params: Tree
    data: Tree
    stages: Sequence[Stage]

    @property
    def steps(self) -> int:
        return sum(stage.steps for stage in self.stages)

    def __iter__(self) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
        params = self.params
        graph = traced(_slopes, self.objective, params, self.data)
        for stage in self.stages:
            values = []
            with closing(_stepwise(_Landscape(graph, params, self.data, stage).climb)) as steps:
                for params, terms, extras in steps:
                    values.append(next(iter(terms.values())))
                    yield terms, self.objective.trained(params, extras)
            if values[-1] - values[0] < stage.enough * stage.steps:
                return


def _slopes(objective: ExactObjective, params: Tree, data: Tree) -> Tree:
    terms, extras = objective(params, data)
    value: Tensor = next(iter(terms.values()))
    slopes = tf.gradients(value, tf.nest.flatten(params), unconnected_gradients="zero")
    return value, tf.concat([tf.reshape(s, [-1]) for s in slopes], 0), in_order(terms), extras


class _Landscape:
    """The objective as SciPy sees it: a loss of θ, where parameters = origin + unit · θ."""

    def __init__(self, graph: Callable[..., Tree], params: Tree, data: Tree, stage: Stage) -> None:
        self.graph, self.params, self.data, self.steps = graph, params, data, stage.steps
        self.shapes = [np.shape(leaf) for leaf in tf.nest.flatten(params)]
        self.ends = np.cumsum([np.prod(shape, dtype=int) for shape in self.shapes])
        self.origin, self.unit = self._vector(params), self._vector(stage.units(params))
        self.worst = -np.inf

    def climb(self, report: Callable[[Any], None]) -> None:
        """Report (parameters, terms, extras) at each step, or once if no step helps."""
        options = {"maxiter": self.steps, "maxcor": MEMORY, "ftol": 1e-12}
        result = minimize(
            self._loss,
            np.zeros_like(self.origin),
            jac=True,
            method="L-BFGS-B",
            callback=lambda _: report(self.latest),
            options=options,
        )
        if result.nit == 0:
            self._loss(np.zeros_like(self.origin))
            report(self.latest)

    def _loss(self, theta: Array) -> tuple[float, Array]:
        pieces = np.split(self.origin + self.unit * theta, self.ends[:-1])
        params = tf.nest.pack_sequence_as(
            self.params, list(map(np.reshape, pieces, self.shapes, strict=True))
        )
        value, slopes, terms, extras = self.graph(params, self.data)
        if np.isfinite(value) and np.isfinite(slopes).all():
            self.latest, self.worst = (params, merged(terms), extras), max(self.worst, -value)
            return -value, -self.unit * slopes
        if self.worst == -np.inf:
            raise FloatingPointError("The objective is not finite where training starts.")
        return self.worst + 1, np.zeros_like(theta)  # a wall, which the line search backs away from

    def _vector(self, tree: Tree) -> Array:
        leaves = map(np.broadcast_to, tf.nest.flatten(tree), self.shapes, strict=True)
        return np.concatenate([leaf.ravel() for leaf in leaves])


def _stepwise(work: Callable[[Callable[[Any], None]], None]) -> Generator[Any]:
    """What `work` reports, as a generator. SciPy's loop cannot pause, so a thread holds it."""
    reports: SimpleQueue[Any] = SimpleQueue()
    carry_on: SimpleQueue[bool] = SimpleQueue()

    def report(result: Any) -> None:
        reports.put(result)
        if not carry_on.get():
            raise GeneratorExit

    def run() -> None:
        try:
            if carry_on.get():
                work(report)
            reports.put(None)
        except BaseException as error:
            reports.put(error)

    Thread(target=run, daemon=True).start()
    try:
        while True:
            with one_blas_thread():
                carry_on.put(True)
                result = reports.get()
            if result is None:
                return
            if isinstance(result, BaseException):
                raise result
            yield result
    finally:
        carry_on.put(False)
