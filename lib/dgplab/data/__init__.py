"""Data for the lessons. Each function returns inputs and targets."""

from dgplab.data.classic import motorcycle, nile
from dgplab.data.synthetic import step, step_function

__all__ = ["motorcycle", "nile", "step", "step_function"]
