"""Deep Gaussian processes and multi-fidelity models, written to be read.

Importing this package does not import TensorFlow; fitting a deep model does.
"""

from dgplab import data, scores
from dgplab.deep.deep_gp import DeepGP
from dgplab.exact.gp import GP
from dgplab.exact.kernels import Kernel
from dgplab.exact.priors import DeepPrior
from dgplab.exact.sparse_gp import SparseGP
from dgplab.mixture import Mixture
from dgplab.saving import load

__all__ = [
    "GP",
    "DeepGP",
    "DeepPrior",
    "Kernel",
    "Mixture",
    "SparseGP",
    "data",
    "load",
    "scores",
]
