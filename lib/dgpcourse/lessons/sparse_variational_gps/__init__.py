"""Lesson 03: a GP summarised by a few points, and the bound that chooses the summary."""

from dgpcourse.classroom import Checker, Quiz
from dgpcourse.lessons.sparse_variational_gps.exercises import EXERCISES
from dgpcourse.lessons.sparse_variational_gps.figures import (
    by_hand,
    divergence,
    how_many,
    inspect_model,
    minibatches,
    opening,
    pins,
    reparameterisation,
)
from dgpcourse.lessons.sparse_variational_gps.gpflow_exercises import GPFLOW_EXERCISES
from dgpcourse.lessons.sparse_variational_gps.questions import QUESTIONS
from dgpcourse.lessons.sparse_variational_gps.training import table, train

quiz = Quiz(QUESTIONS)
check = Checker(EXERCISES | GPFLOW_EXERCISES, beside=__file__)

__all__ = [
    "by_hand",
    "check",
    "divergence",
    "how_many",
    "inspect_model",
    "minibatches",
    "opening",
    "pins",
    "quiz",
    "reparameterisation",
    "table",
    "train",
]
