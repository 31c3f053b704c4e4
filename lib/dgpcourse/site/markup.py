"""Markdown and code to HTML, for one page."""

import html
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from dgpcourse.site.mathml import mathml


class Heading(NamedTuple):
    level: int
    anchor: str
    html: str


def code(source: str, language: str = "python") -> str:
    try:
        lexer = get_lexer_by_name(language)
    except ClassNotFound:
        lexer = get_lexer_by_name("text")
    return f"<pre><code>{highlight(source, lexer, HtmlFormatter(nowrap=True))}</code></pre>"


class Markup:
    """Collects the headings that it renders. `locate` turns a link's address into the site's."""

    def __init__(self, locate: Callable[[str], str | None], raw_html: bool = True) -> None:
        self.locate = locate
        self.headings: list[Heading] = []
        options = {"html": raw_html, "highlight": lambda text, language, _: code(text, language)}
        self.parser = MarkdownIt("js-default", options).use(
            dollarmath_plugin,
            double_inline=True,
            allow_labels=False,
            renderer=lambda latex, options: mathml(latex, options["display_mode"]),
        )
        self.parser.core.ruler.push("site", self._adapt)

    def block(self, markdown: str) -> str:
        page = self.parser.render(markdown)
        return re.sub(r"<table>.*?</table>", r'<div class="scroll">\g<0></div>', page, flags=re.S)

    def inline(self, markdown: str) -> str:
        return self.parser.renderInline(markdown)

    def _adapt(self, state: Any) -> None:
        for before, token in zip([None, *state.tokens], state.tokens, strict=False):
            for child in token.children or ():
                for name in {"href", "src"} & set(child.attrs):
                    if address := self.locate(child.attrs.pop(name)):
                        child.attrs[name] = address
                if child.type == "image" and "//" in child.attrs.get("src", "//"):
                    child.type = "text"  # such as a badge: its words, so that nothing is fetched
            if before and before.type == "heading_open":
                before.attrs["id"] = self._note_heading(int(before.tag[1]), token.children)

    def _note_heading(self, level: int, parts: list[Any]) -> str:
        """Anchors follow GitHub's rule, so that the manual's links work in both places."""
        words = "".join(part.content for part in parts)
        anchor = stem = re.sub(r"[^\w\- ]", "", words.lower()).replace(" ", "-")
        repeats = 0
        while any(anchor == heading.anchor for heading in self.headings):
            repeats += 1
            anchor = f"{stem}-{repeats}"
        unlinked = [part for part in parts if not part.type.startswith("link_")]
        text = self.parser.renderer.render(unlinked, self.parser.options, {})
        self.headings.append(Heading(level, anchor, text))
        return anchor


def plain(markup: str) -> str:
    return html.unescape(re.sub(r"<[^>]+>", "", markup))
