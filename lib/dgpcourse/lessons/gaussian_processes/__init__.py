"""Lesson 01: the Gaussian process, from its prior to the data that defeat it."""

from dgpcourse.classroom import Checker, Quiz
from dgpcourse.lessons.gaussian_processes.examples import measure
from dgpcourse.lessons.gaussian_processes.exercises import EXERCISES
from dgpcourse.lessons.gaussian_processes.fit_figures import (
    add_data,
    crash_test,
    error_bars,
    evidence_surface,
    inspect_fit,
    opening,
)
from dgpcourse.lessons.gaussian_processes.prior_figures import prior_draws, two_lengthscales
from dgpcourse.lessons.gaussian_processes.questions import QUESTIONS

quiz = Quiz(QUESTIONS)
check = Checker(EXERCISES, beside=__file__)

__all__ = [
    "add_data",
    "check",
    "crash_test",
    "error_bars",
    "evidence_surface",
    "inspect_fit",
    "measure",
    "opening",
    "prior_draws",
    "quiz",
    "two_lengthscales",
]
