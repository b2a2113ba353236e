"""Web pages."""

import re
import warnings
from collections.abc import Callable
from functools import cache

_HEAD_BYTES = 1 << 16
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_XML_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["']([\w.:-]+)""")


def declared_charset(content: bytes) -> str:
    from lxml import etree

    head = content[:_HEAD_BYTES]
    page = etree.fromstring(head, etree.HTMLParser(encoding="iso-8859-1"))
    for meta in [] if page is None else page.iter("meta"):
        if charset := meta.get("charset", "").strip():
            return charset
        is_type = meta.get("http-equiv", "").lower() == "content-type"
        if is_type and (found := _CHARSET.search(meta.get("content", ""))):
            return found[1]
    return xml[1].decode() if (xml := _XML_ENCODING.match(head)) else ""


def paragraphs(page: str) -> list[str]:
    """The main text, without menus and footers."""
    if not re.search("<html|<body", page, re.IGNORECASE):
        page = f"<html><body>{page}</body></html>"
    return (_extractor()(page, include_comments=False) or "").splitlines()


@cache
def _extractor() -> Callable[..., str | None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "SOCKS support")  # of its downloader, which is not used
        from trafilatura import extract
    return extract
