"""What several lessons share: one way to draw a prediction, and to store slow results."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import dgplab
from dgpcourse.classroom import Panel, Stored
from dgplab.arrays import Array


def draw_prediction(
    panel: Panel, x: Array, dist: dgplab.Mixture, colour: str = "mean", label: str = ""
) -> None:
    """The predictive mean over its 95% interval."""
    panel.band(x, *dist.interval(0.95), colour)
    panel.line(x, dist.mean, colour, label=label)


def stored_model(beside: str, name: str, make: Callable[[], Any]) -> Stored[Any]:
    """A fitted model, kept in the `stored` folder next to the file `beside`."""
    return Stored(_path(beside, name), make, lambda model, path: model.save(path), dgplab.load)


def stored_arrays(
    beside: str, name: str, make: Callable[[], dict[str, Any]]
) -> Stored[dict[str, Any]]:
    """The results of a study, as named arrays."""

    def save(arrays: dict[str, Any], path: Path) -> None:
        np.savez_compressed(path, **arrays)

    def load(path: Path) -> dict[str, Any]:
        with np.load(path) as archive:
            return dict(archive)

    return Stored(_path(beside, name), make, save, load)


def _path(beside: str, name: str) -> Path:
    return Path(beside).parent / "stored" / f"{name}.npz"
