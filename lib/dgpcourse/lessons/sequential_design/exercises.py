from collections.abc import Callable
from typing import Any

import numpy as np

from dgpcourse.classroom import Axes, Exercise, Explorer, Mistake, Panel, Slider, Wrong, matches
from dgpcourse.lessons.sequential_design.budget_game import draw_runs
from dgpcourse.lessons.sequential_design.figures import (
    draw_band,
    draw_peak,
    draw_truth,
    over_the_hills,
    replayed,
    try_on_the_hills,
    two_gps,
)
from dgpcourse.lessons.sequential_design.simulation import (
    HILLS,
    X,
    finished,
    fixed_gp,
    hills,
    regret,
    regret_curve,
)
from dgplab import MFGPUCB
from dgplab.arrays import Array
from dgplab.multifidelity import mf_gp_ucb

Answer = Callable[..., Any]
NO_ROOT = "The width is $\\sqrt{\\beta V}$, and the root covers both $\\beta$ and the variance."


def without_a_root(reference: Answer, place: int) -> dict[str, Answer]:
    """Slips in √(βV), for a function that takes V as argument `place`, and β next."""

    def squaring(index: int) -> Answer:
        return lambda *given: reference(*given[:index], given[index] ** 2, *given[index + 1 :])

    return {
        f"You used the variance in place of the standard deviation. {NO_ROOT}": squaring(place),
        f"You multiplied by $\\beta$ itself. {NO_ROOT}": squaring(place + 1),
    }


def next_input(x: Array, mean: Array, variance: Array, beta: float) -> float:
    return x[np.argmax(mean + np.sqrt(beta * variance))]


def next_input_cases() -> list[tuple[Any, ...]]:
    rng = np.random.default_rng(0)
    small = np.array([0.1, 0.5, 0.9]), np.array([1.0, 0.8, 0.0]), np.array([0.0, 0.04, 0.25]), 4.0
    random = [(X, rng.normal(size=len(X)), rng.uniform(0, 4, len(X)), b) for b in range(12)]
    return [small, *random]


def search_picture(answer: Answer) -> Explorer:
    def draw(panel: Panel, *, beta: float, done: int) -> None:
        x = np.array([0.2, 0.5])
        for _ in range(done):
            mean, sd = fixed_gp(x, hills(x))
            x = np.append(x, answer(X.copy(), mean, sd**2, beta))
        mean, sd = fixed_gp(x, hills(x))
        draw_truth(panel)
        draw_band(panel, mean, np.sqrt(beta) * sd, "high")
        panel.points(x, hills(x), "high", size=48, marker="D", label="your runs")

    return Explorer(
        draw,
        over_the_hills("Your GP-UCB"),
        height=3,
        beta=Slider("β", 0.0, 9.0, 4.0),
        done=Slider("rounds", 0, 14, 8),
    )


def combined_bound(means: Array, variances: Array, beta: float, zeta: float) -> Array:
    return mf_gp_ucb.combined_bound(means, np.sqrt(beta * variances), zeta)


def bound_slip(steps: Callable[[int], Any], reduce: Answer = np.min) -> Answer:
    """With level t of `count` given an allowance of steps(count)[t] · ζ."""
    return lambda means, variances, beta, zeta: reduce(
        means + np.sqrt(beta * variances) + zeta * np.c_[steps(len(means))], axis=0
    )


def bound_cases() -> list[tuple[Any, ...]]:
    rng = np.random.default_rng(0)
    small = np.array([[1.0, 0.0], [1.0, 1.0]]), np.array([[0.25, 0.0], [0.0, 1.0]]), 4.0, 0.5
    shapes = (3, 30), (4, 4), (1, 5)
    return [small, *((rng.normal(size=s), rng.uniform(0, 2, s), 2.0, 0.3) for s in shapes)]


def bound_picture(answer: Answer) -> Explorer:
    runs, means, sds = two_gps()

    def draw(panel: Panel, *, zeta: float) -> None:
        draw_truth(panel)
        draw_peak(panel, np.asarray(answer(means.copy(), sds**2, 4.0, zeta)), "your bound")
        draw_runs(panel, *runs.T)

    return Explorer(draw, over_the_hills(), height=3, zeta=Slider("allowance ζ", 0.0, 2.0, 0.35))


def choose_level(variances: Array, beta: float, gamma: Array) -> int:
    return mf_gp_ucb.choose_level(np.sqrt(beta * variances), gamma)


def level_cases() -> list[tuple[Any, ...]]:
    rng = np.random.default_rng(0)
    return [
        (np.array([0.01, 0.25, 1.0]), 4.0, np.array([0.5, 0.5])),
        *((rng.uniform(0, 0.5, T + 1) ** 2, 4.0, rng.uniform(0, 1, T)) for T in [1, 2, 3, 0] * 15),
    ]


def highest_unsure(variances: Array, beta: float, gamma: Array) -> int:
    return int(max(np.flatnonzero(np.sqrt(beta * variances[:-1]) > gamma), default=len(gamma)))


def level_picture(answer: Answer) -> Explorer:
    def draw(panel: Panel, *, gamma: float, cheap: int) -> None:
        runs, means, sds = two_gps(cheap)
        x, variances = X[::4], sds.T[::4] ** 2
        dear = np.array([answer(v, 4.0, np.array([gamma])) for v in variances]) == 1
        draw_band(panel, means[0], 2 * sds[0], "low")
        panel.points(runs[:cheap, 0], runs[:cheap, 1], "low", size=26)
        panel.points(x[~dear], 3.1, "low", size=22, marker="s", label="you would run cheap")
        panel.points(x[dear], 3.1, "high", size=22, marker="s", label="you would run expensive")

    return Explorer(
        draw,
        over_the_hills("The cheap GP, and your choice at each $x$"),
        height=3,
        gamma=Slider("threshold γ", 0.01, 1.5, 0.3, log=True),
        cheap=Slider("cheap runs", 3, 20, 8),
    )


def regret_cases() -> list[tuple[Any, ...]]:
    rng = np.random.default_rng(0)
    return [
        (np.array([9.0, 3, 8, 2, 4]), np.array([0, 1, 0, 1, 1]), np.array([1.0, 10]), 5.0),
        (rng.normal(-5, 1, 20), rng.integers(0, 3, 20), np.array([1.0, 4, 30]), -1.0),
        (np.array([3.0, 4, 2]), np.array([0, 1, 0]), np.array([1.0, 4, 30]), 5.0),
    ]


def regret_slip(scores: Answer) -> Answer:
    """With `scores(y, is_top)` as the best value after each run."""
    return lambda y, level, costs, maximum: (
        np.cumsum(costs[level]),
        maximum - scores(y, level == len(costs) - 1),
    )


def regret_picture(answer: Answer) -> Explorer:
    search = finished(HILLS, 120)

    def draw(panel: Panel) -> None:
        cost, regrets = map(np.asarray, answer(search.y_, search.level_, search.costs_, 2.0))
        regrets = np.minimum(regrets, 0.5)
        panel.line(np.repeat(cost, 2)[1:], np.repeat(regrets, 2)[:-1])
        draw_runs(panel, cost, regrets, search.level_)

    frame = Axes(
        "A search of the hills; infinity is drawn at 0.5", "cost", "regret", (0, 120), (-0.03, 0.53)
    )
    return Explorer(draw, frame, height=3)


def verify_mended(make_search: Callable[[], MFGPUCB]) -> None:
    search = make_search()
    if not isinstance(search, MFGPUCB):
        raise Wrong("Return a `dgplab.MFGPUCB`.")
    if not (np.array_equal(search.bounds, [(0, 1)]) and np.array_equal(search.costs, [1, 10])):
        raise Wrong("Keep `bounds=[(0, 1)]` and `costs=[1, 10]`: they are facts of the problem.")
    for seed in range(3):
        done = replayed(search, seed)
        if done.best_ is None:
            raise Wrong("The budget went on cheap runs alone, so there is no score.")
        if regret(HILLS, done) > 0.1:
            found = f"With seed {seed} the best value is {done.best_.y:.2f}, short of 1.9."
            if search.zeta is not None and search.zeta < 0.35:
                raise Mistake(
                    f"{found} The bound still trusts the cheap level too far: the levels differ "
                    "by more than `zeta` allows."
                )
            raise Wrong(found)


EXERCISES = {
    "next_input": Exercise(
        matches(
            next_input,
            next_input_cases,
            {
                "That is the position in the array. Return the input there.": (
                    lambda x, mean, variance, beta: np.argmax(mean + np.sqrt(beta * variance))
                ),
                "That is the bound's highest value. Return the input at which it occurs.": (
                    lambda x, mean, variance, beta: np.max(mean + np.sqrt(beta * variance))
                ),
                **without_a_root(next_input, 2),
            },
        ),
        hints=[
            "First work out the bound at every candidate: one array of shape [N].",
            "`np.argmax` gives the position of its largest entry. Look that position up in `x`.",
        ],
        takeaway="Your rule chose every run but the first two. How small can β be?",
        picture=search_picture,
    ),
    "combined_bound": Exercise(
        matches(
            combined_bound,
            bound_cases,
            {
                "You kept the loosest bound. All of them hold, so take the minimum.": bound_slip(
                    lambda count: np.arange(count)[::-1], np.max
                ),
                "The allowances are upside down. Level 0 is the furthest from the top, and the "
                "top needs none.": bound_slip(np.arange),
                "Every level got the same allowance. Level $t$ needs $(T - t)\\zeta$.": bound_slip(
                    np.ones
                ),
                "Right for two levels. With more, each step down adds another $\\zeta$.": (
                    bound_slip(lambda count: np.arange(count)[::-1] > 0)
                ),
                "The top level got an allowance too. $T$ is `len(means) - 1`.": bound_slip(
                    lambda count: count - np.arange(count)
                ),
                **without_a_root(combined_bound, 1),
            },
        ),
        hints=[
            "With three levels the allowances are $2\\zeta$, $\\zeta$ and 0.",
            "Make them a column, `zeta * np.arange(len(means))[::-1, None]`, so that each is "
            "added to its own row. Then take the minimum over `axis=0`.",
        ],
        takeaway="Lower ζ until the dashed curve breaks through your bound.",
        picture=bound_picture,
    ),
    "choose_level": Exercise(
        matches(
            choose_level,
            level_cases,
            {
                "When several levels are unsure you chose the dearest. Take the cheapest.": (
                    highest_unsure
                ),
                "When no lower level is unsure you chose level 0. That is the moment for the top "
                "level.": lambda v, beta, gamma: choose_level(v, beta, gamma) % max(len(gamma), 1),
                "The comparison is the wrong way round. A level is worth running while its width "
                "is *above* its threshold.": lambda v, beta, gamma: mf_gp_ucb.choose_level(
                    -np.sqrt(beta * v), -gamma
                ),
                **without_a_root(choose_level, 0),
            },
        ),
        hints=[
            "Loop over the levels that have a threshold, from 0 upwards, and return early.",
            "If the loop ends without returning, the answer is the top level, `len(gamma)`.",
        ],
        takeaway="Expensive runs are allowed only close to cheap ones.",
        picture=level_picture,
    ),
    "regret_curve": Exercise(
        matches(
            regret_curve,
            regret_cases,
            {
                "A cheap run has scored. Its value may be one that the real system cannot reach, "
                "so only the top level counts.": regret_slip(lambda y, _: np.maximum.accumulate(y)),
                "Your regret rises again after a poor run. Use the best value *so far*.": (
                    regret_slip(lambda y, top: np.where(top, y, -np.inf))
                ),
                "You gave cheap runs a score of 0. Give them `-np.inf`, since `y` can be "
                "negative.": regret_slip(lambda y, top: np.maximum.accumulate(y * top)),
                "You took the highest level run so far to be the top. The top is `len(costs) - 1`, "
                "even if it has not been run.": lambda y, level, costs, maximum: regret_curve(
                    y, level, costs[: level.max() + 1], maximum
                ),
            },
        ),
        hints=[
            "`costs[level]` is the price of each run, and `np.cumsum` adds them up.",
            "Replace the `y` of every lower level by `-np.inf`. `np.maximum.accumulate` then "
            "gives the best so far.",
        ],
        takeaway="Cheap runs move you to the right, and never down. They pay off at the next drop.",
        picture=regret_picture,
    ),
    "mended_search": Exercise(
        verify_mended,
        hints=[
            "Compare the two dashed curves at the tallest purple hill. What does the cheap "
            "level's bound claim there, and is it true?",
            "The allowance must cover the gap between the levels. Give a larger `zeta`, or leave "
            "it out so that it is learned.",
        ],
        takeaway="Too large an allowance costs some runs. Too small a one can cost the answer.",
        picture=lambda make_search: try_on_the_hills(make_search()),
    ),
}
