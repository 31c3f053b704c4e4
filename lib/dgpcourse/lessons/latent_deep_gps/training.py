"""Pictures of a GP-LVM as it learns."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dgpcourse.classroom import Axes, Choice, Explorer, Panel, Slider, Task
from dgpcourse.lessons.latent_deep_gps.studies import (
    OFFERED,
    STEPS,
    SWITCHED_OFF,
    TRAINING,
    costs,
    digits,
    gplvm,
    moment,
    white_noise,
)
from dgplab.arrays import Array
from dgplab.deep.mean_field_start import HELD_STEPS

TERMS = {"misfit": "mean", "KL of u": "inducing", "KL of w": "hidden", "total, −ELBO": "data"}
FRAMES = (
    Axes("The costs", "step", "nats for each image", (1, STEPS), (1, 3000), logx=True, logy=True),
    Axes(
        "KL of w, by dimension",
        "latent dimension",
        "nats for each image",
        (0.3, OFFERED + 0.7),
        (0, 4.5),
    ),
)
Frame = tuple[dict[str, Any], Array]  # a moment, and the costs up to it


def _draw(terms: Panel, dimensions: Panel, frame: Frame) -> str:
    now, history = frame
    terms.band([1, HELD_STEPS], 1, 1e4, "guide", label="σ² held")
    for values, (name, colour) in zip(history, TERMS.items(), strict=True):
        steps = np.arange(len(values)) + 1
        terms.line(steps, np.maximum(values, 1e-3), colour, label=name)
    dimensions.bars(np.arange(len(now["nats"])) + 1, now["nats"], "hidden")
    return (
        f"Step {now['step']}: {(now['nats'] > SWITCHED_OFF).sum()} of {len(now['nats'])} "
        f"dimensions are on, and noise is {now['noise']:.0%} of the data's variance."
    )


def scrub_training() -> Explorer:
    stored = TRAINING()
    history, steps = stored.pop("costs"), stored["step"].tolist()

    def draw(terms: Panel, dimensions: Panel, *, step: int) -> str:
        now = {key: values[steps.index(step)] for key, values in stored.items()}
        terms.vline(step, "truth")
        return _draw(terms, dimensions, (now, history[:, :step]))

    step = Choice("step", steps, steps[-1], slider=True)
    return Explorer(draw, *FRAMES, height=3.3, step=step)


def train_live() -> Explorer:
    def train(values: dict[str, Any]) -> Iterator[tuple[float, Frame]]:
        table = digits().Y if values["table"] == "digits" else white_noise()
        for model in gplvm(latent=values["latent"], inducing=values["inducing"]).training(table):
            yield model.steps_ / STEPS, (moment(model), costs(model))

    def draw(terms: Panel, dimensions: Panel, *, run: Frame | None, **_: Any) -> str:
        if run is not None:
            return _draw(terms, dimensions, run)
        blank = {"step": 0, "nats": np.zeros(1), "noise": 0}
        _draw(terms, dimensions, (blank, np.empty((len(TERMS), 0))))
        dimensions.text(OFFERED / 2, 2.5, "Press Train", "truth", ha="center", size=13)
        return "The first run pauses while TensorFlow loads."

    return Explorer(
        draw,
        *FRAMES,
        height=3.2,
        table=Choice("table", ["digits", "white noise"]),
        latent=Slider("dimensions Q", 2, OFFERED, OFFERED),
        inducing=Slider("inducing points M", 5, 50, 10),
        run=Task("Train", train),
    )
