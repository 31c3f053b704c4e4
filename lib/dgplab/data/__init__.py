"""Data for the lessons: generators, simulators and real tables."""

from dgplab.data.chemistry import PairedTable, cofs, freesolv
from dgplab.data.classic import motorcycle, nile
from dgplab.data.download import DataUnavailable
from dgplab.data.fidelities import PROBLEMS
from dgplab.data.heat import heat_problem, rod_temperature, stored_heat
from dgplab.data.problem import Problem
from dgplab.data.synthetic import step, step_function

__all__ = [
    "PROBLEMS",
    "DataUnavailable",
    "PairedTable",
    "Problem",
    "cofs",
    "freesolv",
    "heat_problem",
    "motorcycle",
    "nile",
    "rod_temperature",
    "step",
    "step_function",
    "stored_heat",
]
