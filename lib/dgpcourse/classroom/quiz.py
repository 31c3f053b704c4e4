"""Multiple-choice questions in which every option explains itself."""

import random
import string
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import ipywidgets as widgets

from dgpcourse.classroom import progress
from dgpcourse.classroom.card import Card, button, note, render, row, show, verbatim
from dgpcourse.classroom.explorer import Explorer


class Option(NamedTuple):
    text: str
    why: str
    correct: bool


def right(text: str, why: str) -> Option:
    return Option(text, why, True)


def wrong(text: str, why: str) -> Option:
    return Option(text, why, False)


class Question:
    """A prompt and its options, in Markdown. Several options may be right.

    `experiment` makes an explorer that appears with the answer, as the evidence for it.
    """

    def __init__(
        self, prompt: str, *options: Option, experiment: Callable[[], Explorer] | None = None
    ) -> None:
        self.prompt, self.experiment = prompt, experiment
        self.options = random.Random(prompt).sample(options, len(options))  # place is no clue
        self.several = sum(option.correct for option in options) > 1


class QuizCard(Card):
    """One question on screen. `chosen` and `correct` give the learner's answer to Python.

    On a slide it is put to a room: it can be revealed with nothing chosen, and its experiment
    takes turns with its explanations, since a screen cannot hold both.
    """

    def __init__(
        self,
        question: Question,
        hold: bool,
        record: Callable[[QuizCard], None],
        earlier: Sequence[str] = (),
    ) -> None:
        self.question, self.hold, self._record = question, hold, record
        self.letters = string.ascii_uppercase[: len(question.options)]
        self.revealed, self._earlier = False, earlier
        self.explorer: Explorer | None = None
        self.toggles = [widgets.ToggleButton(description=letter) for letter in self.letters]
        self.texts = [widgets.HTMLMath(layout={"flex": "1"}) for _ in self.letters]
        self.outcome, self.evidence = widgets.HTMLMath(), widgets.VBox().add_class("dgp-evidence")
        self.answer_button = button("Reveal" if hold else "Answer", self.reveal, primary=True)
        self.earlier_button = button("Show my last answer", self._answer_as_before)
        self.room_button = button("Reveal", self.reveal, primary=True)
        self.turn_button = button("", lambda: self._turn(not self._at_experiment), primary=True)
        self.reset_button = button("Reset", self.reset)
        alone = [b.add_class("dgp-off-slides") for b in (self.answer_button, self.earlier_button)]
        in_a_room = [b.add_class("dgp-on-slides") for b in (self.room_button, self.turn_button)]
        for toggle in self.toggles:
            toggle.observe(self._toggled, "value")
        options = zip(self.toggles, self.texts, strict=True)
        super().__init__(
            widgets.HTMLMath(render(self._heading())).add_class("dgp-prompt"),
            *(widgets.HBox(pair).add_class("dgp-option") for pair in options),
            row(*alone, *in_a_room, self.reset_button, self.outcome),
            self.evidence,
        )
        self.reset()

    def __repr__(self) -> str:
        return "Run this cell to answer the question."

    @property
    def chosen(self) -> list[Option]:
        return [
            o for o, toggle in zip(self.question.options, self.toggles, strict=True) if toggle.value
        ]

    @property
    def correct(self) -> bool:
        return self.chosen == [option for option in self.question.options if option.correct]

    def reveal(self) -> None:
        self.revealed = True
        for option, toggle, text in zip(
            self.question.options, self.toggles, self.texts, strict=True
        ):
            toggle.disabled = True
            why = f"**{'Yes' if option.correct else 'No'}.** {option.why}"
            tone = "good" if option.correct else "bad" if toggle.value else "plain"
            text.value = render(option.text) + note(why, tone)  # type: ignore[arg-type]
        if self.chosen:
            self.outcome.value = render("**Right.**" if self.correct else "**Not quite.**")
            try:
                self._record(self)
            except OSError as error:
                self.outcome.value += note(f"It could not be saved:\n{verbatim(str(error))}", "bad")
        self._earlier = ()
        self._show_buttons()
        if self.question.experiment:
            self.explorer = self.explorer or self.question.experiment()
            self.evidence.children = [self.explorer.widget.remove_class("dgp-card")]
            self._turn(True)

    def reset(self) -> None:
        self.revealed, self.outcome.value, self.evidence.children = False, "", []
        for option, toggle, text in zip(
            self.question.options, self.toggles, self.texts, strict=True
        ):
            toggle.value, toggle.disabled, text.value = False, False, render(option.text)
        self.answer_button.disabled = not self.hold
        self._turn(False)
        self._show_buttons()

    def still(self) -> dict[str, Any]:
        options = zip(self.letters, self.question.options, strict=True)
        listed = "\n".join(f"- **{letter}.** {option.text}" for letter, option in options)
        return {"text/markdown": f"{self._heading()}\n\n{listed}"}

    def _heading(self) -> str:
        advice = " *Choose all that apply.*" if self.question.several else ""
        return f"**Question.** {self.question.prompt}{advice}"

    def _show_buttons(self) -> None:
        show(self.answer_button, not self.revealed)
        show(self.room_button, not self.revealed)
        show(self.earlier_button, any(o.text in self._earlier for o in self.question.options))
        show(self.turn_button, self.revealed and self.question.experiment is not None)
        show(self.reset_button, self.revealed)
        (self.widget.add_class if self.revealed else self.widget.remove_class)("dgp-revealed")

    def _turn(self, to_experiment: bool) -> None:
        self._at_experiment = to_experiment
        self.turn_button.description = (
            "Show the answers" if to_experiment else "Show the experiment"
        )
        (self.widget.add_class if to_experiment else self.widget.remove_class)("dgp-experiment")

    def _answer_as_before(self) -> None:
        for option, toggle in zip(self.question.options, self.toggles, strict=True):
            toggle.value = option.text in self._earlier
        self.reveal()

    def _toggled(self, change: Any) -> None:
        if change.new and not self.question.several:
            for toggle in self.toggles:
                toggle.value = toggle is change.owner
        self.answer_button.disabled = not (self.hold or self.chosen)


class Answer(NamedTuple):
    chosen: list[str]
    correct: bool


class Quiz:
    """A lesson's `quiz`. `answers` holds the latest answer to each question, from any kernel.

    Without slides, an instructor sets `hold = True` for a Reveal button that needs no choice.
    """

    def __init__(
        self,
        questions: Mapping[str, Question],
        on_answer: Callable[[str, Answer], None] | None = None,
    ) -> None:
        self.questions, self.on_answer, self.hold = questions, on_answer, False
        self._answers: dict[str, Answer] = {}

    @property
    def answers(self) -> dict[str, Answer]:
        found, lesson = progress.records()[0], progress.lesson_of(self)
        kept = {name: found.get(f"quiz.{lesson}.{name}") for name in self.questions}
        return self._answers | {n: Answer(a["chosen"], a["right"]) for n, a in kept.items() if a}

    def __call__(self, name: str, hold: bool | None = None) -> QuizCard:
        if name not in self.questions:
            known = ", ".join(map(repr, self.questions))
            raise ValueError(f"This lesson has no question {name!r}. It has {known}.")

        def record(card: QuizCard) -> None:
            chosen = [option.text for option in card.chosen]
            self._answers[name] = Answer(chosen, card.correct)
            if lesson := progress.lesson_of(self):
                progress.remember(
                    f"quiz.{lesson}.{name}", {"right": card.correct, "chosen": chosen}
                )
            if self.on_answer:
                self.on_answer(name, self._answers[name])

        earlier, _ = self.answers.get(name, Answer([], False))
        return QuizCard(self.questions[name], self.hold if hold is None else hold, record, earlier)
