"""Line files: a cluster a line in X.src or X.source, its summary in X.tgt or X.target."""

import re
from collections.abc import Iterator
from itertools import chain, islice, repeat
from pathlib import Path

from graphsum.corpus.cluster import Cluster
from graphsum.corpus.files import LongLine, ending, read_row_lines
from graphsum.runtime.errors import UserError
from graphsum.settings.reading import ReadingSettings

_DOCUMENT_BREAK = re.compile(
    r"\|{5}|story_separator_special_tag|<doc[-_]sep>|\[sep\](?! tokens?\b)", re.IGNORECASE
)
_FIRST_PASSAGE = re.compile(r"\s*Passage\s1:")  # LongBench numbers its documents
_PASSAGE = re.compile(r"^Passage\s\d+:|(?<= )Passage\s\d+:(?=\r?$)", re.MULTILINE)
_PASSAGE_IN_A_LINE = re.compile(r"\bPassage\s\d+:")
_LINE_BREAK = re.compile("newline_char", re.IGNORECASE)
_PARAGRAPH_BREAK = re.compile(r"newline_char| {5}", re.IGNORECASE)
_LEADING_DASH = re.compile(r"^\s*[–—-]\s+")


def split_documents(source: str) -> tuple[str, ...]:
    """The documents of a cluster in any of the corpus's spellings."""
    documents = _DOCUMENT_BREAK.split(source)
    if _FIRST_PASSAGE.match(source):
        header = _PASSAGE if "\n" in source.strip() else _PASSAGE_IN_A_LINE
        documents = header.split(" ".join(documents).lstrip())[1:]
    if not documents[-1].strip():  # the separator also closes the last document
        documents.pop()
    return tuple(_paragraph_a_line(document) for document in documents)


def _paragraph_a_line(document: str) -> str:
    if "\n" in document.strip():  # it has line breaks of its own, so spaces are only spaces
        return with_paragraphs(document.strip())
    return "\n\n".join(filter(None, map(str.strip, _PARAGRAPH_BREAK.split(document))))


def with_paragraphs(document: str) -> str:
    """With a blank line for NEWLINE_CHAR."""
    parts = _LINE_BREAK.split(document)
    return "\n\n".join(filter(None, map(str.strip, parts))) if parts[1:] else document


def clean_summary(summary: str) -> str:
    return _LEADING_DASH.sub("", _LINE_BREAK.sub(" ", summary))


def is_source(path: Path) -> bool:
    marks = path.name.lower().split(".")[1:]
    if "src" in marks or ending(path) == ".source":
        return True
    # Without summaries beside it, open.source.txt is a document.
    return "source" in marks and path.is_file() and bool(target_files(path))


def target_files(source: Path) -> list[Path]:
    """The file of summaries beside `source`, or none: train.src.cleaned goes with train.tgt."""
    name = source.name.lower().removesuffix(".gz")
    mark, partner = (".src", ".tgt") if "src" in name.split(".")[1:] else (".source", ".target")
    stem, _, rest = name.rpartition(mark)
    beside = {path.name.lower(): path for path in sorted(source.parent.iterdir())}
    names = [stem + partner + tail + gz for tail in (rest, "", ".txt") for gz in ("", ".gz")]
    return [beside[name] for name in names if name in beside][:1]


def read_line_files(source: Path, reading: ReadingSettings) -> Iterator[Cluster]:
    encoding = reading.encoding
    lines, filled = _count_lines(source, encoding)
    summaries: Iterator[str | LongLine] = repeat("")
    targets = target_files(source)
    for target in targets:
        target_lines, target_filled = _count_lines(target, encoding)
        if filled > target_lines or target_filled > lines:
            raise UserError(
                f"{source} has {lines} lines but {target} has {target_lines}; "
                "each cluster needs its summary on the same line"
            )
        filled = max(filled, target_filled)
        summaries = chain(read_row_lines(target, encoding), summaries)
    rows = zip(islice(read_row_lines(source, encoding), filled), summaries, strict=False)
    for number, (line, summary) in enumerate(rows, 1):
        place = f"{source}, line {number}"
        if isinstance(summary, LongLine):
            yield Cluster("", (), place=str(summary.error.name), oversize=summary.error.limit)
            continue
        references = (clean_summary(summary).strip(),) if summary.strip() else ()
        if isinstance(line, LongLine):
            yield Cluster("", (), references, place=place, oversize=line.error.limit)
        # A blank source is an empty cluster, unless its blank summary shows it to be no row.
        elif line.strip() or references or not targets:
            yield Cluster("", split_documents(line), references, place=place)


def _count_lines(path: Path, encoding: str | None) -> tuple[int, int]:
    """All lines, and those before the blank ones at the end."""
    count = filled = 0
    for count, line in enumerate(read_row_lines(path, encoding), 1):
        if isinstance(line, LongLine) or line.strip():
            filled = count
    return count, filled
