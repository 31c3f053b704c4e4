import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup

import dgplab
from dgpcourse.site import build_site, folder
from dgpcourse.site.markup import Markup
from dgpcourse.site.mathml import mathml
from tests.course.lessons import LESSONS, ROOT


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    target = tmp_path_factory.mktemp("site").resolve()
    build_site(ROOT, target)
    return target


@pytest.fixture(scope="module")
def pages(site):
    return {path: BeautifulSoup(path.read_bytes(), "html.parser") for path in site.rglob("*.html")}


def contents(target):
    return {p.relative_to(target): p.read_bytes() for p in target.rglob("*") if p.is_file()}


def test_every_notebook_page_of_the_manual_and_public_name_is_there(site, pages):
    notebooks = [x.notebook(f) for x in LESSONS for f in ("course", "exercises", "solutions")]
    for source in [*notebooks, *(ROOT / "docs").glob("*.md")]:
        assert pages[site / source.relative_to(ROOT).with_suffix(".html")].h1
    reference = pages[site / "reference" / "dgplab.html"]
    assert {h.text for h in reference.select("main h2")} == {*dgplab.__all__} - {"data", "scores"}
    assert ".predict_dist(" in reference.text


def test_no_link_or_anchor_is_broken(site, pages):
    anchors = {path: {tag["id"] for tag in page.select("[id]")} for path, page in pages.items()}
    broken, followed = [], 0
    for path, page in pages.items():
        for tag in page.select("[href], [src]"):
            link = urlsplit(tag.get("href") or tag["src"])
            if not link.scheme:
                followed += 1
                to = (path.parent / unquote(link.path)).resolve() if link.path else path
                found = to.is_file() and to.is_relative_to(site)
                if not found or (link.fragment and unquote(link.fragment) not in anchors[to]):
                    broken.append(f"{path.relative_to(site)}: {link.geturl()}")
    assert followed > len(pages)
    assert not broken, "\n".join(broken)


def test_nothing_is_fetched_from_elsewhere(site, pages):
    assert not re.search(r"url\(|@import", (site / "site.css").read_text())
    for page in pages.values():
        assert not page.select("script, iframe, object, [src*='//'], link[href*='//']")


def test_every_formula_is_typeset(site, pages):
    left = [
        f"{path.relative_to(site)}: {text}"
        for path, page in pages.items()
        for text in page.find_all(string=re.compile(r"\$.*\$|\$\$|\\[a-zA-Z(\[]"))
        if not text.find_parent(["code", "pre"])
    ]
    assert not left, "\n".join(left)
    assert len(pages[site / "course" / "02_sampling_deep_gps.html"].select("math")) > 50


def test_a_question_can_be_answered_but_is_not_given_away(site, pages):
    options = pages[site / "course" / "00_start_here.html"].select(".quiz details:not([open])")
    assert sorted(option.p.strong.text for option in options) == ["No.", "No.", "Yes."]


@pytest.mark.parametrize(
    "latex", [r"\alpah + 1", r"\begin{unheard}x\end{unheard}", r"x^", r"\left( x"]
)
def test_a_formula_that_cannot_be_typeset_is_named(latex):
    with pytest.raises(ValueError, match=re.escape(f"Cannot typeset ${latex}$")):
        mathml(latex, display=False)


def test_a_badge_becomes_its_words_and_headings_get_anchors_of_their_own():
    page = Markup(str).block("[![Launch](https://example.org/b.svg)](x)\n# A `b`, c\n# A `b`, c")
    assert '<a href="x">Launch</a>' in page
    assert re.findall('id="(.*?)"', page) == ["a-b-c", "a-b-c-1"]


def test_a_folder_or_file_that_is_not_a_site_is_left_alone(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    for target in (tmp_path, tmp_path / "index.html"):
        with pytest.raises(ValueError, match="is not a site"):
            build_site(ROOT, target)
    assert contents(tmp_path) == {Path("index.html"): b"mine"}


def test_building_again_replaces_the_last_build_and_nothing_else(tmp_path):
    folder.write(tmp_path, {"index.html": b"1", "docs/old.html": b"1"})
    (tmp_path / "CNAME").write_text("mine")
    folder.write(tmp_path, {"index.html": b"2"})
    after = contents(tmp_path)
    assert after[Path("index.html")] == b"2"
    assert {path.name for path in after} == {"index.html", "CNAME", folder.MANIFEST}
    with pytest.raises(ValueError, match="CNAME is not the site's"):
        folder.write(tmp_path, {"index.html": b"3", "CNAME": b"ours"})
    assert contents(tmp_path) == after


def test_an_edited_manifest_deletes_nothing_outside_the_site(tmp_path):
    folder.write(tmp_path / "site", {"index.html": b"1"})
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "site" / folder.MANIFEST).write_text("index.html\n../notes.txt")
    with pytest.raises(ValueError, match="leads out of"):
        folder.write(tmp_path / "site", {"index.html": b"2"})
    assert (tmp_path / "notes.txt").exists()
