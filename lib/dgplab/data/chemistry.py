"""Two real tables in which every row has both a cheap and an expensive value."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dgplab.arrays import Array, Seed, generator
from dgplab.data.download import Source, fetch
from dgplab.data.problem import checked_sizes

COFS = Source(
    "Atinary-technologies/chem-MFBO/1c24c08c99df12fc598e43493b309631bef9d1a2"
    "/data/raw/converted_data_raw.csv",
    "c12185a56dd002c1c16be6c162601142ad9615daf620810da6db8b4a64b54fff",
)
FREESOLV = Source(
    "MobleyLab/FreeSolv/ff0961a3177863c8002e8487ff9718c513974138/database.txt",
    "2d13f095713bc39b85f85dd7b4e5483fbb12fc694bf253bb1d92a4c4d484f260",
)
COF_COLUMNS = (
    *("pore_diameter", "void_fraction", "surface_area", "crystal_density"),
    *("B", "O", "C", "H", "Si", "N", "S", "P", "halogens", "metals"),  # shares of the atoms
)
# What to count in a SMILES string, where lower case marks an aromatic atom.
SMILES_PATTERNS = {
    "aliphatic_carbons": r"C(?!l)",
    "aromatic_atoms": r"[cnos]",
    "nitrogens": r"[Nn]",
    "oxygens": r"[Oo]",
    "fluorines": r"F",
    "heavier_halogens": r"Cl|Br|I",
    "sulfurs_and_phosphoruses": r"[SsP]",
    "hydroxyls": r"^O(?![=(\d])|(?<!=)O(?=\)|$)",  # an oxygen that ends a chain by a single bond
    "multiple_bonds": r"[=#]",
    "ring_ends": r"\d",  # two for each ring
}


@dataclass(frozen=True, eq=False)
class PairedTable:
    """Inputs X [N, D], with the `low` and the `high` value [N] of every row."""

    X: Array
    low: Array
    high: Array
    columns: tuple[str, ...]  # [D]
    names: tuple[str, ...]  # [N]

    def split(
        self, random_state: Seed = None, sizes: Sequence[int] = (150, 20), nested: bool = False
    ) -> tuple[Array, Array, Array, Array, Array]:
        """X, y, level to train on; and X_test, y_test, the high values of all untouched rows.

        The two levels use different rows or, with `nested`, the high rows are among the low.
        """
        lows, highs = checked_sizes(sizes, 2, nested)
        used = lows if nested else lows + highs
        if used >= len(self.X):
            raise ValueError(f"sizes use {used} of {len(self.X)} rows, leaving none to test on.")
        order = generator(random_state).permutation(len(self.X))
        low, high, test = order[:lows], order[used - highs : used], order[used:]
        X, y = self.X[np.r_[low, high]], np.r_[self.low[low], self.high[high]]
        return X, y, np.repeat([0, 1], [lows, highs]), self.X[test], self.high[test]


def cofs() -> PairedTable:
    """How strongly 608 porous crystals prefer xenon to krypton (Gantzler et al., 2023).

    Low is a ratio of Henry coefficients; high is a Monte Carlo simulation of the mixture.
    Raises `DataUnavailable` if the file is neither cached nor within reach.
    """
    table = np.loadtxt(fetch(COFS), str, delimiter=",", skiprows=1, encoding="utf-8")
    names = tuple(name.removeprefix("b'").removesuffix(".cif'") for name in table[:, 0])
    values = table[:, 1:].astype(float)
    return PairedTable(values[:, :-2], values[:, -1], values[:, -2], COF_COLUMNS, names)


def freesolv() -> PairedTable:
    """Hydration free energies of 642 small molecules, in kcal/mol (Mobley and Guthrie, 2014).

    Low is a molecular-dynamics simulation; high is experiment. X counts parts of the molecule.
    Raises `DataUnavailable` if the file is neither cached nor within reach.
    """
    lines = fetch(FREESOLV).read_text(encoding="utf-8").splitlines()
    rows = [line.split("; ")[:6] for line in lines if not line.startswith("#")]
    _, smiles, names, measured, _, simulated = zip(*rows, strict=True)
    X = np.array([count_parts(molecule) for molecule in smiles], dtype=float)
    low, high = np.array([simulated, measured], dtype=float)
    return PairedTable(X, low, high, tuple(SMILES_PATTERNS), names)


def count_parts(smiles: str) -> list[int]:
    """How often each of SMILES_PATTERNS occurs."""
    return [len(re.findall(pattern, smiles)) for pattern in SMILES_PATTERNS.values()]
