"""Pictures of finished fits."""

from typing import Any

import numpy as np
from scipy.stats import norm

from dgpcourse.classroom import Axes, Button, Choice, Explorer, Panel, Slider, Toggle
from dgpcourse.lessons.step_function_warping import studies
from dgpcourse.lessons.step_function_warping.drawing import (
    GREENS,
    HEIGHT,
    REACH,
    SPAN,
    draw_fit,
    draw_hidden,
    draw_step,
    step_frame,
    step_gp,
    step_model,
)
from dgpcourse.lessons.step_function_warping.maths import (
    Fit,
    X,
    best_on_grid,
    layer_functions,
    mean_path,
    s_curve,
    standardised,
    stretches,
)
from dgpcourse.lessons.step_function_warping.studies import STEP, step_score
from dgplab import SparseGP
from dgplab.arrays import Array


def opening() -> Explorer:
    def draw(shallow: Panel, deep: Panel) -> None:
        draw_step(shallow, Fit.of(step_gp()), "rival")
        draw_step(deep, Fit.of(step_model()))

    return Explorer(draw, step_frame("A GP"), step_frame("A deep GP of three layers"), height=3.1)


def warp_by_hand() -> Explorer:
    x, y = STEP
    even = np.linspace(*SPAN, 200)

    def draw(warp: Panel, warped: Panel, back: Panel, *, steepness: float, centre: float) -> str:
        h, curve = s_curve(x, steepness, centre), s_curve(X, steepness, centre)
        gp = best_on_grid(h, y)

        def fit(across: Array, inputs: Array) -> Fit:
            mean, variance = gp.moments(inputs)
            reach = 1.96 * np.sqrt(variance + gp.noise)
            return Fit(across, mean + 0.5, mean + 0.5 - reach, mean + 0.5 + reach)

        warp.line(SPAN, SPAN, "guide", width=1)
        warp.line(X, curve, "hidden")
        warp.points(x, h, size=11)
        draw_fit(warped, fit(even, even))
        warped.points(h, y, size=11)
        draw_step(back, fit(X, curve))
        return (
            f"Log evidence {gp.log_evidence():.0f}, with ℓ = {gp.kernel.lengthscale:.2f} "
            f"and σ = {np.sqrt(gp.noise):.2f}."
        )

    roomy = (-1.06, 1.06)
    return Explorer(
        draw,
        Axes("Your warp", "$x$", "$h = w(x)$", SPAN, roomy),
        Axes("An ordinary GP in $h$", "$h$", "$y$", roomy, HEIGHT),
        step_frame("The same GP, seen in $x$"),
        steepness=Slider("steepness β", 0.3, 60.0, 4.0, log=True),
        centre=Slider("centre c", -0.5, 0.5, 0.0),
    )


def one_input() -> Explorer:
    model = step_model()
    layers, grid, outputs = (
        layer_functions(model),
        np.linspace(*REACH, 120),
        np.linspace(-2, 2, 400),
    )
    maps = [(E, 1.96 * np.sqrt(V)) for E, V in (layer(grid) for layer in layers)]

    def draw(*panels: Panel, x: float, draws: int, seed: int) -> str:
        epsilons = np.random.default_rng(seed).standard_normal((draws, len(layers))).T
        h = np.full(draws, standardised(model, np.array([x]))[0])
        for panel, layer, (mean, reach), epsilon in zip(
            panels, layers, maps, epsilons, strict=False
        ):
            E, V = layer(h)
            last = layer is layers[-1]
            out = E if last else E + epsilon * np.sqrt(V)
            draw_fit(
                panel, Fit(grid, mean, mean - reach, mean + reach), "mean" if last else "hidden"
            )
            panel.points(h, out, size=16, alpha=0.6, label="one draw")
            h = out
        parts = norm.pdf(outputs, E[:, None], np.sqrt(V + model.noise_)[:, None])
        peak = parts.mean(axis=0).max()
        panels[-1].shapes([np.c_[parts.mean(axis=0) / peak, outputs]], alpha=0.3)
        panels[-1].line(parts.mean(axis=0) / peak, outputs, width=1.4)
        return (
            f"Variance of the last layer's means: {E.var():.2g}. "
            f"Mean of its variances: {V.mean():.2g}."
        )

    names = ["$h_0$, which is $x$", "$h_1$", "$h_2$"]
    return Explorer(
        draw,
        *(Axes(f"Layer {j}", name, "", REACH, REACH) for j, name in enumerate(names, 1)),
        Axes("Prediction", "density of $y$", "", (0, 1.08), REACH, setup=_no_x_ticks),
        widths=(3, 3, 3, 2),
        height=3.2,
        x=Slider("input x", -0.4, 0.4, 0.01, step=0.005),
        draws=Slider("draws R", 1, 200, 60),
        seed=Button("New draws"),
    )


def _no_x_ticks(ax: Any) -> None:
    ax.set_xticks([])


def every_layer() -> Explorer:
    models = {J: step_model(J) for J in studies.DEPTHS}
    views = {J: (Fit.of(m), mean_path(m), step_score(m)) for J, m in models.items()}
    rival, rival_score = Fit.of(step_gp()), step_score(step_gp())

    def draw(own: Panel, so_far: Panel, result: Panel, *, J: int, compare: bool) -> str:
        fit, path, score = views[J]
        own.line(REACH, REACH, "guide", width=1)
        for j in range(J - 1):
            own.line(path[j], path[j + 1], GREENS[j])
        own.line(path[-2], path[-1])
        draw_hidden(so_far, X, path)
        so_far.line(X, path[-1], label="last layer")
        if compare:
            draw_fit(result, rival, "rival", label="GP")
        draw_step(result, fit)
        slopes = stretches(path)
        return (
            f"Slopes at the jump: {' × '.join(f'{slope:.1f}' for slope in slopes)} ≈ "
            f"{slopes.prod():.0f}. Score on fresh points: {score:.2f} (GP: {rival_score:.2f})."
        )

    return Explorer(
        draw,
        Axes("Each layer's own map", "$h_{j-1}$", "$h_j$", REACH, REACH),
        Axes("The layers so far", "$x$", "$h_j$", (-0.4, 0.4), REACH),
        step_frame("The prediction"),
        J=Choice("layers J", studies.DEPTHS, 4),
        compare=Toggle("show the GP", value=True),
    )


def few_inducing_points() -> Explorer:
    def view(model: Any, layer: Any, inputs: Array) -> tuple[Fit, Array, float]:
        return (
            Fit.of(model),
            layer.kernel(layer.Z, inputs) / layer.kernel.variance,
            step_score(model),
        )

    deep, sparse = {}, {}
    for M in studies.INDUCING:
        model = step_model(inducing=M)
        deep[M] = view(model, model.layers_[-1], mean_path(model)[-2])
        for count in (M, 3 * M):
            flat = SparseGP(inducing=count, random_state=0, progress=False).fit(*STEP)
            sparse[count] = view(flat, flat.layer_, flat.x_scaling_.standardise(X))

    def draw(*panels: Panel, M: int, triple: bool) -> None:
        sides = (
            ("Sparse GP", "rival", sparse[M * (3 if triple else 1)]),
            ("Three layers", "mean", deep[M]),
        )
        for top, bottom, (name, colour, (fit, bumps, score)) in zip(
            panels[:2], panels[2:], sides, strict=True
        ):
            top.title(f"{name}, M = {len(bumps)}: score {score:.2f}")
            draw_step(top, fit, colour)
            bottom.line(X, bumps, "inducing", width=1.2, alpha=0.8, label="the last layer's bumps")

    return Explorer(
        draw,
        *[Axes("", "", "$y$", SPAN, HEIGHT)] * 2,
        *[Axes("", "$x$", "$k / s^2$", SPAN, (-0.05, 1.08))] * 2,
        mosaic="AB;CD",
        heights=(2, 1),
        height=4,
        M=Choice("inducing points M", studies.INDUCING, 6),
        triple=Toggle("give the sparse GP three times as many"),
    )


def learning_curves() -> Explorer:
    def draw(panel: Panel) -> None:
        found, rows = studies.BY_ROWS()["scores"], np.array(studies.ROWS)
        panel.hline(studies.CEILING, "truth", dashed=True, label="the true step")
        for column, (name, colour) in enumerate((("GP", "rival"), ("deep GP", "mean"))):
            panel.line(rows, found[:, :, column].mean(axis=0), colour, label=name)
            panel.points(np.tile(rows, len(found)), found[:, :, column], colour, size=30, alpha=0.6)

    frame = Axes(
        "Each dot is one data set",
        "training points $N$",
        "score on fresh points",
        (22, 225),
        logx=True,
        ylim=(0, 3.5),
        setup=lambda ax: ax.set_xticks(studies.ROWS),
    )
    return Explorer(draw, frame, height=3.1)


def real_data() -> Explorer:
    def draw(*panels: Panel) -> None:
        for top, bottom, name in zip(panels[:2], panels[2:], studies.REAL, strict=True):
            x, y = studies.REAL[name]()
            grid, model = np.linspace(x.min(), x.max(), 200), studies.REAL_FITS[name]()
            shallow, deep = studies.CROSS_VALIDATED()[name].mean(axis=0)
            top.title(
                f"{name.capitalize()}: GP {shallow:.2f}, deep GP {deep:.2f}".replace("-", "−")
            )
            draw_fit(top, Fit.of(model, grid), label="deep GP")
            rival = Fit.of(studies.shallow_gp().fit(x, y), grid)
            top.line(grid, rival.mean, "rival", width=1.2, label="GP")
            top.points(x, y, size=8)
            bottom.line(
                grid, mean_path(model, grid)[-2], "hidden", label="what the last layer sees"
            )

    return Explorer(
        draw,
        Axes(y="acceleration (g)"),
        Axes(y="flow ($10^8$ m³)"),
        Axes(x="time (ms)", y="$h_2$"),
        Axes(x="year", y="$h_2$"),
        mosaic="AB;CD",
        heights=(5, 2),
        height=4,
    )
