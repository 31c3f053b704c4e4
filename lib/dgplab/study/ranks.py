"""Average ranks, and how far apart they must be to mean anything (Demšar, 2006).

With k models, n data sets and average ranks R_j:

    Friedman    χ² = 12n / (k(k + 1)) · Σ_j (R_j − (k + 1)/2)²
    Nemenyi     CD = q √(k(k + 1) / (6n))

The n blocks must be independent. Splits of one table share most of their rows, so average over
them first: counting each as a block makes CD too small.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import chi2, rankdata, studentized_range

from dgplab.arrays import Array, require_counts


class Ranking(NamedTuple):
    average: Array  # [k], where 1 is best
    statistic: float  # Friedman's χ²
    p_value: float  # of ranks this uneven, if all the models were equally good
    critical_difference: float


def rank(scores: ArrayLike, alpha: float = 0.05) -> Ranking:
    """From scores [data sets, models], higher being better. NaN, a failed fit, ranks last."""
    table = np.asarray(scores, dtype=float)
    if table.ndim != 2 or len(table) < 1 or table.shape[1] < 2:
        raise ValueError(
            f"scores needs a row for each data set and a column for each of at least two models, "
            f"but has shape {table.shape}."
        )
    n, k = table.shape
    ranks = rankdata(np.where(np.isnan(table), np.inf, -table), axis=1)  # ties share their ranks
    average, middle = ranks.mean(axis=0), (k + 1) / 2
    spread = np.sum((ranks - middle) ** 2) / (n * (k - 1))  # k(k + 1)/12, or less with ties
    statistic = float(n * np.sum((average - middle) ** 2) / spread) if spread else 0.0
    p_value = float(chi2.sf(statistic, k - 1))
    return Ranking(average, statistic, p_value, critical_difference(k, n, alpha))


def critical_difference(models: int, data_sets: int, alpha: float = 0.05) -> float:
    """Equally good models show a gap this wide, between any two, with probability `alpha`."""
    require_counts(minimum=2, models=models)
    require_counts(data_sets=data_sets)
    if not 0 < alpha < 1:
        raise ValueError(f"alpha must lie between 0 and 1, such as 0.05, not {alpha!r}.")
    return float(nemenyi_q(models, alpha) * np.sqrt(models * (models + 1) / (6 * data_sets)))


@cache
def nemenyi_q(models: int, alpha: float = 0.05) -> float:
    """The upper `alpha` point of the range of that many standard normals, over √2."""
    return float(studentized_range.ppf(1 - alpha, models, np.inf) / np.sqrt(2))
