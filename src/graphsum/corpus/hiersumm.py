"""hiersumm's WikiSum shards: lists of ids saved by PyTorch, which are pickles."""

import pickle
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NoReturn

from graphsum.corpus.cluster import Cluster
from graphsum.corpus.files import open_bytes
from graphsum.runtime.errors import UserError
from graphsum.runtime.failed_downloads import refuse_failed_download
from graphsum.settings.reading import ReadingSettings

_MARKS = re.compile(r"</?[STP]>|<PAD>")
_SENTENCE_BREAK = re.compile(r"\s*(?:<q>|</t>\s*<t>|</?t>)\s*", re.IGNORECASE)


class _DataOnly(pickle.Unpickler):
    """A pickle can run code only by naming it, and this finds no name."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it names the code {module}.{name}, which is never run")


def read_hiersumm(path: Path, reading: ReadingSettings) -> Iterator[Cluster]:
    from sentencepiece import SentencePieceProcessor

    if not (reading.vocab_path and reading.vocab_path.is_file()):
        raise UserError(
            f"{path} holds ids, not text; give their vocabulary as --vocab_path "
            "(`graphsum download vocab` fetches it)"
        )
    refuse_failed_download(reading.vocab_path)
    for number, row in enumerate(_rows(path), 1):
        place = f"{path}, example {number}"
        try:
            if number == 1:
                pieces = SentencePieceProcessor(model_file=str(reading.vocab_path))
            marked = [pieces.decode(list(ids)) for ids in row["src"]]
            summary = row.get("tgt_str") or _MARKS.sub(" ", pieces.decode(row.get("tgt", [])))
            reference = _SENTENCE_BREAK.sub("\n", summary).strip()
        except (KeyError, TypeError, IndexError, RuntimeError, OSError, ValueError):
            raise UserError(
                f"{place}: its src and tgt are not ids of {reading.vocab_path}; check --vocab_path"
            ) from None
        paragraphs = [" ".join(_MARKS.sub(" ", text).split()) for text in marked]
        yield Cluster(
            "",
            ("\n\n".join(paragraphs),),
            (reference,) if reference else (),
            title=paragraphs[0] if marked and "<T>" in marked[0] else "",
            place=place,
        )


def _rows(path: Path) -> list[Any]:
    with open_bytes(path) as stream:
        try:
            rows = _saved_object(stream)
        except Exception as error:  # a damaged pickle may raise anything
            raise UserError(f"{path} is not a hiersumm shard: {error}") from None
    if not isinstance(rows, list):
        raise UserError(f"{path} is not a hiersumm shard: it holds no list of examples")
    return rows


def _saved_object(stream: IO[bytes]) -> Any:
    zipped = stream.read(2) == b"PK"  # from PyTorch 1.6 on
    stream.seek(0)
    if zipped:
        archive = zipfile.ZipFile(stream)
        [name] = [name for name in archive.namelist() if name.endswith("/data.pkl")]
        return _DataOnly(archive.open(name), encoding="utf-8").load()
    # A magic number, a version and a note on the machine come first.
    return [_DataOnly(stream, encoding="utf-8").load() for _ in range(4)][-1]
