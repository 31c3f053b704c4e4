"""The built-in table: runs of lesson 09's heated rod, kept as a colleague might keep them."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import qmc

from dgpcourse.classroom import Stored
from dgplab.arrays import Array
from dgplab.data.columns import Chosen, choose_columns
from dgplab.data.heat import fins, heater, solve_heat
from dgplab.data.table import read_table

EXAMPLE = Path(__file__).with_name("stored") / "heated_rod.csv"
CELLS = {"coarse": 10, "fine": 80}
RUNS = {"coarse": 60, "fine": 15}
CRASHED = (17, 42)  # the runs that have no result
COSTS = (1, 64)  # work grows as the square of the number of cells
BOUNDS = np.array([(0.1, 0.9), (0.2, 2.0)])
ROLES: dict[str, Any] = {
    "inputs": ["heater position", "fin strength"],
    "target": "stored heat",
    "fidelity": "mesh",
    "order": list(CELLS),
}


def simulate(x: Array, mesh: str = "fine") -> float:
    """The heat that the rod stores, at x = (heater position, fin strength)."""
    source = partial(heater, position=x[0])
    _, temperature = solve_heat(source, lambda nodes: x[1] * fins(nodes), CELLS[mesh])
    return float(temperature.sum() / CELLS[mesh])


def example_file(seed: int = 0) -> bytes:
    rng = np.random.default_rng(seed)
    lines: list[str] = []
    for mesh, count in RUNS.items():
        for x in qmc.scale(qmc.LatinHypercube(2, seed=rng).random(count), *BOUNDS.T).round(3):
            run = len(lines) + 1
            heat = "" if run in CRASHED else f"{simulate(x, mesh):.4f}"
            lines.append(f"R{run:02};{x[0]:.3f};{x[1]:.3f};{mesh};{heat}".replace(".", ","))
    heading = [
        "Heated rod: all runs;;;;",
        ";;;;",
        "run;heater position;fin strength;mesh;stored heat",
    ]
    return "\n".join([*heading, *lines, ""]).encode()


def example_data(seed: int = 0) -> Chosen:
    unsaid: list[str] = []
    table = read_table(example_file(seed), report=unsaid.append)
    return choose_columns(table, **ROLES, report=unsaid.append)


def logged_runs(seed: int = 0) -> pd.DataFrame:
    """Fine runs, from a logger that writes −999 for a crash. Its heat is relative to a target."""
    rng = np.random.default_rng(seed)
    X = qmc.scale(qmc.LatinHypercube(2, seed=rng).random(60), *BOUNDS.T).round(3)
    surplus = np.round([simulate(x) - 3 for x in X], 4)
    surplus[rng.choice(np.arange(5, len(X)), 3, replace=False)] = -999
    return pd.DataFrame(np.c_[X, surplus], columns=[*ROLES["inputs"], "surplus heat"])


STORED = [
    Stored(EXAMPLE, example_file, lambda content, path: path.write_bytes(content), Path.read_bytes)
]
