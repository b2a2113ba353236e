"""`graphsum ranker`: a corpus, or a trained selector, to a paragraph ranker."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import PositiveInt

from graphsum.commands.destinations import check_file, inputs_of
from graphsum.models.settings import SequenceSettings
from graphsum.models.start import start_paddle
from graphsum.runtime.errors import UserError
from graphsum.runtime.escaping import for_terminal
from graphsum.settings.base import Flag, OptionalPath, given, note_no_effect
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

    inputs: Annotated[list[Path], Flag.POSITIONAL]
    """A corpus to train on, in any format that `preprocess` reads; or the run of a selector."""
    output: Path
    """The file to write."""
    vocab_path: OptionalPath = None
    """For a corpus: the vocabulary of the model that will read the ranked paragraphs."""
    passes: PositiveInt = 1
    """Over the corpus."""


def run(flags: dict[str, Any]) -> None:
    note_no_effect(given(flags) & Options.ignored, "ranker")
    options = resolve(Options, flags)
    check_file(options.output, inputs_of(dict(options)))
    from graphsum.checkpoints import holds_checkpoint

    if len(options.inputs) == 1 and holds_checkpoint(options.inputs[0]):
        note_no_effect(given(flags) & {"vocab_path", "passes"}, "a selector, which is trained")
        _pack(options.inputs[0], options.output)
    else:
        _train(options)
    print(for_terminal(str(options.output)))


def _pack(folder: Path, output: Path) -> None:
    from graphsum.checkpoints import holds_selector, open_checkpoint
    from graphsum.checkpoints.ranker import write_selector

    if not holds_selector(folder):
        raise UserError(f"{folder} is no selector; give a corpus, or a run of graphsum-selector")
    start_paddle(use_cuda=False, threads=1)
    write_selector(output, open_checkpoint(folder))


def _train(options: Options) -> None:
    from graphsum.checkpoints.ranker import write_ranker
    from graphsum.corpus.formats import numbered_clusters
    from graphsum.text import load_tokenizer

    if options.vocab_path is None:
        raise UserError("--vocab_path is required to train a ranker on a corpus")
    tokenizer = load_tokenizer(options.vocab_path)
    start_paddle(options.use_cuda, options.threads)
    from graphsum.training.ranker import train_ranker

    passes = (numbered_clusters(options.inputs, options) for _ in range(options.passes))
    network = train_ranker((cluster for epoch in passes for cluster in epoch), tokenizer, options)
    write_ranker(options.output, network, tokenizer)
