"""The first two cards: load a table, and give its columns their roles."""

import html
from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd

from dgpcourse.classroom.card import button, row, show, verbatim
from dgpcourse.lessons.your_own_data.example import EXAMPLE
from dgpcourse.lessons.your_own_data.step import Step, labelled, said, toggles
from dgplab.data.cells import MOST_BYTES, Source
from dgplab.data.columns import fidelities_in
from dgplab.data.notation import as_text
from dgplab.data.table import counted

PREVIEW_ROWS = 3


def file_picker(label: str, chosen: Callable[[Source, str], None]) -> list[widgets.Widget]:
    """An upload button and a box for a path. Either calls `chosen(source, name)`."""
    upload = widgets.FileUpload(
        accept=".csv,.tsv,.txt,.xlsx", description=label, layout={"width": "auto"}
    )
    path = widgets.Text(placeholder="or type a path", layout={"width": "190px"})

    def uploaded(_: object) -> None:
        if upload.value:
            file, upload.value = upload.value[0], ()  # so that a mended file can be sent again
            chosen(bytes(file["content"]), file["name"])

    def typed() -> None:
        if name := path.value.strip().strip("\"'"):  # Windows copies a path with its quotes
            chosen(name, name)

    upload.observe(uploaded, "value")
    return [upload, path, button("Open", typed)]


class Load(Step):
    follows = "table"

    def ready(self) -> bool:
        return True

    def build(self) -> list[widgets.Widget]:
        analysis, options = self.analysis, self.analysis.options
        marks = {"automatic": "", "point": ".", "comma": ","}
        fields = {
            "decimal": widgets.Dropdown(options=marks, value=options.get("decimal", "")),
            "header": widgets.Text(str(options.get("header", "")), placeholder="line number"),
            "sheet": widgets.Text(options.get("sheet", ""), placeholder="name"),
        }
        for name, field in fields.items():
            field.description, field.layout.width = name, "170px"

        def read_again() -> None:
            given = {name: field.value.strip() for name, field in fields.items()}
            if given["header"].isdecimal():
                given["header"] = int(given["header"])
            analysis.read(analysis.source, analysis.name, **{k: v for k, v in given.items() if v})

        failed = analysis.table is None
        return [
            row(
                *file_picker(f"Upload up to {MOST_BYTES / 1e6:g} MB", analysis.read),
                button("Back to the example", partial(analysis.read, EXAMPLE)),
            ),
            row(*fields.values(), button("Read again", read_again)),
            widgets.HTML(said(self._lines(), "bad" if failed else "good")),
            widgets.HTML("" if failed else _preview(analysis.table)),
        ]

    def still(self) -> dict[str, Any]:
        table = self.analysis.table
        preview = [] if table is None else ["", table.head(PREVIEW_ROWS).to_string()]
        return {"text/markdown": verbatim("\n".join([*self._lines(), *preview]))}

    def _lines(self) -> list[str]:
        analysis, table = self.analysis, self.analysis.table
        name = "The example" if analysis.source is EXAMPLE else analysis.name
        if table is None:
            return [f"{name} could not be read.", *analysis.table_notes]
        size = f"{counted(len(table), 'row')} and {counted(table.shape[1], 'column')}"
        return [f"{name} has {size}.", *analysis.table_notes]


def _preview(table: pd.DataFrame) -> str:
    def line(tag: str, cells: Any) -> str:
        texts = ("" if pd.isna(cell) else html.escape(as_text(cell)) for cell in cells)
        return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"

    rows = [line("td", cells) for cells in table.head(PREVIEW_ROWS).itertuples(name=None)]
    heading = line("th", ["line", *table.columns])
    return f'<div class="dgp-preview"><table>{heading}{"".join(rows)}</table></div>'


class Choose(Step):
    follows = "table"
    waiting = "Load a table above, and its columns will appear here."

    def ready(self) -> bool:
        return self.analysis.table is not None

    def build(self) -> list[widgets.Widget]:
        assert self.analysis.table is not None
        self.table: pd.DataFrame = self.analysis.table
        roles, columns = self.analysis.roles, [(name, name) for name in self.table.columns]
        self.target = widgets.Dropdown(
            options=[("choose…", ""), *columns], value=roles.get("target", ""), description="target"
        )
        self.fidelity = widgets.Dropdown(
            options=[("none", ""), *columns],
            value=roles.get("fidelity", ""),
            description="fidelity",
        )
        self.inputs = toggles(self.table.columns, roles.get("inputs", ()), lambda _: self._apply())
        self.order: list[str] = list(roles.get("order", ()))
        self.ordering, self.status = row(), widgets.HTML()
        self.target.observe(lambda _: self._apply(), "value")
        self.fidelity.observe(lambda _: self._put_in_order([]), "value")
        self._show(self._wanted())
        return [
            row(self.target, self.fidelity),
            labelled("inputs", *self.inputs),
            self.ordering,
            self.status,
        ]

    def still(self) -> dict[str, Any]:
        roles = [f"{role}: {value}" for role, value in self.analysis.roles.items()]
        return {"text/markdown": verbatim("\n".join([*roles, "", *self._lines()]))}

    def _put_in_order(self, order: list[str]) -> None:
        self.order = order
        self._apply()

    def _ticked(self) -> list[str]:
        taken = self.target.value, self.fidelity.value
        return [b.description for b in self.inputs if b.value and b.description not in taken]

    def _wanted(self) -> str:
        """What the learner has still to do, if anything."""
        self.unplaced: list[str] = []
        if self.fidelity.value:
            try:
                found = fidelities_in(self.table, self.fidelity.value)
            except ValueError as error:
                return str(error)
            self.unplaced = [value for value in found if value not in self.order]
            if len(self.unplaced) == 1:
                self.order, self.unplaced = [*self.order, *self.unplaced], []
        if not self.target.value:
            return "Choose the target: the column to predict."
        if not self._ticked():
            return "Press each column that is an input."
        return "Put the fidelities in order." if self.unplaced else ""

    def _apply(self) -> None:
        wanted, roles = self._wanted(), {"inputs": self._ticked(), "target": self.target.value}
        if self.fidelity.value:
            roles |= {"fidelity": self.fidelity.value, "order": self.order}
        self.analysis.choose(**({} if wanted else roles))
        self._show(wanted)

    def _show(self, wanted: str) -> None:
        for one in self.inputs:
            show(one, one.description not in (self.target.value, self.fidelity.value))
        placed = " → ".join(self.order)
        ask = f"{placed} → press the next" if placed else "press the cheapest"
        self.ordering.children = [
            widgets.Label("order"),
            widgets.HTML(f"<b>{html.escape(ask if self.unplaced else placed)}</b>"),
            *(button(v, partial(self._put_in_order, [*self.order, v])) for v in self.unplaced),
            *([button("Reorder", partial(self._put_in_order, []))] if self.order else []),
        ]
        show(self.ordering, bool(self.order or self.unplaced))
        sound = self.analysis.data is not None
        self.status.value = (
            said([wanted]) if wanted else said(self._lines(), "good" if sound else "bad")
        )

    def _lines(self) -> list[str]:
        data, notes = self.analysis.data, self.analysis.data_notes
        if data is None:
            return notes
        order = self.analysis.roles.get("order", ())
        levels = ", ".join(f"{np.sum(data.level == t):,} at {name}" for t, name in enumerate(order))
        return [f"Using {counted(len(data.y), 'row')}{': ' * bool(levels)}{levels}.", *notes]
