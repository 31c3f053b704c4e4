"""Lesson 14 with a learner's own file, from the upload to the next point to simulate."""

import re

from playwright.sync_api import expect

import dgplab

INPUTS = ["$x$ or $y$", "<b>width</b>"]


def semicolon_file():
    X, y, level = dgplab.data.PROBLEMS["currin"].design(random_state=0, sizes=(24, 8))
    rows = [
        f"{a:.4f};{b:.4f};{['grob', 'fein'][t]};{value:.4f}".replace(".", ",")
        for (a, b), value, t in zip(X, y, level, strict=True)
    ]
    lines = ["Läufe;;;", "", f"{';'.join(INPUTS)};Gitter;Fluss", *rows, "0,5;0,5;fein;"]
    content = "\r\n".join(lines).encode("utf-8-sig")
    return {"name": "läufe.csv", "mimeType": "text/csv", "buffer": content}


def press(card, name):
    card.get_by_role("button", name=name, exact=True).click()


def test_upload_compare_save_and_get_the_next_point(lab):
    with lab.notebook("course/14_your_own_data.ipynb") as notebook:
        notebook.run_all()
        card = notebook.cell("lesson.Load")
        with notebook.page.expect_file_chooser() as chooser:
            card.get_by_role("button", name="Upload").click()
        chooser.value.set_files(semicolon_file())
        expect(card).to_contain_text("läufe.csv has 33 rows and 4 columns.")
        notebook.screenshot("own-data-loaded")

        card = notebook.cell("lesson.Choose")
        card.get_by_label("target").select_option("Fluss")
        card.get_by_label("fidelity").select_option("Gitter")
        for name in INPUTS:
            press(card, name)
        expect(card).to_contain_text("Put the fidelities in order.")
        press(card, "grob")
        expect(card).to_contain_text("Using 32 rows: 24 at grob, 8 at fein.")
        expect(card).to_contain_text("Left out 1 of 33 rows")
        notebook.screenshot("own-data-chosen")

        card = notebook.cell("lesson.Compare")
        press(card, "Compare")
        expect(card.get_by_text("finished")).to_be_visible()
        expect(card).to_contain_text(re.compile(r"On 8 held-out rows, \w+ scores best"))
        expect(card).not_to_contain_text("failed")
        notebook.screenshot("own-data-compared")
        expect(notebook.cell("lesson.Calibrate")).to_contain_text("of 8 rows")

        card = notebook.cell("lesson.Keep")
        press(card, "Fit")
        expect(card.get_by_text("finished")).to_be_visible()
        press(card, "Save the model")
        expect(card).to_contain_text("Saved")
        assert list(dgplab.load(lab.folder / "course" / "model.dgp").feature_names_in_) == INPUTS
        notebook.screenshot("own-data-saved")

        card = notebook.cell("lesson.Plan")
        press(card, "Suggest")
        expect(card).to_contain_text(f"Next run: {INPUTS[0]} = 0.")
        expect(card).to_contain_text(re.compile(r"at the fidelity '(grob|fein)'"))
        notebook.screenshot("own-data-next")
        expect(notebook.cell("lesson.Code")).to_contain_text("read_table('läufe.csv')")
        notebook.screenshot("own-data-code")


def test_an_upload_past_the_limit_is_refused_and_the_next_one_works(lab):
    large = {"name": "large.csv", "mimeType": "text/csv", "buffer": b"x,y\n" + b"1,2\n" * 3_000_000}
    with lab.notebook("course/14_your_own_data.ipynb") as notebook:
        notebook.run_all()
        card = notebook.cell("lesson.Load")
        for file, reply in ((large, "10 MB"), (semicolon_file(), "has 33 rows")):
            with notebook.page.expect_file_chooser() as chooser:
                card.get_by_role("button", name="Upload").click()
            chooser.value.set_files(file)
            expect(card.locator(".dgp-note").filter(has_text=reply)).to_be_visible()
