"""Lesson 06: approximating a posterior one factor at a time, and training deep GPs that way."""

from dgpcourse.classroom import Checker, Quiz
from dgpcourse.lessons.expectation_propagation.deep_figures import (
    epoch_by_epoch,
    inspect_fit,
    power_dial,
)
from dgpcourse.lessons.expectation_propagation.exercises import EXERCISES
from dgpcourse.lessons.expectation_propagation.questions import QUESTIONS
from dgpcourse.lessons.expectation_propagation.site_figures import (
    opening,
    saddle,
    site_by_site,
    tied_against_untied,
)
from dgpcourse.lessons.expectation_propagation.studies import STORED, sensor_readings

quiz = Quiz(QUESTIONS)
check = Checker(EXERCISES, beside=__file__)

__all__ = [
    "STORED",
    "check",
    "epoch_by_epoch",
    "inspect_fit",
    "opening",
    "power_dial",
    "quiz",
    "saddle",
    "sensor_readings",
    "site_by_site",
    "tied_against_untied",
]
