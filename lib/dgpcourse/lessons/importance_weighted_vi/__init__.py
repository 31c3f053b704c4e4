"""Lesson 08: a latent input, trained by importance weighting, fits what no Gaussian can."""

from dgpcourse.classroom import Checker, Quiz
from dgpcourse.lessons.importance_weighted_vi.exercises import EXERCISES
from dgpcourse.lessons.importance_weighted_vi.figures import gradient_noise, one_row, prior_draws
from dgpcourse.lessons.importance_weighted_vi.fit_figures import (
    colleagues_model,
    crash_test,
    inspect_fit,
    slices,
)
from dgpcourse.lessons.importance_weighted_vi.questions import QUESTIONS
from dgpcourse.lessons.importance_weighted_vi.studies import STORED
from dgpcourse.lessons.importance_weighted_vi.words import learn_a_word, opening

quiz = Quiz(QUESTIONS)
check = Checker(EXERCISES, beside=__file__)

__all__ = [
    "STORED",
    "check",
    "colleagues_model",
    "crash_test",
    "gradient_noise",
    "inspect_fit",
    "learn_a_word",
    "one_row",
    "opening",
    "prior_draws",
    "quiz",
    "slices",
]
