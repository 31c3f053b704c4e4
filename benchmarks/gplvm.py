"""The time that a GP-LVM takes to reach the same bound on oil flow: dgplab against GPflow.

usage: python -m benchmarks.gplvm [--rows 100 1000] [--steps 1000] [--seconds 80]

Both have 10 latent dimensions and 50 inducing points, and start from the same parameters. GPflow
runs until it converges, or has used its steps or its seconds. The target is its last bound, less
0.01 nats a row, and each is timed until it first gets there. Each fit has a new process, so that
tracing is counted for both; importing is not.
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import OptimizeResult

import dgplab
from dgplab.arrays import Array
from dgplab.deep import deep_gplvm, mean_field_start
from dgplab.deep.deep_gplvm import DeepGPLVM
from dgplab.estimator import Scaling
from dgplab.exact.inducing import choose_inducing
from dgplab.neighbours import neighbour_errors

LATENT, INDUCING = 10, 50
SLACK = 0.01  # nats a row, so that GPflow is not charged for its last small gains


class Run(NamedTuple):
    trace: Array  # [steps, 2]: seconds, and the bound
    best_two: Array  # [N, 2]: the latent means in the two most relevant dimensions

    def seconds_to(self, bound: float) -> float:
        return self.trace[self.trace[:, 1] >= bound, 0].min(initial=np.inf)


def fit_ours(Y: Array, steps: int) -> Run:
    import dgplab.deep.mean_field  # noqa: F401  (loads TensorFlow before the clock starts)

    model = DeepGPLVM(latent=LATENT, inducing=INDUCING, steps=steps, random_state=0)
    began = time.perf_counter()
    trace = [(time.perf_counter() - began, m.history_["elbo"][-1]) for m in model.training(Y)]
    return Run(np.array(trace), model.latent_.mean[:, model.ranking_[:2]])


def fit_gpflow(Y: Array, steps: int, seconds: float) -> Run:
    from dgplab.deep.backend import gpflow

    trace, began = [], time.perf_counter()

    def note(intermediate_result: OptimizeResult) -> None:
        trace.append((time.perf_counter() - began, -intermediate_result.fun))
        if trace[-1][0] > seconds:
            raise StopIteration

    means = mean_field_start.latent_means([Y], LATENT)
    model = gpflow.models.BayesianGPLVM(
        Y,
        means,
        np.full(means.shape, deep_gplvm.FIRST_VARIANCE),
        gpflow.kernels.RBF(lengthscales=np.full(LATENT, deep_gplvm.FIRST_LENGTHSCALE)),
        inducing_variable=choose_inducing(means, INDUCING, np.random.default_rng(0)),
    )
    model.likelihood.variance.assign(mean_field_start.FIRST_NOISE)
    gpflow.optimizers.Scipy().minimize(
        model.training_loss, model.trainable_variables, callback=note, options={"maxiter": steps}
    )
    means = model.X_data_mean.numpy()
    ranking = np.argsort(-means.std(axis=0) / model.kernel.lengthscales.numpy())
    return Run(np.array(trace), means[:, ranking[:2]])


def in_new_process(*call: Any) -> Run:
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        return pool.submit(*call).result()


def compare(rows: int, steps: int, seconds: float) -> str:
    readings, regimes = (values[:rows] for values in dgplab.data.oil_flow())
    Y = Scaling.of(readings).standardise(readings)
    theirs = in_new_process(fit_gpflow, Y, steps, seconds)
    ours = in_new_process(fit_ours, Y, steps)
    target = theirs.trace[-1, 1] - SLACK * len(Y)
    slow, quick = theirs.seconds_to(target), ours.seconds_to(target)
    ends = [
        f"{run.trace[-1, 1]:,.0f} ({len(run.trace)} steps, {run.trace[-1, 0]:.1f} s) "
        f"| {neighbour_errors(run.best_two, regimes)}"
        for run in (theirs, ours)
    ]
    return (
        f"| {len(Y):,} | {target:,.0f} | {slow:.1f} s | {quick:.1f} s | {quick / slow:.3f} "
        f"| {ends[0]} | {ends[1]} |"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--steps", type=int, default=1000, help="the most that either may take")
    parser.add_argument("--seconds", type=float, default=80, help="GPflow's limit at each size")
    settings = parser.parse_args()
    print(
        "| rows | target bound | GPflow's time | our time | ratio | GPflow's last bound "
        "| its neighbour errors | our last bound | our neighbour errors |\n" + "|---" * 9 + "|"
    )
    for size in settings.rows:
        print(compare(size, settings.steps, settings.seconds), flush=True)
