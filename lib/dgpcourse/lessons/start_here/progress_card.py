"""How far the learner has come, with a way to take it away and bring it back."""

import base64
import html
import secrets
from importlib import import_module
from typing import Any

import ipywidgets as widgets
from IPython.display import Javascript

from dgpcourse.classroom import progress
from dgpcourse.classroom.card import Card, Tone, button, render, row, show
from dgpcourse.lessons.comparison_card import FAMILIES, TOPICS, card_markdown
from dgpcourse.lessons.start_here.syllabus import LESSONS

FILE_NAME = "dgplab-progress.json"
CARD_LESSONS = dict(zip(FAMILIES, LESSONS[9:12], strict=True))

# A link would hold the progress as it was when the card was drawn. This saves it as it is now,
# and only once, however often the browser draws the output again.
SAVE = """if (!sessionStorage.getItem("{once}")) {{
  sessionStorage.setItem("{once}", "saved");
  const file = {{download: "{name}", href: "data:application/json;base64,{data}"}};
  Object.assign(document.createElement("a"), file).click();
}}"""


def progress_table(found: dict[str, Any]) -> str:
    """Markdown, in two columns of lessons. It holds counts alone, never a record's words."""
    entries = []
    for number, lesson in enumerate(LESSONS):
        passed = [found.get(f"exercise.{lesson.package}.{name}") for name in lesson.exercises()]
        marks = "".join("●" if record and record["right"] else "○" for record in passed)
        right = [
            r["right"] for name, r in found.items() if name.startswith(f"quiz.{lesson.package}.")
        ]
        answers = f"{sum(right)} of {len(right)}" if right else "–"
        entries.append(f"{number:02} {lesson.title} | {marks} | {answers}")
    half = (len(entries) + 1) // 2
    rows = [["lesson | exercises | answers"] * 2, ["--- | --- | ---"] * 2]
    rows += map(list, zip(entries[:half], [*entries[half:], " | | "], strict=False))
    filled = sum(f"card.{family}.{topic}" in found for family in FAMILIES for topic in TOPICS)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows) + (
        "\n\n● marks an exercise passed. *Answers* are those right, of those given. "
        f"Your comparison card has {filled} of its {len(FAMILIES) * len(TOPICS)} cells filled."
    )


def in_our_words(found: dict[str, Any]) -> dict[str, Any]:
    """The comparison card is typeset, so its words come from the lessons and never from a file."""
    ours = {name: record for name, record in found.items() if not name.startswith("card.")}
    for family, lesson in CARD_LESSONS.items():
        for topic in TOPICS:
            if record := found.get(name := f"card.{family}.{topic}"):
                question = import_module(f"dgpcourse.lessons.{lesson.package}").quiz.questions[
                    topic
                ]
                ours[name] = record | {"true": [o.text for o in question.options if o.correct]}
    return ours


class ProgressCard(Card):
    def __init__(self) -> None:
        self.table, self.comparison, self.message = (
            widgets.HTML(),
            widgets.HTMLMath(),
            widgets.HTML(),
        )
        self.folded = widgets.Accordion([self.comparison], titles=["Your comparison card"])
        self.saver = widgets.Output(layout={"display": "none"})
        self.upload = widgets.FileUpload(description="Restore", accept=".json")
        self.upload.observe(self._uploaded, "value")
        buttons = button("Refresh", self.refresh), button("Download", self.download, primary=True)
        super().__init__(
            self.table,
            self.folded.add_class("dgp-off-slides"),
            row(*buttons, self.upload),
            self.message,
            self.saver,
        )
        self.refresh()

    def __repr__(self) -> str:
        return "Your progress"

    def still(self) -> dict[str, Any]:
        return {"text/markdown": self.text}

    def refresh(self) -> None:
        self.found, complaints = progress.records()
        self.text, self.message.value = progress_table(self.found), ""
        self.table.value = render(self.text)
        has_card = not complaints and any(name.startswith("card.") for name in self.found)
        self.comparison.value = render(card_markdown()) if has_card else ""
        show(self.folded, has_card)
        for complaint in complaints:
            self._say(complaint, "bad")

    def download(self) -> None:
        self.refresh()
        data = base64.b64encode(progress.pack(self.found)).decode()
        self.saver.outputs = ()
        self.saver.append_display_data(
            Javascript(SAVE.format(once=secrets.token_hex(8), name=FILE_NAME, data=data))
        )
        self._say(f"Look for {FILE_NAME} among your browser's downloads.", "good")

    def restore(self, data: bytes) -> None:
        try:
            found = in_our_words(progress.unpack(data))
            new = progress.merge(found)
        except ValueError as error:
            outcome: tuple[str, Tone] = f"{error} Nothing was changed.", "bad"
        except OSError as error:
            outcome = f"Your progress could not be saved: {error}", "bad"
        else:
            outcome = f"Restored. Records in the file: {len(found)}. New here: {new}.", "good"
        self.refresh()
        self._say(*outcome)

    def _uploaded(self, change: Any) -> None:
        if change.new:
            self.restore(bytes(change.new[0].content))
            self.upload.value = ()  # so that the same file can be chosen again

    def _say(self, words: str, tone: Tone) -> None:
        self.message.value += f'<div class="dgp-note dgp-{tone}">{html.escape(words)}</div>'
