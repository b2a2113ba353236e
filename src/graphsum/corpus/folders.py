"""Documents in files and folders: one cluster, or a folder of clusters."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from graphsum.corpus import oversize
from graphsum.corpus.cluster import Cluster
from graphsum.corpus.document import Document
from graphsum.corpus.files import Paths, as_paths, ending, visible_entries
from graphsum.corpus.misnamed import ending_by_content, ending_of_rows
from graphsum.corpus.readers import documents_in, is_document, read_file, read_text
from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError
from graphsum.runtime.ownership import is_own_page
from graphsum.settings.reading import ReadingSettings

STANDARD_INPUT = Path("-")
MOST_NOTED = 20  # documents with parts that were not read

_ABOUT_THE_FOLDER = re.compile(r"(readme|licen[cs]e)(\.|$)", re.IGNORECASE)
_REFERENCE = re.compile(r"(summary|reference|gold)[ _-]?\d*(\.|$)", re.IGNORECASE)


def read_documents(paths: Paths, encoding: str | None = None) -> Cluster:
    """One cluster, from files, folders of files, and `-` for standard input."""
    paths = as_paths(paths)
    files = [file for path in paths for file in _files_in(path)]
    name = ", ".join(map(str, paths))
    if not files:
        raise UserError(f"{name} holds no documents; give text, Markdown, HTML, PDF or Word files")
    # No encoding here takes over four bytes a character, so this refuses before any reading.
    plain = (file for file in files if file.is_file() and ending(file) == ".txt")
    oversize.check_characters(sum(file.stat().st_size for file in plain) / 4, name)
    parsed, texts, names, characters = list[Document](), list[str](), list[str](), 0
    for file, short in zip(files, _short_names(files), strict=True):
        read = _read(file, encoding)
        for number, document in enumerate(read, 1):
            parsed.append(document)
            texts.append(document.text)
            names.append(f"{short}, message {number}" if len(read) > 1 else short)
            characters += len(texts[-1])
            oversize.check_characters(characters, name)
    _note_unread(names, parsed)
    return Cluster("0", tuple(texts), names=tuple(names), place=name, parsed=tuple(parsed))


def is_folder_of_clusters(path: Path) -> bool:
    """It has folders, and no document of its own."""
    entries = visible_entries(path) if path.is_dir() else []
    files = [entry for entry in entries if is_document(entry)]
    return any(map(Path.is_dir, entries)) and all(map(is_about_the_folder, files))


def read_folder_of_clusters(path: Path, reading: ReadingSettings) -> Iterator[Cluster]:
    for folder in filter(Path.is_dir, visible_entries(path)):
        files = _files_in(folder)
        sources = [file for file in files if not _REFERENCE.match(file.name)]
        references = [file for file in files if _REFERENCE.match(file.name)]
        yield _cluster(folder.name, sources, references, reading)


def is_opinosis(path: Path) -> bool:
    return (path / "topics").is_dir() and (path / "summaries-gold").is_dir()


def read_opinosis(path: Path, reading: ReadingSettings) -> Iterator[Cluster]:
    for topic in visible_entries(path / "topics"):
        name = topic.name.partition(".")[0]
        gold = path / "summaries-gold" / name
        yield _cluster(name, [topic], visible_entries(gold) if gold.is_dir() else [], reading)


def files_under(folder: Path) -> list[Path]:
    """Links to folders are not followed, since they may form a loop."""
    files = []
    for entry in visible_entries(folder):
        files += files_under(entry) if entry.is_dir() and not entry.is_symlink() else [entry]
    return list(filter(Path.is_file, files))


def is_about_the_folder(path: Path) -> bool:
    return bool(_ABOUT_THE_FOLDER.match(path.name))


def _cluster(
    name: str, sources: Sequence[Path], references: Sequence[Path], reading: ReadingSettings
) -> Cluster:
    cluster = Cluster(name, (), place=name)
    try:
        texts = (read_text(file, reading.encoding).strip() for file in references)
        cluster = replace(cluster, references=tuple(filter(None, texts)))
        read = read_documents(sources, reading.encoding) if sources else cluster
    except oversize.OversizeError as error:
        return replace(cluster, oversize=error.limit)
    return replace(cluster, documents=read.documents, names=read.names, parsed=read.parsed)


def _files_in(path: Path) -> list[Path]:
    if path == STANDARD_INPUT or not path.is_dir():
        return [] if is_own_page(path) else [path]
    files = files_under(path)
    wanted = {file: is_document(file) and not ending_by_content(file) for file in files}
    if others := [file.name for file in files if not wanted[file]]:
        log.info(f"{path}: passing over {len(others)} files of other kinds, such as {others[0]}")
    return list(filter(wanted.get, files))


def _note_unread(names: Sequence[str], documents: Sequence[Document]) -> None:
    partial = [(name, d.unread) for name, d in zip(names, documents, strict=True) if d.unread]
    for name, unread in partial[:MOST_NOTED]:
        log.warning(f"{name}: not read: {'; '.join(unread)}")
    if more := partial[MOST_NOTED:]:
        log.warning(f"{len(more):,} more documents were read only in part")


def _read(file: Path, encoding: str | None) -> list[Document]:
    if file != STANDARD_INPUT:
        return read_file(file, encoding)
    content = sys.stdin.buffer.read(oversize.MAX_FILE_BYTES + 1)
    if kind := ending_of_rows(content):
        raise UserError(f"standard input holds a corpus, not a document; save it as a {kind} file")
    return documents_in(content, "standard input", encoding)


def _short_names(files: Sequence[Path]) -> tuple[str, ...]:
    paths = [file.absolute() for file in files]
    shared = os.path.commonpath([path.parent for path in paths])
    return tuple(os.fsencode(path.relative_to(shared)).decode(errors="replace") for path in paths)
