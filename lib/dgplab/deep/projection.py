"""The psi statistics of `dgplab.exact.projection` on tensors, so that they have gradients."""

from typing import Any, ClassVar

from dgplab.deep import layer as sparse
from dgplab.deep.backend import Tensor, Tree, tf
from dgplab.deep.parameters import inverse_lengthscale
from dgplab.exact.linalg import JITTER
from dgplab.exact.projection import BLOCK_ENTRIES, FAMILY, LEAST_BLOCK_ROWS, Psi


def _over_blocks(A: Tensor, B: Tensor, work: Any, *totals: Tensor) -> tuple[Tensor, ...]:
    """Join the rows that `work(rows, exp(A[rows] Bᵀ))` returns first, and add up the rest."""
    size = tf.maximum(BLOCK_ENTRIES // tf.shape(B)[0], LEAST_BLOCK_ROWS)
    count, Bt = -(-tf.shape(A)[0] // size), tf.transpose(B)

    def block(k: Tensor, pieces: Any, totals: Any) -> Any:
        rows = slice(k * size, (k + 1) * size)
        piece, *terms = work(rows, tf.exp(A[rows] @ Bt))
        totals = [tf.ensure_shape(t + u, t.shape) for t, u in zip(totals, terms, strict=True)]
        return k + 1, pieces.write(k, piece), totals

    start = (0, tf.TensorArray(A.dtype, count, infer_shape=False), list(totals))
    _, pieces, sums = tf.while_loop(lambda k, *_: k < count, block, start, parallel_iterations=1)
    return pieces.concat(), *sums


@tf.custom_gradient
def exp_product(A: Tensor, B: Tensor, weights: Tensor) -> Tensor:
    """exp(A Bᵀ) @ weights. The gradient makes each block again, so none is ever kept."""

    def gradient(upstream: Tensor) -> tuple[Tensor, ...]:
        def work(rows: slice, E: Tensor) -> tuple[Tensor, ...]:
            T = E * tf.matmul(upstream[rows], weights, transpose_b=True)
            return T @ B, tf.matmul(T, A[rows], True), tf.matmul(E, upstream[rows], True)

        dA, *others = _over_blocks(A, B, work, tf.zeros_like(B), tf.zeros_like(weights))
        return tf.ensure_shape(dA, A.shape), *others

    (product,) = _over_blocks(A, B, lambda rows, E: (E @ weights,))
    return tf.ensure_shape(product, [A.shape[0], weights.shape[1]]), gradient


class TensorOperations:
    """`dgplab.exact.projection.NumPyOperations` says what each does."""

    exp, log, sum = tf.exp, tf.math.log, tf.reduce_sum
    concatenate, transpose, einsum = tf.concat, tf.transpose, tf.einsum
    exp_product = exp_product

    @staticmethod
    def take(values: Tensor, rows: Tensor) -> Tensor:
        @tf.custom_gradient  # tf.gather's own is sparse, and warns when it is added to others
        def gather(table: Tensor) -> Tensor:
            count = tf.shape(table)[0]
            return tf.gather(table, rows), lambda d: tf.math.unsorted_segment_sum(d, rows, count)

        return gather(values)

    @staticmethod
    def pairs(Z: Tensor) -> tuple[Tensor, Tensor]:
        rows = tf.range(tf.shape(Z)[0])
        upper = tf.where(rows[:, None] <= rows)
        return upper[:, 0], upper[:, 1]

    @staticmethod
    def scatter(values: Tensor, i: Tensor, j: Tensor, Z: Tensor) -> Tensor:
        M = tf.shape(Z, tf.int64)[0]
        return tf.scatter_nd(tf.stack([i, j], 1), values, [M, M])

    @staticmethod
    def entries(C: Tensor, i: Tensor, j: Tensor) -> Tensor:
        return tf.gather_nd(tf.transpose(C, [1, 2, 0]), tf.stack([i, j], 1))

    @staticmethod
    def halve_diagonal(i: Tensor, j: Tensor) -> Tensor:
        return 1 - 0.5 * tf.cast(tf.equal(i, j), tf.float64)


class TensorPsi(Psi):
    """Takes float64 tensors."""

    xp: ClassVar[Any] = TensorOperations


def layer_statistics(layer: Tree, mean: Tensor, variance: Tensor) -> tuple[TensorPsi, Tensor]:
    """A layer's psi statistics for Gaussian inputs, and its L⁻¹, where L Lᵀ = k(Z, Z)."""
    scale, s2 = inverse_lengthscale(layer, tf), tf.exp(layer["log_variance"])
    Z = layer["Z"] * scale
    jitter = JITTER * tf.eye(tf.shape(Z)[0], dtype=Z.dtype)
    whiten = sparse.whitening(s2 * (sparse.correlations(FAMILY, Z, Z) + jitter))
    return TensorPsi(s2, scale**2, layer["Z"], mean, variance), whiten
