"""A cluster's documents with their titles, dates and authors, and each sentence in its setting."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, repeat

from graphsum.corpus import Cluster, structure_of
from graphsum.corpus.document import Block, Cell, Document, Kind, Span, as_text
from graphsum.extractive.dating import (
    HEAD,
    HEADER_FIELDS,
    Dating,
    datings_of,
    fields_in,
    is_mostly_date,
)
from graphsum.extractive.passages import Passage, sentences_of
from graphsum.text.chinese import has_han
from graphsum.text.paragraphs import split_paragraphs
from graphsum.text.sentences import ends_sentence
from graphsum.text.words import count_words

Splitter = Callable[[Sequence[Sequence[str]]], list[Passage]]

HEADING_WORDS = 6  # of a line that introduces a list
HEADER_WORDS = 30
TITLE_WORDS = range(2, 17)
LISTED = 0.2  # share of its paragraphs from which a document's bare lists are its own

_FIELD = re.compile(r"\W*(?:([^\W\d][\w ]{0,20})\**[:：]\**|((?:\w+ )?[Bb]y) (?=[A-Z]))\s*(.+)")
_PLAIN = Kind.PARAGRAPH, Kind.TURN  # fields that recur look like turns
_VALUE = re.compile(r"[^\W\d][^A-Z:：]{1,25}(?:: |：).{,50}[\w%)]")  # `Budget: $40,000`
_NUMBERED = re.compile(r"\d+[.)] ")
_COLUMNS = re.compile(r" *\| *| {2,}|\t+")


@dataclass(frozen=True)
class Record:
    """A document, with a block for each of its paragraphs. A line of its header has no text."""

    name: str
    paragraphs: Sequence[str]
    blocks: Sequence[Block]
    title: str
    author: str
    dating: Dating | None


def records_of(cluster: Cluster, paragraphs: Sequence[Sequence[str]] | None = None) -> list[Record]:
    paragraphs = paragraphs or list(map(split_paragraphs, cluster.documents))
    documents = structure_of(cluster, paragraphs)
    names = cluster.names or [f"document {number + 1}" for number in range(len(documents))]
    fields, titles = [d.date for d in documents], [d.title for d in documents]
    heads = [
        [f"Date: {document.dateline}", *texts] if document.dateline else texts
        for document, texts in zip(documents, paragraphs, strict=True)
    ]
    datings = datings_of(fields, names, titles, heads)
    return list(map(_record, names, paragraphs, documents, datings))


def cluster_sentences(cluster: Cluster) -> list[Passage]:
    """Those of `sentences_of`, each with its date, its block and the heading above it."""
    records = records_of(cluster)
    return _in_setting(sentences_of([record.paragraphs for record in records]), records)


def spoken_sentences(records: Sequence[Record], split: Splitter = sentences_of) -> list[Passage]:
    """Any sentence of a turn may be picked alone, so each has its speaker as a label."""
    texts = [
        [
            as_text(b.spans) if b.speaker else text
            for text, b in zip(r.paragraphs, r.blocks, strict=True)
        ]
        for r in records
    ]
    return _in_setting(split(texts), records, is_labelled=True)


def statements_of(records: Sequence[Record], split: Splitter) -> list[Passage]:
    """Likewise, with the items of lists and the rows of tables made fit to be read alone."""
    written = [replace(record, paragraphs=list(_statements(record))) for record in records]
    return [
        replace(s, label=labelled(s.heading, s.text)) if _needs_heading(s, records) else s
        for s in spoken_sentences(written, split)
    ]


def labelled(label: str, text: str) -> str:
    return label + ("：" if has_han(text) else ": ")


def with_stop(text: str) -> str:
    return text if ends_sentence(text) else text.rstrip(",;:，；：") + ".。"[has_han(text)]


def _record(name: str, texts: Sequence[str], document: Document, dating: Dating | None) -> Record:
    blocks, author = _with_typed_tables(texts, document.blocks), document.author
    for line in sorted({*range(len(texts))[:HEAD], *range(len(texts))[-1:]}):
        is_plain = document.blocks[line].kind in _PLAIN
        fields = fields_in(texts[line]) if is_plain and document.blocks[line].text else []
        meanings = list(map(_header_field, fields))
        author = next((who for who in (author, *meanings) if who), "")
        if any(meaning is not None for meaning in meanings):
            rest = (text for text, meaning in zip(fields, meanings, strict=True) if meaning is None)
            blocks[line] = _row(rest)
    for line, (block, below) in enumerate(pairwise(blocks)):
        is_short = 0 < count_words(block.text) <= HEADING_WORDS * (1 + has_han(block.text))
        leads_in = block.kind is Kind.PARAGRAPH and below.kind in (Kind.LIST_ITEM, Kind.TABLE_ROW)
        is_numbered = block.kind is Kind.LIST_ITEM and _NUMBERED.match(texts[line])  # of an agenda
        heads = (
            is_numbered and not _NUMBERED.match(texts[line + 1]) and below.kind is not Kind.HEADING
        )
        if is_short and (leads_in or heads) and not ends_sentence(block.text):
            blocks[line] = Block.of(block.text.strip("*_:： "), Kind.HEADING)
    first, kind = (blocks[0].text, blocks[0].kind) if len(blocks) > 1 else ("", None)
    is_short = (
        count_words(first) in TITLE_WORDS and first[-1].isalnum() and not is_mostly_date(first)
    )
    is_title = kind is Kind.HEADING or (kind is Kind.PARAGRAPH and is_short)
    return Record(name, texts, blocks, document.title or first * is_title, author, dating)


def _header_field(text: str) -> str | None:
    """The author, if it names one. Empty for another field of a header, and None for any other."""
    if not (field := _FIELD.fullmatch(text)) or count_words(text) > HEADER_WORDS:
        return None
    kind = HEADER_FIELDS.get("_".join((field[1] or field[2]).lower().split()))
    who = re.split("[,|·(，]", field[3])[0].strip("*_. ")
    return who if kind == "author" and count_words(who) <= 4 else "" if kind == "other" else None


def _with_typed_tables(texts: Sequence[str], blocks: Sequence[Block]) -> list[Block]:
    """Lines that bars or wide gaps divide alike are rows, and so are the fields of a form."""
    typed = [
        _COLUMNS.split(text.strip("| ")) if block.kind is Kind.PARAGRAPH and block.text else []
        for text, block in zip(texts, blocks, strict=True)
    ]
    result = list(blocks)
    are_fields = [
        bool(cells and _VALUE.fullmatch(t)) for t, cells in zip(texts, typed, strict=True)
    ]
    for line in range(len(texts)):
        if are_fields[line] and sum(are_fields[max(line - 1, 0) : line + 2]) > 1:
            result[line] = _row([texts[line]])
    for width, run in groupby(range(len(texts)), lambda line: len(typed[line])):
        head, *rows = run
        if width > 2 and rows and all(0 < count_words(name) <= 3 for name in typed[head]):
            result[head] = Block(Kind.TABLE_ROW)
            for row in rows:
                result[row] = _row(typed[row], typed[head])
    return result


def _row(values: Iterable[str], columns: Iterable[str] = repeat("")) -> Block:
    return Block(Kind.TABLE_ROW, cells=tuple(map(Cell, columns, ((Span(v),) for v in values))))


def _statements(record: Record) -> Iterator[str]:
    """A web page's stray bullets are mostly links, and stay as they are."""
    items = sum(block.kind is Kind.LIST_ITEM for block in record.blocks)
    is_own = items >= LISTED * len(record.blocks)
    for text, block in zip(record.paragraphs, record.blocks, strict=True):
        is_own |= block.kind is Kind.HEADING
        is_item = block.kind is Kind.TABLE_ROW or (block.kind is Kind.LIST_ITEM and is_own)
        yield with_stop(block.text) if is_item and block.text else text


def _needs_heading(sentence: Passage, records: Sequence[Record]) -> bool:
    """An item may be a decision, a fault or a wish, and only its heading says which."""
    is_part = sentence.block.kind is Kind.LIST_ITEM
    is_short = 0 < count_words(sentence.heading) <= HEADING_WORDS
    return is_part and is_short and sentence.heading != records[sentence.document].title


def _in_setting(
    sentences: Sequence[Passage], records: Sequence[Record], is_labelled: bool = False
) -> list[Passage]:
    headings = [list(_headings(record.blocks)) for record in records]
    placed = []
    for sentence in sentences:
        record = records[sentence.document]
        block = record.blocks[sentence.paragraph]
        placed.append(
            replace(
                sentence,
                date=record.dating.moment if record.dating else None,
                block=block,
                heading=headings[sentence.document][sentence.paragraph],
                label=labelled(block.speaker, sentence.text) * bool(is_labelled and block.speaker),
            )
        )
    return placed


def _headings(blocks: Sequence[Block]) -> Iterator[str]:
    heading = ""
    for block in blocks:
        yield heading
        heading = block.text if block.kind is Kind.HEADING else heading
