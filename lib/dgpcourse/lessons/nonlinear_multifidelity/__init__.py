"""Lesson 10: the link between fidelity levels becomes a GP of its own."""

from dgpcourse.classroom import Checker
from dgpcourse.lessons.comparison_card import ComparisonCard, card_quiz
from dgpcourse.lessons.nonlinear_multifidelity.exercises import EXERCISES, inspect_design
from dgpcourse.lessons.nonlinear_multifidelity.figures import (
    graphical_model,
    kernel_terms,
    propagation,
    show_prediction,
)
from dgpcourse.lessons.nonlinear_multifidelity.fits import (
    PAIR_FITS,
    SURFACES,
    THREE_LEVEL_FIT,
    four_pairs,
    opening,
    surface,
    three_levels,
)
from dgpcourse.lessons.nonlinear_multifidelity.molecules import molecules, screening
from dgpcourse.lessons.nonlinear_multifidelity.questions import QUESTIONS
from dgpcourse.lessons.nonlinear_multifidelity.studies import (
    BENCHMARK,
    KERNEL_STUDY,
    benchmark,
    three_kernels,
)

quiz = card_quiz("deep_gp", QUESTIONS)
check = Checker(EXERCISES, beside=__file__)
STORED = [PAIR_FITS, SURFACES, THREE_LEVEL_FIT, KERNEL_STUDY, BENCHMARK]

__all__ = [
    "STORED",
    "THREE_LEVEL_FIT",
    "ComparisonCard",
    "benchmark",
    "check",
    "four_pairs",
    "graphical_model",
    "inspect_design",
    "kernel_terms",
    "molecules",
    "opening",
    "propagation",
    "quiz",
    "screening",
    "show_prediction",
    "surface",
    "three_kernels",
    "three_levels",
]
