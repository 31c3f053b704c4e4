"""A figure that is built once. Each frame pastes the frames back and draws only what moves."""

import io
import threading
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from dgpcourse.classroom.panel import Axes, Panel
from dgpcourse.classroom.style import FIGURE_STYLE

WIDTH_INCHES = 9.3
DOTS_PER_INCH = 140  # half as many again as a plain screen shows, so that lines are crisp
DRAWING = threading.RLock()  # Matplotlib's fonts and settings are shared by all threads


def lay_out(
    figure: Figure,
    frames: Sequence[Axes],
    mosaic: str | None = None,
    widths: Sequence[float] | None = None,
    heights: Sequence[float] | None = None,
) -> list[Panel]:
    """One row of panels or, with a mosaic such as "AB;.C", one for each letter in order."""
    letters = [chr(ord("A") + index) for index in range(len(frames))]
    axes = figure.subplot_mosaic(
        mosaic or "".join(letters), width_ratios=widths, height_ratios=heights
    )
    return [Panel(axes[letter], frame) for letter, frame in zip(letters, frames, strict=True)]


class Canvas:
    def __init__(self, frames: Sequence[Axes], height: float, **layout: Any) -> None:
        with DRAWING, matplotlib.rc_context(FIGURE_STYLE):
            self.figure = Figure((WIDTH_INCHES, height), DOTS_PER_INCH, layout="constrained")
            self.agg = FigureCanvasAgg(self.figure)
            self.panels = lay_out(self.figure, frames, **layout)
        self._background: Any = None
        self._legend: dict[str, Artist] = {}
        self._titles: dict[Artist, tuple[str, Any]] = {}

    def paint(self, draw: Callable[..., Any]) -> Any:
        """Call `draw` with the panels, render what it drew, and return its result."""
        with DRAWING:
            for panel in self.panels:
                panel.begin()
            result = draw(*self.panels)
            for panel in self.panels:
                panel.finish()
            artists = [artist for panel in self.panels for artist in panel.shown]
            labelled = {str(artist.get_label()): artist for artist in artists}
            new = {k: v for k, v in labelled.items() if k[:1] not in "_" and k not in self._legend}
            if self._background is None or new or any(p.frame_changed for p in self.panels):
                self._legend |= new
                with matplotlib.rc_context(FIGURE_STYLE):
                    self._draw_background()
            self.agg.restore_region(self._background)
            for panel in self.panels:
                for artist in panel.shown:
                    (self._draw_title if artist is panel.heading else self.figure.draw_artist)(
                        artist
                    )
        return result

    def jpeg(self) -> bytes:
        """For live frames: several times quicker to encode than a PNG."""
        return _encode(self._pixels(), "JPEG", quality=92, subsampling=0)

    def png(self) -> bytes:
        """For stored notebooks, which a palette keeps small."""
        pixels = self._pixels().convert("RGB")
        palette = pixels.quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
        # Each entry becomes the mean of its pixels, so that broad areas keep their true colour.
        entries = np.asarray(palette).ravel()
        counts = np.maximum(np.bincount(entries), 1)
        means = [np.bincount(entries, c) / counts for c in np.asarray(pixels).reshape(-1, 3).T]
        palette.putpalette(np.round(means).T.astype(np.uint8).tobytes())
        return _encode(palette, "PNG")

    def _pixels(self) -> Image.Image:
        buffer: Any = self.agg.buffer_rgba()
        return Image.frombuffer("RGBX", buffer.shape[1::-1], buffer, "raw", "RGBX", 0, 1)

    def _draw_title(self, title: Any) -> None:
        """Text is the slowest thing to draw, so an unchanged title is pasted back instead."""
        words, pixels = self._titles.get(title, (None, None))
        if words == title.get_text():
            self.agg.restore_region(pixels)
        else:
            self.figure.draw_artist(title)
            pixels = self.agg.copy_from_bbox(title.get_window_extent().padded(3))
            self._titles[title] = title.get_text(), pixels

    def _draw_background(self) -> None:
        self._titles.clear()
        self.figure.legends.clear()
        if self._legend:
            self.figure.legend(
                self._legend.values(),
                self._legend.keys(),
                loc="outside lower center",
                ncols=len(self._legend) if len(self._legend) <= 5 else -(-len(self._legend) // 2),
            )
        self.agg.draw()
        self.figure.set_layout_engine("none")  # panels must not shift under a moving slider
        self._background = self.agg.copy_from_bbox(self.figure.bbox)


def _encode(image: Image.Image, kind: str, **options: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()
