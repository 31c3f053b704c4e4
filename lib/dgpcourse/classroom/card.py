"""What explorers, quizzes and verdicts share: a framed widget, with a still form to store."""

import html
from typing import Any, Literal

import ipywidgets as widgets
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from dgpcourse.classroom.style import CSS

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
Tone = Literal["plain", "good", "bad"]

_MARKDOWN = MarkdownIt("js-default").use(
    dollarmath_plugin,
    renderer=lambda tex, options: (r"\[{}\]" if options["display_mode"] else r"\({}\)").format(
        html.escape(tex)
    ),
)


def render(markdown: str) -> str:
    """HTML for `HTMLMath`. Raw HTML in the text stays text."""
    return _MARKDOWN.render(markdown)


def note(markdown: str, tone: Tone = "plain") -> str:
    return f'<div class="dgp-note dgp-{tone}">{render(markdown)}</div>'


def verbatim(text: str, language: str = "") -> str:
    """Markdown that shows `text` exactly, whatever it holds."""
    fence = "`" * (3 + text.count("`"))
    return f"{fence}{language}\n{text}\n{fence}"


def button(label: str, action: Any, primary: bool = False) -> widgets.Button:
    widget = widgets.Button(description=label, button_style="primary" if primary else "")
    widget.on_click(lambda _: action())
    return widget


def row(*children: widgets.Widget) -> widgets.Box:
    return widgets.Box(children).add_class("dgp-row")


def show(widget: widgets.Widget, visible: bool) -> None:
    widget.layout.display = None if visible else "none"


class Card:
    """Displays as a live widget. `dgpcourse build` stores the still form alone."""

    def __init__(self, *children: widgets.Widget) -> None:
        style = widgets.HTML(CSS, layout={"display": "none"})
        self.widget = widgets.VBox([style, *children]).add_class("dgp-card")

    def still(self) -> dict[str, Any]:
        """The card without a kernel, by MIME type."""
        raise NotImplementedError

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        view = self.widget._repr_mimebundle_()[WIDGET_VIEW]
        return {"text/plain": repr(self), **self.still(), WIDGET_VIEW: view}
