"""Lesson 14: the course's tools, turned on a table of the learner's own."""

from dgpcourse.classroom import Checker, Quiz
from dgpcourse.lessons.your_own_data.analysis import Analysis
from dgpcourse.lessons.your_own_data.assessing import Calibrate, Compare, Look
from dgpcourse.lessons.your_own_data.choosing import Choose, Load
from dgpcourse.lessons.your_own_data.example import EXAMPLE, STORED, logged_runs, simulate
from dgpcourse.lessons.your_own_data.exercises import EXERCISES
from dgpcourse.lessons.your_own_data.figures import opening
from dgpcourse.lessons.your_own_data.questions import QUESTIONS
from dgpcourse.lessons.your_own_data.using import Code, Keep, Plan

quiz = Quiz(QUESTIONS)
check = Checker(EXERCISES, beside=__file__)

__all__ = [
    "EXAMPLE",
    "STORED",
    "Analysis",
    "Calibrate",
    "Choose",
    "Code",
    "Compare",
    "Keep",
    "Load",
    "Look",
    "Plan",
    "check",
    "logged_runs",
    "opening",
    "quiz",
    "simulate",
]
