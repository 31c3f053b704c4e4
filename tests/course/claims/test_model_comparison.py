"""What lesson 13's prose says, held against the stored tables and over several seeds."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from dgpcourse.lessons.model_comparison import drawing, leak, networks, reports, results
from dgpcourse.lessons.model_comparison.figures import SHORTLIST
from dgpcourse.lessons.model_comparison.results import NETWORKS, Estimate, scores
from dgplab.study import critical_difference, rank
from dgplab.study.ranks import nemenyi_q


def pit(data, model):
    fits = results.table("classic")
    counts = fits[(fits.data == data) & (fits.model == model)].pit.sum()
    return counts / counts.sum()


def leader_and_beaten(table):
    ranking = rank(table)
    beaten = ranking.average - ranking.average.min() > ranking.critical_difference
    return table.columns[ranking.average.argmin()], list(table.columns[beaten])


def assert_only_the_samplers_notice_the_gap(bands):
    def at(x, curve):
        return np.interp(x, networks.GRID, curve)

    widths = {name: upper - lower for name, (_, lower, upper) in bands.items()}
    growth = {name: at(0, widths[name]) / at([-2, 2], widths[name]).mean() for name in widths}
    assert [name for name in networks.METHODS if growth[name] > 1.25] == ["SGLD", "HMC"]
    assert at(2, widths["PBP"]) > 2 * at(2, widths["GP"])
    for name in networks.METHODS:
        assert bands[name][2][-1] < networks.wave(4.0)
        assert bands[name][0][-1] < bands["GP"][0][-1] - 0.5


def test_the_stored_networks():
    assert_only_the_samplers_notice_the_gap(networks.BANDS())


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_networks_on_other_data(seed):
    assert_only_the_samplers_notice_the_gap(networks.bands(seed))


def test_who_leads_on_which_set():
    table = scores("classic")
    leads = table.sub(table["GP M=100"], axis=0)
    deep = ["DGP", "EP W=3 M=50", "EP W=3 M=100", *(net for net in NETWORKS if net != "PBP-1")]
    assert leads.loc["kin8nm", deep].min() > 0.09
    assert np.ptp(leads.loc["protein"].to_numpy()) < 0.2
    assert leads.loc["naval"].drop(["GP M=50", "GP M=100"]).max() < -2
    assert table.idxmax(axis=1).nunique() > 2


def test_whom_the_clock_hurts():
    shares = results.share_of_run("classic")
    assert shares.drop(columns="HMC-2").min(axis=None) > 0.95
    assert shares.loc[["kin8nm", "naval", "power", "protein"], "HMC-2"].between(0.55, 0.65).all()


@pytest.mark.parametrize("study", ["classic", "latents", "photovoltaics"])
def test_the_cap_was_kept(study):
    fits = results.table(study).query("status == 'done'")
    assert (fits.seconds < 1.25 * fits.seconds_cap).all()


def test_the_variance_of_a_gap_between_ranks():
    ranks = np.random.default_rng(0).random((100_000, 7)).argsort(axis=1)
    assert np.var(ranks[:, 0] - ranks[:, 1]) == pytest.approx(7 * 8 / 6, rel=0.02)
    assert [round(nemenyi_q(k), 2) for k in (2, 5, 10)] == [1.96, 2.73, 3.16]
    assert critical_difference(12, 9) > critical_difference(2, 9)


def test_nine_sets_cannot_order_nineteen_models():
    ranking = rank(scores("classic"))
    assert 9 < critical_difference(19, 9) < 10
    assert ranking.p_value < 1e-4
    assert leader_and_beaten(scores("classic")) == ("EP W=2 M=100", ["PBP-1", "PBP-2"])
    for table in (scores("classic"), -scores("classic", "rmse")):
        assert leader_and_beaten(table[SHORTLIST]) == ("DGP", ["PBP-1"])


def test_a_bar_joins_each_longest_run():
    assert drawing.cliques(np.array([1.0, 2, 2.5, 3.2, 6]), 1.5) == [(0, 2), (1, 3)]


def test_protein_is_covered_but_lopsided():
    fits = results.table("classic").query("data == 'protein' and model == 'GP M=100'")
    assert fits.coverage.mean() == pytest.approx(0.95, abs=0.025)
    shares = pit("protein", "GP M=100")
    assert shares[3:9].sum() > 0.33  # of an expected 0.3
    assert shares[11:17].sum() < 0.26
    np.testing.assert_allclose(*drawing.calibration_curve(shares), atol=0.06)


def test_naval_is_a_hump():
    levels, covered = drawing.calibration_curve(pit("naval", "DGP"))
    assert np.interp(0.5, levels, covered) > 0.75


def test_what_the_named_sets_need():
    assert results.gain("protein", "LV-GP IW").low > results.gain("protein", "DGP").high
    assert results.need("kin8nm") == "depth"
    assert results.marks()["winered"] == "†‡"
    assert results.marks()["protein"] == results.marks()["kin8nm"] == ""
    assert results.table("latents").query("data == 'challenger'").test_rows.max() == 2


def test_the_latent_input_on_protein_and_wine():
    assert 1 / 3 < results.gain("protein", "LV-GP IW").value < 0.45
    assert abs(results.gain("protein", "DGP").value) < 0.05
    assert 0.05 < results.gain("protein", "LV-DGP IW", "LV-GP IW").value < 0.15
    assert results.gain("kin8nm", "LV-GP IW").value < 0
    assert results.gain("winered", "LV-GP IW").value == pytest.approx(4, abs=0.3)
    errors = scores("latents", "rmse").loc["winered"]
    assert errors.filter(like="LV").min() > 1.1 * errors["GP"]


def test_both_ingredients_help_on_bike_but_not_on_kin8nm():
    assert all(results.clearly_beats("bike", model, "GP") for model in ("DGP", "LV-GP IW"))
    assert results.need("bike") == "both"
    assert results.gain("kin8nm", "LV-DGP IW", "DGP").high < 0


def test_importance_weighting_takes_as_many_steps_at_twice_the_cost():
    steps, seconds = scores("latents", "steps"), scores("latents", "seconds")
    for name in ("LV-GP", "LV-DGP"):
        assert (steps[f"{name} IW"] == steps[f"{name} VI"]).mean() > 0.95
        assert 1.6 < (seconds[f"{name} IW"] / seconds[f"{name} VI"]).median() < 2.6


def test_depth_pays_on_the_molecules():
    means = scores("photovoltaics").iloc[0]
    deep = means.index.str.startswith("EP")
    assert means[deep].min() > means[~deep].max() + 0.25
    shares = results.share_of_run("photovoltaics").iloc[0]
    assert shares["GP M=100"] == pytest.approx(0.5, abs=0.05)
    assert set(results.by_split("photovoltaics").idxmax(axis=1)) == {"EP W=5 M=50"}


def test_the_verdicts():
    ep, weighting = reports.ep_findings(), reports.weighting_findings()
    findings = reports.depth_findings() | ep | weighting
    decided = {name: f.verdict for name, f in findings.items() if f.verdict != "undecided"}
    claims = ["gp_classic", "larger_gp", "molecules", "LV-GP", "LV-DGP"]
    assert decided == dict.fromkeys(claims, "reproduced")
    assert (ep["wide"].evidence, ep["narrow"].evidence) == ("7 of 9 sets", "3 of 9 sets")
    assert all(0.01 < finding.lead.value < 0.06 for finding in weighting.values())
    assert all(reports.witness(need) for need in ("depth", "latents", "both"))
    assert reports.witness("depth")[1].value > 1
    assert max(abs(f.lead.value) for f in findings.values()) < 0.105


def test_what_the_caps_cost():
    rows = [line.split("|")[3:5] for line in reports.price_of_the_caps().data.splitlines()[2:]]
    ours, published = np.char.replace(rows, "−", "-").astype(float).T
    assert 0.05 < np.max(published - ours) < 0.1


def test_with_nine_sets_the_interval_drops_the_two_extremes():
    assert results.median_of(np.array([5.0, 1, 9, 3, 7, 2, 8, 4, 6])) == (5, 2, 8)


def test_the_interval_of_a_mean_equals_scipy():
    gains = np.array([0.3, -0.1, 0.25, 0.4])
    expected = stats.ttest_1samp(gains, 0).confidence_interval()
    np.testing.assert_allclose(results.mean_of(gains)[1:], expected)


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(0.1, 2, "reproduced"), (-0.1, 2, "undecided"), (-2, -0.1, "reversed")],
)
def test_a_verdict_follows_its_interval(low, high, verdict):
    assert reports.Finding("", "", Estimate((low + high) / 2, low, high)).verdict == verdict


def test_a_failed_fit_counts_as_a_loss(monkeypatch):
    table = pd.DataFrame({"a": [np.nan, np.nan, *[1.0] * 7], "b": 0.0})
    monkeypatch.setattr(reports, "scores", lambda _: table)
    finding = reports.across_sets("", "", [("a", "b")])
    assert (finding.evidence, finding.verdict) == ("7 of 9 sets", "undecided")


@pytest.mark.parametrize("seed", range(3))
def test_copies_inflate_the_score_and_spoil_the_model(seed):
    rng = np.random.default_rng(seed)
    leaky, honest = rng.permutation(240), 5 * rng.permutation(48)
    _, claimed, poor = leak.fit_and_score(leaky[60:], leaky[:60], seed)
    _, reported, fresh = leak.fit_and_score(honest[12:], honest[:12], seed)
    assert claimed > poor + 5
    assert fresh > poor + 0.5
    assert reported == pytest.approx(fresh, abs=0.6)


def test_counting_splits_finds_differences_that_are_not_there():
    rng = np.random.default_rng(1)
    studies = rng.normal(size=(500, 9, 1, 5)) + rng.normal(0, 0.5, (500, 9, 20, 5))

    def false_alarms(tables):
        return np.mean([np.ptp(r.average) > r.critical_difference for r in map(rank, tables)])

    assert false_alarms(studies.mean(axis=2)) < 0.065
    assert false_alarms(studies.reshape(500, -1, 5)) > 0.9
