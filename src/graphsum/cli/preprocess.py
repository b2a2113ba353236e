"""`graphsum preprocess`"""

from pathlib import Path
from typing import Any

from graphsum.settings.data import ShardSettings
from graphsum.settings.presets import resolve
from graphsum.settings.reading import CorpusSettings, OwnGraphSettings
from graphsum.settings.run import ConfigSettings


class Options(CorpusSettings, OwnGraphSettings, ConfigSettings, ShardSettings):
    """Output."""

    output: Path
    """The folder to write: a new one, or an empty one."""
    vocab_path: Path
    """The SentencePiece model: the release's, or one from `graphsum vocab`."""


def run(flags: dict[str, Any]) -> None:
    options = resolve(Options, flags)
    from graphsum.data.preprocess import preprocess

    manifest = preprocess(
        options.inputs, options.output, options.vocab_path, options, options, options.graph_function
    )
    counts = (f"{rows.count} {name.replace('_', ' ')}" for name, rows in manifest.outcomes.items())
    print(f"{options.output}: {manifest.clusters} clusters ({', '.join(counts)})")
