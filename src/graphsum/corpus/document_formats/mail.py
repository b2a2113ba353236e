"""The bodies of an e-mail, or of all those in an mbox file."""

import codecs
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from graphsum.corpus.document_formats import web
from graphsum.corpus.files import decoded
from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError

if TYPE_CHECKING:
    from email.message import Message

_HEADERS = re.compile(rb"(From \S+ .*\n)?([\w-]+:.*\n([ \t].*\n)*)+")
_NEXT_MESSAGE = re.compile(rb"^From \S+ +\w{3} \w{3} .*\d{4}.*\n", re.MULTILINE)
# Spaces at the end of these lines would hide the body's start or its encoding from the parser.
_PADDING = re.compile(rb"(?im)(^|=|^content-transfer-encoding: *[\w-]+)[ \t]+$")
_QUOTE_MARKS = re.compile(r"^(> ?)+|^-- ?$", re.MULTILINE)


def is_mail(content: bytes) -> bool:
    """A memo may start with From and To as well, but has none of the headers that programs add."""
    headers = _HEADERS.match(content[: 1 << 16].removeprefix(codecs.BOM_UTF8))
    names = set(re.findall(rb"(?m)^[\w-]+(?=:)", headers[0].lower())) if headers else set()
    return b"from" in names and bool(names & {b"message-id", b"mime-version", b"received"})


def bodies(content: bytes, name: object, encoding: str | None) -> list[str]:
    from email import message_from_bytes

    content = b"\n".join(content.removeprefix(codecs.BOM_UTF8).lstrip().splitlines())
    content = _PADDING.sub(rb"\1", content)
    messages = _NEXT_MESSAGE.split(content) if content.startswith(b"From ") else [content]
    try:
        parts = [p for m in filter(None, messages) for p in _shown_parts(message_from_bytes(m))]
        texts = [_text(part, name, encoding) for part in parts if _is_text(part)]
    except UserError:
        raise
    except (RecursionError, ValueError, TypeError):
        raise UserError(f"{name} is not a readable e-mail; save it again") from None
    if not any(texts):
        raise UserError(f"{name} is an e-mail without text; save its attachments and give those")
    if attachments := len(parts) - len(texts):
        log.info(f"{name}: passing over {attachments} attachments")
    return list(filter(None, texts))


def _shown_parts(part: "Message") -> Iterator["Message"]:
    if not part.is_multipart():
        yield part
        return
    children: list[Message] = part.get_payload()  # type: ignore[assignment]
    shown = [list(_shown_parts(child)) for child in children]
    if part.get_content_subtype() == "alternative":  # the same text, with the plainest form first
        filled = (ps for ps in shown if any(_is_text(p) and _payload(p).strip() for p in ps))
        shown = [next(filled, [])]
    for parts in shown:
        yield from parts


def _is_text(part: "Message") -> bool:
    is_attached = part.get_content_disposition() == "attachment"
    return part.get_content_type() in ("text/plain", "text/html") and not is_attached


def _payload(part: "Message") -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _text(part: "Message", name: object, encoding: str | None) -> str:
    text = decoded(_payload(part), name, encoding, part.get_content_charset(""))
    if part.get_content_subtype() == "html":
        return "\n\n".join(web.paragraphs(text))
    text = _QUOTE_MARKS.sub("", "\n".join(text.replace("\xa0", " ").splitlines()))
    if str(part.get_param("format")).lower() == "flowed":  # a space at a line's end continues it
        text = text.replace(" \n", "" if str(part.get_param("delsp")).lower() == "yes" else " ")
    return text.strip()
