"""How soon `LatentDeepGP` reaches the held-out log-likelihood of GPflux's latent-variable deep GP.

usage: python -m benchmarks.latent [--steps 4000]

The target is the best of GPflux's checkpoints, and its time is when it got there. Ours is the
first checkpoint from which we stay at or above it. `peers/latent.py` describes the set-up.
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.environments import run_peer_script
from dgplab import data

ROWS, TEST_ROWS = 1000, 500
DATA = {
    "two branches": data.two_branches(ROWS + TEST_ROWS, 7),
    "letters": data.letters("DGP", ROWS + TEST_ROWS, 7),
}


def describe(checkpoint: dict[str, Any]) -> str:
    return "{log_likelihood:.3f} in {seconds:.1f} s (step {step:,})".format(**checkpoint)


def row(name: str, ours: list[dict[str, Any]], theirs: list[dict[str, Any]]) -> str:
    target = max(theirs, key=lambda checkpoint: checkpoint["log_likelihood"])
    lowest_from_here = np.minimum.accumulate([c["log_likelihood"] for c in ours[::-1]])[::-1]
    level = np.flatnonzero(lowest_from_here >= target["log_likelihood"])
    reached = ["never", ""]
    if len(level):
        reached = [describe(ours[level[0]]), f"{ours[level[0]]['seconds'] / target['seconds']:.3f}"]
    return f"| {' | '.join([name, describe(target), *reached, describe(ours[-1])])} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=4000, help="for GPflux")
    steps = parser.parse_args().steps
    print("| data | GPflux at its best | we reach it | share of its time | our whole fit |")
    print("|---|---|---|---|---|")
    for name, (x, y) in DATA.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "split.npz")
            np.savez(path, x[:ROWS], y[:ROWS], x[ROWS:], y[ROWS:])
            runs = [
                run_peer_script("latent.py", side, side, path, steps)
                for side in ("dgplab", "gpflux")
            ]
        print(row(name, *runs), flush=True)


if __name__ == "__main__":
    main()
