"""Lesson 09: many cheap runs, a few expensive ones, and a linear link between them."""

from dgpcourse.classroom import Checker
from dgpcourse.lessons.comparison_card import ComparisonCard, card_quiz
from dgpcourse.lessons.linear_multifidelity.exercises import EXERCISES, inspect_fit, rod_runs
from dgpcourse.lessons.linear_multifidelity.figures import (
    by_hand,
    cheap_runs,
    low_against_high,
    meshes,
    opening,
    prior,
    show_prediction,
)
from dgpcourse.lessons.linear_multifidelity.questions import QUESTIONS
from dgpcourse.lessons.linear_multifidelity.studies import STORED, budget, families, trust

quiz = card_quiz("ar1", QUESTIONS)
check = Checker(EXERCISES, beside=__file__)

__all__ = [
    "STORED",
    "ComparisonCard",
    "budget",
    "by_hand",
    "cheap_runs",
    "check",
    "families",
    "inspect_fit",
    "low_against_high",
    "meshes",
    "opening",
    "prior",
    "quiz",
    "rod_runs",
    "show_prediction",
    "trust",
]
