"""Reading the studies' tables, which `python -m benchmarks.studies NAME` makes."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from dgplab.arrays import Array

TABLES = Path(__file__).parent / "tables"
NETWORKS = tuple(f"{name}-{n}" for name in ("PBP", "Dropout", "VI", "SGLD", "HMC") for n in (1, 2))
LADDER = ("GP", "DGP", "LV-GP VI", "LV-GP IW", "LV-DGP VI", "LV-DGP IW")
SUSPECT = 0.05  # a larger share of repeated rows, or of tied targets, is marked
WORTHWHILE = 0.05  # nats a row


class Estimate(NamedTuple):
    """A value, and a 95% interval for it."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        digits = 3 if abs(self.value) < 0.1 else 2
        value, low, high = (f"{number:+.{digits}f}".replace("-", "−") for number in self)
        return (
            f"{value} (too few for an interval)"
            if np.isnan(self.low)
            else f"{value} ({low} to {high})"
        )


@cache
def planned(study: str) -> pd.DataFrame:
    """Every fit of the study's design, including any that are still pending."""
    fits = pd.read_csv(TABLES / f"{study}.csv", dtype={"pit": str, "parts": str})
    for name in ("pit", "parts"):
        fits[name] = fits[name].map(lambda text: np.array(text.split(), float), na_action="ignore")
    return fits


@cache
def _read(study: str) -> pd.DataFrame:
    """Models are compared only on the splits that all of them have tried."""
    return planned(study).groupby(["data", "split"]).filter(lambda f: all(f.status != "pending"))


def table(study: str) -> pd.DataFrame:
    """One row for each fit of "classic", "latents" or "photovoltaics"."""
    return _read(study).copy()


def by_split(study: str, measure: str = "log_likelihood") -> pd.DataFrame:
    """[data sets × splits, models]. A failed fit is NaN."""
    fits = _read(study)
    wide = fits.pivot(index=["data", "split"], columns="model", values=measure)
    return wide[fits.model.unique()]


def scores(study: str, measure: str = "log_likelihood") -> pd.DataFrame:
    """[data sets, models], averaged over the splits. One failed fit makes the average NaN."""
    return by_split(study, measure).groupby("data").mean(skipna=False)


def share_of_run(study: str) -> pd.DataFrame:
    """[data sets, models]: how much of its uncapped run each model was allowed."""
    fits = _read(study)
    converged = fits.model.map(family).eq("GP") & fits.cut_off.eq(False)  # L-BFGS may end early
    share = (fits.steps / fits.steps_wanted).mask(converged, 1.0)
    return share.groupby([fits.data, fits.model]).mean().unstack()[fits.model.unique()]


def family(model: str) -> str:
    return "network" if model in NETWORKS else "GP" if model.startswith("GP") else "deep GP"


def median_of(gains: Array) -> Estimate:
    """The interval holds each value that a sign test would not reject, so it assumes no shape."""
    return Estimate(float(np.median(gains)), *stats.quantile_test(gains).confidence_interval(0.95))


def mean_of(gains: Array) -> Estimate:
    """With Student's interval."""
    if len(gains) < 2:
        return Estimate(float(np.mean(gains)), np.nan, np.nan)
    margin = stats.t.ppf(0.975, len(gains) - 1) * np.std(gains, ddof=1) / np.sqrt(len(gains))
    return Estimate(*(np.mean(gains) + np.array([0, -margin, margin])))


@cache
def _parts() -> dict[tuple[str, str], Array]:
    return _read("latents").query("split == 0").set_index(["data", "model"]).parts.to_dict()


@cache
def gain(data: str, model: str, over: str = "GP") -> Estimate:
    """On one set of the second study, from the two models' scores on the same groups of rows."""
    return mean_of(np.atleast_1d(_parts()[data, model] - _parts()[data, over]))


def clearly_beats(data: str, model: str, over: str) -> bool:
    lead = gain(data, model, over)
    return lead.low > 0 and lead.value > WORTHWHILE


def need(data: str) -> str:
    """What it takes to beat the GP on this set: "depth", "latents", "both" or "neither"."""
    if all(clearly_beats(data, "LV-DGP IW", other) for other in ("GP", "DGP", "LV-GP IW")):
        return "both"
    candidates = {"depth": "DGP", "latents": "LV-GP IW"}
    clear = [name for name, model in candidates.items() if clearly_beats(data, model, "GP")]
    return max(clear, key=lambda name: gain(data, candidates[name]).value, default="neither")


@cache
def marks() -> dict[str, str]:
    """Each set's reasons for distrust: † repeated rows, ‡ tied targets."""
    about = _read("latents").groupby("data")[["repeated", "tied"]].mean()
    reasons = {"†": about.repeated > SUSPECT, "‡": about.tied > SUSPECT}
    return {data: "".join(m for m, holds in reasons.items() if holds[data]) for data in about.index}


def marked(data: str) -> str:
    return data + marks()[data]


def sets_needing(what: str) -> list[str]:
    return [data for data in marks() if need(data) == what]
