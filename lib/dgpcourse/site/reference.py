"""The API reference, as Markdown, from the docstrings of every exported name."""

import inspect
import re
import textwrap
from annotationlib import Format
from collections.abc import Iterator
from importlib import import_module
from typing import Any

MODULES = {
    "dgplab": "Models",
    "dgplab.data": "Data",
    "dgplab.scores": "Scores",
    "dgpcourse.classroom": "Classroom kit",
}
_SECTION = re.compile(r"^(Args|Attributes|Returns|Raises|Yields):\n((?: +.*\n?)+)", re.M)


def reference(module_name: str) -> str:
    module = import_module(module_name)
    defined = [n for n, item in vars(module).items() if _home(item) == module_name and n[0] != "_"]
    parts = [f"# {MODULES[module_name]}: `{module_name}`", _prose(module)]
    for name in sorted(getattr(module, "__all__", defined), key=str.lower):
        item = getattr(module, name)
        if not inspect.ismodule(item):
            parts += [f"## `{name}`", *_entry(name, item)]
    return "\n\n".join(parts)


def _entry(name: str, item: Any) -> Iterator[str]:
    if not callable(item):
        names = ", ".join(f"`{key}`" for key in item)
        yield f"A {type(item).__name__} of {names}."
        return
    if not (inspect.isclass(item) and issubclass(item, Exception)):
        yield f"```python\n{textwrap.fill(_call(name, item), 84, subsequent_indent='    ')}\n```"
    yield _prose(item)
    for member_name, member in inspect.getmembers(item) if inspect.isclass(item) else ():
        function = getattr(member, "fget", None) or getattr(member, "func", member)
        if member_name[0] != "_" and inspect.isroutine(function) and _home(function)[:3] == "dgp":
            usage = _call(member_name, member) if function is member else member_name
            yield f"#### `.{usage}`\n\n{_prose(function)}"


def _home(item: Any) -> str:
    return getattr(item, "__module__", None) or ""


def _call(name: str, function: Any) -> str:
    """The signature without its annotations, which NumPy's aliases make unreadable."""
    # An annotation may name something that is imported only for the type checker.
    signature = inspect.signature(function, annotation_format=Format.FORWARDREF)
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in signature.parameters.values()
        if parameter.name != "self"
    ]
    return f"{name}{inspect.Signature(parameters)}"


def _prose(item: Any) -> str:
    def as_list(section: re.Match[str]) -> str:
        entries = textwrap.dedent(section[2])
        listed = re.sub(r"^([\w*, ]+?): ", r"- `\1`: ", entries, flags=re.M)
        return f"**{section[1].replace('Args', 'Arguments')}**\n\n{listed}"

    text = inspect.getdoc(item) or ""
    if inspect.isclass(item) and text.startswith(f"{item.__name__}("):  # a dataclass's default
        return ""
    return re.sub(r"^(?=>>> |\.\.\. )", "    ", _SECTION.sub(as_list, text), flags=re.M)
