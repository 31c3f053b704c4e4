"""Lesson 12: which simulation to pay for next."""

from dgpcourse.classroom import Checker, Quiz
from dgpcourse.lessons.sequential_design.budget_game import game
from dgpcourse.lessons.sequential_design.exercises import EXERCISES
from dgpcourse.lessons.sequential_design.figures import (
    cost_ratio,
    opening,
    optimism,
    round_by_round,
    show_search,
    strategies,
    try_on_the_hills,
    two_bounds,
)
from dgpcourse.lessons.sequential_design.questions import QUESTIONS
from dgpcourse.lessons.sequential_design.simulation import fixed_gp, hills, hills_low
from dgpcourse.lessons.sequential_design.studies import CURRIN_STUDY, GAMES

quiz = Quiz(QUESTIONS)
check = Checker(EXERCISES, beside=__file__)
STORED = [GAMES, CURRIN_STUDY]

__all__ = [
    "check",
    "cost_ratio",
    "fixed_gp",
    "game",
    "hills",
    "hills_low",
    "opening",
    "optimism",
    "quiz",
    "round_by_round",
    "show_search",
    "strategies",
    "try_on_the_hills",
    "two_bounds",
]
