"""A hash that names a stored fit, and so must outlast an upgrade of Python."""

import pickle
from typing import Any

import numpy as np
from joblib.hashing import NumpyHasher


class _Hasher(NumpyHasher):
    """joblib pickles a dtype in Python's default protocol, which changes between versions."""

    def save(self, obj: Any) -> None:
        if isinstance(obj, np.dtype):
            self._hash.update(b"_HASHED_DTYPE" + pickle.dumps(obj, protocol=4))
        else:
            super().save(obj)


def fingerprint(value: object) -> str:
    return _Hasher().hash(value)
