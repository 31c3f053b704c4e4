"""A stored notebook as a page: prose, code, pictures, and questions that can still be answered."""

import base64
import html
import re
import string
from collections.abc import Callable, Iterator, Mapping

from nbformat import NotebookNode

from dgpcourse.classroom import Question
from dgpcourse.site.markup import Markup, code

_QUIZ = re.compile(r"""lesson\.quiz\(["'](\w+)["']\)""")
_ONE_CALL = re.compile(r"lesson\.(?!check\().*")
_RUN_ME = "Run this cell"  # how a card with controls describes itself in plain text


def notebook_html(
    notebook: NotebookNode,
    markup: Markup,
    questions: Mapping[str, Question],
    keep_picture: Callable[[bytes], str],
) -> Iterator[str]:
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            yield markup.block(cell.source)
        elif quiz := _QUIZ.fullmatch(cell.source):
            yield _question(questions[quiz[1]], markup)
        elif cell.cell_type == "code":
            if not (_ONE_CALL.fullmatch(cell.source) and cell.outputs):  # its output says it all
                yield code(cell.source)
            yield from (_output(output, markup, keep_picture) for output in cell.outputs)


def _question(question: Question, markup: Markup) -> str:
    options = "".join(
        f'<details class="{"good" if option.correct else "bad"}">'
        f"<summary><b>{letter}</b><span>{markup.inline(option.text)}</span></summary>"
        + markup.block(f"**{'Yes' if option.correct else 'No'}.** {option.why}")
        + "</details>"
        for letter, option in zip(string.ascii_uppercase, question.options, strict=False)
    )
    advice = (
        "Open every option that you think is right." if question.several else "Open your choice."
    )
    prompt = markup.block(f"**Question.** {question.prompt} *{advice}*")
    return f'<section class="quiz">{prompt}{options}</section>'


def _output(output: NotebookNode, markup: Markup, keep_picture: Callable[[bytes], str]) -> str:
    data = output.get("data", {})
    words = output.get("text") or data.get("text/plain", "")
    if "image/png" in data:
        address = keep_picture(base64.b64decode(data["image/png"]))
        section = markup.headings[-1].html if markup.headings else ""
        alternative = re.sub(r"<[^>]+>", "", f"A figure for: {section}")
        live = "<figcaption>In the notebook, this figure has controls.</figcaption>"
        return (
            f'<figure><a href="{address}"><img src="{address}" alt="{alternative}"></a>'
            f"{live if words.startswith(_RUN_ME) else ''}</figure>"
        )
    if "text/markdown" in data:
        return f'<div class="card">{markup.block(data["text/markdown"])}</div>'
    return f'<pre class="output">{html.escape(words)}</pre>'
