import numpy as np
import pytest

from benchmarks import depth


def test_the_table_reports_gains_and_wins():
    report = depth.table(np.array([[1.0, 3.0], [2.0, 1.5], [0.0, 3.0]]))
    assert "| gain | 1.50 | 2.00 | -0.50 | 3.00 |" in report
    assert "2 of 3 seeds" in report


@pytest.mark.slow
def test_depth_earns_its_place():
    scores = depth.measure()
    print(depth.table(scores))
    gains = scores[:, 1] - scores[:, 0]
    assert len(gains) == 20
    assert (gains > 0).sum() >= 19
    assert gains.mean() >= 1
