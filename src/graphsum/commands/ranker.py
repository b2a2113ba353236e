"""`graphsum ranker`: a corpus to a paragraph ranker."""

from pathlib import Path
from typing import Any

from pydantic import PositiveInt

from graphsum.commands.destinations import check_file, inputs_of
from graphsum.models.settings import SequenceSettings
from graphsum.models.start import start_paddle
from graphsum.runtime.escaping import for_terminal
from graphsum.settings.base import given, note_no_effect
from graphsum.settings.data import ParagraphSettings
from graphsum.settings.presets import resolve
from graphsum.settings.reading import CorpusSettings
from graphsum.settings.run import ConfigSettings, Hardware


class Options(CorpusSettings, ConfigSettings, Hardware, ParagraphSettings, SequenceSettings):
    """The ranker."""

    ignored = frozenset(
        {
            "max_src_len",
            "max_tgt_len",
            "max_para_num",
            "max_nsents",
            "min_nsents",
            "graph_type",
            "num_topics",
            "paragraph_choice",
            "ranker",
            "entity_markers",
        }
    )

    output: Path
    """The file to write."""
    vocab_path: Path
    """The vocabulary of the model that will read the ranked paragraphs."""
    passes: PositiveInt = 1
    """Over the corpus."""


def run(flags: dict[str, Any]) -> None:
    note_no_effect(given(flags) & Options.ignored, "ranker")
    options = resolve(Options, flags)
    check_file(options.output, inputs_of(dict(options)))
    from graphsum.checkpoints.ranker import write_ranker
    from graphsum.corpus.formats import numbered_clusters
    from graphsum.text import load_tokenizer

    tokenizer = load_tokenizer(options.vocab_path)
    start_paddle(options.use_cuda, options.threads)
    from graphsum.training.ranker import train_ranker

    passes = (numbered_clusters(options.inputs, options) for _ in range(options.passes))
    network = train_ranker((cluster for epoch in passes for cluster in epoch), tokenizer, options)
    write_ranker(options.output, network, tokenizer)
    print(for_terminal(str(options.output)))
