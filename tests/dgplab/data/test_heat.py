import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dgplab.data import PROBLEMS, heat_problem, rod_temperature, stored_heat
from dgplab.data.heat import DIFFUSIVITY, solve_heat


def error_on_a_sine(cells, waves, cooling):
    """A sine keeps its shape, and its height obeys a' = 1 − rate · a."""
    x, u = solve_heat(
        lambda x: np.sin(waves * np.pi * x)[None], lambda x: np.full_like(x, cooling), cells
    )
    rate = DIFFUSIVITY * (waves * np.pi) ** 2 + cooling
    return np.abs(u[0] - np.sin(waves * np.pi * x) * (1 - np.exp(-rate)) / rate).max()


@given(st.integers(1, 4), st.floats(0, 5))
def test_it_matches_the_analytic_solution(waves, cooling):
    assert error_on_a_sine(200, waves, cooling) < 1e-4


def test_halving_the_cells_quarters_the_error():
    errors = [error_on_a_sine(cells, 2, 1.0) for cells in (16, 32, 64, 128)]
    np.testing.assert_allclose(-np.diff(np.log2(errors)), 2, atol=0.02)


def test_the_finned_rod_converges_at_second_order_too():
    values = np.array([stored_heat([0.2, 0.4, 0.7], cells) for cells in (80, 160, 320)])
    changes = np.diff(values, axis=0)
    np.testing.assert_allclose(changes[0] / changes[1], 4, rtol=0.05)


def test_the_rod_is_warm_inside_and_cold_at_its_ends():
    x, u = rod_temperature([0.4, 0.65], 80)
    assert (u[:, 1:-1] > 0).all()
    assert not u[:, [0, -1]].any()
    np.testing.assert_allclose(x[u.argmax(axis=1)], [0.4, 0.65], atol=0.03)


def test_the_coarse_mesh_is_biased_but_informative():
    low, high = (f(np.linspace(0.1, 0.9, 100)) for f in PROBLEMS["heat"].levels)
    assert np.abs(low - high).max() > 0.1 * np.ptp(high)
    assert np.corrcoef(low, high)[0, 1] > 0.8


def test_any_meshes_make_a_problem():
    problem = heat_problem((8, 16, 64))
    assert problem.costs == (1, 4, 64)
    assert problem.levels[1]([0.3]) == stored_heat(0.3, 16)


@pytest.mark.parametrize("cells", [1, 2.5, 10**6])
def test_a_bad_mesh_is_refused(cells):
    with pytest.raises(ValueError, match="cells"):
        stored_heat(0.5, cells)
