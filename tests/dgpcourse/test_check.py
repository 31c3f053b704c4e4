import numpy as np
import pytest

from dgpcourse.classroom import Checker, Exercise, matches

SQUARE = Exercise(
    matches(
        lambda x: x**2,
        lambda: [(np.array([2.0, 0.0]),), (np.array([1e-7, -3e-7]),)],
        {"You doubled it.": lambda x: 2 * x},
    ),
    hints=["First hint.", "Second hint."],
)


@pytest.fixture
def check(tmp_path):
    (tmp_path / "solutions.json").write_text('{"square": "return x * x"}')
    return Checker({"square": SQUARE}, beside=str(tmp_path / "lesson.py"))


def blank(x):
    raise NotImplementedError


def broken(x):
    return np.linalg.inv(x)


def in_place(x):
    x *= x
    return x


@pytest.mark.parametrize(
    ("answer", "status", "phrase"),
    [
        (blank, "not attempted", "Replace"),
        (broken, "raised", "return np.linalg.inv(x)\nLinAlgError"),
        (lambda: 0, "raised", "takes 0 positional arguments"),
        (lambda x: x + 1, "wrong", "expected [4. 0.]\ngot      [3. 1.]"),
        (lambda x: np.round(x**2, 9), "wrong", "wrong value"),
        (lambda x: x * np.nan, "wrong", "nan"),
        (lambda x: x[:, None] ** 2, "wrong", "has shape `(2, 1)`"),
        (lambda x: print, "wrong", "should be a number"),
        (lambda x: None, "wrong", "`return` missing"),
        (4.0, "wrong", "function itself"),
        (lambda x: x + x, "mistake", "You doubled it."),
        (in_place, "right", "Right."),
        (lambda x: [value**2 for value in x], "right", "Right."),
    ],
)
def test_verdicts(check, answer, status, phrase):
    verdict = check("square", answer)
    assert verdict.status == status
    assert phrase in verdict.message


def test_numpys_numbers_are_shown_as_plain_numbers(tmp_path):
    cases = [(np.float64(0.5), [np.int64(3)])]
    exercise = Exercise(matches(lambda x, counts: x, lambda: cases), hints=["A hint."])
    (tmp_path / "solutions.json").write_text('{"first": "return x"}')
    check = Checker({"first": exercise}, beside=str(tmp_path / "lesson.py"))
    assert "x = 0.5\ncounts = [3]" in check("first", lambda x, counts: 0).message


def test_hints_come_one_at_a_time_and_then_the_solution(check):
    verdict = check("square", blank)
    verdict.hint_button.click()
    assert "First" in verdict.help.value
    assert "Second" not in verdict.help.value
    assert verdict.solution_button.layout.display == "none"
    verdict.hint_button.click()
    assert verdict.solution_button.layout.display is None
    assert "x * x" not in verdict.help.value + str(verdict.still())
    verdict.solution_button.click()
    assert "x * x" in verdict.help.value


def test_an_unknown_name_lists_the_exercises(check):
    with pytest.raises(ValueError, match="It has 'square'"):
        check("cube", blank)
