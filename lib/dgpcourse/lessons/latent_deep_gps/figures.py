"""Maps of the digits, one row's share of the bound, and two views."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.stats import norm

from dgpcourse.classroom import SERIES, Axes, Choice, Explorer, Panel, Slider
from dgpcourse.lessons.latent_deep_gps.drawing import (
    INK,
    REACH,
    digit_frame,
    draw_digit,
    draw_map,
    map_frame,
)
from dgpcourse.lessons.latent_deep_gps.studies import CLASSES, FITS, HALVES, digits, pca
from dgplab import DeepGPLVM
from dgplab.arrays import Array
from dgplab.exact.mean_field import Gaussians, kl_to_prior
from dgplab.neighbours import neighbour_errors

TILES = 9  # digits along each side of an atlas
TILE_OUTLINE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]]) * REACH[1] / TILES
ROW = np.array([0.9, -0.3])
LATENTS = np.linspace(-5, 5, 601)
HALF_COLOURS = ("high", "low")


class Map(NamedTuple):
    W: Array  # [N, 2]
    decode: Callable[[Array], Array]  # [n, 2] → [n, 64]

    @classmethod
    def of(cls, model: DeepGPLVM) -> Map:
        return cls(model.latent_.mean, model.inverse_transform)

    @classmethod
    def linear(cls) -> Map:
        model = pca()
        unit = np.sqrt(model.explained_variance_[0])
        return cls(model.transform(digits().Y) / unit, lambda W: model.inverse_transform(W * unit))

    def errors(self) -> int:
        return neighbour_errors(self.W, digits().labels)

    def atlas(self) -> Array:
        """One image of the digits decoded on a grid over the map, with row 0 at the bottom."""
        centres = np.linspace(*REACH, 2 * TILES + 1)[1::2]
        grid = np.stack(np.meshgrid(centres, centres), axis=-1).reshape(-1, 2)
        tiles = self.decode(grid).reshape(TILES, TILES, 8, 8)[:, :, ::-1]
        spaced = np.pad(tiles, [(0, 0), (0, 0), (1, 1), (1, 1)])
        return spaced.swapaxes(1, 2).reshape(10 * TILES, -1)


def opening() -> Explorer:
    maps = {"PCA": Map.linear(), "GP-LVM": Map.of(FITS["one_layer"]())}

    def draw(examples: Panel, *panels: Panel) -> None:
        for n, image in enumerate(digits().Y[: 4 * CLASSES]):
            draw_digit(examples, image, SERIES[n % CLASSES], (n // CLASSES, 4 - n % CLASSES))
        for panel, (name, chart) in zip(panels, maps.items(), strict=True):
            panel.title(f"{name}: {chart.errors()} of 250 misplaced")
            draw_map(panel, chart.W)

    frames = digit_frame("20 of the 250 images", 4, CLASSES), map_frame(), map_frame()
    return Explorer(draw, *frames, height=3.6, widths=(0.76, 1, 1))


def walk() -> Explorer:
    maps = {
        "PCA": Map.linear(),
        "GP-LVM": Map.of(FITS["one_layer"]()),
        "two layers": Map.of(FITS["two_layers"]()),
    }
    atlases = {name: chart.atlas() for name, chart in maps.items()}

    def draw(
        where: Panel, atlas: Panel, decoded: Panel, *, model: str, w1: float, w2: float
    ) -> None:
        draw_map(where, maps[model].W)
        atlas.image(atlases[model], (0, INK), "Greys", smooth=False)
        where.points(w1, w2, "white", size=230, marker="X")
        where.points(w1, w2, "rival", size=120, marker="X")
        atlas.paths([TILE_OUTLINE + np.array([w1, w2])], "rival")
        draw_digit(decoded, maps[model].decode(np.array([[w1, w2]])))

    start = np.median(maps["GP-LVM"].W[digits().labels == 3], axis=0).round(1)
    return Explorer(
        draw,
        map_frame("The images' places"),
        Axes("Every place's image", xlim=REACH, ylim=REACH, ticks=False),
        digit_frame("The image at the cross"),
        height=3.6,
        widths=(1, 1, 0.8),
        model=Choice("model", list(maps), "GP-LVM"),
        w1=Slider("w₁", *REACH, float(start[0]), step=0.05),
        w2=Slider("w₂", *REACH, float(start[1]), step=0.05),
    )


def curve(w: Array) -> Array:
    """The toy's known f: [2, len(w)]."""
    return np.array([0.6 * w, 0.5 * w**2 - 1])


def _log_likelihood(w: Array, noise_sd: float) -> Array:
    return norm.logpdf(ROW[:, None], curve(w), noise_sd).sum(axis=0)


def row_terms(mean: float, sd: float, noise_sd: float) -> tuple[float, float]:
    """The fit and the KL term. The log-likelihood is a quartic, so three nodes are exact."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(3)
    fit = np.average(_log_likelihood(mean + sd * nodes, noise_sd), weights=weights)
    return float(fit), float(kl_to_prior(Gaussians(mean, sd**2)))


def row_posterior(noise_sd: float) -> tuple[Array, float]:
    """The exact posterior's density at LATENTS, and the log evidence."""
    joint = np.exp(_log_likelihood(LATENTS, noise_sd)) * norm.pdf(LATENTS)
    evidence = joint.sum() * (LATENTS[1] - LATENTS[0])
    return joint / evidence, float(np.log(evidence))


def one_row() -> Explorer:
    prior, quantiles = norm.pdf(LATENTS), norm.ppf((np.arange(25) + 0.5) / 25)
    circle = np.exp(1j * np.linspace(0, 2 * np.pi, 60))

    def draw(
        latent: Panel, space: Panel, bars: Panel, *, mean: float, sd: float, noise_sd: float
    ) -> str:
        posterior, evidence = row_posterior(noise_sd)
        fit, kl = row_terms(mean, sd, noise_sd)
        q = np.exp(-0.5 * ((LATENTS - mean) / sd) ** 2) / (sd * np.sqrt(2 * np.pi))
        latent.line(LATENTS, prior, "guide", label="prior")
        latent.band(LATENTS, 0, q, "hidden")
        latent.line(LATENTS, q, "hidden", label="your q")
        latent.line(LATENTS, posterior, "truth", dashed=True, width=1.5, label="exact")
        space.shapes([ROW + noise_sd * np.c_[circle.real, circle.imag]], "data", alpha=0.08)
        space.paths([curve(LATENTS).T], "mean", label="f")
        y1, y2 = curve(mean + sd * quantiles)
        space.points(y1, y2, "hidden", size=34, alpha=0.7)
        space.points(*ROW, size=50, label="the row y, with σ")
        bars.bars([0, 1, 2], [fit, -kl, fit - kl], ["mean", "hidden", "data"], width=0.6)
        bars.line([1.5, 2.5], evidence, "truth", dashed=True, width=1.5)
        return f"fit {fit:.2f} − KL {kl:.2f} = ELBO {fit - kl:.2f}; log evidence {evidence:.2f}."

    return Explorer(
        draw,
        Axes("The latent space", "$w$", "density", REACH, (0, 2.6)),
        Axes("The data space", "$y_1$", "$y_2$", (-1.8, 1.8), (-1.5, 2.1), equal=True),
        Axes(
            "The row's terms",
            y="nats",
            xlim=(-0.6, 2.6),
            ylim=(-7, 1),
            setup=lambda ax: ax.set_xticks([0, 1, 2], ["fit", "−KL", "ELBO"]),
        ),
        widths=(1.15, 1, 0.8),
        mean=Slider("mean μ", -2.5, 2.5, 0.7),
        sd=Slider("sd √v", 0.01, 1.5, 0.4, log=True),
        noise_sd=Slider("noise σ", 0.2, 5.0, 0.3, log=True),
    )


def relevance_frame(Q: int) -> Axes:
    return Axes(
        "What each half uses",
        "latent dimension",
        "relevance",
        (0.4, Q + 0.6),
        setup=lambda ax: ax.set_xticks(range(1, Q + 1)),
    )


def draw_relevance(panel: Panel, relevance: Array) -> None:
    places = np.arange(relevance.shape[1]) + 1
    for heights, shift, colour, name in zip(
        relevance, (-0.2, 0.2), HALF_COLOURS, ("top half", "bottom half"), strict=True
    ):
        panel.bars(places + shift, heights, colour, width=0.4, label=name)


def halves() -> Explorer:
    model, images = FITS["halves"](), digits().Y_new
    relevance, shown = model.relevance_, [images[:, columns] for columns in HALVES]
    doubt = [model.transform_dist(shown[given], given).std for given in (0, 1)]
    guesses = [model.predict_view(shown[g], given=g, view=1 - g).mean for g in (0, 1)]

    def draw(
        uses: Panel, unknown: Panel, completed: Panel, truth: Panel, *, image: int, given: int
    ) -> None:
        draw_relevance(uses, relevance)
        unknown.bars(np.arange(model.latent) + 1, doubt[given][image - 1], "hidden", width=0.6)
        unknown.hline(1)
        pixels, colours = images[image - 1].copy(), ["data", "data"]
        draw_digit(truth, pixels)
        pixels[HALVES[1 - given]], colours[1 - given] = guesses[given][image - 1], "mean"
        draw_digit(completed, pixels, colours)

    frame = relevance_frame(model.latent)
    return Explorer(
        draw,
        replace(frame, x=""),
        replace(frame, title="What is still unknown, for this image", y="sd of q", ylim=(0, 1.15)),
        digit_frame("Blue is predicted"),
        digit_frame("The real image"),
        height=3.9,
        mosaic="ACD;BCD",
        widths=(2, 1, 1),
        image=Slider("new image", 1, len(images), 5),
        given=Choice("the model sees", {"the top": 0, "the bottom": 1}),
    )


def inspect_map(model: DeepGPLVM) -> Explorer:
    """For a model of the lesson's digits with two latent dimensions."""
    chart = Map.of(model)

    def draw(where: Panel, recalled: Panel) -> None:
        where.title(f"{chart.errors()} misplaced; noise {model.noise_[0]:.0%}")
        draw_map(where, chart.W)
        pairs = zip(digits().Y, chart.decode(chart.W[:CLASSES]), strict=False)
        for n, (image, decoded) in enumerate(pairs):
            draw_digit(recalled, image, "data", (n, 1))
            draw_digit(recalled, decoded, "mean", (n, 0))

    recalled = digit_frame("Five images, and their reconstructions below", CLASSES, 2)
    return Explorer(draw, map_frame(), recalled, widths=(1, 2))
