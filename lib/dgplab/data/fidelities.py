"""The customary multi-fidelity test functions, in their own units. docs/data.md credits them."""

from functools import partial

import numpy as np
from numpy import cos, exp, log, pi, sin, sqrt

from dgplab.arrays import Array
from dgplab.data.heat import heat_problem
from dgplab.data.problem import Problem, from_formulas


def forrester(x: Array) -> Array:
    return (6 * x - 2) ** 2 * sin(12 * x - 4)


def forrester_low(x: Array, offset: float) -> Array:
    return forrester(x) / 2 + 10 * (x - 0.5) + offset


def linear_b(x: Array) -> Array:
    return 5 * x**2 * sin(12 * x)


def linear_b_low(x: Array) -> Array:
    return 2 * linear_b(x) + (x**3 - 0.5) * sin(3 * x - 0.5) + 4 * cos(2 * x)


def nonlinear_a_low(x: Array) -> Array:
    return sin(8 * pi * x)


def nonlinear_a(x: Array) -> Array:
    return (x - sqrt(2)) * nonlinear_a_low(x) ** 2


def nonlinear_b_low(x: Array) -> Array:
    return cos(15 * x)


def nonlinear_b(x: Array) -> Array:
    return x * exp(nonlinear_b_low(2 * x - 0.2)) - 1


def currin(x1: Array, x2: Array) -> Array:
    decay = 1 - exp(-0.5 / np.maximum(x2, 1e-12))  # 1 at x2 = 0, and below it
    return decay * np.polyval([2300, 1900, 2092, 60], x1) / np.polyval([100, 500, 4, 20], x1)


def currin_low(x1: Array, x2: Array) -> Array:
    return np.mean([currin(x1 + a, x2 + b) for a in (-0.05, 0.05) for b in (-0.05, 0.05)], axis=0)


def park(x1: Array, x2: Array, x3: Array, x4: Array) -> Array:
    """With x1 taken inside the root, so that it is defined at x1 = 0."""
    return (sqrt(x1**2 + (x2 + x3**2) * x4) - x1) / 2 + (x1 + 3 * x4) * exp(1 + sin(x3))


def park_low(x1: Array, x2: Array, x3: Array, x4: Array) -> Array:
    return (1 + sin(x1) / 10) * park(x1, x2, x3, x4) - 2 * x1 + x2**2 + x3**2 + 0.5


def borehole(*inputs: Array, c: float = 2 * pi, d: float = 1.0) -> Array:
    """The flow of water, in m³ a year, through a borehole that joins two aquifers."""
    r_w, r, T_u, H_u, T_l, H_l, L, K_w = inputs
    spread = log(r / r_w)
    resistance = spread * (d + 2 * L * T_u / (spread * r_w**2 * K_w) + T_u / T_l)
    return c * T_u * (H_u - H_l) / resistance


def branin(x1: Array, x2: Array) -> Array:
    valley = x2 - 5.1 * x1**2 / (4 * pi**2) + 5 * x1 / pi - 6
    return valley**2 + 10 * (1 - 1 / (8 * pi)) * cos(x1) + 10


def branin_middle(x1: Array, x2: Array) -> Array:
    return 10 * sqrt(branin(x1 - 2, x2 - 2)) + 2 * (x1 - 0.5) - 3 * (3 * x2 - 1) - 1


def branin_low(x1: Array, x2: Array) -> Array:
    return branin_middle(1.2 * (x1 + 2), 1.2 * (x2 + 2)) - 3 * x2 + 1


def hartmann(*inputs: Array, below_top: int) -> Array:
    """Four Gaussian hills, whose heights drift with each level below the top."""
    heights = np.array([1, 1.2, 3, 3.2]) + below_top * np.array([0.01, -0.01, -0.1, 0.1])
    sharpness = np.array([[3, 10, 30], [0.1, 10, 35]] * 2)
    centres = 1e-4 * np.array(
        [[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]]
    )
    offsets = np.column_stack(inputs)[:, None] - centres  # [N, 4, 3]
    return exp(-(sharpness * offsets**2).sum(axis=2)) @ heights


UNIT = [(0.0, 1.0)]
BRANIN = [branin_low, branin_middle, branin]
BOREHOLE_BOUNDS = [
    (0.05, 0.15),  # r_w, the borehole's radius
    (100, 50_000),  # r, the radius of influence
    (63_070, 115_600),  # T_u, the upper aquifer's transmissivity
    (990, 1110),  # H_u, its head
    (63.1, 116),  # T_l, the lower aquifer's transmissivity
    (700, 820),  # H_l, its head
    (1120, 1680),  # L, the borehole's length
    (9855, 12_045),  # K_w, its conductivity
]

PROBLEMS: dict[str, Problem] = {
    "linear_a": from_formulas([partial(forrester_low, offset=5), forrester], UNIT, (10, 5), (1,)),
    "linear_b": from_formulas([linear_b_low, linear_b], UNIT, (10, 5)),
    "nonlinear_a": from_formulas([nonlinear_a_low, nonlinear_a], UNIT, (30, 10), (0,)),
    "nonlinear_b": from_formulas([nonlinear_b_low, nonlinear_b], UNIT, (30, 15)),
    "forrester": from_formulas([partial(forrester_low, offset=-5), forrester], UNIT, (21, 4), (1,)),
    "currin": from_formulas([currin_low, currin], UNIT * 2, (12, 5), (13 / 60, 0)),
    "park": from_formulas([park_low, park], UNIT * 4, (30, 5), (1, 1, 1, 1)),
    "borehole": from_formulas(
        [partial(borehole, c=5, d=1.5), borehole],
        BOREHOLE_BOUNDS,
        (60, 5),
        maximiser=(0.15, 100, 115_600, 1110, 116, 700, 1120, 12_045),
    ),
    "branin": from_formulas(BRANIN, [(-5, 10), (0, 15)], (80, 30, 10), (-5, 0)),
    "branin_corner": from_formulas(BRANIN, [(-5, 0), (10, 15)], (80, 30, 10), (0, 15)),
    "hartmann3": from_formulas(
        [partial(hartmann, below_top=steps) for steps in (2, 1, 0)],
        UNIT * 3,
        (80, 40, 20),
        maximiser=(0.114589, 0.555649, 0.852547),
    ),
    "heat": heat_problem(),
}
