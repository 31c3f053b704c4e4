"""Data for the lessons: generators, simulators and real tables."""

from dgplab.data.chemistry import PairedTable, cofs, freesolv
from dgplab.data.classic import melbourne, motorcycle, nile
from dgplab.data.densities import letters, two_branches, two_branches_logpdf
from dgplab.data.download import DataUnavailable
from dgplab.data.fidelities import PROBLEMS
from dgplab.data.heat import heat_problem, rod_temperature, stored_heat
from dgplab.data.photovoltaics import photovoltaics
from dgplab.data.problem import Problem
from dgplab.data.synthetic import step, step_function
from dgplab.data.table import read_table
from dgplab.data.uci import UCI_SETS, uci
from dgplab.data.unsupervised import oil_flow, six_view_digits

__all__ = [
    "PROBLEMS",
    "UCI_SETS",
    "DataUnavailable",
    "PairedTable",
    "Problem",
    "cofs",
    "freesolv",
    "heat_problem",
    "letters",
    "melbourne",
    "motorcycle",
    "nile",
    "oil_flow",
    "photovoltaics",
    "read_table",
    "rod_temperature",
    "six_view_digits",
    "step",
    "step_function",
    "stored_heat",
    "two_branches",
    "two_branches_logpdf",
    "uci",
]
