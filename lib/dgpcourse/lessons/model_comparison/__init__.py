"""Lesson 13: what the evidence says about deep GPs, and how to weigh it."""

from dgpcourse.classroom import Checker, Quiz
from dgpcourse.lessons.model_comparison.exercises import EXERCISES
from dgpcourse.lessons.model_comparison.figures import (
    calibration,
    depth_or_latents,
    molecules,
    opening,
    rank_diagram,
    scoreboard,
)
from dgpcourse.lessons.model_comparison.leak import inspect_split, logbook
from dgpcourse.lessons.model_comparison.networks import BANDS, five_networks
from dgpcourse.lessons.model_comparison.questions import QUESTIONS
from dgpcourse.lessons.model_comparison.reports import needs, price_of_the_caps, protocol, verdicts
from dgpcourse.lessons.model_comparison.results import scores, table

quiz = Quiz(QUESTIONS)
check = Checker(EXERCISES, beside=__file__)
STORED = [BANDS]

__all__ = [
    "calibration",
    "check",
    "depth_or_latents",
    "five_networks",
    "inspect_split",
    "logbook",
    "molecules",
    "needs",
    "opening",
    "price_of_the_caps",
    "protocol",
    "quiz",
    "rank_diagram",
    "scoreboard",
    "scores",
    "table",
    "verdicts",
]
