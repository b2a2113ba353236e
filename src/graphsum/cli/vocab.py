"""`graphsum vocab`"""

from pathlib import Path
from typing import Any

from pydantic import PositiveInt

from graphsum.cli.destinations import check_file, inputs_of
from graphsum.settings.base import validated
from graphsum.settings.reading import CorpusSettings


class Options(CorpusSettings):
    """The vocabulary."""

    output: Path
    """The model file to write."""
    size: PositiveInt = 32_000
    """Pieces at most. A small corpus gives fewer."""


def run(flags: dict[str, Any]) -> None:
    options = validated(Options, flags)
    check_file(options.output, inputs_of(dict(options)))
    from graphsum.corpus.formats import numbered_clusters
    from graphsum.text import load_tokenizer, train_vocabulary

    clusters = numbered_clusters(options.inputs, options)
    texts = (text for cluster in clusters for text in (*cluster.documents, *cluster.references))
    train_vocabulary(texts, options.output, options.size)
    print(f"{options.output}: {load_tokenizer(options.output).size} pieces")
