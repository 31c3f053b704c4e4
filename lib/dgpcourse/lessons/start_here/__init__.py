"""Lesson 00: the map of the course, and how its tools work."""

from dgpcourse.classroom import Checker, Quiz
from dgpcourse.lessons.start_here.exercises import EXERCISES
from dgpcourse.lessons.start_here.figures import colour_code, course_map, first_look
from dgpcourse.lessons.start_here.installation import check_setup
from dgpcourse.lessons.start_here.progress_card import ProgressCard
from dgpcourse.lessons.start_here.questions import QUESTIONS

quiz = Quiz(QUESTIONS)
check = Checker(EXERCISES, beside=__file__)

__all__ = [
    "ProgressCard",
    "check",
    "check_setup",
    "colour_code",
    "course_map",
    "first_look",
    "quiz",
]
