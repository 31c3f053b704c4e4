"""Pictures of a deep GP as it learns."""

import copy
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from dgpcourse.classroom import Axes, Choice, Explorer, Panel, Slider, Task
from dgpcourse.lessons.step_function_warping.drawing import (
    REACH,
    SPAN,
    draw_elbo,
    draw_hidden,
    draw_rival_evidence,
    draw_step,
    step_frame,
    step_gp,
    step_model,
)
from dgpcourse.lessons.step_function_warping.maths import Fit, X, elbo_history, mean_path
from dgpcourse.lessons.step_function_warping.studies import STEP, deep_gp, step_score
from dgplab import DeepGP

LIVE_STEPS = 8000  # far more than the step needs, so that there is time to watch
ROWS = len(STEP[0])
ELBO_RANGE = (-150.0, 140.0)
WARP_FRAME = Axes("The hidden layers", "$x$", "$h_j$", SPAN, REACH)


def _report(model: DeepGP) -> str:
    return (
        f"Step {model.steps_:,}: noise σ = {np.sqrt(model.noise_variance_):.3f}, "
        f"score on fresh points {step_score(model):.2f}."
    )


def scrub_training() -> Explorer:
    model = step_model()
    elbo = elbo_history(model, ROWS)
    moments = {step: model.snapshot(step) for step in model.snapshot_steps_}
    views = {step: (Fit.of(m), mean_path(m), _report(m)) for step, m in moments.items()}

    def draw(hidden: Panel, result: Panel, bound: Panel, *, step: int) -> str:
        fit, path, report = views[step]
        draw_hidden(hidden, X, path)
        draw_step(result, fit)
        bound.line(np.arange(len(elbo)) + 1, elbo, "guide", width=1)
        draw_rival_evidence(bound)
        draw_elbo(bound, elbo[:step])
        bound.vline(step, "mean")
        return report

    return Explorer(
        draw,
        WARP_FRAME,
        step_frame("The prediction"),
        Axes("The ELBO", "step", "", (1, len(elbo)), (-350, ELBO_RANGE[1]), logx=True),
        step=Choice("step", list(views), list(views)[len(views) // 2], slider=True),
    )


def train_live() -> Explorer:
    """Once it has run, `.values["model"]` is the model, as far as it got."""
    seeds, rival = count(), Fit.of(step_gp())

    def train(values: dict[str, Any]) -> Iterator[tuple[float, DeepGP]]:
        model = deep_gp(next(seeds), values["layers"], values["inducing"], LIVE_STEPS)
        for _ in model.training(*STEP):
            yield model.steps_ / LIVE_STEPS, copy.copy(model)

    def draw(result: Panel, bound: Panel, *, model: DeepGP | None, **_: int) -> str:
        draw_rival_evidence(bound)
        if model is None:
            result.title("The GP to beat")
            draw_step(result, rival, "rival")
            bound.text(LIVE_STEPS**0.5, -40, "Press Train", "truth", ha="center", size=13)
            return "The first run pauses while TensorFlow loads."
        result.title(f"Your deep GP: J = {model.layers}, M = {model.inducing}")
        draw_step(result, Fit.of(model))
        draw_elbo(bound, elbo_history(model, ROWS))
        return _report(model)

    return Explorer(
        draw,
        step_frame(),
        Axes("The ELBO", "step", "", (1, LIVE_STEPS), (-350, ELBO_RANGE[1]), logx=True),
        layers=Slider("layers J", 1, 4, 3),
        inducing=Slider("inducing points M", 4, 30, 25),
        model=Task("Train", train),
    )


def inspect_fit(model: DeepGP) -> Explorer:
    """For a deep GP of width one that was fitted to the lesson's step."""

    def draw(hidden: Panel, result: Panel, bound: Panel) -> None:
        draw_hidden(hidden, X, mean_path(model))
        result.title(f"Score {step_score(model):.2f}, σ = {np.sqrt(model.noise_variance_):.3f}")
        draw_step(result, Fit.of(model))
        draw_rival_evidence(bound)
        draw_elbo(bound, elbo_history(model, ROWS))

    bound = Axes("The ELBO", "step", "", (0, model.steps_), (-350, ELBO_RANGE[1]))
    return Explorer(draw, WARP_FRAME, step_frame(), bound, height=3.1)
