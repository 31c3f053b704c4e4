"""Lesson 11: multi-fidelity networks, and choosing among the five families."""

from dgpcourse.classroom import Checker
from dgpcourse.lessons.comparison_card import ComparisonCard, card_quiz
from dgpcourse.lessons.multifidelity_networks.exercises import EXERCISES, inspect_network
from dgpcourse.lessons.multifidelity_networks.figures import (
    amount_of_data,
    branches,
    error_bars,
    opening,
    smooth_steps,
    soil,
)
from dgpcourse.lessons.multifidelity_networks.mysteries import RESULTS, mystery_simulators
from dgpcourse.lessons.multifidelity_networks.questions import QUESTIONS
from dgpcourse.lessons.multifidelity_networks.studies import (
    DATA_STUDY,
    GAP_STUDY,
    SOIL_FIT,
    SWEEP,
    table,
)

quiz = card_quiz("network", QUESTIONS)
check = Checker(EXERCISES, beside=__file__)
STORED = [SWEEP, GAP_STUDY, SOIL_FIT, DATA_STUDY, RESULTS]

__all__ = [
    "ComparisonCard",
    "amount_of_data",
    "branches",
    "check",
    "error_bars",
    "inspect_network",
    "mystery_simulators",
    "opening",
    "quiz",
    "smooth_steps",
    "soil",
    "table",
]
