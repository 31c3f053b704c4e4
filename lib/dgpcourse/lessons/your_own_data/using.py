"""The last cards: keep a model and its predictions, plan the next run, and take the code away."""

import copy
import html
from collections.abc import Iterator
from typing import Any, NamedTuple

import ipywidgets as widgets
import pandas as pd

from dgpcourse.classroom import Choice, Explorer, Panel, Task
from dgpcourse.classroom.card import button, row, verbatim
from dgpcourse.lessons.your_own_data.analysis import new_model
from dgpcourse.lessons.your_own_data.assessing import DataStep
from dgpcourse.lessons.your_own_data.choosing import file_picker
from dgpcourse.lessons.your_own_data.script import script
from dgpcourse.lessons.your_own_data.step import labelled, reporting
from dgplab.data.cells import Source
from dgplab.data.export import predictions, unused_path, write_table
from dgplab.data.table import counted, read_table
from dgplab.multifidelity.next_run import NextRun, planning
from dgplab.validation import fitting


class Fitted(NamedTuple):
    name: str
    model: Any
    finished: bool


class Keep(DataStep):
    def build(self) -> list[widgets.Widget]:
        analysis, data, scatter = self.analysis, self.data, self.scatter()

        def work(values: dict[str, Any]) -> Iterator[tuple[float, Fitted]]:
            name, model = values["name"], new_model(values["name"])
            for done in fitting(model, *data):
                fitted = Fitted(name, copy.copy(model), False)
                if analysis.data is data:
                    analysis.model = fitted.model
                yield done, fitted
            yield 1.0, fitted._replace(finished=True)

        def draw(*panels: Panel, name: str, fitted: Fitted | None, first: int = 0) -> str:
            if fitted is None or fitted.name != name:
                scatter.draw_model(panels, first, None)
                return f"Press Fit to fit {name}."
            scatter.draw_model(panels, first, fitted.model)
            state = "fitted" if fitted.finished else "only partly trained"
            held = " Each curve holds the other inputs at their medians; the dots do not."
            return f"{name}, {state}.{held * (data.X.shape[1] > 1)}"

        def prefer(_: object) -> None:
            analysis.favourite = self.choice.value
            analysis.announce("settings")

        self.choice = self.model_choice()
        self.choice.widget.observe(prefer, "index")
        start = list(work({"name": analysis.favourite}))[-1][1] if analysis.is_example else None
        self.task = Task("Fit", work, start)
        controls = {"name": self.choice, "fitted": self.task, **scatter.controls()}
        explorer = Explorer(draw, *scatter.frames(0.15), height=2.5, **controls)
        self.model_path = widgets.Text("model.dgp", layout={"width": "150px"})
        self.table_path = widgets.Text("predictions.csv", layout={"width": "150px"})
        self.status = widgets.HTML()
        return [
            self.showing(explorer),
            row(
                self.model_path,
                button("Save the model", self.save),
                self.table_path,
                button("Predict this table", self.predict),
            ),
            labelled("predict new inputs", *file_picker("Upload", self.predict)),
            self.status,
        ]

    def save(self) -> None:
        with reporting(self.status) as lines:
            model, name = self._model(lines), self.model_path.value.strip()
            if not name:
                raise ValueError("Type a name for the model's file.")
            model.save(path := unused_path(name))
            lines.append(f"Saved {self.choice.value} as {path.resolve()}.")

    def predict(self, source: Source | None = None, name: str = "") -> None:
        with reporting(self.status) as lines:
            model, table = self._model(lines), self.analysis.table
            if source is not None:
                decimal = self.analysis.options.get("decimal")
                table = read_table(source, decimal=decimal, report=lines.append)
            predicted = predictions(model, table, lines.append)
            path = write_table(predicted, self.table_path.value.strip())
            rows = counted(len(predicted), "row") + (f" of {name}" if name else "")
            lines.insert(0, f"Wrote {rows} to {path.resolve()}.")
            if outside := _count_outside(table, self.data.X):
                lines.append(
                    f"Rows outside the range of your inputs: {outside:,}. Trust them less."
                )

    def _model(self, lines: list[str]) -> Any:
        fitted = self.task.value
        if fitted is None or fitted.name != self.choice.value:
            raise ValueError(f"Press Fit first: {self.choice.value} has not been fitted.")
        if not fitted.finished:
            lines.append(f"{fitted.name} is only partly trained.")
        return fitted.model


def _count_outside(table: pd.DataFrame, X: pd.DataFrame) -> int:
    inputs = table[X.columns].astype(float)
    return int(((inputs < X.min()) | (inputs > X.max())).any(axis=1).sum())


class Plan(DataStep):
    def build(self) -> list[widgets.Widget]:
        analysis, data, scatter = self.analysis, self.data, self.scatter()
        order = analysis.roles.get("order", ())
        prices = [widgets.FloatText(cost, layout={"width": "90px"}) for cost in analysis.costs]
        goal = Choice("find the", {"maximum": False, "minimum": True}, analysis.minimise)

        def settings() -> dict[str, Any]:
            return {"costs": [price.value for price in prices], "minimise": goal.value}

        def changed(_: object) -> None:
            analysis.costs, analysis.minimise = settings().values()
            analysis.announce("settings")
            explorer.refresh()

        def work(_: object = None) -> Iterator[tuple[float, Any]]:
            asked = settings()
            return ((done, (asked, run)) for done, run in planning(*data, **asked))

        def draw(*panels: Panel, plan: Any, first: int = 0, **_: object) -> str:
            run = plan[1] if plan and plan[0] == settings() else None
            scatter.draw_plan(panels, first, run)
            return "Press Suggest." if run is None else advice(run, scatter.names, order)

        start = list(work())[-1][1] if analysis.is_example else None
        controls = {"goal": goal, "plan": Task("Suggest", work, start), **scatter.controls()}
        explorer = Explorer(draw, *scatter.frames(0.2), height=3.0, **controls)
        for widget in (goal.widget, *prices):
            widget.observe(changed, "value")
        named = zip((widgets.HTML(html.escape(name)) for name in order), prices, strict=False)
        costs = [labelled("cost of a run:", *(w for pair in named for w in pair))] if order else []
        return [*costs, self.showing(explorer)]


def advice(run: NextRun, names: list[str], order: list[str]) -> str:
    point = ", ".join(f"{name} = {value:.6g}" for name, value in zip(names, run.x, strict=True))
    fidelity = f", at the fidelity {order[run.level]!r}" if order else ""
    again = " You have made this run already, so the search sees nothing better in this range."
    return f"Next run: {point}{fidelity}.{again * run.repeats}"


class Code(DataStep):
    follows = "settings"

    def build(self) -> list[widgets.Widget]:
        return [widgets.HTML(f"<pre>{html.escape(script(self.analysis))}</pre>")]

    def still(self) -> dict[str, Any]:
        return {"text/markdown": verbatim(script(self.analysis), "python")} if self.ready() else {}
