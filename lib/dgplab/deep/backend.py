"""TensorFlow, imported without its start-up chatter. Import it from here."""

import importlib
import os
import sys
from importlib.util import find_spec
from typing import Any

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# oneDNN keeps megabytes for every size of matrix that it meets, and is no faster on ours.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
_ours_to_configure = "tensorflow" not in sys.modules and "TF_NUM_INTRAOP_THREADS" not in os.environ

# Its C++ writes to file descriptor 2 while loading, whatever the log level says.
sys.stderr.flush()
_stderr = os.dup(2)
try:
    with open(os.devnull, "w") as _nowhere:
        os.dup2(_nowhere.fileno(), 2)
        import tensorflow as tf

        tf.config.list_physical_devices()
finally:
    os.dup2(_stderr, 2)
    os.close(_stderr)

if _ours_to_configure:
    # Our operations are too small to split between threads; whole ones still run side by side.
    tf.config.threading.set_intra_op_parallelism_threads(1)

type Tensor = Any
type Tree = Any  # tensors or arrays, nested in dicts and lists

__all__ = ["Tensor", "Tree", "tf"]


def __getattr__(name: str) -> Any:
    """`gpflow` is offered too, for the lessons. It is slow to load, so only on request."""
    if name != "gpflow":
        raise AttributeError(name)
    if not find_spec("gpflow"):  # a plain `pip install gpflow` would replace NumPy
        raise ImportError("GPflow is not installed. To add it, run: dgpcourse doctor --fetch")
    return importlib.import_module("gpflow")
