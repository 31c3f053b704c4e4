import numpy as np
import pytest
from scipy.integrate import solve_ivp

from dgplab.data.soil import END_HEADS, GUESSED_SOIL, LENGTH, TRUE_SOIL, Soil


@pytest.mark.parametrize("soil", [TRUE_SOIL, GUESSED_SOIL, Soil(0.1, 0.6)])
def test_the_reference_solution_solves_the_equation(soil):
    x, flux = np.linspace(0, LENGTH, 9), soil.flux()
    marched = solve_ivp(
        lambda _, h: -flux / soil.conductivity(h), (0, LENGTH), END_HEADS[:1], t_eval=x, rtol=1e-10
    ).y[0]
    np.testing.assert_allclose(soil.head(x), marched, atol=1e-4)
    assert marched[-1] == pytest.approx(END_HEADS[1], abs=1e-4)
