"""The SGML of DUC, TAC and TREC: a story is the <TEXT> of a <DOC>.

It comes without its DTD and leaves tags open, so no XML parser takes it.
"""

import html
import re
import textwrap
from collections.abc import Iterator

from graphsum.corpus.dates import date_of
from graphsum.corpus.document import Block, Document
from graphsum.runtime.errors import UserError

_HEAD = 4000  # characters, within which a story has its headline and its date
_START = re.compile(r"\s*(<[?!][^<>]*>\s*){0,2}<DOC(\s[^<>]*)?>\s*<", re.IGNORECASE)
_TEXT = re.compile(r"<(TEXT|LP|LEADPARA)(?:\s[^<>]*)?>(.*?)(</\1>|\Z)", re.IGNORECASE | re.DOTALL)
_PARAGRAPH_TAG = re.compile(r"</?P(?:\s[^<>]*)?>", re.IGNORECASE)
_EDITORS_NOTE = re.compile(r"<ANNOTATION>[^<]*</ANNOTATION>", re.IGNORECASE)
_TAG = re.compile(r"<[/!]?[A-Za-z-][^<>]*>")
_WIRE_CODE = re.compile(r"&(UR|LR|QL|QR|QC|HT|MD|hyph|blank);")
_WIRE_CHARACTERS = {"MD": "—", "hyph": "-"}


def is_sgml(text: str) -> bool:
    return bool(_START.match(text))


def document_of(text: str, name: object) -> Document:
    title, date = (_element(text, names) for names in ("HEADLINE|HEAD|HL", "DATE_TIME|DATE"))
    return Document(tuple(map(Block.of, _paragraphs(text, name))), title=title, date=date_of(date))


def _element(text: str, names: str) -> str:
    found = re.search(rf"<({names})>(.{{0,500}}?)</\1>", text[:_HEAD], re.IGNORECASE | re.DOTALL)
    return " ".join(html.unescape(_TAG.sub(" ", found[2])).split()) if found else ""


def _paragraphs(text: str, name: object) -> Iterator[str]:
    """The Wall Street Journal and the Mercury News hold the lead in an element of its own."""
    parts = _TEXT.findall(text)
    if not (parts and parts[-1][2]):
        raise UserError(f"{name} is SGML without a whole <TEXT> … </TEXT>; copy it again")
    for _, body, _ in parts:
        for paragraph in _split(_EDITORS_NOTE.sub("", body)):
            plain = _WIRE_CODE.sub(lambda code: _WIRE_CHARACTERS.get(code[1], " "), paragraph)
            yield html.unescape(_TAG.sub(" ", plain))


def _split(body: str) -> list[str]:
    """Without <P>, a paragraph starts with an indent or after a blank line."""
    if _PARAGRAPH_TAG.search(body):
        return _PARAGRAPH_TAG.split(body)
    return re.split(r"\n(?=\s)", textwrap.dedent("\n".join(body.splitlines())))
