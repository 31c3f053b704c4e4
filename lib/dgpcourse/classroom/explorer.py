"""A live figure: controls above, a picture that follows them, and a caption below."""

import base64
import html
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import ipywidgets as widgets

from dgpcourse.classroom.canvas import DRAWING, Canvas
from dgpcourse.classroom.card import Card, note, row
from dgpcourse.classroom.controls import Control, Slider
from dgpcourse.classroom.judging import describe_error
from dgpcourse.classroom.panel import Axes


class Explorer(Card):
    """Redraws `draw(*panels, **values)` whenever a control moves.

    >>> def draw(panel, *, frequency):
    ...     panel.line(x, np.sin(frequency * x))
    >>> Explorer(draw, frequency=(1.0, 10.0))

    Args:
        draw: takes one `Panel` for each of `frames` and each control's value by name. It may
            return a caption, as plain text.
        frames: each panel's title, labels and limits. With no controls, the figure is a still.
        height: in inches; the width is 9.3.
        mosaic, widths, heights: the arrangement of the panels, if not one even row.
        controls: a `Slider`, `Choice`, `Toggle`, `Button` or `Task`; or (low, high) for a slider.
    """

    def __init__(
        self,
        draw: Callable[..., str | None],
        *frames: Axes,
        height: float = 3.4,
        mosaic: str | None = None,
        widths: Sequence[float] | None = None,
        heights: Sequence[float] | None = None,
        **controls: Control | tuple[float, float],
    ) -> None:
        self.draw, self.frames = draw, frames or (Axes(),)
        self.layout: dict[str, Any] = {"mosaic": mosaic, "widths": widths, "heights": heights}
        self.controls = {name: _as_control(name, control) for name, control in controls.items()}
        self.canvas = Canvas(self.frames, height, **self.layout)
        self.error: Exception | None = None
        self.picture = widgets.Image(format="jpeg").add_class("dgp-picture")
        self.caption = widgets.HTML()
        self._stale = self._drawing = False
        super().__init__(
            row(*(control.widget for control in self.controls.values())), self.picture, self.caption
        )
        for control in self.controls.values():
            control.connect(self)
        self.refresh()

    def __repr__(self) -> str:
        return "Run this cell to move the controls." if self.controls else "Figure"

    @property
    def values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    def refresh(self) -> None:
        """Draw the latest values. Changes that come during a frame merge into the next one.

        The browser does the same: it holds back all but the last move until the kernel is idle.
        """
        self._stale = True
        with DRAWING:
            if self._drawing:
                return
            self._drawing = True
            try:
                while self._stale:
                    self._stale = False
                    self._draw_frame()
            finally:
                self._drawing = False

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        """An error in a widget's callback would otherwise go to a log that nobody sees."""
        try:
            yield
        except Exception as error:
            self.error = error
            self.caption.value = note(describe_error(error, self.draw), "bad")

    def still(self) -> dict[str, Any]:
        if self.error:
            return {"text/markdown": describe_error(self.error, self.draw)}
        with DRAWING:
            return {"image/png": base64.b64encode(self.canvas.png()).decode()}

    def _draw_frame(self) -> None:
        with self.showing_errors():
            caption = self.canvas.paint(partial(self.draw, **self.values))
            self.picture.value = self.canvas.jpeg()
            self.error = None
            self.caption.value = html.escape(str(caption or ""))


def _as_control(name: str, control: object) -> Control:
    if isinstance(control, Control):
        return control
    if isinstance(control, tuple | list) and len(control) in (2, 3):
        return Slider(name.replace("_", " "), *control)
    raise TypeError(f"{name} must be a control, such as Slider(...), or a pair (low, high).")
