"""Runs inside a notebook's kernel, after its last cell, and works every control as a user might."""

import gc
import sys
import time

import ipywidgets as widgets

from dgpcourse.classroom import Button, Explorer, Task
from dgpcourse.classroom.check import Verdict
from dgpcourse.classroom.quiz import QuizCard


def live(kind):
    return [item for item in gc.get_objects() if type(item) is kind]


def peak_megabytes():
    if sys.platform != "linux":
        return 0
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


def positions(widget):
    """The trait that a control moves, and its two ends or, for a choice, every value."""
    if isinstance(widget, widgets.Checkbox):
        return "value", [True, False]
    if isinstance(widget, widgets.Text):
        return "value", ["", "far too long to be one word", "<b>$é", "Hi"]
    if isinstance(widget, widgets.FloatLogSlider):
        return "value", [widget.base**widget.min, widget.base**widget.max]
    if isinstance(widget, widgets.SelectionSlider):
        return "index", [0, len(widget.options) - 1]
    if hasattr(widget, "options"):
        return "index", list(range(len(widget.options)))
    return "value", [widget.min, widget.max]


def require_sound(explorer):
    if explorer.error:
        raise AssertionError(f"{explorer.draw} failed at {explorer.values}") from explorer.error


def run_task(task, to_the_end):
    before = task.result
    task.start_button.click()
    while not to_the_end and task.thread.is_alive() and task.result is before:
        if task.status.value.endswith("%"):
            break
        time.sleep(0.02)
    if not to_the_end:
        task.stop_button.click()
    task.thread.join()
    require_sound(task.explorer)
    assert task.status.value.startswith(("finished", "stopped"))
    assert not task.start_button.disabled


def drive(explorer, to_the_end):
    require_sound(explorer)
    controls, pictures = explorer.controls.values(), {bytes(explorer.picture.value)}
    # Every picture counts: a task that is run again can end where it ended before.
    explorer.picture.observe(lambda change: pictures.add(bytes(change.new)), "value")

    def move(widget, trait, value):
        setattr(widget, trait, value)
        require_sound(explorer)

    movable = [
        (c.widget, *positions(c.widget)) for c in controls if not isinstance(c, Button | Task)
    ]
    starts = [(widget, trait, getattr(widget, trait)) for widget, trait, _ in movable]
    for (widget, trait, values), start in zip(movable, starts, strict=True):
        for value in values:
            move(widget, trait, value)
        move(*start)
    for end in (0, -1):  # all together too, since faults hide in corners
        for widget, trait, values in movable:
            move(widget, trait, values[end])
    for start in starts:
        move(*start)
    for control in controls:
        if isinstance(control, Task):
            run_task(control, to_the_end)
        elif isinstance(control, Button):
            control.widget.click()
        require_sound(explorer)
    assert len(pictures) > 1 or not controls, f"No control of {explorer.draw} changes its picture."


def drive_everything(to_the_end):
    report = {"tensorflow": "tensorflow" in sys.modules, "megabytes": peak_megabytes()}
    for card in live(QuizCard):
        for toggle, option in zip(card.toggles, card.question.options, strict=True):
            toggle.value = option.correct
        card.answer_button.click()
        assert card.revealed
        assert card.correct
        assert card.explorer or not card.question.experiment
        card.reset_button.click()
        assert not card.chosen
    for verdict in live(Verdict):
        for _ in verdict.hints:
            verdict.hint_button.click()
        verdict.solution_button.click()
        assert "<pre>" in verdict.help.value
    for explorer in live(Explorer):
        drive(explorer, to_the_end)
    return report | {
        "explorers": sum(bool(explorer.controls) for explorer in live(Explorer)),
        "verdicts": {verdict.name: verdict.status for verdict in live(Verdict)},
        "megabytes_after_driving": peak_megabytes(),
    }
