"""An e-mail, or all those of an mbox file. What a reply quotes is not its sender's news."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

from graphsum.corpus import oversize
from graphsum.corpus.cells import encodable
from graphsum.corpus.dates import date_of
from graphsum.corpus.document import Block, Document, Kind
from graphsum.corpus.files import decoded
from graphsum.corpus.forms import blocks_by_form, field_of, mail_head, sender_name
from graphsum.runtime.errors import UserError
from graphsum.text.paragraphs import split_paragraphs

if TYPE_CHECKING:
    from email.message import Message

_HEAD = 1 << 16  # bytes or characters, within which the headers end
_HEADER_LINE = re.compile(r"[^\r\n]+(?:\r?\n[ \t]+[^\r\n]*@[^\r\n]*)*")  # addresses may be folded
_HEADERS = re.compile(rb"(From \S+ .*\n)?([\w-]+:.*\n([ \t].*\n)*)+")
_NEXT_MESSAGE = re.compile(rb"\nFrom \S+ +\w{3} \w{3} .*\d{4}.*(?=\n)")
# Spaces at the end of these lines would hide the body's start or its encoding from the parser.
_PADDING = re.compile(rb"(?im)(^|=|^content-transfer-encoding: *[\w-]+)[ \t]+$")
_QUOTE_MARKS = re.compile(r"^(> ?)+|^-- ?$")
_IS_REPLY = re.compile(r"(re|aw|sv|回复|答复) ?[:：]", re.IGNORECASE)
_IS_FORWARD = re.compile(r"(fwd?|wg|tr|转发) ?[:：]", re.IGNORECASE)
# The lines that mail programs write above an earlier message.
_WROTE = r"(?:wrote|writes|schrieb[^:\n]{0,80}|a écrit|escribió|写道) ?[:：]"
_ATTRIBUTION = re.compile(rf"(?=.{{0,200}}(?:\d:\d\d|@)).{{0,250}}{_WROTE}")
_SHORT_ATTRIBUTION = re.compile(rf".{{0,80}}{_WROTE}")
_WRAPPED_ATTRIBUTION = re.compile(
    rf"(?m)^((?:On|Am|Le|El) .{{0,40}}\d:\d\d.{{0,120}}?)(?:\n(.{{0,60}}))?({_WROTE}) *$"
)
_ORIGINAL = re.compile(r"-+ ?(original message|原始邮件) ?-+", re.IGNORECASE)
_FORWARDED = re.compile(r"(?i)-* ?(begin )?(forwarded message|转发的?邮件):? ?-*( From:.*)?")
_OLD_HEADERS = re.compile(r"(From|发件人) ?[:：].*\b(Sent|Date|发送时间|日期) ?[:：]")
_RULE = re.compile(r"[-_]{5,}")


def is_mail(content: bytes) -> bool:
    """A memo may start with From and To as well, but has none of the headers that programs add."""
    headers = _HEADERS.match(content[:_HEAD].removeprefix(codecs.BOM_UTF8))
    names = set(re.findall(rb"(?m)^[\w-]+(?=:)", headers[0].lower())) if headers else set()
    return b"from" in names and bool(names & {b"message-id", b"mime-version", b"received"})


def read_messages(content: bytes, name: object, encoding: str | None) -> list[Document]:
    from email import message_from_bytes

    if content.startswith((b"\xff\xfe", b"\xfe\xff")):  # the parser needs its headers in ASCII
        content, encoding = decoded(content, name, encoding).encode(), None
    content = content.removeprefix(codecs.BOM_UTF8).lstrip()
    content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    sources = _NEXT_MESSAGE.split(b"\n" + content) if content.startswith(b"From ") else [content]
    try:
        messages, characters = [], 0
        for source in filter(bytes.strip, sources):
            message = message_from_bytes(_unpadded(source))
            parts = list(_shown_parts(message))
            texts = [(part, _text(part, name, encoding)) for part in parts if _is_text(part)]
            messages.append((message, texts, len(parts) - len(texts)))
            characters += sum(len(text) for _, text in texts)
            oversize.check_characters(characters, name)
        documents = [_document(*message, name) for message in messages]
    except UserError:
        raise
    except (RecursionError, ValueError, TypeError):
        raise UserError(f"{name} is not a readable e-mail; save it again") from None
    if not any(document.body for document in documents):
        raise UserError(f"{name} is an e-mail without text; save its attachments and give those")
    return documents


def saved_as_text(text: str) -> Document | None:
    """A mail or a memo that shows only the headers that people read. None for any other text."""
    lines = [line for line in _HEADER_LINE.finditer(text, 0, _HEAD) if line[0].strip()]
    head, count = mail_head(" ".join(line[0].split()) for line in lines)
    body = text[lines[count - 1].end() :] if count else ""
    return _with_body(head, _typed_blocks(body), False) if body.strip() else None


def _unpadded(source: bytes) -> bytes:
    source = source.lstrip().replace(b"\n>From ", b"\nFrom ")  # as a mailbox escapes such a line
    return _PADDING.sub(rb"\1", source) if b" \n" in source or b"\t\n" in source else source


def _document(
    message: "Message", texts: Sequence[tuple["Message", str]], attached: int, name: object
) -> Document:
    title, sender, date = (_header(message, key, name) for key in ("subject", "from", "date"))
    head = Document(
        (),
        title=title,
        date=date_of(re.sub(r"\(.*", "", date)),  # less a comment such as (CET)
        author=sender_name(sender),
        unread=(f"{attached} attachment{'s' * (attached > 1)}",) if attached else (),
    )
    blocks = [block for part, text in texts for block in _blocks(part, text)]
    return _with_body(head, blocks, "in-reply-to" in message)


def _header(message: "Message", key: str, name: object) -> str:
    from email.errors import HeaderParseError
    from email.header import decode_header

    try:
        parts = decode_header(message.get(key, ""))
        texts = [p if isinstance(p, str) else decoded(p, name, None, cs or "") for p, cs in parts]
    except (HeaderParseError, UserError):  # the body is still worth reading
        return ""
    return encodable(" ".join("".join(texts).split()))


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
    if str(part.get_param("format")).lower() != "flowed":
        return text
    # A space at a line's end continues it, at the same depth of quotation.
    space = "" if str(part.get_param("delsp")).lower() == "yes" else " "
    lines: list[list[str]] = []
    depth, goes_on = 0, False
    for line in text.splitlines():
        words = line.lstrip(">")
        if goes_on and depth == len(line) - len(words):
            lines[-1][-1:] = [lines[-1][-1][:-1], space, words.removeprefix(" ")]
        else:
            lines.append([line])
        depth, goes_on = len(line) - len(words), words.endswith(" ") and words.strip(" -") != ""
    return "\n".join(map("".join, lines))


def _blocks(part: "Message", text: str) -> list[Block]:
    if part.get_content_subtype() != "html":
        return _typed_blocks(text)
    from graphsum.corpus.document_formats import web

    return web.blocks_of(text)


def _typed_blocks(text: str) -> list[Block]:
    text = "\n".join(text.replace("\xa0", " ").splitlines())
    lines = _WRAPPED_ATTRIBUTION.sub(r"\n\1 \2\3\n", text).split("\n")
    blocks: list[Block] = []
    for is_quoted, run in groupby(lines, lambda line: line.startswith(">")):
        paragraphs = split_paragraphs("\n".join(map(_unquoted, run)))
        quotations = [Block.of(paragraph, Kind.QUOTATION) for paragraph in paragraphs if is_quoted]
        blocks += quotations or blocks_by_form(paragraphs)
    return blocks


def _unquoted(line: str) -> str:
    """What a program wrote is set apart, so that it is not taken for part of a wrapped text."""
    line = _QUOTE_MARKS.sub("", line)
    is_apart = field_of(line) or any(p.fullmatch(line.strip()) for p in (_ORIGINAL, _FORWARDED))
    return f"\n{line}\n" if is_apart else line


def _with_body(head: Document, blocks: Sequence[Block], is_reply: bool) -> Document:
    """A message that is forwarded, or that has no words but those it quotes, is read whole."""
    blocks = [block for block in blocks if block.text and not _RULE.fullmatch(block.text)]
    texts = [block.text for block in blocks]
    added = _added_by_programs(texts)
    start = next((n for n in sorted(added) if _opens_history(blocks, n)), len(blocks))
    marks = (texts[n] for n in sorted(added)[:1])
    is_forward = _IS_FORWARD.match(head.title) or any(map(_FORWARDED.fullmatch, marks))
    is_reply = is_reply or bool(added or _IS_REPLY.match(head.title))
    kinds = {Kind.QUOTED_MAIL, Kind.QUOTATION} if is_reply else {Kind.QUOTED_MAIL}
    quoted = {n for n, block in enumerate(blocks) if n >= start or block.kind in kinds}
    added.update(n - 1 for n in quoted if n and _SHORT_ATTRIBUTION.fullmatch(texts[n - 1]))
    if is_forward or len(quoted | added) == len(blocks):
        blocks = [Block.of(b.text) if b.kind is Kind.QUOTED_MAIL else b for b in blocks]
        quoted = set()
    aside = quoted | added
    return replace(
        head,
        blocks=tuple(
            Block.of(texts[n], Kind.QUOTED_MAIL) if n in aside else block
            for n, block in enumerate(blocks)
        ),
        unread=head.unread + ("the earlier mail that it quotes",) * bool(quoted - added),
    )


def _added_by_programs(texts: Sequence[str]) -> set[int]:
    """Where an earlier message is announced, and where its headers are repeated."""
    added: set[int] = set()
    for number, text in enumerate(texts):
        if (
            any(mark.fullmatch(text) for mark in (_ATTRIBUTION, _ORIGINAL, _FORWARDED))
            or (field_of(text) and number - 1 in added)
            or (field_of(text) and _OLD_HEADERS.match(" ".join(texts[number : number + 4])))
        ):
            added.add(number)
    return added


def _opens_history(blocks: Sequence[Block], number: int) -> bool:
    """Whether all from here on is earlier mail. Between marked quotations a reply may go on."""
    marked = Kind.QUOTATION, Kind.QUOTED_MAIL
    if _ATTRIBUTION.fullmatch(text := blocks[number].text):
        is_marked = any(block.kind in marked for block in blocks[number : number + 2])
        return "@" in text and not is_marked
    return blocks[number].kind not in marked
