"""Levenberg–Marquardt: the optimiser for small networks whose loss is a sum of squares.

SciPy's version cannot pause between steps, and its steps cost (weights)³ however few the rows.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import cho_solve

from dgplab.arrays import Array
from dgplab.exact.linalg import cholesky

Residuals = Callable[[Array], tuple[Array, Array]]  # θ [P] → r [N] and J = ∂r/∂θ [N, P]
SETTLED = 1e-6  # a step that lowers the loss by a smaller share than this is the last


def descend(residuals: Residuals, theta: Array, decay: Array, steps: int) -> Iterator[Array]:
    """Minimise ‖r(θ)‖² + Σ decay·θ², yielding θ after each step.

    A step minimises the same sum with r made linear, plus damping·‖step‖². The damping rises
    when the linear model proves wrong, and falls when it proves right.
    """
    r, J = residuals(theta)
    loss, damping = r @ r + decay @ theta**2, 1e-2 * (r @ r) + 1e-8
    for _ in range(steps):
        pull = decay * theta / (decay + damping)
        step = ridge(J, J @ pull - r, decay + damping) - pull
        trial = theta + step
        trial_r, trial_J = residuals(trial)
        penalty = decay @ trial**2
        gained = loss - trial_r @ trial_r - penalty
        promised = loss - np.sum((r + J @ step) ** 2) - penalty
        if gained > 0:
            theta, r, J, loss = trial, trial_r, trial_J, loss - gained
            damping *= max(1 / 3, 1 - (2 * gained / max(promised, gained) - 1) ** 3)
        else:
            damping *= 4
        yield theta
        if abs(gained) <= SETTLED * loss:
            return


def ridge(J: Array, y: Array, decay: Array) -> Array:
    """The w that minimises ‖Jw − y‖² + Σ decay·w², by the smaller of two linear systems."""
    A = J / np.sqrt(decay)
    few_rows = len(A) <= A.shape[1]
    gram = A @ A.T if few_rows else A.T @ A
    L = cholesky(gram, 1 + 1e-14 * np.trace(gram))  # the second term outweighs any rounding
    if few_rows:
        return A.T @ cho_solve((L, True), y, check_finite=False) / np.sqrt(decay)
    return cho_solve((L, True), A.T @ y, check_finite=False) / np.sqrt(decay)
