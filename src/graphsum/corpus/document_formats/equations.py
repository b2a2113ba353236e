"""An equation in MathML or in Office's own markup, as one line of text."""

import re

from graphsum.corpus.document import Span, Style, as_text
from graphsum.corpus.document_formats.trees import Element, attribute, local_name

_TOKENS = {"mi", "mn", "mo", "ms", "mtext", "t"}
_GROUPS = {
    "math", "mrow", "mstyle", "mpadded", "mspace", "semantics",
    "oMathPara", "oMath", "r", "e", "num", "den", "sub", "sup", "deg", "box", "fName", "ins",
}  # fmt: skip
_UNSEEN = ("Pr", "annotation", "annotation-xml", "del", "bookmarkStart", "bookmarkEnd")


def one_line(element: Element) -> str:
    """Raises a ValueError for what has no form on one line, such as a matrix."""
    tag = local_name(element)
    if tag in _TOKENS:
        return re.sub("[\u2061-\u2064]", "", element.text or "")  # invisible operators
    parts = [one_line(child) for child in element if not local_name(child).endswith(_UNSEEN)]
    match tag, parts:
        case _ if tag in _GROUPS:
            return "".join(parts)
        case "mfrac" | "f", [above, below] if _has_bar(element):
            return f" {_grouped(above)}/{_grouped(below)} "  # parted from a whole number
        case "msup" | "sSup", [base, raised]:
            return _scripted(base, "", raised)
        case "msub" | "sSub", [base, lowered]:
            return _scripted(base, lowered, "")
        case "msubsup" | "munderover" | "sSubSup", [base, lowered, raised]:
            return _scripted(base, lowered, raised)
        case "nary", [lowered, raised, operand]:
            return f"{_scripted(_setting(element, 'chr', '∫'), lowered, raised)} {operand}"
        case "msqrt", _:
            return f"√{_grouped(''.join(parts))}"
        case ("mroot", [base, degree]) | ("rad", [degree, base]):
            return f"{_grouped(base)}^(1/{degree})" if degree else f"√{_grouped(base)}"
        case "d", _:
            inside = _setting(element, "sepChr", "|").join(parts)
            return _setting(element, "begChr", "(") + inside + _setting(element, "endChr", ")")
        case "func", _:
            return " ".join(parts)
    raise ValueError(tag)


def _has_bar(fraction: Element) -> bool:
    """Without one it is a binomial coefficient."""
    return fraction.get("linethickness") not in ("0", "0px", "0pt", "0em") and (
        _setting(fraction, "type", "bar") != "noBar"
    )


def _setting(element: Element, name: str, default: str) -> str:
    found = element.find(f"{{*}}{local_name(element)}Pr/{{*}}{name}")
    return default if found is None else attribute(found, "val")


def _grouped(text: str) -> str:
    return text if re.fullmatch(r"[\d.,]+|\w|\([^()]*\)", text) else f"({text.strip()})"


def _scripted(base: str, lowered: str, raised: str) -> str:
    base = f"({base})" if "/" in base else base
    return as_text([Span(base), Span(lowered, Style.SUBSCRIPT), Span(raised, Style.SUPERSCRIPT)])
