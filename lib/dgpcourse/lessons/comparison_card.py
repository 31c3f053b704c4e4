"""The card that the multi-fidelity lessons' quizzes fill in, one column in each lesson."""

import base64
from collections.abc import Mapping
from typing import Any

import ipywidgets as widgets

from dgpcourse.classroom import Question, Quiz, progress
from dgpcourse.classroom.card import Card, button, render, row
from dgpcourse.classroom.quiz import Answer

FAMILIES = {
    "ar1": "AR(1) (lesson 09)",
    "deep_gp": "Deep GP (lesson 10)",
    "network": "Network (lesson 11)",
}
TOPICS = {
    "resembles": "It resembles",
    "cost": "It costs",
    "covariance": "Its covariance",
    "when": "Use it when",
}


def card_quiz(family: str, questions: Mapping[str, Question]) -> Quiz:
    """A lesson's quiz. Answering a question that is named for a topic fills that cell."""

    def fill(name: str, answer: Answer) -> None:
        if name in TOPICS:
            true = [option.text for option in questions[name].options if option.correct]
            progress.remember(f"card.{family}.{name}", {"true": true, "right": answer.correct})

    return Quiz(questions, on_answer=fill)


def card_markdown() -> str:
    def cell(family: str, topic: str) -> str:
        record = progress.recall(f"card.{family}.{topic}")
        if record is None:
            return "*not answered yet*"
        text = " ".join(record["true"]).replace("|", r"\|")
        return f"{'✓' if record['right'] else '↻'} {text}"

    rows = [["", *FAMILIES.values()], ["---"] * (len(FAMILIES) + 1)]
    rows += [[f"**{TOPICS[t]}**", *(cell(family, t) for family in FAMILIES)] for t in TOPICS]
    table = "\n".join(f"| {' | '.join(cells)} |" for cells in rows)
    return f"{table}\n\nEach cell holds what is true. ✓ you chose it; ↻ worth a second look."


class ComparisonCard(Card):
    def __init__(self) -> None:
        self.table, self.link = widgets.HTMLMath(), widgets.HTML()
        super().__init__(self.table, row(button("Refresh", self.refresh), self.link))
        self.refresh()

    def __repr__(self) -> str:
        return "Your comparison card"

    def refresh(self) -> None:
        self.text = card_markdown()
        self.table.value = render(self.text)
        address = "data:text/markdown;base64," + base64.b64encode(self.text.encode()).decode()
        self.link.value = f'<a download="comparison-card.md" href="{address}">Download a copy</a>'

    def still(self) -> dict[str, Any]:
        return {"text/markdown": self.text}
