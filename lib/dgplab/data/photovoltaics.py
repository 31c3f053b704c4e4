"""Candidate molecules for organic solar cells, from the Harvard Clean Energy Project."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from dgplab import saving
from dgplab.arrays import Array
from dgplab.data.dataset import Dataset
from dgplab.data.download import Source, fetch

MOLECULES = Source(
    "HIPS/neural-fingerprint/d26dae3a293a736261fee307b28b37e548c5f218"
    "/data/2015-06-02-cep-pce/cep-processed.csv",
    "99c3def57a412e0ac3922194d0605b6a8a9056938706a44bc4ba1d35fe8bc8c0",
)
BITS, RADIUS = 512, 2


def photovoltaics() -> Dataset:
    """29,978 molecules as 512-bit fingerprints, and the computed efficiency (%) of each.

    Each of the five splits tests on a sixth of the rows. The first call needs RDKit, and keeps
    the fingerprints in the cache. Raises `DataUnavailable` if the file is not within reach.
    """
    file = fetch(MOLECULES)
    table = np.loadtxt(file, str, delimiter=",", skiprows=1, comments=None, encoding="utf-8")
    cached = file.with_name(f"morgan-{BITS}-{RADIUS}.npz")
    try:
        X = saving.load(cached)
    except OSError, ValueError:
        X = fingerprints(table[:, 0].tolist())
        with suppress(OSError):  # a cache that a class shares may be read-only
            saving.save(X, cached)
    y = table[:, 1].astype(float)
    return Dataset.shuffled("photovoltaics", X, y, splits=5, train_share=5 / 6)


def fingerprints(smiles: Iterable[str]) -> Array:
    """[N, BITS]. Each atom's surroundings, up to RADIUS bonds away, switch on a bit (Morgan)."""
    try:
        from rdkit import Chem
        from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator
    except ImportError:
        raise ImportError(
            "Fingerprints need RDKit, the optional extra `molecules`: pip install rdkit"
        ) from None
    morgan = GetMorganGenerator(radius=RADIUS, fpSize=BITS)
    return np.array([morgan.GetFingerprintAsNumPy(Chem.MolFromSmiles(text)) for text in smiles])
