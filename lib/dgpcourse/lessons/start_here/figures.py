from typing import Any

import numpy as np
from matplotlib.colors import to_rgba

import dgplab
from dgpcourse.classroom import COLOURS, Axes, Button, Explorer, Panel, Slider
from dgpcourse.lessons.common import draw_prediction
from dgpcourse.lessons.sampling_deep_gps.figures import SPAN, X, curves, dyed_line, stretched

BOXES = {  # label, place, colour
    1: ("01\nGaussian\nprocesses", (0, 0.5), "data"),
    2: ("02\nSampling\ndeep GPs", (1, 1), "mean"),
    3: ("03\nSparse\nvariational GPs", (2, 1), "mean"),
    4: ("04\nLearning\na step", (3, 1), "mean"),
    9: ("09\nLinear\nmulti-fidelity", (1, 0), "high"),
    10: ("10\nNonlinear\nmulti-fidelity", (2, 0), "high"),
    11: ("11\nMulti-fidelity\nnetworks", (3, 0), "high"),
    12: ("12\nSequential\ndesign", (4, 0), "high"),
}
ARROWS = ((1, 2), (2, 3), (3, 4), (1, 9), (9, 10), (10, 11), (11, 12))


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
    def setup(ax: Any) -> None:
        ax.set_axis_off()
        for label, place, colour in BOXES.values():
            x, y = place
            tint = to_rgba(COLOURS[colour], 0.12)
            ax.fill_between([x - 0.39, x + 0.39], y - 0.38, y + 0.38, fc=tint, ec=COLOURS[colour])
            ax.text(x, y, label, ha="center", va="center", linespacing=1.35)
        for start, end in ARROWS:
            (x0, y0), (x1, y1) = BOXES[start][1], BOXES[end][1]
            arrow = {"arrowstyle": "-|>", "color": COLOURS["truth"]}
            ax.annotate("", (x1 - 0.39, y1), (x0 + 0.39, y0), arrowprops=arrow)

    frame = Axes(xlim=(-0.45, 4.45), ylim=(-0.45, 1.45), setup=setup)
    return Explorer(lambda panel: None, frame, height=2.1)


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
