import threading

import numpy as np
import pytest

from dgpcourse.classroom import Axes, Button, Choice, Explorer, Slider, Task
from dgpcourse.classroom.card import WIDGET_VIEW

X = np.linspace(0, 1, 20)
FRAME = Axes(xlim=(0, 1), ylim=(0, 3))


def everything(panel, *, size):
    panel.image(np.outer(X, X) * size, (0, 3))
    panel.contours(X, X, np.outer(X, X), [0.1 * size])
    panel.band(X, 0, size * X)
    panel.bars([0.2, 0.4], [size, 1], width=0.1)
    panel.title(f"$size {size}")
    for count in range(size):
        panel.line(X, count * X, label="lines")
        panel.points(X, count + X)
        panel.text(0.5, count, "_$")
        panel.vline(count / 3)


def test_a_frame_leaves_no_trace_and_makes_no_new_artists():
    moved = Explorer(everything, FRAME, size=Slider("size", 1, 3))
    first = bytes(moved.picture.value)
    moved.controls["size"].widget.value = 3
    assert bytes(moved.picture.value) != first
    artists = len(moved.canvas.panels[0].ax.get_children())
    for size in (1, 3, 2, 1):
        moved.controls["size"].widget.value = size
    assert moved.error is None
    assert bytes(moved.picture.value) == first
    assert len(moved.canvas.panels[0].ax.get_children()) == artists


def test_a_learners_explorer_needs_no_frame_and_keeps_its_data_in_view():
    explorer = Explorer(lambda panel, slope: panel.line(X, slope * X), slope=(1.0, 50.0))
    explorer.controls["slope"].widget.value = 50
    assert explorer.canvas.panels[0].ax.get_ylim()[1] >= 50
    assert {WIDGET_VIEW, "image/png"} <= set(explorer._repr_mimebundle_())


def test_an_error_shows_in_place_with_its_line_and_then_clears():
    def draw(panel, *, name):
        return {"fine": "<i>fine</i>"}[name]

    explorer = Explorer(draw, FRAME, name=Choice("name", ["fine", "<b>"]))
    explorer.controls["name"].widget.index = 1
    assert "KeyError: '&lt;b&gt;'" in explorer.caption.value
    assert "}[name]" in explorer.caption.value
    explorer.controls["name"].widget.index = 0
    assert (explorer.error, explorer.caption.value) == (None, "&lt;i&gt;fine&lt;/i&gt;")


def test_moves_that_come_during_a_frame_are_merged():
    slider, drawn = Slider("n", 0, 9), []

    def draw(panel, *, n):
        drawn.append(n)
        if n == 1:
            for slider.widget.value in range(2, 10):
                pass

    Explorer(draw, FRAME, n=slider)
    slider.widget.value = 1
    assert drawn == [0, 1, 9]


def test_a_button_counts_and_acts():
    seen = []
    explorer = Explorer(lambda _, go: f"{go} presses", FRAME, go=Button("Go", seen.append))
    explorer.controls["go"].widget.click()
    assert (seen, explorer.caption.value) == ([{"go": 1}], "1 presses")


def test_a_stopped_task_keeps_its_result_and_can_start_again():
    reached, stopped = threading.Event(), threading.Event()

    def work(values):
        for step in range(1, 11):
            if step == 3:
                reached.set()
                stopped.wait()
            yield step / 10, step

    task = Task("Count", work)
    explorer = Explorer(lambda _, count: f"at {count}", FRAME, count=task)
    task.start_button.click()
    reached.wait()
    task.stop_button.click()
    stopped.set()
    task.thread.join()
    assert (task.status.value, explorer.caption.value) == ("stopped at 30%", "at 3")
    task.start_button.click()
    task.thread.join()
    assert (task.status.value, explorer.caption.value) == ("finished", "at 10")


def test_a_failing_task_says_so():
    task = Task("Fail", lambda values: [(1 / 0, None)])
    explorer = Explorer(lambda _, job: None, FRAME, job=task)
    task.start()
    task.thread.join()
    assert (task.status.value, task.start_button.disabled) == ("failed", False)
    assert "ZeroDivisionError" in explorer.caption.value


def test_bad_controls_are_named():
    with pytest.raises(TypeError, match="speed must be a control"):
        Explorer(print, speed=3)
    with pytest.raises(ValueError, match="low > 0"):
        Slider("scale", 0, 1, log=True)
