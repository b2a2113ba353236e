"""Markdown, with the tables, footnotes, wiki links and front matter that its dialects add."""

import re
from dataclasses import replace
from typing import Any

from graphsum.corpus import oversize
from graphsum.corpus.document import Document, stated_date
from graphsum.corpus.document_formats.html_blocks import to_document
from graphsum.corpus.document_formats.trees import parse_html
from graphsum.corpus.files import decoded
from graphsum.runtime.errors import required_packages

_FRONT_MATTER = re.compile(r"(---|\+\+\+)\n(\w+ *[:=].*?)\n\1(\n|\Z)", re.DOTALL)
_FIELD = re.compile(r"^(title|date|author) *[:=] *(.*)", re.MULTILINE)
_CODE_OR_COMMENT = re.compile(r"(`[^`\n]*`)|<!--.*?-->", re.DOTALL)
_FOOTNOTE = r"^\[\^[^\[\]\s]+\]:(.*(?:\n(?!\[\^).+|\n\n {4}.+)*)"
_REWRITES = {
    _FOOTNOTE: r'\n<div class="footnote">\n\n\2\n\n</div>\n',
    r"\[\^([\w-]+)\]": r'<a class="noteref">\2</a>',
    r"\[\[(?:[^\[\]|\n]*\|)?([^\W\d][^\[\]|\n]*)\]\]": r"\2",
    r"(?<=\d)\*(?=\d)": r"\\*",  # 4*5*6 is a product, and not 456 with emphasis
    r"<!--": "&lt;!--",  # never closed, it would hide the rest
}
_TAG = re.compile(r"<(/?)([\w-]+)")
_EMPTY_TAGS = {"br", "img", "hr", "wbr", "input", "source"}


def read(content: bytes, name: object, encoding: str | None) -> Document:
    text = decoded(content, name, encoding).replace("\r\n", "\n")
    oversize.check_characters(len(text), name)
    stated = {}
    if front := _FRONT_MATTER.match(text):
        stated = {key: value.strip("\"' []>|") for key, value in _FIELD.findall(front[2])}
        text = text[front.end() :]
    return replace(
        to_document(parse_html(_html(_as_commonmark(text)), name), name),
        title=stated.get("title", ""),
        date=stated_date(stated.get("date", "")),
        dateline=stated.get("date", ""),
        author=stated.get("author", ""),
    )


def _as_commonmark(text: str) -> str:
    # Past the last `-->`, every `<!--` would be searched to the end of the text in vain.
    start, close, rest = text.rpartition("-->")
    text = _CODE_OR_COMMENT.sub(r"\1", start + close) + rest
    for pattern, new in _REWRITES.items():
        text = _outside_code(pattern, new, text)
    return text


def _outside_code(pattern: str, new: str, text: str) -> str:
    either = re.compile(rf"(`[^`\n]*`)|{pattern}", re.MULTILINE)
    return either.sub(lambda found: found[1] or found.expand(new), text)


def _html(text: str) -> str:
    with required_packages():
        from markdown_it import MarkdownIt

    # Each open bracket costs as much as links may nest, so spans get a lower limit than blocks.
    blocks = MarkdownIt("js-default", {"html": True, "breaks": True}).disable("inline")
    spans = MarkdownIt("js-default", {"html": True, "maxNesting": 5})
    links: dict[str, Any] = {}
    tokens = blocks.parse(text, links)
    for token in tokens:
        if token.type == "inline":
            token.children = spans.parseInline(token.content, links)[0].children or []
            _unpaired_tags_to_text(token.children)
    return blocks.renderer.render(tokens, blocks.options, links)


def _unpaired_tags_to_text(tokens: list[Any]) -> None:
    """In "a List<String>" and "the <s> token" they are words."""
    closed = set(_EMPTY_TAGS)
    for token in reversed(tokens):
        if token.type == "html_inline" and (tag := _TAG.match(token.content)):
            if tag[1]:
                closed.add(tag[2].lower())
            elif tag[2].lower() not in closed and "=" not in token.content:
                token.type = "text"
