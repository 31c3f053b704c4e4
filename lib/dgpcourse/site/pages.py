"""Which pages the site has, how they link to each other, and the frame round each."""

import hashlib
import html
import posixpath
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from dgpcourse.classroom import notebooks
from dgpcourse.classroom.build import find_lessons
from dgpcourse.site import folder
from dgpcourse.site.markup import Heading, Markup, code, plain
from dgpcourse.site.notebook import notebook_html
from dgpcourse.site.reference import MODULES, reference

TABS = {"course": "Lesson", "exercises": "Exercises", "solutions": "Solutions"}
MENUS = {"course": "Lessons", "docs": "Manual", "reference": "Reference"}
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg")
HOME = "index.html"


class Page(NamedTuple):
    title: str
    body: str
    headings: list[Heading]


def build_site(root: Path, target: Path) -> None:
    """Write the site of the checkout at `root` into `target`: a new folder, or an earlier site."""
    folder.files_of_last_build(target)  # to refuse before the work, not after
    folder.write(target, Site(root.resolve()).files)


class Site:
    """Pages mirror the checkout. Any other file that a page links to gets a page as well."""

    def __init__(self, root: Path) -> None:
        self.root, self.lessons = root, {lesson.name: lesson for lesson in find_lessons(root)}
        self.pages: dict[str, Page] = {}
        self.files = {"site.css": (files(__package__) / "site.css").read_bytes()}
        readme = (root / "README.md").read_text(encoding="utf-8")
        manual = sorted(f"docs/{path.name}" for path in (root / "docs").glob("*.md"))
        self.sources = [
            "README.md",
            *(f"{tab}/{name}.ipynb" for name in self.lessons for tab in TABS),
            *sorted(manual, key=lambda page: (page not in readme, readme.rfind(page))),
        ]
        for source in self.sources:  # which grows, as links are found
            try:
                self._read(source)
            except ValueError as error:
                raise ValueError(f"{source}: {error}") from error
        for module, title in MODULES.items():
            markup = Markup(lambda address: address, raw_html=False)
            body = markup.parser.disable(["math_inline", "math_block"]).render(reference(module))
            self.pages[f"reference/{module}.html"] = Page(title, body, markup.headings)
        frame = Template((files(__package__) / "page.html").read_text(encoding="utf-8"))
        self.files |= {name: frame.substitute(self._parts(name)).encode() for name in self.pages}

    def _read(self, source: str) -> None:
        path, name = self.root / source, _page_name(source)
        markup = Markup(lambda address: self._locate(source, address))

        def keep_picture(png: bytes) -> str:
            picture = f"pictures/{hashlib.sha256(png).hexdigest()[:16]}.png"
            self.files[picture] = png
            return _relative(picture, name)

        if path.suffix == ".ipynb":
            questions = self.lessons[path.stem].package().quiz.questions
            body = "\n".join(notebook_html(notebooks.read(path), markup, questions, keep_picture))
        elif path.suffix == ".md":
            body = markup.block(path.read_text(encoding="utf-8"))
        else:
            body = markup.block(f"# `{source}`")
            body += code(path.read_text(encoding="utf-8"), path.suffix[1:])
        title = plain(markup.headings[0].html) if markup.headings else path.name
        self.pages[name] = Page(title, body, markup.headings)

    def _locate(self, source: str, address: str) -> str | None:
        link = urlsplit(address)
        if link.scheme or not link.path:
            return address
        wanted = posixpath.normpath(posixpath.join(posixpath.dirname(source), unquote(link.path)))
        path = (self.root / wanted).resolve()
        if path.is_dir() or not path.is_relative_to(self.root):
            return None  # it has no page, so its words stand without a link
        name = wanted if path.suffix in PICTURES else _page_name(wanted)
        if path.is_file() and path.suffix in PICTURES:
            self.files[name] = path.read_bytes()
        elif path.is_file() and wanted not in self.sources:
            self.sources.append(wanted)
        return _relative(name, source) + (f"#{link.fragment}" if link.fragment else "")

    def _parts(self, name: str) -> dict[str, str]:
        page, (section, file) = self.pages[name], posixpath.split(name)
        listed_as = f"course/{file}" if section in TABS else name

        def link(other: str, words: str = "", kind: str = "") -> str:
            current = ' aria-current="page"' if other == (name if words else listed_as) else ""
            words = html.escape(words or self.pages[other].title)
            return f'<a class="{kind}" href="{_relative(other, name)}"{current}>{words}</a>'

        menus = {key: [n for n in self.pages if n.startswith(f"{key}/")] for key in MENUS}
        order = [HOME, *(other for menu in menus.values() for other in menu)]
        place = order.index(listed_as) if listed_as in order else None
        steps = () if place is None else (("previous", place - 1), ("next", place + 1))
        sections = [heading for heading in page.headings if heading.level == 2]
        return {
            "title": html.escape(page.title if name == HOME else f"{page.title} · dgplab"),
            "top": "../" * name.count("/"),
            "menu": "".join(f"<h2>{MENUS[k]}</h2>{''.join(map(link, menus[k]))}" for k in MENUS),
            "tabs": "".join(link(f"{tab}/{file}", TABS[tab]) for tab in TABS if section in TABS),
            "body": page.body,
            "steps": "".join(link(order[i], kind=k) for k, i in steps if 0 <= i < len(order)),
            "sections": "".join(f'<a href="#{h.anchor}">{h.html}</a>' for h in sections),
        }


def _page_name(source: str) -> str:
    stem = source.removesuffix(".md").removesuffix(".ipynb")
    return HOME if source == "README.md" else f"{stem}.html"


def _relative(name: str, page: str) -> str:
    return quote(posixpath.relpath(name, posixpath.dirname(page) or "."))
