"""The published claims, judged from the tables, and the other text that quotes the tables."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from IPython.display import Markdown

from dgpcourse.lessons.model_comparison import results
from dgpcourse.lessons.model_comparison.results import NETWORKS, Estimate, marked, scores
from dgplab.study import rank

NEEDS = ("depth", "latents", "both", "neither")
WORDS = {
    "reproduced": "**reproduced**",
    "undecided": "not reproduced: undecided",
    "reversed": "not reproduced: **reversed**",
}


class Finding(NamedTuple):
    claim: str
    evidence: str
    lead: Estimate  # in nats a row; positive supports the claim

    @property
    def verdict(self) -> str:
        low, high = self.lead.low, self.lead.high
        return "reproduced" if low > 0 else "reversed" if high < 0 else "undecided"


def across_sets(claim: str, study: str, pairs: Sequence[tuple[str, str]]) -> Finding:
    """Each data set gives one lead: the median over the pairs (claimed winner, loser)."""
    table = scores(study).fillna(-1e3)  # a failed fit loses, and a median ignores by how much
    leads = np.median([table[winner] - table[loser] for winner, loser in pairs], axis=0)
    return Finding(claim, f"{np.sum(leads > 0)} of {len(leads)} sets", results.median_of(leads))


def best_network() -> str:
    return NETWORKS[rank(scores("classic")[list(NETWORKS)]).average.argmin()]


def depth_findings() -> dict[str, Finding]:
    best, ep = best_network(), [f"EP W={W} M={M}" for W in (2, 3) for M in (50, 100)]
    return {
        "gp": across_sets("DGP beats the GP", "latents", [("DGP", "GP")]),
        "gp_classic": across_sets("… on the classic sets", "classic", [("DGP", "GP M=100")]),
        "networks": across_sets(
            "DGP beats the median network", "classic", [("DGP", net) for net in NETWORKS]
        ),
        "best_network": across_sets(f"… and the best, {best}", "classic", [("DGP", best)]),
        "ep_networks": across_sets(
            "EP (W = 2, 3) beats the median network",
            "classic",
            [(model, net) for model in ep for net in NETWORKS],
        ),
    }


def ep_findings() -> dict[str, Finding]:
    wide = [(f"EP W={W} M={M}", f"GP M={M}") for W in (2, 3) for M in (50, 100)]
    narrow = [(f"GP M={M}", f"EP W=1 M={M}") for M in (50, 100)]
    larger = [(f"EP W={W} M=100", f"EP W={W} M=50") for W in (1, 2, 3)]
    return {
        "wide": across_sets("Widths 2 and 3 beat the GP", "classic", wide),
        "narrow": across_sets("The GP beats width 1", "classic", narrow),
        "larger_gp": across_sets("A larger M helps the GP", "classic", [("GP M=100", "GP M=50")]),
        "larger_ep": across_sets("A larger M helps EP", "classic", larger),
        "molecules": molecule_finding(),
    }


def molecule_finding() -> Finding:
    """There is one data set, so the splits, whose small samples hardly overlap, are the blocks."""
    table, ours = results.by_split("photovoltaics"), "EP W=5 M=50"
    rival = table.drop(columns=ours).mean().idxmax()
    leads = (table[ours] - table[rival]).to_numpy()
    evidence = f"{np.sum(leads > 0)} of {len(leads)} splits, against {rival}"
    return Finding("Width 5 is best on the molecules", evidence, results.mean_of(leads))


def weighting_findings() -> dict[str, Finding]:
    return {
        name: across_sets(f"IW beats VI, {layers}", "latents", [(f"{name} IW", f"{name} VI")])
        for name, layers in (("LV-GP", "one layer"), ("LV-DGP", "two layers"))
    }


def witness(need: str) -> tuple[str, Estimate] | None:
    """The unmarked set that most surely has this need, and its lead over the closest rival."""
    model = {"depth": "DGP", "latents": "LV-GP IW", "both": "LV-DGP IW"}[need]
    rivals = ("GP", "DGP", "LV-GP IW") if need == "both" else ("GP",)
    found = [
        (data, min(results.gain(data, model, rival) for rival in rivals))
        for data in results.sets_needing(need)
        if not results.marks()[data]
    ]
    return max(found, key=lambda item: item[1].low, default=None)


def verdicts(topic: str) -> Markdown:
    """The claims about "depth", "ep" or "latents"."""
    find = {"depth": depth_findings, "ep": ep_findings, "latents": weighting_findings}[topic]
    rows = [(f.claim, f.evidence, str(f.lead), WORDS[f.verdict]) for f in find().values()]
    for need in NEEDS[:3] if topic == "latents" else ():
        sets, marks = results.sets_needing(need), results.marks()
        count = (
            f"{len(sets)} of {len(marks)} sets, {sum(not marks[data] for data in sets)} unmarked"
        )
        lead, verdict = "", "not reproduced on an unmarked set"
        if found := witness(need):
            lead, verdict = f"{found[0]}: {found[1]}", WORDS["reproduced"]
        rows.append((f"Some data need {need}", count, lead, verdict))
    header = ("claim", "holds on", "lead in nats (95% interval)", "verdict")
    studies = {"depth": ["classic"], "ep": ["classic", "photovoltaics"], "latents": ["latents"]}
    return Markdown(_table(header, rows) + "\n\n" + _footnote(*studies[topic]))


def needs() -> Markdown:
    rows = [(need, ", ".join(map(marked, results.sets_needing(need))) or "none") for need in NEEDS]
    key = "† repeated rows, ‡ tied targets. "
    return Markdown(_table(("needs", "data sets"), rows) + "\n\n" + key + _footnote("latents"))


def protocol() -> Markdown:
    rows = []
    for study in ("classic", "latents", "photovoltaics"):
        fits = results.planned(study)
        sizes = (fits[column].nunique() for column in ("model", "data", "split"))
        most = (f"{fits[name].max():,g}" for name in ("train_rows", "test_rows", "seconds_cap"))
        counts = ", ".join(f"{n} {status}" for status, n in fits.status.value_counts().items())
        rows.append((study, " × ".join(map(str, sizes)), *most, counts))
    header = ("study", "models × sets × splits", "training rows", "test rows", "CPU seconds")
    return Markdown(_table((*header, "fits"), rows))


def caps(study: str) -> str:
    fits = results.table(study)
    return (
        f"at most {fits.train_rows.max():,} rows and {fits.seconds_cap.max():g} CPU seconds a fit"
    )


def price_of_the_caps() -> Markdown:
    published = (  # the lesson's references give the sources
        ("DGP", "energy", -0.72),
        ("DGP", "kin8nm", 1.29),
        ("DGP", "protein", -2.85),
        ("PBP-1", "kin8nm", 0.90),
        ("Dropout-1", "kin8nm", 1.14),
    )
    ours = scores("classic")
    rows = [
        (model, data, *(f"{v:.2f}".replace("-", "−") for v in (ours.loc[data, model], theirs)))
        for model, data, theirs in published
        if data in ours.index
    ]
    return Markdown(_table(("model", "data", "here, capped", "published, uncapped"), rows))


def _footnote(*studies: str) -> str:
    first, *others = studies
    note = f"Caps: {caps(first)}" + "".join(f"; for {s}, {caps(s)}" for s in others) + "."
    unfinished = any("pending" in set(results.planned(study).status) for study in studies)
    return note + " **Provisional: some fits are still pending.**" * unfinished


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, [":--"] * len(header), *rows))
