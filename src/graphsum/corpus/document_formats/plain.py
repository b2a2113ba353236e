"""A file whose name does not tell its format. Archives name their files freely."""

import re

from graphsum.corpus import oversize
from graphsum.corpus.document import Document
from graphsum.corpus.document_formats import mail, sgml, subtitles
from graphsum.corpus.files import ascii_start, decoded
from graphsum.corpus.forms import PlainText
from graphsum.runtime.errors import UserError

_PROLOG = r"\s*(?:(?:<\?[^>]*>|<!--[^>]*>)\s*)*"
_PAGE = re.compile(rf"{_PROLOG}<(?:!doctype html|html|head|body)[\s>]", re.IGNORECASE)
_MARKUP = {
    "XML": re.compile(r"\s*(?:<\?xml\s|<!DOCTYPE\s|<[\w:]+\s[^<>]*\bxmlns\b)"),
    "LaTeX": re.compile(r"\s*(?:%[^\n]*\n\s*)*\\documentclass\b"),
    "RTF": re.compile(r"\{\\rtf\d"),
}


def read(content: bytes, name: object, encoding: str | None) -> Document:
    start = ascii_start(content)
    if _PAGE.match(start):
        from graphsum.corpus.document_formats import web

        return web.read(content, name, encoding)
    text = decoded(content, name, encoding)
    oversize.check_characters(len(text), name)
    if sgml.is_sgml(text):
        return sgml.document_of(text, name)
    if subtitles.is_subtitles(text):
        return subtitles.document_of(text, name)
    is_xml = str(name).lower().endswith(".xml") and start.startswith("<")
    markup = "XML" if is_xml else next((k for k in _MARKUP if _MARKUP[k].match(start)), None)
    if markup:
        raise UserError(f"{name}: cannot read {markup}; save it as .docx, .pdf, .html or .txt")
    return mail.saved_as_text(text) or PlainText.of(text)
