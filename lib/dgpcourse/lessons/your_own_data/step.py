"""What the workbench's cards share. The learner's own words reach the page only through here."""

import html
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import ipywidgets as widgets

from dgpcourse.classroom import Explorer, Task
from dgpcourse.classroom.card import Card, Tone, row
from dgpcourse.lessons.your_own_data.analysis import Analysis, Topic

CSS = """<style>
.dgp-step .dgp-row { gap: 0 8px; }
.dgp-step pre { white-space: pre-wrap; }
.dgp-step .dgp-preview { overflow-x: auto; white-space: nowrap; }
.dgp-step .dgp-preview th, .dgp-step .dgp-preview td { padding: 1px 10px; }
</style>"""


def said(lines: Iterable[str], tone: Tone = "plain") -> str:
    """HTML for plain text: no markup, Markdown or mathematics in it is acted on."""
    text = "<br>".join(map(html.escape, lines))
    return f'<div class="dgp-note dgp-{tone}">{text}</div>' if text else ""


def labelled(label: str, *children: widgets.Widget) -> widgets.Box:
    return row(widgets.Label(label), *children)


def toggles(
    names: Iterable[str], ticked: Iterable[str], changed: Callable[[list[str]], None]
) -> list[widgets.ToggleButton]:
    """A button for each name. A checkbox would typeset a name that has dollar signs."""
    buttons = [widgets.ToggleButton(name in ticked, description=name) for name in names]
    for one in buttons:
        one.observe(lambda _: changed([b.description for b in buttons if b.value]), "value")
    return buttons


@contextmanager
def reporting(status: widgets.HTML) -> Iterator[list[str]]:
    """Shows the lines that the block adds or, if it fails, why."""
    lines: list[str] = []
    try:
        yield lines
    except Exception as error:
        status.value = said([str(error)], "bad")
    else:
        status.value = said(lines, "good")


class Step(Card):
    """A card that is built anew whenever what it follows changes."""

    follows: ClassVar[Topic] = "data"
    waiting: ClassVar[str] = "Choose your columns above, and this card will follow."

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.body = analysis, widgets.VBox()
        self.explorer: Explorer | None = None
        super().__init__(widgets.HTML(CSS, layout={"display": "none"}), self.body)
        self.widget.add_class("dgp-step")
        analysis.listen(type(self), self.follows, self._rebuild)
        self._rebuild()

    def __repr__(self) -> str:
        return "Run this cell to use the controls."

    def ready(self) -> bool:
        return self.analysis.data is not None

    def build(self) -> list[widgets.Widget]:
        raise NotImplementedError

    def showing(self, explorer: Explorer) -> widgets.Widget:
        self.explorer = explorer
        return explorer.widget.remove_class("dgp-card")

    def still(self) -> dict[str, Any]:
        return self.explorer.still() if self.explorer else {}

    def _rebuild(self) -> None:
        for control in self.explorer.controls.values() if self.explorer else ():
            if isinstance(control, Task):
                control.stop_button.click()
        self.explorer, old = None, self.body.children
        self.body.children = self.build() if self.ready() else [widgets.HTML(said([self.waiting]))]
        for widget in old:
            _close(widget)


def _close(widget: widgets.Widget) -> None:
    """A widget that is left open is never freed, and nor is its figure."""
    for child in getattr(widget, "children", ()):
        _close(child)
    widget.close()
