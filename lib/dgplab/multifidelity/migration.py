"""AR1 and NARGP from files of format 1.

An ensemble holds draws z, whose meaning depends on the priors. Each is rewritten as the z that
gives the same kernel in format 2. The numbers here belong to the formats, and never change.
"""

import numpy as np
from scipy.optimize import brentq

from dgplab.arrays import Array
from dgplab.multifidelity.covariances import Upper
from dgplab.multifidelity.ensemble import Ensemble
from dgplab.multifidelity.nargp import Link
from dgplab.saving import migration

ABSENT, WHOLE = -100.0, 10.0  # the z of a term with no share, and of one with all of it


@migration(Ensemble, to=2)
def _with_format_2_priors(ensemble: Ensemble) -> None:
    kernel, z = ensemble.kernel, ensemble.z.copy()
    if not isinstance(kernel, Upper):
        return
    D = kernel.D
    link_terms = 1 + D + 3  # after the noise, δ's lengthscales and its three terms
    if isinstance(kernel, Link):
        if kernel.form == "product+linear":
            log_sd = -1 + np.where(z[:, link_terms] < 0, 10, 3) * z[:, link_terms]
            z[:, link_terms] = (log_sd + 5) / np.where(log_sd < -5, 12, 6)
        z[:, -1] = (0.5 + z[:, -1] - 0.7) / 0.8  # k_f's lengthscale
        z[:, -1 - D : -1] = [_rho_lengthscales(row) for row in z[:, -1 - D : -1]]
        z = np.insert(z, -2 - D, WHOLE, axis=1)  # k_ρ had no constant part
    vars(ensemble)["z"] = np.insert(z, link_terms, ABSENT, axis=1)  # nor δ a quadratic one


def _rho_lengthscales(z: Array) -> Array:
    """[D]. Their prior went from (2.0, 1.2) to (1.3, 1.0); see `covariances.lengthscales`."""
    D = len(z)
    if D == 1:
        return 2.0 + 1.2 * z - 1.3
    before, now = (np.sqrt(1 + D * np.array([1.2, 1.0]) ** 2) - 1) / D
    wanted = 2.0 + z + 0.4 * np.maximum(z, 0) ** 2 + before * z.sum() - 1.3

    def with_sum(total: float) -> Array:
        own = wanted - now * total
        return 2 * own / (1 + np.sqrt(1 + 1.6 * np.maximum(own, 0)))

    return with_sum(brentq(lambda total: with_sum(total).sum() - total, -1e6, 1e6, xtol=1e-15))
