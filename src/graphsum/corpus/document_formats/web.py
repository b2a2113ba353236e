"""Web pages and HTML mail.

Parts of a page are kept or left out whole, so a sentence that is kept has all of its words.
"""

import json
import re
import warnings
from contextlib import suppress
from dataclasses import replace

from graphsum.corpus import oversize
from graphsum.corpus.document import ASIDES, Block, Document, Kind, stated_date
from graphsum.corpus.document_formats.html_blocks import (
    BLOCK_TAGS,
    HEADINGS,
    QUOTED_MAIL,
    is_unseen,
    labels,
    to_document,
)
from graphsum.corpus.document_formats.trees import Element, parse_html, text_of
from graphsum.corpus.files import decoded
from graphsum.runtime.errors import required_packages
from graphsum.text.sentences import ends_sentence

_HEAD_BYTES = 1 << 16
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_XML_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["']([\w.:-]+)""")
_BOILERPLATE_TAGS = {"nav", "aside", "footer", "dialog", "form", "menu"}
_BOILERPLATE_NAME = re.compile(
    r"((site|page|post|entry|article|main|top)[-_])?"
    r"(ads?|advert\w*|banner|breadcrumbs?|byline|catlinks|comments?|complementary|consent"
    r"|contentinfo|cookies?|footer|menu|nav|navbar|navbox|navigation|newsletter|promo|related"
    r"|share|sharing|sidebar|social|subscribe|toc)([-_].*)?",
    re.IGNORECASE,
)
_BYLINE = "//*[contains(@class, 'byline')] | //time[not(ancestor::p)]"
_QUOTED = (
    "//blockquote[@type='cite'] | //*[contains(@class, 'gmail_quote') or "
    "contains(@class, 'yahoo_quoted') or contains(@class, 'moz-cite-prefix')]"
)
# Outlook does not enclose the earlier message. It follows its header.
_OUTLOOK_HEADER = (
    "(//*[@id='divRplyFwdMsg' or @id='appendonsend'] | "
    "//div[contains(@style, 'border-top:solid') and contains(substring(normalize-space(), 1, 12), "
    "':') and count(.//b) > 2])[1]"
)


def read(content: bytes, name: object, encoding: str | None) -> Document:
    markup = decoded(content, name, encoding, declared_charset(content, name))
    page = parse_html(markup, name)
    stated = _metadata(page)
    for element in [element for element in page.iterdescendants() if is_unseen(element)]:
        element.clear(keep_tail=True)
    oversize.check_characters(page.xpath("string-length()"), name)
    dropped = {
        "the side boxes or comments": _drop_boilerplate(page),
        "the other stories on the page": _drop_other_stories(page, stated.title),
    }
    story = _marked_story(page)
    times = (page if story is None else story).xpath(".//time[not(ancestor::p)]/@datetime")
    _drop_links(page)
    document = to_document(page if story is None else story, name)
    return replace(
        stated,
        blocks=_main_text(document.blocks, markup) if story is None else document.blocks,
        date=stated.date or (stated_date(times[0]) if len(set(times)) == 1 else None),
        unread=document.unread + tuple(part for part, had_prose in dropped.items() if had_prose),
    )


def blocks_of(html: str) -> list[Block]:
    """All the blocks of a mail's body."""
    page = parse_html(html, "the mail")
    quoted = page.xpath(_QUOTED)
    for header in page.xpath(_OUTLOOK_HEADER):
        quoted += [header, *header.xpath("following::*")]
    for element in quoted:
        element.set("role", QUOTED_MAIL)
    return list(to_document(page, "the mail").blocks)


def declared_charset(content: bytes, name: object = "the page") -> str:
    head = content[:_HEAD_BYTES]
    for meta in parse_html(head.decode("latin-1"), name).iter("meta"):
        if charset := meta.get("charset", "").strip():
            return charset
        is_type = meta.get("http-equiv", "").lower() == "content-type"
        if is_type and (found := _CHARSET.search(meta.get("content", ""))):
            return found[1]
    return xml[1].decode() if (xml := _XML_ENCODING.match(head)) else ""


def _metadata(page: Element) -> Document:
    stated = _linked_data(page)
    for tag in page.xpath("//meta[@content] | //time[@itemprop]"):
        key = tag.get("property") or tag.get("name") or tag.get("itemprop", "")
        stated.setdefault(key.lower(), tag.get("content") or tag.get("datetime", ""))

    def first(*keys: str) -> str:
        return next((stated[key].strip() for key in keys if stated.get(key)), "")

    date = first("datepublished", "article:published_time", "dc.date", "dcterms.date", "date")
    return Document(
        (),
        title=first("headline", "og:title") or text_of(page.find("head/title")),
        date=stated_date(date),
        dateline=date or text_of(next(iter(page.xpath(_BYLINE)), None)),
        author=first("author", "dc.creator", "citation_author"),
    )


def _linked_data(page: Element) -> dict[str, str]:
    """What the page's JSON-LD says of the first thing that has a headline."""
    things: list[dict[str, object]] = []

    def noted(thing: dict[str, object]) -> object:
        if "headline" in thing:
            things.append(thing)
        return thing.get("name")  # a person stands for their name

    for script in page.xpath("//script[@type='application/ld+json']/text()"):
        with suppress(ValueError, RecursionError):
            json.loads(script[:_HEAD_BYTES], object_hook=noted)
    stated = {}
    for key, value in things[0].items() if things else ():
        values = value if isinstance(value, list) else [value]
        stated[key.lower()] = ", ".join(text for text in values if isinstance(text, str))
    return stated


def _is_sentence(text: str) -> bool:
    return ends_sentence(text.rstrip("»"))


def _prose(element: Element) -> int:
    """Characters outside of links."""
    return len(text_of(element)) - sum(len(text_of(link)) for link in element.iter("a"))


def _drop_boilerplate(page: Element) -> bool:
    """Returns whether prose was dropped from inside the story.

    Whatever its name, a part that holds the headline's story or half of the prose stays.
    """
    half, had_prose = _prose(page) / 2, False
    has_story = bool(page.xpath("//article | //main"))
    for element in list(page.iter(*BLOCK_TAGS - {"body", "main", *HEADINGS})):
        names = labels(element)
        if element.tag == "div":  # a section's id is made from its heading
            names.add(element.get("id", ""))
        is_boilerplate = (
            element.tag in _BOILERPLATE_TAGS
            or any(map(_BOILERPLATE_NAME.fullmatch, names))
            or (element.tag == "header" and not element.xpath("ancestor::article | .//h1"))
        )
        if not is_boilerplate or element.xpath(".//main | self::*[.//h1]//p[2]"):
            continue
        is_quoted_name = element.tag == "footer" and element.xpath("ancestor::blockquote")
        is_comments = any("comment" in name for name in names) and has_story
        if not is_quoted_name and (is_comments or _prose(element) <= half):
            if element.xpath("ancestor::article | ancestor::main"):
                had_prose |= any(_is_sentence(text_of(part)) for part in element.iter("p", "li"))
            element.clear(keep_tail=True)
    return had_prose


def _drop_other_stories(page: Element, title: str) -> bool:
    """If the title names one article. Returns whether more than a teaser was dropped."""
    articles = page.xpath("//article[not(ancestor::article)][.//h1 or .//h2 or .//h3]")
    headings = {article: text_of(next(article.iter(*HEADINGS))) for article in articles}
    named = [a for a, text in headings.items() if text and text.casefold() in title.casefold()]
    named = named or [article for article in articles if article.find(".//h1") is not None]
    if not named or named[0].find(".//p") is None:
        return False
    story = max(named, key=lambda article: len(headings[article]) * (headings[article] in title))
    others = [article for article in articles if article is not story]
    has_story = any(len(article.findall(".//p")) > 1 for article in others)
    for article in others:
        article.clear(keep_tail=True)
    return has_story


def _marked_story(page: Element) -> Element | None:
    """The part that the page marks as its content, unless most of the prose is elsewhere."""
    for path in ("//main | //*[@role='main']", "//article[not(ancestor::article)]"):
        parts = [part for part in page.xpath(path) if text_of(part)]
        if parts and sum(map(_prose, parts)) * 2 > _prose(page):
            around_last = {parts[-1], *parts[-1].iterancestors()}
            return next(a for a in (parts[0], *parts[0].iterancestors()) if a in around_last)
    return None


def _drop_links(page: Element) -> None:
    """Menus and buttons that stand alone. A sentence that is one link belongs to the story."""
    for button in page.xpath("//h1[text()[normalize-space()]]/button"):
        button.clear(keep_tail=True)
    side_menus = page.xpath("//td[count(a) > 1][br][not(ancestor::table[1]//th)]")
    for element in [*page.iter("p", "li", "div"), *side_menus]:
        if next(element.iterdescendants(*BLOCK_TAGS), None) is not None:
            continue
        is_links = not any(
            character.isalnum()
            for text in element.xpath(".//text()[not(ancestor::a[@href] or ancestor::button)]")
            for character in text
        )
        is_kept = element.xpath("ancestor::td") or _is_sentence(text_of(element))
        if is_links and text_of(element) and not is_kept:
            element.clear(keep_tail=True)


def _main_text(blocks: tuple[Block, ...], markup: str) -> tuple[Block, ...]:
    """Trafilatura says where an unmarked story lies. Its own text has holes, and is not used."""
    with required_packages(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "SOCKS support")  # of its downloader, which is not used
        from trafilatura import extract

    if all(block.kind is not Kind.PARAGRAPH or _is_sentence(block.text) for block in blocks):
        return blocks
    found = re.sub(r"\W", "", extract(f"<html>{markup}</html>", include_comments=False) or "")
    openings = (re.sub(r"\W", "", block.text)[:40] for block in blocks)
    is_found = (len(opening) > 20 and opening in found for opening in openings)
    inside = [index for index, flag in enumerate(is_found) if flag]
    if not inside:
        return blocks
    start, stop = inside[0], inside[-1] + 1
    while start > 0 and _goes_on(blocks[start - 1], found):
        start -= 1
    while stop < len(blocks) and _goes_on(blocks[stop], found):
        stop += 1
    return blocks[start:stop]


def _goes_on(block: Block, found: str) -> bool:
    """Whether a block at the story's edge is still part of it."""
    if block.kind in (Kind.HEADING, Kind.TABLE_ROW, *ASIDES):
        return True
    return _is_sentence(block.text) or re.sub(r"\W", "", block.text) in found
