"""Text without markup, and the kinds of block that its form shows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from graphsum.corpus.dates import date_of
from graphsum.corpus.document import Block, Cell, Document, Kind, Span

_HEADING = re.compile(r"(#{1,6})\s+(.+)")
_LIST_ITEM = re.compile(r"(?:[-*+•·▪◦]\s+|\d{1,2}[.)]\s+|\d{1,2}、\s*)(.+)")
_RULE = re.compile(r"\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?)?")
_SPEECH = re.compile(r"([^\W\d_][\w.'’-]{0,24}(?: [\w.'’()-]{1,24}){0,3})(?::\s+|：\s*)(\S.*)")
_FIELD = re.compile(r"([\w-]{2,12}) ?[:：]\s*(.*)")
_FIELD_NAMES = {
    **dict.fromkeys(["from", "发件人"], "author"),
    **dict.fromkeys(["date", "sent", "日期", "时间", "发送时间"], "date"),
    **dict.fromkeys(["subject", "re", "主题"], "title"),
    **dict.fromkeys(["to", "cc", "bcc", "reply-to", "收件人", "抄送"], "recipients"),
    **dict.fromkeys(["attachments", "附件"], "attachments"),
    "importance": "importance",
}
_ADDRESS = re.compile(r"[<\[][^<>\[\]]*@[^<>\[\]]*[>\]]")


@dataclass(frozen=True)
class PlainText(Document):
    """It stays as it was typed, since shards are made of it. `structure_of` finds its blocks."""

    typed: str = ""

    @classmethod
    def of(cls, text: str) -> "PlainText":
        return cls((), typed=text)

    @property
    def text(self) -> str:
        return self.typed


def field_of(line: str) -> tuple[str, str] | None:
    """The meaning and the value of a mail's header."""
    found = _FIELD.fullmatch(line.strip())
    meaning = _FIELD_NAMES.get(found[1].lower()) if found else None
    return (meaning, found[2]) if found and meaning else None


def mail_head(lines: Iterable[str]) -> tuple[Document, int]:
    """What the headers of a saved mail or a memo state, and how many lines they take."""
    fields, count = dict[str, str](), 0
    for line in lines:
        if not (field := field_of(line)):
            break
        fields.setdefault(*field)
        count += 1
    # From and To alone may be a journey.
    if "author" not in fields or not fields.keys() & {"date", "title"}:
        return Document(()), 0
    title, author = fields.get("title", ""), sender_name(fields["author"])
    date = fields.get("date", "")
    return Document((), title=title, date=date_of(date), author=author, dateline=date), count


def sender_name(sender: str) -> str:
    """The address, where there is no name."""
    return _ADDRESS.sub("", sender).strip(' "') or sender.strip(" <>")


def speeches_in(lines: Sequence[str]) -> list[tuple[str, str] | None]:
    """The speaker and the words of each line, if most are "Name: …" and several names recur."""
    found = [_SPEECH.fullmatch(line) for line in lines]
    turns = Counter(speech[1] for speech in found if speech)
    # The labels of a form or of a list of findings do not recur, or are few among its lines.
    is_talk = len(turns) > 1 and 2 * turns.total() >= len(lines) and _recur(turns)
    return [(speech[1], speech[2]) if speech and is_talk else None for speech in found]


def _recur(turns: Counter[str]) -> bool:
    return 2 * sum(count for count in turns.values() if count > 1) >= turns.total()


def by_form(paragraphs: Sequence[str]) -> Document:
    """A block for each paragraph. That of a mail's header or a table's head has no text."""
    head, count = mail_head(paragraphs)
    blocks = [Block(Kind.PARAGRAPH)] * count + blocks_by_form(paragraphs[count:])
    title = next((block.text for block in blocks[:1] if block.kind is Kind.HEADING), head.title)
    return replace(head, blocks=tuple(blocks), title=title)


def blocks_by_form(paragraphs: Sequence[str]) -> list[Block]:
    blocks: list[Block] = []
    lines = zip(paragraphs, speeches_in(paragraphs), strict=True)
    for has_pipes, run in groupby(lines, lambda line: "|" in line[0]):
        texts, speeches = zip(*run, strict=True)
        is_table = has_pipes and any(map(_RULE.fullmatch, texts))
        blocks += _rows(texts) if is_table else map(_block, texts, speeches)
    return blocks


def _block(text: str, speech: tuple[str, str] | None) -> Block:
    if speech:
        return Block.of(speech[1], Kind.TURN, speech[0])
    if heading := _HEADING.fullmatch(text):
        return Block(Kind.HEADING, (Span(heading[2].rstrip("# ")),), level=len(heading[1]))
    if item := _LIST_ITEM.fullmatch(text):
        return Block.of(item[1], Kind.LIST_ITEM)
    return Block.of(text.lstrip("> "), Kind.QUOTATION) if text.startswith("> ") else Block.of(text)


def _rows(lines: Sequence[str]) -> Iterator[Block]:
    """The line above a rule names the columns."""
    names: list[str] = []
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        values = [value.strip() for value in line.removeprefix("|").removesuffix("|").split("|")]
        if _RULE.fullmatch(line):
            values = []
        elif not names and _RULE.fullmatch(below):
            names, values = values, []
        columns = names if len(names) == len(values) else [""] * len(values)
        cells = (Cell(name, (Span(value),)) for name, value in zip(columns, values, strict=True))
        yield Block(Kind.TABLE_ROW, cells=tuple(cells))
