from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import ndtr
from scipy.stats import norm, rankdata

from dgpcourse.classroom import Axes, Choice, Exercise, Explorer, Panel, Slider, matches
from dgpcourse.lessons.model_comparison import drawing
from dgpcourse.lessons.model_comparison.leak import inspect_split, logbook, verify_split
from dgpcourse.lessons.model_comparison.results import scores
from dgplab import Mixture
from dgplab.arrays import Array
from dgplab.study import critical_difference
from dgplab.study.ranks import nemenyi_q

Answer = Callable[..., Any]


def log_likelihood(means: Array, variances: Array, y: Array, centre: float, scale: float) -> float:
    return float(Mixture(centre + scale * means, scale**2 * variances).logpdf(y).mean())


def mixture_cases() -> list[tuple[Array, Array, Array]]:
    rng = np.random.default_rng(0)
    easy = (np.array([[0.0, 1], [1, -1]]), np.array([[1.0, 4], [0.25, 1]]), np.array([0.5, 0]))
    return [easy, (rng.normal(size=(5, 7)), rng.uniform(0.2, 2, (5, 7)), rng.normal(size=7))]


def scoring_cases() -> list[tuple[Any, ...]]:
    units = ((10.0, 2.0), (-3.0, 0.05))
    return [
        (m, v, c + s * z, c, s) for (m, v, z), (c, s) in zip(mixture_cases(), units, strict=True)
    ]


def _mean_of_logs(means: Array, variances: Array, y: Array, centre: float, scale: float) -> float:
    return norm.logpdf(y, centre + scale * means, scale * np.sqrt(variances)).mean()


def _unstandardised(means: Array, variances: Array, y: Array, _: float, scale: float) -> float:
    return log_likelihood(means, variances, y, 0, 1) - np.log(scale)


def _two_branches() -> tuple[Array, Array, Array]:
    """A mixture [2, N] of mean 0 and variance 1, and targets [N] drawn from it."""
    truth = Mixture(np.repeat([[-0.95], [0.95]], 2000, axis=1), np.full((2, 2000), 1 - 0.95**2))
    return truth.means, truth.variances, truth.sample(1, random_state=0)[0]


def scoring_picture(answer: Answer) -> Explorer:
    means, variances, z = _two_branches()
    scales, gaussian = np.geomspace(0.01, 100, 9), (np.zeros((1, len(z))), np.ones((1, len(z))))

    def draw(panel: Panel) -> None:
        models = (
            ((means, variances), "mean", "the true mixture"),
            (gaussian, "rival", "a Gaussian"),
        )
        for moments, colour, label in models:
            found = [answer(*moments, scale * z, 0.0, scale) for scale in scales]
            panel.line(scales, found, colour, label=label)

    title = "Your score of two models, as the units change"
    frame = Axes(title, "scale $c$", "log-likelihood", (0.01, 100), logx=True)
    return Explorer(draw, frame, height=2.9)


def average_ranks(scores: Array) -> Array:
    return rankdata(-scores, axis=1).mean(axis=0)


def rank_cases() -> list[tuple[Array]]:
    rng = np.random.default_rng(0)
    easy = np.array([[-3.0, -1, -2], [5, 7, 9]])
    return [(easy,), (rng.normal(size=(4, 6)),), (rng.integers(3, size=(7, 4)).astype(float),)]


def _breaking_ties(scores: Array) -> Array:
    return (-scores).argsort(axis=1).argsort(axis=1).mean(axis=0) + 1


def ranks_picture(answer: Answer) -> Explorer:
    table = scores("classic").fillna(-np.inf)

    def draw(panel: Panel, *, without: str) -> None:
        kept = table[table.index != without]
        average = np.asarray(answer(kept.to_numpy(copy=True)))
        difference = critical_difference(len(average), len(kept))
        drawing.draw_ranks(panel, list(kept.columns), average, difference)

    left_out = Choice("leave out", ["nothing", *table.index])
    return Explorer(draw, drawing.DIAGRAM, height=3.8, without=left_out)


def differing_pairs(average: Array, data_sets: int, q: float) -> tuple[float, int]:
    k = len(average)
    difference = q * np.sqrt(k * (k + 1) / (6 * data_sets))
    return difference, int(np.sum(average[:, None] - average > difference))


def difference_cases() -> list[tuple[Array, int, float]]:
    return [
        (np.array([1.2, 2.0, 2.8]), 10, 2.344),
        (np.array([4.4, 1.5, 3.1, 2.0, 4.0]), 30, 2.728),
    ]


def difference_picture(answer: Answer) -> Explorer:
    counts = np.arange(3, 61)

    def draw(panel: Panel, *, k: int) -> None:
        found = [answer(np.arange(1.0, k + 1), n, nemenyi_q(k))[0] / (k - 1) for n in counts]
        panel.vline([9, 35])
        panel.text(9.6, 1.1, "the classic sets", "truth")
        panel.text(35.6, 1.1, "all the sets", "truth")
        panel.line(counts, found, "hidden")

    title = "Your critical difference, as a share of the way from first place to last"
    frame = Axes(title, "data sets $n$", "share", (3, 60), (0, 1.25))
    models = Choice("models k", (2, 3, 5, 10, 19), 19)
    return Explorer(draw, frame, height=2.9, k=models)


def probability_below(means: Array, variances: Array, y: Array) -> Array:
    return Mixture(means, variances).cdf(y)


def pit_picture(answer: Answer) -> Explorer:
    means, variances, y = _two_branches()

    def draw(histogram: Panel, curve: Panel, *, stretch: float, shift: float) -> None:
        u = answer(means + shift, stretch**2 * variances, y.copy())
        drawing.draw_calibration(histogram, curve, np.histogram(u, 20, (0, 1))[0])

    return Explorer(
        draw,
        drawing.HISTOGRAM,
        drawing.CURVE,
        height=3,
        widths=(3, 2),
        stretch=Slider("widen each component", 0.3, 3.0, 1.0, log=True),
        shift=Slider("shift the means", -1.0, 1.0, 0.0),
    )


EXERCISES = {
    "log_likelihood": Exercise(
        matches(
            log_likelihood,
            scoring_cases,
            {
                "That is the score in standardised units. Subtract $\\log c$.": (
                    lambda *case: log_likelihood(*case) + np.log(case[-1])
                ),
                "You added $\\log c$. Stretching a density lowers it, so subtract.": (
                    lambda *case: log_likelihood(*case) + 2 * np.log(case[-1])
                ),
                "You averaged the components' *logarithms*. Average their densities, and take the "
                "logarithm afterwards.": _mean_of_logs,
                "You summed the components. Each has weight $1/R$.": (
                    lambda *case: log_likelihood(*case) + np.log(len(case[0]))
                ),
                "You summed over the rows. Take their mean.": (
                    lambda *case: log_likelihood(*case) * len(case[2])
                ),
                "`y` is in its original units. Standardise it before comparing it with `means`.": (
                    _unstandardised
                ),
            },
        ),
        hints=[
            "Standardise the targets first. Subtracting `means` then broadcasts to [R, N].",
            "Average the densities over `axis=0`, take logarithms, average over the rows, and "
            "subtract `np.log(scale)`.",
        ],
        takeaway="The units move both scores by the same amount. Only the gap means anything.",
        picture=scoring_picture,
    ),
    "average_ranks": Exercise(
        matches(
            average_ranks,
            rank_cases,
            {
                "Your ranks run backwards. The *highest* score has rank 1.": (
                    lambda table: average_ranks(-table)
                ),
                "Your ranks start at 0. The best model has rank 1.": (
                    lambda table: average_ranks(table) - 1
                ),
                "Right, except for ties, which you broke by position. Tied models share the "
                "average of their places.": _breaking_ties,
                "Right, except for ties, which all took the best of their places. Add a half for "
                "each *other* model with the same score.": (
                    lambda table: rankdata(-table, "min", axis=1).mean(axis=0)
                ),
                "Each model ties with itself, which has added a half to every rank.": (
                    lambda table: average_ranks(table) + 0.5
                ),
                "You averaged the scores and then ranked them, which lets one data set outvote "
                "the rest. Rank each row first.": lambda table: rankdata(-table.mean(axis=0)),
                "`argsort` says which model is in each place. You need the place of each model.": (
                    lambda table: (-table).argsort(axis=1).mean(axis=0) + 1
                ),
            },
        ),
        hints=[
            "`scores[:, None, :] > scores[:, :, None]` is [n, k, k]. Entry [d, a, b] says whether "
            "model b beats model a on data set d.",
            "Sum that over its last axis. Count the equal scores in the same way, less one for "
            "the model itself.",
        ],
        takeaway="These are the study's real scores. Leave out one set, and see who changes place.",
        picture=ranks_picture,
    ),
    "differing_pairs": Exercise(
        matches(
            differing_pairs,
            difference_cases,
            {
                "You counted each pair twice, once in each order.": lambda a, n, q: (
                    differing_pairs(a, n, q)[0],
                    2 * differing_pairs(a, n, q)[1],
                ),
                "With 12 you have the spread of *one* average rank. A difference of two has twice "
                "that variance, which makes it 6.": lambda a, n, q: differing_pairs(a, 2 * n, q),
                "You left out $q$, so that is one standard deviation of the gap.": (
                    lambda a, n, _: differing_pairs(a, n, 1.0)
                ),
            },
        ),
        hints=[
            "$k$ is `len(average)`, and $n$ is `data_sets`.",
            "`average[:, None] - average` holds every gap twice, once with each sign. Count the "
            "entries that exceed the critical difference, with no absolute value.",
        ],
        takeaway="To halve the critical difference, you need four times as many data sets.",
        picture=difference_picture,
    ),
    "probability_below": Exercise(
        matches(
            probability_below,
            mixture_cases,
            {
                "You divided by the variance. Divide by its square root.": (
                    lambda m, v, y: probability_below(m, v**2, y)
                ),
                "That is the probability *above* the target.": (
                    lambda m, v, y: 1 - probability_below(m, v, y)
                ),
                "You replaced the mixture by one Gaussian, which loses its shape. Average the "
                "components' own probabilities.": (
                    lambda m, v, y: ndtr((y - m.mean(0)) / Mixture(m, v).std)
                ),
            },
        ),
        hints=[
            "`(y - means) / np.sqrt(variances)` is [R, N].",
            "Pass that through `ndtr`, and average over the components, `axis=0`.",
        ],
        takeaway="The sliders spoil a perfect model. Learn what each fault looks like.",
        picture=pit_picture,
    ),
    "honest_split": Exercise(
        verify_split,
        hints=[
            "Print `x[:8]`, or compare `len(x)` with `len(np.unique(x))`.",
            "`np.unique(x, return_index=True)` also returns the first row at which each value "
            "occurs. Shuffle those rows, and split them.",
        ],
        takeaway="The test score has fallen and the model has improved. Now the score can be "
        "believed.",
        picture=lambda split: inspect_split(*split(logbook()[0], np.random.default_rng(0))),
    ),
}
