"""Explorers, quizzes and exercise checks. Nothing here knows any GP mathematics."""

from dgpcourse.classroom.check import Checker, Exercise
from dgpcourse.classroom.controls import Button, Choice, Slider, Task, Text, Toggle
from dgpcourse.classroom.explorer import Explorer
from dgpcourse.classroom.judging import Mistake, Wrong, compare, expect_close, matches
from dgpcourse.classroom.panel import Axes, Panel
from dgpcourse.classroom.quiz import Question, Quiz, right, wrong
from dgpcourse.classroom.stored import Stored
from dgpcourse.classroom.style import COLOURS, SERIES

__all__ = [
    "COLOURS",
    "SERIES",
    "Axes",
    "Button",
    "Checker",
    "Choice",
    "Exercise",
    "Explorer",
    "Mistake",
    "Panel",
    "Question",
    "Quiz",
    "Slider",
    "Stored",
    "Task",
    "Text",
    "Toggle",
    "Wrong",
    "compare",
    "expect_close",
    "matches",
    "right",
    "wrong",
]
