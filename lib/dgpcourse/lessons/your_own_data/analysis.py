"""One learner's analysis: what they have chosen so far, and what has come of it."""

import os
from collections.abc import Callable
from typing import Any, Literal

import pandas as pd

import dgplab
from dgpcourse.lessons.your_own_data.example import COSTS, EXAMPLE, ROLES
from dgplab.data.cells import Source
from dgplab.data.columns import Chosen, choose_columns
from dgplab.data.table import read_table
from dgplab.validation import Comparison

Topic = Literal["table", "data", "comparison", "settings"]

ONE_LEVEL = ("GP", "SparseGP", "DeepGP", "EPDeepGP", "LatentDeepGP")
SEVERAL_LEVELS = ("AR1", "NARGP", "CoKriging", "MFDeepGP", "StackedNetwork")
QUICK_ROWS = {"GP": 600, "SparseGP": 10_000}  # up to which five folds take seconds, not minutes


def new_model(name: str) -> Any:
    return getattr(dgplab, name)(random_state=0, progress=False)


def offered(data: Chosen) -> tuple[str, ...]:
    return ONE_LEVEL + (() if data.level is None else SEVERAL_LEVELS)


def quick(data: Chosen) -> list[str]:
    """The models that answer soonest on a table of this size."""
    if data.level is None:
        return [name for name, most in QUICK_ROWS.items() if len(data.y) <= most] or ["DeepGP"]
    alone = quick(Chosen(data.X, data.y[data.level == data.level.max()], None))[:1]
    return alone + (["AR1", "NARGP"] if len(data.y) <= dgplab.AR1.max_rows else [])


class Analysis:
    """Whatever depends on a choice is forgotten as soon as that choice changes.

    Attributes:
        table: the file as a DataFrame, or None if it could not be read.
        data: the chosen columns (X, y, level), or None until they are chosen.
        comparison, model: the latest of each, or None.
    """

    def __init__(self) -> None:
        self._listeners: dict[tuple[object, Topic], Callable[[], None]] = {}
        self.roles: dict[str, Any] = {}
        self.read(EXAMPLE)

    def listen(self, who: object, topic: Topic, action: Callable[[], None]) -> None:
        """A cell that is run again takes over from the card that it showed before."""
        self._listeners[who, topic] = action

    def announce(self, *topics: Topic) -> None:
        for topic in topics:
            for (_, heard), action in list(self._listeners.items()):
                if heard == topic:
                    action()

    @property
    def is_example(self) -> bool:
        return self.source is EXAMPLE and self.roles == ROLES

    def read(self, source: Source, name: str = "", **options: Any) -> None:
        """Load a path, or the bytes of the uploaded file `name`."""
        self.source, self.options = source, options
        self.name = name or os.fspath(source)  # type: ignore[arg-type]
        self.table: pd.DataFrame | None = None
        self.table_notes: list[str] = []
        try:
            self.table = read_table(source, **options, report=self.table_notes.append)
        except (ValueError, OSError) as error:
            self.table_notes = [str(error)]
        self._set_roles(ROLES if source is EXAMPLE else self.roles)
        if self.data is None:  # the roles carry over only to a table that they still suit
            self._set_roles({})
        self.announce("table", "data", "settings")

    def choose(self, **roles: Any) -> None:
        """Takes the arguments of `choose_columns`."""
        self._set_roles(roles)
        self.announce("data", "settings")

    def _set_roles(self, roles: dict[str, Any]) -> None:
        self.roles = roles
        self.data: Chosen | None = None
        self.data_notes: list[str] = []
        self.comparison: Comparison | None = None
        self.model: Any = None
        if self.table is None or not roles:
            return
        try:
            self.data = choose_columns(self.table, **roles, report=self.data_notes.append)
        except ValueError as error:
            self.data_notes = [str(error)]
            return
        self.ticked = quick(self.data)
        self.favourite = self.ticked[0]
        levels = len(roles.get("order", [None]))
        self.costs = list(COSTS) if self.is_example else [10**t for t in range(levels)]
        self.minimise = False
