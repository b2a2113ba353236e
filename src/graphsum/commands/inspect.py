"""`graphsum inspect`: the sizes and faults of a corpus or of shards."""

from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from pydantic import PositiveInt

from graphsum.commands.printing import print_table
from graphsum.models.settings import SequenceSettings
from graphsum.settings.base import Flag, given, note_no_effect
from graphsum.settings.data import ParagraphSettings
from graphsum.settings.output import TableSettings
from graphsum.settings.presets import resolve
from graphsum.settings.pretrained import EncoderChoice
from graphsum.settings.reading import ReadingSettings
from graphsum.settings.run import ConfigSettings


class Options(
    ReadingSettings,
    TableSettings,
    ConfigSettings,
    EncoderChoice,
    ParagraphSettings,
    SequenceSettings,
):
    """The data."""

    ignored = frozenset({"max_src_len", "min_nsents"})

    inputs: Annotated[list[Path], Flag.POSITIONAL]
    """A corpus, documents, one folder of shards, or one of the release's JSON files."""
    limit: PositiveInt | None = None
    """Look only at this many clusters, from the start."""


def run(flags: dict[str, Any]) -> None:
    note_no_effect(given(flags) & Options.ignored, "inspect")
    options = resolve(Options, flags)
    from graphsum.checkpoints.ranker import chosen_ranker
    from graphsum.corpus import read_input
    from graphsum.data.dataset import stored_graph_type
    from graphsum.data.inspection import inspect_corpus, inspect_shards
    from graphsum.text.loading import chosen_vocabulary, load_tokenizer

    [first, *others], hint = options.inputs, []
    if not others and (kind := stored_graph_type(first)):
        options = resolve(Options, flags, {"graph_type": kind})
        found = inspect_shards(first, options.vocab_path, options, options.limit)
    else:
        clusters = islice(read_input(options.inputs, options)[0], options.limit)
        vocab_path = chosen_vocabulary(options.vocab_path, options.encoder)
        tokenizer = load_tokenizer(vocab_path) if vocab_path else None
        ranker = chosen_ranker(options, tokenizer) if tokenizer else None
        found = inspect_corpus(clusters, tokenizer, options, ranker)
        hint = [] if tokenizer else ["--vocab_path adds ids, their cutting and unknown ones."]
    values = {"clusters": found.clusters, "sizes": found.sizes(), "faults": found.faults()}
    print_table(options, found.rows(), [*found.notes(), *hint], values)
