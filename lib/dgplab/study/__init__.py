"""Comparing models fairly: the same rows and the same time for each, and ranks across data sets."""

from dgplab.data.dataset import Dataset
from dgplab.study.ranks import Ranking, critical_difference, rank
from dgplab.study.runner import Caps, Study
from dgplab.study.time_cap import fit_within

__all__ = ["Caps", "Dataset", "Ranking", "Study", "critical_difference", "fit_within", "rank"]
