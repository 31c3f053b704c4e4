"""Results that are too slow to compute while a lesson opens."""

from collections.abc import Callable
from pathlib import Path


class Stored[Result]:
    """Calling it reads a file that `dgpcourse build --refit` makes, and can make again."""

    def __init__(
        self,
        path: Path,
        make: Callable[[], Result],
        save: Callable[[Result, Path], object],
        load: Callable[[Path], Result],
    ) -> None:
        self.path, self.make, self.save, self.load = path, make, save, load

    def __call__(self) -> Result:
        return self.load(self.path)

    def rebuild(self) -> None:
        self.path.parent.mkdir(exist_ok=True)
        self.save(self.make(), self.path)
