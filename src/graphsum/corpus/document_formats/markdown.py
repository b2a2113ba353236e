"""Markdown, without its markup."""

import re
from collections.abc import Iterator
from typing import Any

_FRONT_MATTER = re.compile(r"\A---\r?\n\w+:.*?\n---\r?\n", re.DOTALL)
_CODE_OR_COMMENT = re.compile(r"(`[^`\n]*`)|<!--.*?-->", re.DOTALL)


def paragraphs(text: str) -> Iterator[str]:
    from markdown_it import MarkdownIt

    # In this preset raw HTML is text. Each open bracket costs as much as links may nest.
    blocks = MarkdownIt("js-default").disable("inline")
    spans = MarkdownIt("js-default", {"maxNesting": 5})
    links: dict[str, Any] = {}
    for block in blocks.parse(_without_comments(_FRONT_MATTER.sub("", text)), links):
        if block.type == "inline":
            yield "".join(
                " " if part.type.endswith("break") else part.content
                for part in spans.parseInline(block.content, links)[0].children or []
                if part.type != "image"
            )


def _without_comments(text: str) -> str:
    # Past the last `-->`, every `<!--` would be searched to the end of the text in vain.
    start, close, rest = text.rpartition("-->")
    return _CODE_OR_COMMENT.sub(r"\1", start + close) + rest
