"""An e-book's chapters, in their reading order."""

from dataclasses import replace
from urllib.parse import unquote

from graphsum.corpus.document import Document, stated_date
from graphsum.corpus.document_formats.html_blocks import to_document
from graphsum.corpus.document_formats.trees import (
    add,
    attribute,
    beside,
    new_element,
    opened,
    parse_html,
    text_of,
)
from graphsum.corpus.document_formats.web import declared_charset
from graphsum.corpus.files import decoded
from graphsum.runtime.errors import UserError


def read(content: bytes, name: object, encoding: str | None) -> Document:
    with opened(content, name, "e-book", ".epub") as archive:
        path = archive.xml("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
        package = archive.xml(path)
        items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
        locks = archive.optional_xml("META-INF/encryption.xml").iter("{*}CipherReference")
        locked = {unquote(lock.get("URI", "")) for lock in locks}
        book = new_element("div")
        for entry in package.iterfind("{*}spine/{*}itemref"):
            item = items[entry.get("idref")]
            chapter_path = beside(path, unquote(item.get("href")))
            if chapter_path in locked:
                raise UserError(f"{name} is an e-book with copy protection, and cannot be read")
            if "html" not in item.get("media-type", "html"):
                add(book, "unread", what="picture page")
            elif "nav" not in item.get("properties", "").split():
                markup = archive.read(chapter_path)
                chapter = parse_html(
                    decoded(markup, name, encoding, declared_charset(markup, name)), name
                )
                archive.count_text(chapter)
                book.append(chapter)
        dates = package.iterfind("{*}metadata/{*}date")
        published = (date for date in dates if attribute(date, "event") in ("", "publication"))
        return replace(
            to_document(book, name),
            title=text_of(package.find("{*}metadata/{*}title")),
            date=stated_date(text_of(next(published, None))),
            author=", ".join(map(text_of, package.iterfind("{*}metadata/{*}creator"))),
        )
