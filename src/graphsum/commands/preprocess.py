"""`graphsum preprocess`: a corpus to shards."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import PositiveInt

from graphsum.commands.arguments import InFolder, as_flags
from graphsum.commands.destinations import check_folder
from graphsum.models.settings import SequenceSettings
from graphsum.runtime.errors import UserError
from graphsum.settings.base import OptionalPath
from graphsum.settings.data import ShardSettings
from graphsum.settings.presets import resolve
from graphsum.settings.pretrained import EncoderChoice
from graphsum.settings.reading import CorpusSettings, OwnGraphSettings
from graphsum.settings.run import ConfigSettings


class Options(
    CorpusSettings, OwnGraphSettings, ConfigSettings, EncoderChoice, ShardSettings, SequenceSettings
):
    """Output."""

    common = "inputs", "output", "config", "vocab_path", "graphs", "limit"
    ignored = frozenset({"max_src_len", "max_tgt_len", "min_nsents"})

    output: Path
    """The folder to write: a new one, or an empty one."""
    vocab_path: OptionalPath = None
    """The SentencePiece model: the release's, or one from `graphsum vocab`."""
    limit: PositiveInt | None = None
    """Take only this many clusters, from the start of the corpus."""
    part: str | None = None
    """K/N writes only the K-th of N equal parts, from 1, to --output. `train` takes them all."""


@dataclass(frozen=True)
class Shards(InFolder):
    clusters: int
    outcomes: dict[str, int]  # how many clusters were kept whole, cut, and so on

    def __str__(self) -> str:
        counts = (f"{count} {name.replace('_', ' ')}" for name, count in self.outcomes.items())
        return f"{self.folder}: {self.clusters} clusters ({', '.join(counts)})"


def preprocess(corpus: Any, output: str | PathLike[str] | None = None, **flags: Any) -> Shards:
    """Turn a corpus, given as paths or rows, into the folder of shards `output`."""
    from graphsum.checkpoints.ranker import chosen_ranker
    from graphsum.corpus.in_memory import corpus_sources, paths_among
    from graphsum.data import preprocess as shards
    from graphsum.data.manifest import Part
    from graphsum.text.loading import chosen_vocabulary, load_tokenizer

    flags = as_flags("preprocess", Options, {"output": output, **flags})
    sources = corpus_sources(corpus)
    options = resolve(Options, flags | {"inputs": paths_among(sources)})
    part = None if options.part is None else Part.parse(options.part)
    check_folder(options.output, options.inputs)
    vocab_path = chosen_vocabulary(options.vocab_path, options.encoder)
    if vocab_path is None:
        raise UserError("--vocab_path is required, unless --encoder brings a tokenizer")
    ranker = chosen_ranker(options, load_tokenizer(vocab_path))
    limit = options.limit if "limit" in flags else None  # a configuration's is that of decoding
    manifest = shards.preprocess(
        sources,
        options.output,
        vocab_path,
        options,
        options,
        options.graph_function,
        ranker,
        limit,
        part,
    )
    outcomes = {name: rows.count for name, rows in manifest.outcomes.items()}
    return Shards(options.output, manifest.clusters, outcomes)


def run(flags: dict[str, Any]) -> None:
    print(preprocess(flags.pop("inputs"), **flags))
