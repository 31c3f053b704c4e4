"""An explorer's controls. Each has a widget and a current `value`."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import ipywidgets as widgets
import numpy as np

from dgpcourse.classroom.card import button, row

if TYPE_CHECKING:
    from dgpcourse.classroom.explorer import Explorer

SECONDS_BETWEEN_FRAMES = 0.4  # while a task runs, so that drawing does not starve it


class Control:
    widget: Any

    @property
    def value(self) -> Any:
        return self.widget.value

    def connect(self, explorer: Explorer) -> None:
        self.widget.observe(lambda _: explorer.refresh(), "value")


class Slider(Control):
    """Whole numbers if `low` and `high` are both integers. `log` spaces the steps by ratio."""

    def __init__(
        self,
        label: str,
        low: float,
        high: float,
        value: float | None = None,
        *,
        step: float | None = None,
        log: bool = False,
    ) -> None:
        if not low < high or (log and low <= 0):
            raise ValueError(f"Slider {label!r} needs low < high, and low > 0 on a log scale.")
        start = low if value is None else value
        common = {"description": label, "value": start}
        if log:
            low, high, start = np.log10([low, high, start])
            kind, common["readout_format"] = widgets.FloatLogSlider, ".3g"
        elif all(isinstance(number, int) for number in (low, high, start, step or 1)):
            kind, step = widgets.IntSlider, step or 1
        else:
            kind = widgets.FloatSlider
            common["readout_format"] = ".2f" if high - low >= 0.5 else ".3g"
        if step is None:  # about a hundred steps, one of which lands on the starting value
            below = round(100 * (start - low) / (high - low))
            step = (start - low) / below if below else (high - low) / 100
        self.widget = kind(min=low, max=high, step=step, **common)


class Choice(Control):
    """One of several options: a sequence, or a mapping from what is shown to the value.

    With `slider`, ordered options lie along a slider.
    """

    def __init__(
        self,
        label: str,
        options: Sequence[Any] | Mapping[str, Any],
        value: Any = None,
        *,
        slider: bool = False,
    ) -> None:
        named = options if isinstance(options, Mapping) else {str(item): item for item in options}
        self.values = list(named.values())
        short = sum(map(len, named)) <= 40
        kind = widgets.ToggleButtons if short else widgets.Dropdown
        self.widget = (widgets.SelectionSlider if slider else kind)(
            options=list(named),
            index=0 if value is None else self.values.index(value),
            description=label,
        )

    @property
    def value(self) -> Any:
        return self.values[self.widget.index]


class Toggle(Control):
    def __init__(self, label: str, value: bool = False) -> None:
        self.widget = widgets.Checkbox(value=value, description=label, indent=False)


class Text(Control):
    """A short line that the learner types. Its value changes at every key."""

    def __init__(self, label: str, value: str = "") -> None:
        self.widget = widgets.Text(value=value, description=label, layout={"width": "220px"})


class Button(Control):
    """Its value counts the presses, which makes a handy seed.

    `action`, if given, is called at each press with the dict of all the controls' values.
    """

    def __init__(
        self, label: str, action: Callable[[dict[str, Any]], object] | None = None
    ) -> None:
        self.widget, self.action, self.presses = widgets.Button(description=label), action, 0

    @property
    def value(self) -> int:
        return self.presses

    def connect(self, explorer: Explorer) -> None:
        def press(_: object) -> None:
            self.presses += 1
            with explorer.showing_errors():
                if self.action:
                    self.action(explorer.values)
                explorer.refresh()

        self.widget.on_click(press)


class Task(Control):
    """Slow work behind a button, with a progress bar and a way to stop.

    `work` takes the dict of the controls' values and yields (fraction done, result) every
    fraction of a second. The task's value is the latest result, which stopping keeps.
    """

    def __init__(
        self,
        label: str,
        work: Callable[[dict[str, Any]], Iterable[tuple[float, Any]]],
        value: Any = None,
    ) -> None:
        self.work, self.result = work, value
        self.thread: threading.Thread | None = None
        self._stopping = threading.Event()
        self.start_button = button(label, self.start, primary=True)
        self.stop_button = button("Stop", self._stopping.set)
        self.stop_button.disabled = True
        self.bar = widgets.FloatProgress(max=1.0, layout={"width": "140px"})
        self.status = widgets.Label()
        self.widget = row(self.start_button, self.stop_button, self.bar, self.status)

    @property
    def value(self) -> Any:
        return self.result

    def connect(self, explorer: Explorer) -> None:
        self.explorer = explorer

    def start(self) -> None:
        """Work in a thread, so that the kernel stays free to hear Stop."""
        if self.start_button.disabled:
            return
        self._stopping.clear()
        self.start_button.disabled, self.stop_button.disabled = True, False
        self.bar.value, self.status.value = 0.0, "starting…"
        self.thread = threading.Thread(target=self._run, args=(self.explorer.values,), daemon=True)
        self.thread.start()

    def _run(self, values: dict[str, Any]) -> None:
        outcome, drawn = "failed", -math.inf
        with self.explorer.showing_errors():
            for done, result in self.work(values):
                self.result = result
                if self._stopping.is_set():
                    outcome = f"stopped at {done:.0%}"
                    break
                if time.monotonic() - drawn > SECONDS_BETWEEN_FRAMES:
                    self.bar.value, self.status.value = done, f"{done:.0%}"
                    self.explorer.refresh()
                    drawn = time.monotonic()
            else:
                self.bar.value, outcome = 1.0, "finished"
            self.explorer.refresh()
        self.status.value = outcome
        self.start_button.disabled, self.stop_button.disabled = False, True
