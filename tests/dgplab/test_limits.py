"""docs/limits.md against the code."""

import re
from pathlib import Path

import numpy as np
import pytest

import dgplab
from dgplab.data import cells
from dgplab.deep import deep_gplvm, mean_field_start
from dgplab.deep.latent_deep_gp import MAX_IMPORTANCE_SAMPLES
from dgplab.estimator import Estimator
from dgplab.exact import inducing, priors, sparse_gp
from dgplab.multifidelity import chain, mf_deep_gp, mf_gp_ucb, mpinn
from dgplab.multifidelity.estimator import MultiFidelityEstimator
from dgplab.neural.network import MAX_WEIGHTS

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "limits.md").read_text(encoding="utf-8")
STATED = {
    name: cells_of_row
    for names, *cells_of_row in re.findall(r"^\| (`.*`) \|(.*)\|(.*)\|(.*)\|$", PAGE, re.M)
    for name in re.findall(r"\w+", names)
}
MODELS = {
    name: model
    for name, model in vars(dgplab).items()
    if isinstance(model, type) and issubclass(model, Estimator)
}


@pytest.mark.parametrize("name", MODELS)
def test_the_page_states_each_models_rows(name):
    most = MODELS[name].max_rows
    assert STATED[name][0].strip() == ("any" if most is None else f"{most:,}")


@pytest.mark.parametrize("name", [name for name, model in MODELS.items() if model.max_rows])
def test_one_row_more_is_refused_with_the_models_that_the_page_names(name):
    model = MODELS[name]
    rows = np.arange(model.max_rows + 1)
    levels = [rows % 2] if issubclass(model, MultiFidelityEstimator) else []
    with pytest.raises(ValueError, match=f"at most {model.max_rows:,}") as refusal:
        model().fit(rows, rows, *levels)
    assert STATED[name][2].strip()
    for other in re.findall(r"`(\w+)`", STATED[name][2]):
        assert other in str(refusal.value)
        assert (MODELS[other].max_rows or np.inf) > model.max_rows


@pytest.mark.parametrize("name", ["AR1", "NARGP", "CoKriging"])
def test_a_table_too_wide_for_its_rows_is_refused(name):
    X = np.random.default_rng(0).random((2000, 101))
    with pytest.raises(ValueError, match=r"101 columns.*MFDeepGP"):
        MODELS[name]().fit(X, X[:, 0], np.arange(2000) % 2)


@pytest.mark.parametrize(
    ("name", "quantity", "limit"),
    [
        ("SparseGP", "rows × inducing", sparse_gp.MAX_ENTRIES),
        ("DeepGP", "inducing", inducing.MAX_INDUCING),
        ("LatentDeepGP", "importance samples", MAX_IMPORTANCE_SAMPLES),
        ("MeanFieldDeepGP", "rows × inducing²", mean_field_start.MAX_WORK),
        ("DeepGPLVM", "latent dimensions", deep_gplvm.MAX_LATENT),
        ("AR1", "rows² × columns", chain.MAX_GAPS),
        ("MFDeepGP", "inducing", mf_deep_gp.MAX_INDUCING),
        ("StackedNetwork", "weights", MAX_WEIGHTS),
        ("MPINN", "cells", mpinn.MAX_CELLS),
    ],
)
def test_the_page_states_the_other_limits(name, quantity, limit):
    assert f"{quantity} ≤ {limit:,}" in map(str.strip, STATED[name][1].split(";"))


@pytest.mark.parametrize(
    "phrase",
    [
        f"at most {mf_gp_ucb.MOST_RUNS:,} runs",
        f"jointly at up to {priors.MAX_JOINT_ROWS:,} rows",
        f"| a file | {cells.MOST_BYTES / 1e6:g} MB |",
        f"unpacked | {cells.MOST_UNPACKED_BYTES / 1e6:g} MB |",
        f"| cells in a table | {cells.MOST_CELLS:,} |",
        f"| columns | {cells.MOST_COLUMNS} |",
    ],
)
def test_the_page_states_the_limits_of_searches_and_files(phrase):
    assert phrase in PAGE
