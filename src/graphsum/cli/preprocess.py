"""`graphsum preprocess`"""

from pathlib import Path
from typing import Any

from graphsum.cli.destinations import check_folder
from graphsum.errors import UserError
from graphsum.models.settings import SequenceSettings
from graphsum.recipes.presets import resolve
from graphsum.settings.base import OptionalPath
from graphsum.settings.data import ShardSettings
from graphsum.settings.pretrained import EncoderChoice
from graphsum.settings.reading import CorpusSettings, OwnGraphSettings
from graphsum.settings.run import ConfigSettings


class Options(
    CorpusSettings, OwnGraphSettings, ConfigSettings, EncoderChoice, ShardSettings, SequenceSettings
):
    """Output."""

    ignored = frozenset({"max_src_len", "max_tgt_len", "min_nsents"})

    output: Path
    """The folder to write: a new one, or an empty one."""
    vocab_path: OptionalPath = None
    """The SentencePiece model: the release's, or one from `graphsum vocab`."""


def run(flags: dict[str, Any]) -> None:
    options = resolve(Options, flags)
    check_folder(options.output, options.inputs)
    from graphsum.checkpoints.ranker import chosen_ranker
    from graphsum.data.preprocess import preprocess
    from graphsum.text.loading import chosen_vocabulary, load_tokenizer

    vocab_path = chosen_vocabulary(options.vocab_path, options.encoder)
    if vocab_path is None:
        raise UserError("--vocab_path is required, unless --encoder brings a tokenizer")
    ranker = chosen_ranker(options, load_tokenizer(vocab_path))
    manifest = preprocess(
        options.inputs, options.output, vocab_path, options, options, options.graph_function, ranker
    )
    counts = (f"{rows.count} {name.replace('_', ' ')}" for name, rows in manifest.outcomes.items())
    print(f"{options.output}: {manifest.clusters} clusters ({', '.join(counts)})")
