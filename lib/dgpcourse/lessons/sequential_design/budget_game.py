"""The budget game. Each function is drawn afresh, so no file holds it."""

from typing import Any

import numpy as np

from dgpcourse.classroom import Axes, Button, Explorer, Panel, Slider
from dgpcourse.lessons.sequential_design.simulation import BUDGET, X, finished, landscape
from dgplab import MFGPUCB
from dgplab.arrays import Array
from dgplab.data import Problem


def draw_runs(panel: Panel, x: Array, y: Array, level: Array) -> None:
    cheap = np.asarray(level) == 0
    panel.points(x[cheap], y[cheap], "low", size=26, label="cheap run")
    panel.points(x[~cheap], y[~cheap], "high", size=48, marker="D", label="expensive run")


def draw_levels(panel: Panel, x: Array, problem: Problem) -> None:
    low, high = (f(x) for f in problem.levels)
    panel.line(x, low, "low", width=1.2, dashed=True, label="cheap function")
    panel.line(x, high, "high", width=1.4, dashed=True, label="expensive function")


class Game:
    def __init__(self, seed: int | None = None) -> None:
        self._seeds = np.random.default_rng(seed)
        self.restart()

    def restart(self) -> None:
        self._problem = landscape(self._seeds)
        self.runs = np.empty((0, 3))  # x, y, level
        self.rival: MFGPUCB | None = None
        self.advice = "Choose x, and pay for a run. Only an expensive run can score."

    @property
    def left(self) -> float:
        return BUDGET - self._spent(self.runs).max(initial=0)

    def run(self, x: float, level: int) -> None:
        cheap, dear = self._problem.costs
        if self.rival:
            self.advice = "This game is over. Press New function to play another."
        elif self.left < (cheap, dear)[level]:
            self.advice = "You cannot afford that. Press Finish to see how you did."
        elif level == 0 and self.left - cheap < dear and not self.runs[:, 2].any():
            self.advice = f"Keep your last {dear} for an expensive run, or you will have no score."
        else:
            y = self._problem.levels[level](x)[0]
            self.runs = np.r_[self.runs, [[x, y, level]]]
            self.advice = f"The {('cheap', 'expensive')[level]} run at x = {x:.3f} gave {y:.1f}."

    def finish(self) -> None:
        self.rival = self.rival or finished(self._problem, BUDGET)
        self.advice = (
            f"The maximum was {self._problem.maximum:.1f}. "
            "Drag the replay slider back, and watch both of you spend the budget."
        )

    def draw(self, yours: Panel, theirs: Panel, *, x: float, replay: int, **_: Any) -> str:
        if self.rival is None:
            yours.vline(x, "mean")
            self._draw_side(yours, f"You, with {self.left:g} left", self.runs)
            theirs.title("The algorithm")
            theirs.text(0.5, 50, "It plays when you press Finish.", "truth", ha="center")
        else:
            rival = np.c_[self.rival.X_, self.rival.y_, self.rival.level_]
            so_far = f", replayed to cost {replay}" if replay < BUDGET else ""
            for panel, name, runs in ((yours, "You", self.runs), (theirs, "The algorithm", rival)):
                draw_levels(panel, X, self._problem)
                self._draw_side(panel, name + so_far, runs[self._spent(runs) <= replay])
        return self.advice

    def _draw_side(self, panel: Panel, name: str, runs: Array) -> None:
        draw_runs(panel, *runs.T)
        scores = runs[runs[:, 2] == 1, 1]
        panel.title(f"{name}: " + (f"best {scores.max():.1f}" if len(scores) else "no score"))

    def _spent(self, runs: Array) -> Array:
        return np.cumsum(np.take(self._problem.costs, runs[:, 2].astype(int)))


def game(seed: int | None = None) -> Explorer:
    """A class that agrees on a `seed` plays the same functions, in the same order."""
    state = Game(seed)
    frame = Axes(x="$x$", y="$f(x)$", xlim=(-0.02, 1.02), ylim=(0, 100))
    return Explorer(
        state.draw,
        frame,
        frame,
        x=Slider("x", 0.0, 1.0, 0.5, step=0.005),
        cheap=Button("Cheap run (1)", lambda values: state.run(values["x"], 0)),
        dear=Button("Expensive run (10)", lambda values: state.run(values["x"], 1)),
        finish=Button("Finish", lambda _: state.finish()),
        restart=Button("New function", lambda _: state.restart()),
        replay=Slider("replay up to cost", 0, BUDGET, BUDGET),
    )
