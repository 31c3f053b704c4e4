"""The three comparisons behind lesson 13. A run that is stopped resumes where it was.

usage: python -m benchmarks.studies {classic,latents,photovoltaics} [--full] [--jobs N]

Without --full, the result replaces the lesson's table. docs/studies.md gives the protocol.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

import dgplab
from dgplab.data.photovoltaics import photovoltaics
from dgplab.data.uci import UCI_SETS, uci
from dgplab.study import Caps, Dataset, Study

ROOT = Path(__file__).parents[1]
TABLES = ROOT / "lib/dgpcourse/lessons/model_comparison/tables"
FITS = ROOT / ".studies_cache"
UCI_CAPS = Caps(train_rows=5000, test_rows=1000, seconds=30)


def sparse_gps() -> dict[str, Any]:
    return {f"GP M={count}": dgplab.SparseGP(inducing=count) for count in (50, 100)}


def ep_deep_gps(widths: tuple[int, ...], counts: tuple[int, ...]) -> dict[str, Any]:
    return {
        f"EP W={width} M={count}": dgplab.EPDeepGP(layers=2, width=width, inducing=count)
        for width in widths
        for count in counts
    }


def classic_models() -> dict[str, Any]:
    networks = {
        "PBP": dgplab.PBPNetwork,
        "Dropout": dgplab.DropoutNetwork,
        "VI": dgplab.VariationalNetwork,
        "SGLD": dgplab.SGLDNetwork,
        "HMC": dgplab.HMCNetwork,
    }
    return (
        sparse_gps()
        | ep_deep_gps(widths=(1, 2, 3), counts=(50, 100))
        | {"DGP": dgplab.DeepGP()}
        | {f"{name}-{n}": model(layers=n) for name, model in networks.items() for n in (1, 2)}
    )


def latent_models() -> dict[str, Any]:
    return {"GP": dgplab.SparseGP(), "DGP": dgplab.DeepGP()} | {
        f"{name} {bound}": dgplab.LatentDeepGP(layers=layers, importance_samples=samples)
        for name, layers in (("LV-GP", 1), ("LV-DGP", 2))
        for bound, samples in (("VI", 1), ("IW", 5))
    }


def molecule_models() -> dict[str, Any]:
    network = {"VI-1": dgplab.VariationalNetwork(layers=1)}
    return sparse_gps() | ep_deep_gps(widths=(2, 5), counts=(50,)) | network


class Design(NamedTuple):
    models: Callable[[], dict[str, Any]]
    data: Callable[[], list[Dataset]]
    splits: int
    caps: Caps

    def study(self, folder: Path = FITS, full: bool = False) -> Study:
        splits, caps = (None, Caps()) if full else (self.splits, self.caps)
        return Study(self.models(), self.data(), folder, splits=splits, caps=caps)


DESIGNS = {
    "classic": Design(
        classic_models,
        lambda: [uci(name) for name, entry in UCI_SETS.items() if entry.classic],
        3,
        UCI_CAPS,
    ),
    "latents": Design(latent_models, lambda: [uci(name) for name in UCI_SETS], 1, UCI_CAPS),
    "photovoltaics": Design(
        molecule_models,
        lambda: [photovoltaics()],
        3,
        Caps(train_rows=10_000, test_rows=2000, seconds=60),
    ),
}


def write_table(results: pd.DataFrame, path: Path) -> None:
    """A CSV file, in which a list is its numbers with spaces between."""

    def spaced(values: list[float]) -> str:
        return " ".join(f"{value:.5g}" for value in values)

    lists = {name: results[name].map(spaced, na_action="ignore") for name in ("pit", "parts")}
    results.assign(**lists).to_csv(path, index=False, float_format="%.5g", lineterminator="\n")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Run, or resume, one of lesson 13's studies.")
    parser.add_argument("name", choices=DESIGNS)
    parser.add_argument("--full", action="store_true", help="all rows and splits, and no time cap")
    parser.add_argument("--jobs", type=int, default=1, help="processes (default: 1)")
    parser.add_argument("--retry", action="store_true", help="make the failed fits again")
    parser.add_argument("--folder", type=Path, default=FITS, help="where finished fits are kept")
    options = parser.parse_args(arguments)
    try:
        study = DESIGNS[options.name].study(options.folder, options.full)
    except (dgplab.data.DataUnavailable, ImportError) as error:
        parser.exit(1, f"{error}\n")
    results = study.run(options.jobs, retry=options.retry)
    folder, suffix = (options.folder, "-full") if options.full else (TABLES, "")
    path = folder / f"{options.name}{suffix}.csv"
    write_table(results, path)
    print(f"{len(results)} fits, of which {(results.status == 'failed').sum()} failed: {path}")


if __name__ == "__main__":
    main()
