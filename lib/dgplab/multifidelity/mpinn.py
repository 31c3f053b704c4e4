"""The multi-fidelity physics-informed network (MPINN) of Meng and Karniadakis (2020).

It is the composite network with one more term in its loss: the mean squared residual of a PDE,
whose unknown parameters are trained with the weights. The PDE is that of `dgplab.data.soil`.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit, logit

from dgplab.arrays import Array, Seed, require_counts, require_positive
from dgplab.data.soil import GUESSED_SOIL, Soil
from dgplab.multifidelity.composite_network import CompositeNetwork, require_one_positive
from dgplab.saving import storable

LOWEST, HIGHEST = np.array([0.001, 0.05]), np.array([0.2, 0.8])  # bounds on (alpha, m)
MAX_CELLS = 1000
NUDGE = 1e-6


def flux_residual(left: Array, right: Array, width: float, soil: Soil, flux: float) -> Array:
    """−K(h) h′ / q − 1 in each cell, from the heads at its two ends.

    The residual (K h′)′ could be made small by shrinking K. The measured flux q forbids that.
    """
    return -soil.conductivity((left + right) / 2) * (right - left) / width / flux - 1


def bounded_soil(free: Array) -> Soil:
    return Soil(*(LOWEST + (HIGHEST - LOWEST) * expit(free)).tolist())


@storable
class MPINN(CompositeNetwork):
    """Finds a soil's parameters from a few measured heads, many simulated ones, and the flux.

    X is the position in cm, and y the pressure head in cm, which falls along the column.

    Args:
        flux: the measured flux, in cm/h.
        guess: the (alpha, m) to start from.
        cells: the equation is enforced in this many equal cells, across the range of X.
        hidden, link_hidden, penalty, steps, progress: as for `CompositeNetwork`.

    Attributes:
        soil_: the estimate, with fields `alpha` and `m`.
        history_: "alpha" and "m" after each step.
    """

    def __init__(
        self,
        *,
        flux: float | None = None,
        guess: tuple[float, float] = (GUESSED_SOIL.alpha, GUESSED_SOIL.m),
        cells: int = 50,
        hidden: tuple[int, ...] = (20, 20),
        link_hidden: tuple[int, ...] = (10, 10),
        penalty: float = 1e-8,
        steps: int = 200,
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            hidden=hidden,
            link_hidden=link_hidden,
            penalty=penalty,
            steps=steps,
            progress=progress,
            random_state=random_state,
        )
        self.flux = flux
        self.guess = guess
        self.cells = cells

    @property
    def soil_(self) -> Soil:
        return Soil(float(self.history_["alpha"][-1]), float(self.history_["m"][-1]))

    def _start(
        self, Xs: list[Array], ys: list[Array], rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """The last two entries of θ stand for alpha and m."""
        require_one_positive(flux=self.flux)
        require_positive(guess=self.guess)
        require_counts(cells=self.cells)
        if self.cells > MAX_CELLS:
            raise ValueError(f"cells must be at most {MAX_CELLS:,}, not {self.cells:,}.")
        guess = np.ravel(self.guess)
        if len(guess) != 2 or np.any((guess <= LOWEST) | (guess >= HIGHEST)):
            raise ValueError(
                f"guess must be (alpha, m) between {LOWEST} and {HIGHEST}, not {self.guess!r}."
            )
        if self.n_features_in_ != 1:
            raise ValueError(f"X must have one column, the position, not {self.n_features_in_}.")
        if Xs[-1][:, 0] @ ys[-1] >= Xs[-1].mean() * ys[-1].sum():
            raise ValueError("y must fall as X rises at the top level: water flows to lower heads.")
        weights, decay = super()._start(Xs, ys, rng)
        self.history_ = {name: np.empty(0) for name in Soil._fields}
        free = logit((guess - LOWEST) / (HIGHEST - LOWEST))
        return np.r_[weights, free], np.r_[decay, 1e-14, 1e-14]

    def _residual_blocks(
        self, theta: Array, Xs: list[Array], ys: list[Array]
    ) -> Iterator[tuple[Array, Array]]:
        yield from super()._residual_blocks(theta, Xs, ys)
        X, scaling = np.vstack(Xs), self.y_scalings_[-1]
        edges, spacing = np.linspace(X.min(), X.max(), self.cells + 1, retstep=True)
        composite = self.composite_.with_weights(theta)
        f, J = composite.linearise(edges[:, None], self.levels_ - 1, len(theta))
        h, by_weights = scaling.restore(f), scaling.scale * J
        width, flux = spacing * self.x_scaling_.scale.item(), np.asarray(self.flux).item()

        def residual(nudge: Array) -> Array:
            soil = bounded_soil(theta[-2:] + nudge[2:])
            return flux_residual(h[:-1] + nudge[0], h[1:] + nudge[1], width, soil, flux)

        # A cell's residual depends on four numbers, so central differences are cheap.
        by_left, by_right, *by_soil = (
            (residual(nudge) - residual(-nudge))[:, None] / (2 * NUDGE)
            for nudge in NUDGE * np.eye(4)
        )
        jacobian = by_left * by_weights[:-1] + by_right * by_weights[1:]
        jacobian[:, -2:] = np.hstack(by_soil)
        yield residual(np.zeros(4)) / np.sqrt(self.cells), jacobian / np.sqrt(self.cells)

    def _record(self, theta: Array) -> None:
        super()._record(theta)
        self.history_ = {
            name: np.append(self.history_[name], value)
            for name, value in bounded_soil(theta[-2:])._asdict().items()
        }
