"""The fifteen lessons, for the map and the progress card. Importing them would take too long."""

import json
from importlib.resources import files
from typing import NamedTuple

from dgpcourse.classroom.check import SOLUTIONS_FILE


class Lesson(NamedTuple):
    package: str
    title: str
    after: tuple[int, ...]  # the lessons that lead to it
    place: tuple[float, float]  # on the map
    colour: str

    def exercises(self) -> list[str]:
        path = files("dgpcourse.lessons") / self.package / SOLUTIONS_FILE
        return list(json.loads(path.read_bytes())) if path.is_file() else []


LESSONS = (
    Lesson("start_here", "Start here", (), (0, 2), "data"),
    Lesson("gaussian_processes", "Gaussian processes", (0,), (0, 1), "data"),
    Lesson("sampling_deep_gps", "Sampling deep GPs", (1,), (1, 2), "mean"),
    Lesson("sparse_variational_gps", "Sparse variational GPs", (2,), (2, 2), "mean"),
    Lesson("step_function_warping", "Learning a step", (3,), (3, 2), "mean"),
    Lesson("gaussian_projection", "Gaussian projection", (4,), (4, 3), "hidden"),
    Lesson("expectation_propagation", "Expectation propagation", (5,), (5, 3), "hidden"),
    Lesson("latent_deep_gps", "Latent deep GPs", (5,), (5, 2), "hidden"),
    Lesson("importance_weighted_vi", "Importance weighting", (4,), (4, 2), "hidden"),
    Lesson("linear_multifidelity", "Linear multi-fidelity", (1,), (1, 0), "high"),
    Lesson("nonlinear_multifidelity", "Nonlinear multi-fidelity", (9,), (2, 0), "high"),
    Lesson("multifidelity_networks", "Multi-fidelity networks", (10,), (3, 0), "high"),
    Lesson("sequential_design", "Sequential design", (11,), (4, 0), "high"),
    Lesson("model_comparison", "Comparing models", (4,), (4, 1), "rival"),
    Lesson("your_own_data", "Your own data", (12, 13), (5, 1), "rival"),
)
