"""`graphsum vocab`: a corpus to a vocabulary."""

from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import PositiveInt

from graphsum.commands.arguments import as_flags
from graphsum.commands.destinations import check_file, inputs_of
from graphsum.settings.base import validated
from graphsum.settings.reading import CorpusSettings


class Options(CorpusSettings):
    """The vocabulary."""

    common = "inputs", "output", "size"

    output: Path
    """The model file to write."""
    size: PositiveInt = 32_000
    """Pieces at most. A small corpus gives fewer."""


def vocab(corpus: Any, output: str | PathLike[str] | None = None, **flags: Any) -> Path:
    """Train a SentencePiece model on a corpus, given as paths or rows. Returns `output`."""
    from graphsum.corpus.formats import numbered_clusters
    from graphsum.corpus.in_memory import corpus_sources, paths_among
    from graphsum.text import train_vocabulary

    flags, sources = as_flags("vocab", Options, {"output": output, **flags}), corpus_sources(corpus)
    options = validated(Options, flags | {"inputs": paths_among(sources)})
    check_file(options.output, inputs_of(dict(options)))
    clusters = numbered_clusters(sources, options)
    texts = (text for cluster in clusters for text in (*cluster.documents, *cluster.references))
    train_vocabulary(texts, options.output, options.size)
    return options.output


def run(flags: dict[str, Any]) -> None:
    from graphsum.text import load_tokenizer

    path = vocab(flags.pop("inputs"), **flags)
    print(f"{path}: {load_tokenizer(path).size} pieces")
