"""Lesson 04: a deep GP learns a step, by learning to warp its input."""

from dgpcourse.classroom import Checker, Quiz
from dgpcourse.lessons.step_function_warping.drawing import step_model
from dgpcourse.lessons.step_function_warping.exercises import EXERCISES
from dgpcourse.lessons.step_function_warping.figures import (
    every_layer,
    few_inducing_points,
    learning_curves,
    one_input,
    opening,
    real_data,
    warp_by_hand,
)
from dgpcourse.lessons.step_function_warping.questions import QUESTIONS
from dgpcourse.lessons.step_function_warping.studies import STORED, cross_validate
from dgpcourse.lessons.step_function_warping.training import inspect_fit, scrub_training, train_live

quiz = Quiz(QUESTIONS)
check = Checker(EXERCISES, beside=__file__)

__all__ = [
    "STORED",
    "check",
    "cross_validate",
    "every_layer",
    "few_inducing_points",
    "inspect_fit",
    "learning_curves",
    "one_input",
    "opening",
    "quiz",
    "real_data",
    "scrub_training",
    "step_model",
    "train_live",
    "warp_by_hand",
]
