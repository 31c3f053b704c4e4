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
from dgplab.multifidelity.ar1 import AR1
from dgplab.multifidelity.cokriging import CoKriging
from dgplab.multifidelity.composite_network import CompositeNetwork
from dgplab.multifidelity.cross_validation import TopLevelKFold
from dgplab.multifidelity.mf_deep_gp import MFDeepGP
from dgplab.multifidelity.mf_gp_ucb import MFGPUCB
from dgplab.multifidelity.mpinn import MPINN
from dgplab.multifidelity.nargp import NARGP
from dgplab.multifidelity.stacked_network import StackedNetwork
from dgplab.saving import load

__all__ = [
    "AR1",
    "GP",
    "MFGPUCB",
    "MPINN",
    "NARGP",
    "CoKriging",
    "CompositeNetwork",
    "DeepGP",
    "DeepPrior",
    "Kernel",
    "MFDeepGP",
    "Mixture",
    "SparseGP",
    "StackedNetwork",
    "TopLevelKFold",
    "data",
    "load",
    "scores",
]
