"""Each check accepts a second right answer, and rejects wrong ones.

The first right answer is the solution notebook's. The others are in answers/, in a module named
for the lesson: RIGHT maps each exercise to a function, and WRONG to (function, phrase) pairs.
"""

from importlib import import_module

import pytest

from tests.course.lessons import LESSONS

each_exercise = pytest.mark.parametrize(
    ("lesson", "name"),
    [
        pytest.param(lesson, name, id=f"{lesson.name}-{name}")
        for lesson in LESSONS
        for name in lesson.package().check.exercises
    ],
)


def answers(lesson):
    return import_module(f"tests.course.answers.{lesson.name.split('_', 1)[1]}")


@each_exercise
def test_another_right_answer_passes(lesson, name):
    status, message = lesson.package().check.exercises[name].judge(answers(lesson).RIGHT[name])
    assert status == "right", message


@each_exercise
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_plausible_wrong_answers_fail_and_are_told_why(lesson, name):
    attempts = answers(lesson).WRONG[name]
    assert len(attempts) >= 2
    for answer, phrase in attempts:
        status, message = lesson.package().check.exercises[name].judge(answer)
        assert status in ("wrong", "mistake"), message
        assert phrase in message


@each_exercise
def test_a_missing_return_is_not_an_error_of_ours(lesson, name):
    status, message = lesson.package().check.exercises[name].judge(lambda *_, **__: None)
    assert status in ("wrong", "mistake"), message
