"""Steady flow of water along a column of unsaturated soil: the equation, and its solution.

The pressure head h(x), in cm, obeys (K(h) h′)′ = 0, so the flux q = −K(h) h′ is the same
everywhere. The setting is that of Meng and Karniadakis (2020).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import cumulative_simpson
from scipy.interpolate import CubicSpline

from dgplab.arrays import Array

LENGTH = 200.0  # cm
END_HEADS = (-3.0, -10.0)  # cm, at x = 0 and x = LENGTH
SATURATED_CONDUCTIVITY = 1.04  # cm/h


class Soil(NamedTuple):
    """The two parameters of the van Genuchten–Mualem model: alpha > 0, in 1/cm, and 0 < m < 1."""

    alpha: float
    m: float

    def conductivity(self, head: ArrayLike) -> Array:
        """K(h), in cm/h."""
        alpha, m = self
        saturation = (1 + np.abs(alpha * np.asarray(head)) ** (1 / (1 - m))) ** -m
        connected = 1 - (1 - saturation ** (1 / m)) ** m
        return SATURATED_CONDUCTIVITY * np.sqrt(saturation) * connected**2

    def flux(self) -> float:
        """q through the column, in cm/h."""
        return float(self._integrals()[1][-1] / LENGTH)

    def head(self, x: ArrayLike) -> Array:
        """The solution h(x). Since −K dh = q dx, the integral of K over h is linear in x."""
        heads, integrals = self._integrals()
        return CubicSpline(LENGTH * integrals / integrals[-1], heads)(x)

    def _integrals(self) -> tuple[Array, Array]:
        heads = np.linspace(*END_HEADS, 401)
        return heads, cumulative_simpson(self.conductivity(heads), x=-heads, initial=0)


TRUE_SOIL = Soil(alpha=0.036, m=0.36)
GUESSED_SOIL = Soil(alpha=0.015, m=0.31)


def soil_column(low: int = 31, high: int = 4) -> tuple[Array, Array, Array]:
    """x, h and level: heads simulated in the guessed soil, and measured in the true one.

    Each level's points are evenly spaced, and include the ends.
    """
    simulated, measured = np.linspace(0, LENGTH, low), np.linspace(0, LENGTH, high)
    heads = np.r_[GUESSED_SOIL.head(simulated), TRUE_SOIL.head(measured)]
    return np.r_[simulated, measured], heads, np.repeat([0, 1], [low, high])
