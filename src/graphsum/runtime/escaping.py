"""Keeping users' text plain in terminals, tables and spreadsheets. Pages rely on Jinja."""

import json
import re
from typing import Any

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$!#]")
_MARKUP_IN_PROSE = re.compile(
    r"""[\\`~]
    | (?<!\ )\* | \*(?!\ )
    | (?<![^\W_])_ | _(?![^\W_])  # inside a word, it emphasizes nothing
    | \](?=[(\[:])                # the middle of a link, an image or a definition
    | <(?!\ ) | &(?=\#?\w+;)
    | \$(?!\d)                    # the end of a formula; a price cannot be one
    | (?<!\S)\#(?=\#*(?:\ |$))
    | ^> | ^[-+](?![\w.])
    """,
    re.VERBOSE,
)
_LIST_NUMBER = re.compile(r"^\d+(?=[.)](?: |$))")
_LATEX = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def for_terminal(text: str) -> str:
    """Control characters are spelled out, as JSON spells them. Tabs and line feeds stay."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def one_line(text: str) -> str:
    return for_terminal(" ".join(text.split()))


def json_line(value: Any) -> str:
    return for_terminal(json.dumps(value, ensure_ascii=False))


def for_markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text))


def for_markdown_prose(text: str) -> str:
    """Escapes only what could be markup, since people read prose unrendered too.

    Not for a table's cells. Keep a space between the result and whatever stands beside it.
    """
    return _LIST_NUMBER.sub(r"\g<0>\\", _MARKUP_IN_PROSE.sub(r"\\\g<0>", one_line(text)))


def for_latex(text: str) -> str:
    return one_line(text).translate(_LATEX)


def for_spreadsheet(text: str) -> str:
    """An apostrophe keeps a cell from being run as a formula."""
    text = for_terminal(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
