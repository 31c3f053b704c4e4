"""Lesson 07: deep GPs with no inputs."""

from dgpcourse.classroom import Checker, Quiz
from dgpcourse.lessons.latent_deep_gps.exercises import EXERCISES
from dgpcourse.lessons.latent_deep_gps.figures import halves, inspect_map, one_row, opening, walk
from dgpcourse.lessons.latent_deep_gps.questions import QUESTIONS
from dgpcourse.lessons.latent_deep_gps.studies import FITS, STORED, digits
from dgpcourse.lessons.latent_deep_gps.training import scrub_training, train_live

quiz = Quiz(QUESTIONS)
check = Checker(EXERCISES, beside=__file__)

__all__ = [
    "FITS",
    "STORED",
    "check",
    "digits",
    "halves",
    "inspect_map",
    "one_row",
    "opening",
    "quiz",
    "scrub_training",
    "train_live",
    "walk",
]
