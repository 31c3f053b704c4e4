"""LaTeX to MathML, which browsers typeset by themselves."""

import html
import re
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

# What latex2mathml lacks, in terms that it has.
_RESPELLINGS = {r"\\([bB]igg?)m\|": r"\\;\\\1|\\;", r"\{aligned\}": "{split}"}
_UNKNOWN_ENVIRONMENT = re.compile(
    r"\\begin\{(?!(split|align\*?|cases|array|[pbBvV]?matrix)\}).*?\}"
)


def mathml(latex: str, display: bool) -> str:
    """Raises where the converter would print an unknown command, or drop it."""
    source = latex
    for pattern, replacement in _RESPELLINGS.items():
        source = re.sub(pattern, replacement, source)
    try:
        formula = convert_to_element(source, display="block" if display else "inline")
    except Exception as error:  # its errors share no base class
        raise ValueError(f"Cannot typeset ${latex}$: {type(error).__name__}.") from error
    unknown = [match[0] for match in _UNKNOWN_ENVIRONMENT.finditer(source)]
    for element in formula.iter():
        element.text = text = html.unescape(element.text or "")
        if "\\" in text:
            unknown.append(text)
        if element.tag in ("mi", "mo") and re.fullmatch(
            "[a-zA-Z]{2,}", text
        ):  # or "log x" is "logx"
            element.tag = "mo"
            element.attrib |= {"lspace": "0.12em", "rspace": "0.12em"}
    if unknown:
        raise ValueError(f"Cannot typeset ${latex}$: {unknown[0]} is unknown here.")
    return tostring(formula, encoding="unicode")
