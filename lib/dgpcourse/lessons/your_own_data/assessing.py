"""The middle cards: look at the data, compare models on it, and check their intervals."""

from collections.abc import Iterator
from typing import Any

import ipywidgets as widgets
import numpy as np

from dgpcourse.classroom import Axes, Choice, Explorer, Panel, Task
from dgpcourse.lessons.your_own_data import figures
from dgpcourse.lessons.your_own_data.analysis import ONE_LEVEL, Analysis, new_model, offered
from dgpcourse.lessons.your_own_data.step import Step, labelled, toggles
from dgplab.data.columns import Chosen
from dgplab.data.table import counted
from dgplab.validation import Comparison, comparing


class DataStep(Step):
    """A card that needs the columns to have been chosen."""

    @property
    def data(self) -> Chosen:
        assert self.analysis.data is not None
        return self.analysis.data

    def scatter(self) -> figures.Scatter:
        return figures.Scatter(self.data, self.analysis.roles.get("order", ()))

    def model_choice(self) -> Choice:
        """It starts at the best model, and moves when a comparison finds a better."""
        analysis, names = self.analysis, offered(self.data)
        choice = Choice("model", names, analysis.favourite)

        def follow() -> None:
            if self.explorer:
                choice.widget.index = names.index(analysis.favourite)
                self.explorer.refresh()

        analysis.listen(type(self), "comparison", follow)
        return choice


class Look(DataStep):
    def build(self) -> list[widgets.Widget]:
        scatter, caption = self.scatter(), " ".join(remarks(self.data))
        frames = scatter.frames()

        def draw(*panels: Panel, first: int = 0) -> str:
            scatter.draw_rows(panels, first)
            return caption

        histogram = Axes(x="rows", ylim=frames[0].ylim, setup=figures.share_y)
        layout: dict[str, Any] = {"height": 3.0, "widths": [3] * len(frames) + [1]}
        return [self.showing(Explorer(draw, *frames, histogram, **layout, **scatter.controls()))]


def remarks(data: Chosen) -> Iterator[str]:
    """What a scatter plot hides."""
    settings = data.X if data.level is None else data.X.set_index(data.level).reset_index(names=[0])
    if repeats := int(settings.duplicated().sum()):
        yield f"The inputs of {counted(repeats, 'row')} repeat those of an earlier row."
    for name, column in [*data.X.items(), (data.y.name, data.y)]:
        if column.nunique() == 1:
            yield f"{name!r} is the same in every row."
    if len(data.y) > figures.MOST_POINTS:
        yield f"At most {figures.MOST_POINTS:,} rows of each level are drawn."


class Compare(DataStep):
    def build(self) -> list[widgets.Widget]:
        analysis, data = self.analysis, self.data

        def tick(names: list[str]) -> None:
            analysis.ticked = names
            analysis.announce("settings")

        def work(_: object = None) -> Iterator[tuple[float, Comparison]]:
            if not analysis.ticked:
                raise ValueError("Press at least one model.")
            models = {name: new_model(name) for name in analysis.ticked}
            for done, comparison in comparing(models, *data):
                _publish(analysis, data, comparison)
                yield done, comparison

        def draw(*panels: Panel, comparison: Comparison | None) -> str:
            figures.draw_comparison(panels, comparison)
            return "Press Compare." if comparison is None else verdict(comparison)

        if analysis.is_example and analysis.comparison is None:
            list(work())
        explorer = Explorer(
            draw,
            *figures.comparison_frames(),
            height=2.7,
            widths=[1.15, 1.6, 1, 1],
            comparison=Task("Compare", work, analysis.comparison),
        )
        buttons = toggles(offered(data), analysis.ticked, tick)
        plain, several = buttons[: len(ONE_LEVEL)], buttons[len(ONE_LEVEL) :]
        rows = {"top level alone": plain, "all levels": several} if several else {"models": plain}
        return [*(labelled(label, *own) for label, own in rows.items()), self.showing(explorer)]


def _publish(analysis: Analysis, data: Chosen, comparison: Comparison) -> None:
    """Unless the learner has moved on to other data meanwhile."""
    if analysis.data is data and comparison.held_out and comparison is not analysis.comparison:
        analysis.comparison, analysis.favourite = comparison, comparison.ranking[0]
        analysis.announce("comparison", "settings")


def verdict(comparison: Comparison) -> str:
    sentences = []
    if comparison.held_out:
        best, *others = comparison.ranking
        gaps = {name: comparison.gap(best, name) for name in others}
        close = [name for name, (lead, margin) in gaps.items() if lead <= margin]
        clear = [name for name in others if name not in close]
        sentences.append(f"On {len(comparison.y):,} held-out rows, {best} scores best.")
        if close:
            sentences.append(f"Too close to call: {', '.join(close)}.")
        if clear:
            sentences.append(f"Behind by more than the margin: {', '.join(clear)}.")
    return " ".join(sentences + [f"{n} failed. {why}" for n, why in comparison.failures.items()])


class Calibrate(DataStep):
    def build(self) -> list[widgets.Widget]:
        analysis, data = self.analysis, self.data
        top = data.y if data.level is None else data.y[data.level == data.level.max()]
        target = figures.plain(str(data.y.name))

        def draw(curve: Panel, rows: Panel, *, name: str) -> str:
            comparison = analysis.comparison
            if comparison is None or name not in comparison.held_out:
                figures.draw_calibration(curve, np.nan * figures.LEVELS, len(top))
                return f"{name} has no score yet. Compare it in the card above."
            own, count = comparison.held_out[name], len(comparison.y)
            figures.draw_calibration(curve, own.coverage(figures.LEVELS), count)
            figures.draw_held_out(rows, comparison, name)
            low, high = figures.chance_band(count)[:, 95] * count
            return (
                f"{name}'s 95% intervals hold {own.coverage(0.95) * count:,.0f} of {count:,} rows. "
                f"A calibrated model's would usually hold from {low:,.0f} to {high:,.0f}."
            )

        limits = figures.span(top), figures.span(top, 0.25)
        held_out = Axes("Held-out rows, with 95% intervals", target, "predicted", *limits)
        explorer = Explorer(
            draw, figures.calibration_frame(), held_out, widths=[1, 1.4], name=self.model_choice()
        )
        return [self.showing(explorer)]
