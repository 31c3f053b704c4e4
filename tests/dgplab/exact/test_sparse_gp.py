"""What the sparse GP's search finds."""

import numpy as np
import pytest

from dgplab import SparseGP


@pytest.mark.parametrize("seed", range(5))
def test_it_finds_two_inputs_that_matter_among_twenty(seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 1, (900, 20))
    f = np.sin(4 * X[:, 0]) * X[:, 1]
    y = f + 0.05 * rng.normal(size=900)
    model = SparseGP(inducing=30, random_state=seed).fit(X[:600], y[:600])
    assert np.std(model.predict(X[600:]) - f[600:]) < 0.2 * f.std()
    assert set(np.argsort(model.lengthscale_)[:2]) == {0, 1}
