"""The usual score of a latent space, by labels that the model never saw."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.neighbors import NearestNeighbors

from dgplab.arrays import as_table, require_same_rows


def neighbour_errors(points: ArrayLike, labels: ArrayLike) -> int:
    """How many of the points [N, Q] have a nearest neighbour with another label."""
    table, classes = as_table(points, "points"), np.ravel(labels)
    require_same_rows(points=table, labels=classes)
    nearest = NearestNeighbors(n_neighbors=1).fit(table).kneighbors(return_distance=False)
    return int((classes[nearest[:, 0]] != classes).sum())
