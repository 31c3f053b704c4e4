import json

import pytest

from dgpcourse.classroom import Question, Quiz, progress, right, wrong
from dgpcourse.classroom.card import render
from dgpcourse.lessons.comparison_card import ComparisonCard, card_quiz

QUESTIONS = {
    "one": Question("Is $1 < 2$?", right("Yes", "It is."), wrong("No", "Count again.")),
    "cost": Question("Even?", right("2", "Two."), right("4", "Four."), wrong("3", "Three.")),
}


@pytest.fixture(autouse=True)
def _new_learner(tmp_path, monkeypatch):
    monkeypatch.setenv(progress.FOLDER_VARIABLE, str(tmp_path))


def choose(card, *texts):
    options = [option.text for option in card.question.options]
    for text in texts:
        card.toggles[options.index(text)].value = True


def shown(card):
    return "".join(text.value for text in card.texts)


def test_the_answer_reaches_python_and_every_option_explains_itself():
    quiz = Quiz(QUESTIONS)
    card = quiz("one")
    assert card.answer_button.disabled
    choose(card, "Yes", "No")
    assert "It is." not in shown(card)
    card.answer_button.click()
    assert quiz.answers["one"] == (["No"], False)
    assert "It is." in shown(card)
    assert "Count again." in shown(card)


@pytest.mark.parametrize(("texts", "correct"), [("24", True), ("2", False), ("234", False)])
def test_all_the_right_options_are_needed_and_no_others(texts, correct):
    card = Quiz(QUESTIONS)("cost")
    choose(card, *texts)
    assert card.correct is correct


def test_an_instructor_reveals_without_choosing_and_resets():
    quiz = Quiz(QUESTIONS)
    quiz.hold = True
    card = quiz("one")
    assert not card.answer_button.disabled
    card.answer_button.click()
    assert "It is." in shown(card)
    card.reset_button.click()
    assert "It is." not in shown(card)
    assert quiz.answers == {}


def test_mathematics_is_kept_for_typesetting_and_html_stays_text():
    assert r"\(a_1 &lt; b_1 * c\)" in render("*So* $a_1 < b_1 * c$")
    assert "<script>" not in render("<script>")


def test_answers_fill_the_comparison_card_in_a_later_kernel():
    assert ComparisonCard().text.count("not answered") == 12
    card = card_quiz("ar1", QUESTIONS)("cost")
    choose(card, "3")
    card.reveal()
    text = ComparisonCard().text
    assert text.count("not answered") == 11
    assert "↻ 2 4" in text or "↻ 4 2" in text


def test_progress_of_format_1_opens_and_a_newer_or_damaged_one_is_named(tmp_path):
    record = tmp_path / "card.network.when.json"
    record.write_text('{"format": 1, "value": {"true": ["Much data."], "right": true}}')
    assert "✓ Much data." in ComparisonCard().text
    record.write_text(json.dumps({"format": progress.FORMAT + 1, "value": 1}))
    with pytest.raises(ValueError, match="newer dgplab"):
        ComparisonCard()
    record.write_text("{")
    with pytest.raises(ValueError, match="damaged"):
        ComparisonCard()
