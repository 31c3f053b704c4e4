"""A simulator whose fidelity is its mesh: where on a finned rod should a heater go?

The rod runs from x = 0 to 1, starts at temperature 0, and has both ends held there. Then

    ∂u/∂t = κ ∂²u/∂x² − h(x) u + q(x),

where q is the heater and h is the rate at which the fins lose heat to the air.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cho_solve_banded, cholesky_banded

from dgplab.arrays import Array, as_table, require_counts
from dgplab.data.problem import Problem, from_formulas

DIFFUSIVITY = 0.05  # κ
HEATER_WIDTH = 0.06
MOST_CELLS = 4096


def solve_heat(
    source: Callable[[Array], Array], cooling: Callable[[Array], Array], cells: int
) -> tuple[Array, Array]:
    """The nodes x [cells + 1], and the temperatures there at time 1, [N, cells + 1].

    `source` maps nodes [n] to N heaters' q [N, n], and `cooling` maps them to h [n].
    Central differences turn the equation into du/dt = q − A u, with A tridiagonal. Crank–Nicolson
    takes as many steps as there are cells, so the error falls as 1/cells² and work grows as cells².
    """
    require_counts(2, cells=cells)
    if cells > MOST_CELLS:
        raise ValueError(f"cells must be at most {MOST_CELLS}, not {cells}.")
    x, half_step = np.linspace(0, 1, cells + 1), 0.5 / cells
    inner, coupling = x[1:-1], DIFFUSIVITY * cells**2
    A = np.stack([np.full(cells - 1, -coupling), 2 * coupling + cooling(inner)])  # upper band first
    factor = cholesky_banded(half_step * A + [[0], [1]])  # of I + A Δt/2
    heating = half_step * source(inner).T
    u = np.zeros_like(heating)
    for _ in range(cells):
        midway = cho_solve_banded((factor, False), u + heating, check_finite=False)
        u = 2 * midway - u
    return x, np.pad(u.T, [(0, 0), (1, 1)])


def fins(x: Array) -> Array:
    """h(x): three fins."""
    centres, strengths = np.array([0.25, 0.52, 0.8]), np.array([20.0, 10.0, 30.0])
    return np.exp(-0.5 * ((x[:, None] - centres) / 0.04) ** 2) @ strengths


def heater(x: Array, position: ArrayLike) -> Array:
    """q(x) [N, len(x)]: a Gaussian bump at each of N positions."""
    offset = x - as_table(np.ravel(position), "position")
    return 100 * np.exp(-0.5 * (offset / HEATER_WIDTH) ** 2)


def rod_temperature(position: ArrayLike, cells: int) -> tuple[Array, Array]:
    """The nodes [cells + 1], and the final temperatures [N, cells + 1] for N heater positions."""
    return solve_heat(partial(heater, position=position), fins, cells)


def stored_heat(position: ArrayLike, cells: int) -> Array:
    """∫ u dx at the final time, for each position of the heater: [N]."""
    return rod_temperature(position, cells)[1].sum(axis=1) / cells


def heat_problem(cells: Sequence[int] = (10, 80)) -> Problem:
    """`stored_heat` against the heater's position, on one mesh for each level."""
    require_counts(2, **{f"cells[{t}]": count for t, count in enumerate(cells)})
    return from_formulas(
        [partial(stored_heat, cells=count) for count in cells],
        bounds=[(0.1, 0.9)],
        sizes=tuple(5 * 3**steps for steps in reversed(range(len(cells)))),
        costs=tuple((count / cells[0]) ** 2 for count in cells),
    )
