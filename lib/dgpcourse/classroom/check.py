"""`check(name, answer)`: a verdict on the learner's function, then hints, then the solution."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import ipywidgets as widgets

from dgpcourse.classroom.card import Card, Tone, button, note, row, show, verbatim
from dgpcourse.classroom.explorer import Explorer
from dgpcourse.classroom.judging import Function, Mistake, Wrong, describe_error
from dgpcourse.classroom.progress import remember_pass

Status = Literal["not attempted", "raised", "wrong", "mistake", "right"]
SOLUTIONS_FILE = "solutions.json"

_HEADINGS: dict[Status, tuple[str, Tone]] = {
    "not attempted": ("Not attempted.", "plain"),
    "raised": ("Your code raised an error.", "bad"),
    "wrong": ("Not yet.", "bad"),
    "mistake": ("Nearly.", "bad"),
    "right": ("Right.", "good"),
}


@dataclass(frozen=True)
class Exercise:
    """How one exercise is judged. All its texts are Markdown.

    Args:
        verify: calls the learner's function, and raises `Wrong` or `Mistake` unless it is right.
        hints: from a nudge to nearly the answer.
        takeaway: what to notice, once it is right.
        picture: makes an explorer that the learner's own function drives.
    """

    verify: Callable[[Function], object]
    hints: Sequence[str]
    takeaway: str = ""
    picture: Callable[[Function], Explorer] | None = None

    def judge(self, answer: Function) -> tuple[Status, str]:
        if not callable(answer):
            return "wrong", "Pass the function itself to `check`, with no brackets after its name."
        try:
            self.verify(answer)
        except NotImplementedError:
            return "not attempted", (
                "Replace `raise NotImplementedError` with your code, run that cell, "
                "and then run this one again."
            )
        except Wrong as verdict:
            return "mistake" if isinstance(verdict, Mistake) else "wrong", str(verdict)
        except Exception as error:
            return "raised", "\n\n" + describe_error(error, answer)
        return "right", self.takeaway


class Verdict(Card):
    def __init__(self, name: str, exercise: Exercise, answer: Function, solution: str) -> None:
        self.name, self.hints, self.solution = name, exercise.hints, solution
        self.status, detail = exercise.judge(answer)
        heading, tone = _HEADINGS[self.status]
        self.message = f"**{heading}** {detail}"
        passed = self.status == "right"
        self.explorer = exercise.picture(answer) if passed and exercise.picture else None
        self.help = widgets.HTMLMath()
        self.hints_shown = 0
        self.hint_button = button(f"Hint 1 of {len(self.hints)}", self._next_hint)
        self.solution_button = button(
            "Compare with our solution" if passed else "Show the solution", self._show_solution
        )
        show(self.hint_button, not passed)
        show(self.solution_button, passed)
        super().__init__(
            widgets.HTMLMath(note(self.message, tone)),
            *([self.explorer.widget.remove_class("dgp-card")] if self.explorer else []),
            self.help,
            row(self.hint_button, self.solution_button),
        )

    def __repr__(self) -> str:
        return f"{self.name}: {self.status}"

    def still(self) -> dict[str, Any]:
        return self.explorer.still() if self.explorer else {"text/markdown": self.message}

    def _next_hint(self) -> None:
        if self.hints_shown < len(self.hints):
            self.help.value += note(
                f"**Hint {self.hints_shown + 1}.** {self.hints[self.hints_shown]}"
            )
            self.hints_shown += 1
        if self.hints_shown < len(self.hints):
            self.hint_button.description = f"Hint {self.hints_shown + 1} of {len(self.hints)}"
        else:
            show(self.hint_button, False)
            show(self.solution_button, True)

    def _show_solution(self) -> None:
        self.help.value += note(verbatim(self.solution, "python"))
        show(self.solution_button, False)


class Checker:
    """A lesson's `check`. `beside` is a file in the lesson's folder, which has its solutions."""

    def __init__(self, exercises: Mapping[str, Exercise], beside: str) -> None:
        self.exercises = exercises
        self.solutions_path = Path(beside).with_name(SOLUTIONS_FILE)

    def __call__(self, name: str, answer: Function) -> Verdict:
        if name not in self.exercises:
            known = ", ".join(map(repr, self.exercises))
            raise ValueError(f"This lesson has no exercise {name!r}. It has {known}.")
        solutions = json.loads(self.solutions_path.read_bytes())
        verdict = Verdict(name, self.exercises[name], answer, solutions[name])
        if verdict.status == "right":
            remember_pass(self, name)
        return verdict
