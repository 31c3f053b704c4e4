"""Lesson 05: a Gaussian pushed through a GP, and the Gaussian that stands in for the result."""

from dgpcourse.classroom import Checker, Quiz
from dgpcourse.lessons.gaussian_projection.clock import faulty_clock, inspect_forecast
from dgpcourse.lessons.gaussian_projection.densities import landscape
from dgpcourse.lessons.gaussian_projection.exercises import EXERCISES
from dgpcourse.lessons.gaussian_projection.figures import (
    blurring,
    layer_after_layer,
    two_directions,
    two_hidden_values,
)
from dgpcourse.lessons.gaussian_projection.questions import QUESTIONS
from dgpcourse.lessons.gaussian_projection.signature import opening, push_through

quiz = Quiz(QUESTIONS)
check = Checker(EXERCISES, beside=__file__)

__all__ = [
    "blurring",
    "check",
    "faulty_clock",
    "inspect_forecast",
    "landscape",
    "layer_after_layer",
    "opening",
    "push_through",
    "quiz",
    "two_directions",
    "two_hidden_values",
]
