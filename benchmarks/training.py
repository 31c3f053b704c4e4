"""A model's training time and test log-likelihood beside its peers', in one run.

usage: python -m benchmarks.training FOLDER concrete:0 energy:0 kin8nm:0 [--model DeepGP]

FOLDER holds NAME.csv.gz (a header, and the target last) and NAME.splits.txt.gz (a line of
zero-based test rows for each split).
"""

import argparse

from benchmarks.environments import run_peer_script

PEERS = {
    "DeepGP": ["gpflux", "gpytorch"],
    "SparseGP": ["gpflow-sgpr"],
    "GP": ["gpflow-gpr", "scikit-learn"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("splits", nargs="+", metavar="NAME:SPLIT")
    parser.add_argument("--model", choices=PEERS, default="DeepGP")
    parser.add_argument("--peers", nargs="+", help="by default, all of the model's peers")
    options = parser.parse_args()
    libraries = [options.model, *(options.peers or PEERS[options.model])]

    print("| data |", " | ".join(libraries), "| share of the fastest peer's time |")
    print("|---" * (len(libraries) + 2) + "|")
    for split in options.splits:
        ours, *peers = results = [
            run_peer_script("regression.py", name, name, options.folder, *split.split(":"))[0]
            for name in libraries
        ]
        cells = [
            f"{result['log_likelihood']:.3f} in {result['seconds']:.1f} s" for result in results
        ]
        share = ours["seconds"] / min(peer["seconds"] for peer in peers)
        print(f"| {split} |", " | ".join(cells), f"| {share:.3f} |", flush=True)


if __name__ == "__main__":
    main()
