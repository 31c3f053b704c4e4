"""Probabilistic backpropagation (Hernández-Lobato & Adams, 2015).

Each weight has its own Gaussian, and each noise precision a Gamma(a, b). Rows are absorbed one
at a time: the posterior is multiplied by the row's likelihood, and its moments are matched.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dgplab.arrays import Array
from dgplab.deep.training import Minibatches
from dgplab.gaussian import log_normal
from dgplab.neural.bayesian import BayesianNetwork, Stepwise
from dgplab.neural.relu import Weights, moments, random_weights
from dgplab.saving import storable

ROWS_A_STEP = 1000
PASSES = 40
PRIOR = 6.0  # the shape and the rate of the Gamma priors on both precisions


@storable
class PBPNetwork(BayesianNetwork):
    """A Bayesian network trained by probabilistic backpropagation. It predicts one Gaussian.

    Args:
        layers, width: the number of hidden layers, and of ReLU units in each.
        steps: each absorbs 1,000 rows, one at a time. By default 40 passes, or at least 10 steps.
        progress: show a bar when the fit takes over a second.

    Attributes:
        means_, variances_: of each layer's weights, for standardised data.
    """

    max_rows = 200_000
    past_the_limit = "Use DropoutNetwork or DeepGP, whose cost does not grow with the rows."
    means_: Weights
    variances_: Weights

    def _moments(self, X: Array) -> tuple[Array, Array]:
        mean, variance = moments(X, self.means_, self.variances_)
        return mean[None], variance[None]

    def _run(self, *arguments: Any) -> tuple[int, Iterator[dict[str, Any]]]:
        X, Y, rng = arguments
        steps = self.steps or max(10, round(PASSES * len(X) / ROWS_A_STEP))
        return Stepwise(steps, _filter(X, Y, self._sizes(X, Y), steps, rng)).recorded()


def _filter(
    X: Array, Y: Array, sizes: list[int], steps: int, rng: np.random.Generator
) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    means = [W / np.sqrt(W.shape[1] + 1) for W in random_weights(sizes, rng)]
    priors = [np.full_like(M, PRIOR / (PRIOR - 1)) for M in means]
    gamma = np.full(Y.shape[1], PRIOR)
    belief: dict[str, Any] = {"means": means, "variances": priors, "a": gamma, "b": gamma}
    order = Minibatches(len(X), 1, rng)
    for step in range(steps):
        rows = order.take(ROWS_A_STEP)  # [ROWS_A_STEP, 1]
        belief, log_Z = absorb_rows(belief, X[rows], Y[rows])
        if (step + 1) * ROWS_A_STEP % len(X) < ROWS_A_STEP:  # a pass has ended
            belief, priors = refine_prior(belief, priors)
        fitted = {"means_": belief["means"], "variances_": belief["variances"]}
        yield {"log Z": log_Z}, fitted | {"noise_": belief["b"] / (belief["a"] - 1)}


def absorb(belief: dict[str, Any], x: Any, y: Any) -> tuple[dict[str, Any], Any]:
    """The belief after one row, x [1, D] and y [1, P], and log Z, the row's log probability."""
    from dgplab.deep.backend import tf

    a, b = belief["a"], belief["b"]
    E, V = moments(x, belief["means"], belief["variances"], tf)
    log_Z, log_Z1, log_Z2 = (log_normal(y, E, V + b / (a + k - 1), tf)[0] for k in range(3))
    layers = list(zip(belief["means"], belief["variances"], strict=True))
    slopes = tf.nest.pack_sequence_as(layers, tf.gradients(log_Z, tf.nest.flatten(layers)))

    means, variances = [], []
    for (m, v), (by_m, by_v) in zip(layers, slopes, strict=True):
        narrowed = v - v * v * (by_m * by_m - 2 * by_v)
        means.append(tf.where(narrowed > 0, m + v * by_m, m))
        variances.append(tf.where(narrowed > 0, narrowed, v))

    # The Gamma with the tilted mean and variance. Z1 and Z2 are Z with shapes a + 1 and a + 2.
    first, second = tf.exp(log_Z1 - log_Z) * a, tf.exp(log_Z2 - log_Z1) * (a + 1)
    new_a, new_b = first / (second - first), b / (second - first)
    valid = (new_a > 1) & (new_b > 0)
    noise = {"a": tf.where(valid, new_a, a), "b": tf.where(valid, new_b, b)}
    return {"means": means, "variances": variances} | noise, tf.reduce_sum(log_Z)


def absorb_rows(belief: dict[str, Any], X: Array, Y: Array) -> tuple[dict[str, Any], float]:
    """`absorb` for each row of X [N, 1, D] and Y [N, 1, P] in turn, and the mean of log Z."""
    from dgplab.deep.graphs import traced

    belief, total = traced(_compiled, None, belief, X, Y)(belief, X, Y)
    return belief, total / len(X)


def _compiled(_: None, belief: Any, X: Any, Y: Any) -> Any:
    """A row is many tiny operations, which XLA fuses. It compiles once for each network's shape."""
    from dgplab.deep.backend import tf

    def row(i: Any, belief: Any, total: Any) -> Any:
        belief, log_Z = absorb(belief, X[i], Y[i])
        return i + 1, belief, total + log_Z

    def loop() -> Any:
        start = (0, belief, tf.zeros((), tf.float64))
        return tf.while_loop(lambda i, *_: i < tf.shape(X)[0], row, start)[1:]

    return tf.function(loop, jit_compile=True, autograph=False)()


def refine_prior(belief: dict[str, Any], priors: Weights) -> tuple[dict[str, Any], Weights]:
    """Learn the weights' prior variance, and swap it for the one that each Gaussian now holds."""
    pairs = list(zip(belief["means"], belief["variances"], strict=True))
    squares, count = sum(np.sum(m * m + v) for m, v in pairs), sum(m.size for m, _ in pairs)
    learned = (PRIOR + squares / 2) / (PRIOR + count / 2 - 1)
    means, variances, held = [], [], []
    for (m, v), old in zip(pairs, priors, strict=True):
        new = np.where(1 / v > 1 / old, learned, old)  # only where the rest is a proper Gaussian
        variances.append(1 / (1 / v - 1 / old + 1 / new))
        means.append(variances[-1] * m / v)
        held.append(new)
    return belief | {"means": means, "variances": variances}, held
