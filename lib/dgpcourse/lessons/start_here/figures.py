import textwrap
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba

import dgplab
from dgpcourse.classroom import COLOURS, Axes, Button, Explorer, Panel, Slider
from dgpcourse.lessons.common import draw_prediction
from dgpcourse.lessons.sampling_deep_gps.figures import SPAN, X, curves, dyed_line, stretched
from dgpcourse.lessons.start_here.syllabus import LESSONS


def first_look() -> Explorer:
    def draw(panel: Panel, *, layers: int, seed: int) -> None:
        stack = curves(dgplab.DeepPrior(layers=layers, lengthscale=0.8), seed)
        panel.title("A Gaussian process" if layers == 1 else f"A deep GP with {layers} layers")
        panel.line(X, stretched(stack[0]), "guide", label="where it began: the first layer")
        dyed_line(panel, X, stretched(stack[-1]), width=3)

    return Explorer(
        draw,
        Axes(x="input $x$", y="output, rescaled", xlim=SPAN, ylim=(-1.15, 1.15)),
        height=3.1,
        layers=Slider("layers", 1, 8, 4),
        seed=Button("New draw"),
    )


def course_map() -> Explorer:
    wide, tall = 0.39, 0.39  # half the size of a box

    def setup(ax: Any) -> None:
        ax.set_axis_off()
        arrow = {"arrowstyle": "-|>", "color": COLOURS["truth"], "shrinkA": 0, "shrinkB": 1}
        for number, lesson in enumerate(LESSONS):
            (x, y), colour = lesson.place, COLOURS[lesson.colour]
            tint = to_rgba(colour, 0.12)
            ax.fill_between([x - wide, x + wide], y - tall, y + tall, fc=tint, ec=colour)
            ax.text(x, y + 0.22, f"{number:02}", ha="center", va="center", c=colour, weight="bold")
            ax.text(x, y - 0.12, textwrap.fill(lesson.title, 15), ha="center", va="center", size=10)
            for x0, y0 in (LESSONS[earlier].place for earlier in lesson.after):
                dx, dy = (0, -tall) if x0 == x else (wide, 0.15 * (y - y0))
                ax.annotate("", (x - dx, y - dy), (x0 + dx, y0 + dy), arrowprops=arrow)

    frame = Axes(xlim=(-0.42, 5.42), ylim=(-0.42, 3.42), setup=setup)
    return Explorer(lambda panel: None, frame, height=3.6)


def colour_code() -> Explorer:
    grid, x = np.linspace(0, 6, 150), np.array([0.3, 0.9, 1.5, 2.0, 2.6, 5.2, 5.7])
    y = np.sin(x) + np.random.default_rng(0).normal(0, 0.1, len(x))

    def draw(model: Panel, levels: Panel) -> None:
        dist = dgplab.GP(lengthscale=1.0, variance=0.6, noise=0.01).fit(x, y).predict_dist(grid)
        draw_prediction(model, grid, dist, label="our model and its 95% band")
        model.line(grid, np.sin(grid), "truth", dashed=True, width=1.5, label="the truth")
        model.line(grid, np.polyval(np.polyfit(x, y, 1), grid), "rival", label="a rival")
        model.points(x, y, size=30, label="data")
        for name, size in (("low", 0.5), ("middle", 0.75), ("high", 1.0)):
            levels.line(grid, size * np.sin(grid + 2 * (1 - size)), name, label=f"{name} fidelity")

    return Explorer(draw, Axes("A fit", ticks=False), Axes("Fidelities", ticks=False), height=2.7)
