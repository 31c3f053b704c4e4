"""Deep Gaussian processes and multi-fidelity models, written to be read.

Importing this package does not import TensorFlow; fitting a deep model does.
"""

from dgplab import data, scores
from dgplab.deep.deep_gp import DeepGP
from dgplab.deep.deep_gplvm import DeepGPLVM
from dgplab.deep.ep_deep_gp import EPDeepGP
from dgplab.deep.latent_deep_gp import LatentDeepGP
from dgplab.deep.latent_prior import LatentPrior
from dgplab.deep.mean_field_deep_gp import MeanFieldDeepGP
from dgplab.exact.gp import GP
from dgplab.exact.kernels import Kernel
from dgplab.exact.priors import DeepPrior
from dgplab.exact.sparse_gp import SparseGP
from dgplab.mixture import Mixture
from dgplab.multifidelity import migration  # noqa: F401  (it registers itself with `load`)
from dgplab.multifidelity.ar1 import AR1
from dgplab.multifidelity.cokriging import CoKriging
from dgplab.multifidelity.composite_network import CompositeNetwork
from dgplab.multifidelity.cross_validation import TopLevelKFold
from dgplab.multifidelity.mf_deep_gp import MFDeepGP
from dgplab.multifidelity.mf_gp_ucb import MFGPUCB
from dgplab.multifidelity.mpinn import MPINN
from dgplab.multifidelity.nargp import NARGP
from dgplab.multifidelity.stacked_network import StackedNetwork
from dgplab.neural.backpropagation import PBPNetwork
from dgplab.neural.dropout import DropoutNetwork
from dgplab.neural.hamiltonian import HMCNetwork
from dgplab.neural.langevin import SGLDNetwork
from dgplab.neural.variational import VariationalNetwork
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
    "DeepGPLVM",
    "DeepPrior",
    "DropoutNetwork",
    "EPDeepGP",
    "HMCNetwork",
    "Kernel",
    "LatentDeepGP",
    "LatentPrior",
    "MFDeepGP",
    "MeanFieldDeepGP",
    "Mixture",
    "PBPNetwork",
    "SGLDNetwork",
    "SparseGP",
    "StackedNetwork",
    "TopLevelKFold",
    "VariationalNetwork",
    "data",
    "load",
    "scores",
]
