import numpy as np
import pandas as pd
import pytest

from benchmarks import published
from benchmarks.published import Target


def results(**scores):
    rows = [(name, value) for name, values in scores.items() for value in values]
    return pd.DataFrame(rows, columns=["data", "log_likelihood"])


def test_a_shortfall_past_the_margin_or_a_failed_fit_is_a_miss():
    ours = results(a=[-1.0, -1.1, -1.2], b=[-1.1, -1.2, -1.3], c=[5, 5, np.nan])
    comparison = published.compare(ours, Target("", 0.15, dict.fromkeys("abc", -1.0)))
    assert comparison.met.tolist() == [True, False, False]
    report = published.table("PBPNetwork", comparison)
    assert "| b | -1.200 ± 0.058 | -1 | -0.200 | 0.150 | no |" in report
    assert "1 of 3 sets" in report


def test_a_published_spread_allows_two_standard_errors():
    ours = results(a=[-1.1] * 3, b=[-1.1] * 3)
    target = Target("", 0.05, {"a": -1.0, "b": -1.0}, {"a": 0.18, "b": 0.03}, splits=9)
    comparison = published.compare(ours, target)
    np.testing.assert_allclose(comparison.allowed, [0.12, 0.05])
    assert comparison.met.tolist() == [True, False]


def test_an_unknown_model_is_named(capsys):
    with pytest.raises(SystemExit):
        published.main(["GP"])
    assert "no figures for GP" in capsys.readouterr().err
