"""The exercises in GPflow. TensorFlow is imported only when an answer is checked."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from dgpcourse.classroom import Axes, Choice, Exercise, Explorer, Mistake, Panel, Wrong
from dgpcourse.lessons.sparse_variational_gps.drawing import crash_frame, draw_snapshot
from dgpcourse.lessons.sparse_variational_gps.figures import inspect_model
from dgpcourse.lessons.sparse_variational_gps.setting import crash
from dgpcourse.lessons.sparse_variational_gps.training import (
    PAUSES,
    Step,
    as_graph,
    snapshot,
    svgp,
    table,
    train,
    training,
    training_step,
)
from dgplab.arrays import Array

MOST_INDUCING, TARGET = 15, -120.0


def movement(step: Step, compiled: bool) -> Array:
    """How far two plain gradient steps move each of a small model's numbers."""
    from dgplab.deep.backend import tf

    (X, Y), model = table(), svgp(crash().evenly(4), num_data=133)
    optimiser = tf.keras.optimizers.SGD(1e-5)

    def numbers() -> Array:
        return np.concatenate([np.ravel(variable) for variable in model.trainable_variables])

    before = numbers()
    run = as_graph(step, model, optimiser) if compiled else partial(step, model, optimiser)
    for start in (0, 1):
        run(tf.constant(X[start::20]), tf.constant(Y[start::20]))
    return numbers() - before


def verify_step(step: Step) -> None:
    try:
        got = movement(step, compiled=True)
    except ValueError as error:
        if "No gradients provided" not in str(error):
            raise
        raise Mistake(
            "The tape did not record your loss, so it found no gradients. Compute all of the "
            "loss inside the `with` block, even its minus sign."
        ) from error
    if not got.any():
        raise Wrong("The model did not move. Hand the gradients to `optimiser.apply_gradients`.")
    expected = movement(training_step, compiled=False)
    size = np.linalg.norm(expected)
    if np.linalg.norm(got + expected) < 0.1 * size:
        raise Mistake("You went downhill. Optimisers minimise, so the loss is *minus* the ELBO.")
    if np.linalg.norm(got - expected) > 1e-3 * size:
        raise Wrong(
            "The model moved, but not by one step up the ELBO of this batch. Differentiate with "
            "respect to all of `model.trainable_variables`, and leave the factor $N/B$ to GPflow."
        )


def training_picture(step: Step) -> Explorer:
    model = svgp(crash().evenly(12), num_data=133)
    states = {done: snapshot(model) for done in training(model, step)}
    elbos, evidence = [state.elbo for state in states.values()], crash().exact().log_evidence()

    def draw(fit: Panel, climb: Panel, *, done: int) -> None:
        draw_snapshot(fit, states[done])
        climb.hline(evidence, "rival", dashed=True, width=1.6)
        climb.line(PAUSES, elbos)
        climb.points(done, states[done].elbo, "mean", size=70)

    return Explorer(
        draw,
        crash_frame("Trained by your step"),
        Axes("The climb", "steps", "ELBO of all the rows", (-30, 1030), (-265, -95)),
        widths=(3, 2),
        done=Choice("steps", PAUSES, PAUSES[-1], slider=True),
    )


class Mending:
    """Training takes seconds, so the picture shows the model that the check has just trained."""

    def verify(self, make_model: Callable[[Array], Any]) -> None:
        from dgplab.deep.backend import gpflow

        X, _ = table()
        model = make_model(X)
        if not isinstance(model, gpflow.models.SVGP):
            raise Wrong("Return a `gpflow.models.SVGP`.")
        if model.inducing_variable.Z.shape[0] > MOST_INDUCING:
            raise Wrong(f"Use at most {MOST_INDUCING} inducing points.")
        if model.num_data != len(X):
            raise Mistake(
                f"The model does not know that there are {len(X)} rows, so it cannot scale a batch "
                "by $N/B$. Tell it, with `num_data`."
            )
        self.trained = train(model)
        if not (elbo := snapshot(self.trained).elbo) > TARGET:
            raise Wrong(
                f"The batches are scaled properly, but the ELBO reaches only {elbo:.1f}, and "
                f"should pass {TARGET:.0f}. Do the inducing inputs start spread over all the data?"
            )

    def picture(self, _: object) -> Explorer:
        return inspect_model(self.trained)


_mending = Mending()
GPFLOW_EXERCISES = {
    "training_step": Exercise(
        verify_step,
        hints=[
            "Compute the loss inside `with tf.GradientTape() as tape:`, so that it is recorded.",
            "After the block, `tape.gradient(loss, model.trainable_variables)` is a list with one "
            "gradient for each variable. Pair the two lists with `zip`.",
        ],
        takeaway="Your step has just run 1,000 times, with Adam and batches of 16. Rewind it.",
        picture=training_picture,
    ),
    "mended_model": Exercise(
        _mending.verify,
        hints=[
            "The fit is too flat even where there are pins. How could this model know $N$?",
            "The rows are sorted by time. Where, then, are the first twelve?",
            "Pass `num_data=len(X)`, and spread `Z` from `X.min()` to `X.max()`, as a column.",
        ],
        takeaway="Neither fault raised an error. Only looking at the fit revealed them.",
        picture=_mending.picture,
    ),
}
