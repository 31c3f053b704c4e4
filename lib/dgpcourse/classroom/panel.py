"""One set of axes to draw on. A call makes its artist once, and from then on only moves it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from contourpy import contour_generator
from matplotlib.artist import Artist
from matplotlib.axes import Axes as MatplotlibAxes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter
from numpy.typing import ArrayLike

from dgpcourse.classroom.style import COLOUR_MAPS, COLOURS, FIGURE_STYLE

Limits = tuple[float, float]
Colour = Any  # a key of COLOURS, a Matplotlib colour, or a sequence with one for each item


@dataclass(frozen=True)
class Axes:
    """A panel's frame. Limits left at None follow the data, but redrawing a frame is slow.

    `setup` is called once with the Matplotlib axes, for anything else that never moves.
    """

    title: str = ""
    x: str = ""
    y: str = ""
    xlim: Limits | None = None
    ylim: Limits | None = None
    logx: bool = False
    logy: bool = False
    equal: bool = False
    ticks: bool = True
    setup: Callable[[MatplotlibAxes], object] | None = None


class Panel:
    """Call its methods as if the axes were empty: whatever a frame leaves out is hidden.

    A `label` puts the item in the figure's legend. Later calls draw over earlier ones.
    """

    def __init__(self, ax: MatplotlibAxes, frame: Axes) -> None:
        self.ax, self.frame = ax, frame
        self.shown: list[Artist] = []
        self.heading: Any = None
        self.frame_changed = False
        self._pool: dict[tuple[str, int], Any] = {}
        self._used: Counter[str] = Counter()
        self._points: list[np.ndarray] = []
        self._fitted = False
        ax.set(title=frame.title, xlabel=frame.x, ylabel=frame.y, autoscale_on=False)
        ax.set(xscale="log" if frame.logx else "linear", yscale="log" if frame.logy else "linear")
        ax.set(xlim=frame.xlim, ylim=frame.ylim, aspect="equal" if frame.equal else "auto")
        for axis, log in ((ax.xaxis, frame.logx), (ax.yaxis, frame.logy)):
            if not frame.ticks:
                axis.set_ticks([])
            elif log:
                axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
                axis.set_minor_formatter(NullFormatter())
            else:
                axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        if frame.setup:
            frame.setup(ax)

    def line(self, x: ArrayLike, y: ArrayLike, colour: Colour = "mean", **style: Any) -> None:
        """A curve [N], or several [count, N]. `style` is that of `paths`."""
        points = np.stack(np.broadcast_arrays(np.atleast_2d(x), np.atleast_2d(y)), axis=-1)
        self.paths(list(points), colour, **style)

    def paths(
        self,
        paths: Sequence[ArrayLike],
        colour: Colour = "mean",
        *,
        width: float = 2.0,
        alpha: float = 1.0,
        dashed: bool = False,
        label: str = "",
    ) -> None:
        """Curves of any lengths, each an array of points [n, 2]."""
        ends = {"linestyles": "--"} if dashed else {"capstyle": "round"}
        style: dict[str, Any] = {"linewidths": width, **ends}
        artist = self._artist(
            ("paths", style, label),
            lambda: self._add(LineCollection([], joinstyle="round", label=label, **style)),
        )
        artist.set_segments(paths)
        artist.set_color(_rgba(colour, alpha))
        self._points += [np.asarray(path) for path in paths]

    def vline(self, x: ArrayLike, colour: Colour = "guide", **style: Any) -> None:
        self._rule([[(at, y) for y in self.ax.get_ylim()] for at in np.ravel(x)], colour, style)

    def hline(self, y: ArrayLike, colour: Colour = "guide", **style: Any) -> None:
        self._rule([[(x, at) for x in self.ax.get_xlim()] for at in np.ravel(y)], colour, style)

    def contours(
        self,
        x: ArrayLike,
        y: ArrayLike,
        z: ArrayLike,
        levels: ArrayLike,
        colour: Colour = "mean",
        **style: Any,
    ) -> None:
        """Level curves of z [len(y), len(x)]."""
        tracer: Any = contour_generator(x, y, z, line_type="Separate")
        curves = [curve for level in np.ravel(levels) for curve in tracer.lines(level)]
        style.setdefault("width", 1.2)
        self.paths(curves, colour, **style)

    def band(
        self,
        x: ArrayLike,
        lower: ArrayLike,
        upper: ArrayLike,
        colour: Colour = "mean",
        **style: Any,
    ) -> None:
        """The region between two curves. `style` is that of `shapes`."""
        x, lower, upper = np.broadcast_arrays(x, lower, upper)
        self.shapes([np.c_[np.r_[x, x[::-1]], np.r_[lower, upper[::-1]]]], colour, **style)

    def bars(
        self,
        x: ArrayLike,
        heights: ArrayLike,
        colour: Colour = "mean",
        *,
        width: float = 0.8,
        bottom: ArrayLike = 0.0,
        **style: Any,
    ) -> None:
        x, top, bottom = np.broadcast_arrays(np.ravel(x), np.add(bottom, heights), bottom)
        across = x[:, None] + np.array([-1, -1, 1, 1]) * width / 2
        corners = np.stack([across, np.c_[bottom, top, top, bottom]], axis=-1)
        style.setdefault("alpha", 0.85)
        self.shapes(list(corners), colour, **style)

    def shapes(
        self,
        polygons: Sequence[ArrayLike],
        colour: Colour = "mean",
        *,
        alpha: float = 0.18,
        label: str = "",
    ) -> None:
        """Filled polygons, each an array of corners [n, 2]."""
        artist = self._artist(
            ("shapes", label), lambda: self._add(PolyCollection([], linewidths=0, label=label))
        )
        artist.set_verts(polygons)
        artist.set_facecolor(_rgba(colour, alpha))
        self._points += [np.asarray(polygon) for polygon in polygons]

    def points(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: Colour = "data",
        *,
        size: float = 18,
        marker: str = "o",
        alpha: float = 1.0,
        label: str = "",
    ) -> None:
        """Markers, which must be ones with an inside: "o", "s", "^", "D", "X", "*" and so on."""
        artist = self._artist(
            ("points", size, marker, label),
            lambda: self.ax.scatter([], [], s=size, marker=marker, linewidths=0, label=label),
        )
        offsets = np.column_stack(np.broadcast_arrays(np.ravel(x), np.ravel(y)))
        artist.set_offsets(offsets)
        artist.set_facecolor(_rgba(colour, alpha))
        self._points.append(offsets)

    def image(
        self,
        z: ArrayLike,
        limits: Limits | None = None,
        colours: str = "density",
        *,
        smooth: bool = True,
    ) -> None:
        """z [rows, columns] over the whole panel, row 0 at the bottom.

        `colours` is "density", "signed" or the name of a Matplotlib colour map.
        """
        artist = self._artist(
            ("image", colours, smooth),
            lambda: self.ax.imshow(
                [[0.0]],
                cmap=COLOUR_MAPS.get(colours, colours),
                extent=(0, 1, 0, 1),
                transform=self.ax.transAxes,
                origin="lower",
                aspect=self.ax.get_aspect(),
                interpolation="bilinear" if smooth else "nearest",
                interpolation_stage="data",
            ),
        )
        values = np.asarray(z, dtype=np.float32)
        artist.set_data(values)
        artist.set_clim(*(limits or (np.nanmin(values), np.nanmax(values))))

    def text(self, x: float, y: float, words: str, colour: Colour = "data", **style: Any) -> None:
        """Words at a point. `style` is Matplotlib's, such as ha="center"."""
        artist = self._artist(
            ("text", style), lambda: self.ax.text(0, 0, "", parse_math=False, **style)
        )
        artist.set(position=(x, y), text=words, color=_rgba(colour, 1.0)[0])

    def title(self, words: str) -> None:
        """A title that changes from frame to frame. Leave the frame's own title empty."""
        self.heading = self._artist(("title",), lambda: self.ax.set_title("", parse_math=False))
        self.heading.set_text(words)

    def limits(self, x: Limits | None = None, y: Limits | None = None) -> None:
        """Move limits that the frame gave. A change redraws the frames, so keep it off sliders."""
        if (x or self.ax.get_xlim(), y or self.ax.get_ylim()) != (
            self.ax.get_xlim(),
            self.ax.get_ylim(),
        ):
            self.ax.set(xlim=x, ylim=y)
            self.frame_changed = True

    def begin(self) -> None:
        self.shown, self._points, self.frame_changed = [], [], False
        self._used.clear()

    def finish(self) -> None:
        """Widen any limits that were left open, if this frame has outgrown them."""
        sides = (("x", self.frame.xlim, self.frame.logx), ("y", self.frame.ylim, self.frame.logy))
        for column, (name, fixed, log) in enumerate(sides):
            if fixed is not None or not self._points:
                continue
            values = np.concatenate([points[:, column] for points in self._points])
            values = values[np.isfinite(values) & ((values > 0) | (not log))]
            low, high = getattr(self.ax, f"get_{name}lim")() if self._fitted else (np.inf, -np.inf)
            if len(values) and (values.min() < low or values.max() > high):
                ends = np.array([min(low, values.min()), max(high, values.max())])
                ends = np.log(ends) if log else ends
                ends = ends + np.array([-1, 1]) * (0.06 * np.ptp(ends) or 1)
                self.ax.set(**{f"{name}lim": np.exp(ends) if log else ends})
                self.frame_changed = True
        self._fitted = self._fitted or self.frame_changed

    def _rule(self, ends: list[Any], colour: Colour, style: dict[str, Any]) -> None:
        counted = len(self._points)
        style.setdefault("width", 1.0)
        self.paths(ends, colour, **style)
        del self._points[counted:]  # a rule spans the limits, so it must not widen them

    def _add(self, collection: Any) -> Any:
        return self.ax.add_collection(collection, autolim=False)

    def _artist(self, kind: tuple[object, ...], make: Callable[[], Artist]) -> Any:
        name = repr(kind)
        key = (name, self._used[name])
        self._used[name] += 1
        if key not in self._pool:
            with matplotlib.rc_context(FIGURE_STYLE):
                self._pool[key] = make()
            self._pool[key].set(animated=True, in_layout=kind == ("title",))
        self.shown.append(self._pool[key])
        return self._pool[key]


def _rgba(colour: Colour, alpha: float) -> np.ndarray:
    if isinstance(colour, str):
        colour = [colour]
    if isinstance(colour, list | tuple):
        colour = [COLOURS.get(item, item) if isinstance(item, str) else item for item in colour]
    return to_rgba_array(colour, alpha)
