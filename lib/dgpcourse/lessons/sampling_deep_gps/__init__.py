"""Lesson 02: what a deep GP believes before it sees any data."""

from dgpcourse.classroom import Checker, Quiz
from dgpcourse.lessons.sampling_deep_gps.exercises import EXERCISES
from dgpcourse.lessons.sampling_deep_gps.figures import (
    collapse,
    folding,
    inspect_prior,
    knots,
    layer_by_layer,
    opening,
    two_outputs,
)
from dgpcourse.lessons.sampling_deep_gps.questions import QUESTIONS

quiz = Quiz(QUESTIONS)
check = Checker(EXERCISES, beside=__file__)

__all__ = [
    "check",
    "collapse",
    "folding",
    "inspect_prior",
    "knots",
    "layer_by_layer",
    "opening",
    "quiz",
    "two_outputs",
]
