"""A learner on Binder takes their progress away, and brings it back to an empty machine."""

import shutil

from playwright.sync_api import expect

FIRST = "course/00_start_here.ipynb"


def choose_file(card, **file):
    with card.page.expect_file_chooser() as chooser:
        card.get_by_role("button", name="Restore").click()
    chooser.value.set_files(file | {"mimeType": "application/json"})


def test_progress_is_downloaded_and_restored_in_a_new_kernel(lab):
    with lab.notebook(FIRST) as notebook:
        notebook.run("first_look")
        expect(notebook.run("ProgressCard")).not_to_contain_text("1 of 1")
        quiz = notebook.run("lesson.quiz(")  # after the card was drawn
        quiz.locator(".dgp-option:has(mjx-c.mjx-c39)").get_by_role("button").click()  # N(1, 9)
        quiz.get_by_role("button", name="Answer", exact=True).click()
        expect(quiz).to_contain_text("Right.")
        with notebook.page.expect_download() as download:
            notebook.cell("ProgressCard").get_by_role("button", name="Download").click()
        name, saved = download.value.suggested_filename, download.value.path().read_bytes()

    shutil.rmtree(lab.folder.parent / "progress")
    with lab.notebook(FIRST) as notebook:
        notebook.run("first_look")
        card = notebook.run("ProgressCard")
        choose_file(card, name=name, buffer=saved[:-20])
        expect(card).to_contain_text("cut short. Nothing was changed.")
        expect(card).not_to_contain_text("1 of 1")
        choose_file(card, name=name, buffer=saved)
        expect(card).to_contain_text("1 of 1")
        notebook.screenshot("progress")
        quiz = notebook.run("lesson.quiz(")
        quiz.get_by_role("button", name="Show my last answer").click()
        expect(quiz).to_contain_text("Right.")
