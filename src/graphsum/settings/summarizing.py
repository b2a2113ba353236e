"""What `summarize` can be told."""

from pydantic import NonNegativeInt, PositiveInt

from graphsum.settings.base import Group, OptionalPath
from graphsum.settings.data import GraphKind, ParagraphChoice
from graphsum.settings.pretrained import EncoderChoice
from graphsum.settings.reading import ReadingSettings
from graphsum.settings.run import Arithmetic, ConfigSettings, DownloadSettings
from graphsum.settings.search import SearchSettings

DEFAULT_WORDS = 200


class Request(Group):
    """The summary."""

    max_words: PositiveInt | None = None
    """Words at most. Default: 200, or the length that a checkpoint writes."""
    query: str = ""
    """What it should be about."""


class CallOptions(SearchSettings, ReadingSettings):
    """What one call of a loaded model can be told."""


class ModelOptions(SearchSettings, Arithmetic, ConfigSettings, EncoderChoice, DownloadSettings):
    """What the model reads. A checkpoint's own settings replace the defaults below."""

    verify: bool = False
    """Have the entailment model find what the documents repeat and contradict, check each sentence
    against them, and mark the doubtful ones with [?]."""
    model_name: str | None = None
    """FILE.py:CLASS, for a checkpoint of a model of your own."""
    graph_type: GraphKind | None = None
    """The graph. Default: the cluster's own, or else the checkpoint's, or else similarity."""
    paragraph_choice: ParagraphChoice | None = None
    """How a checkpoint's paragraphs are chosen. Default: as in its training."""
    ranker: OptionalPath = None
    """For paragraph_choice learned. Default: as in its training."""
    min_src_ntokens: NonNegativeInt | None = None
    """A checkpoint reads only paragraphs of more words. Default: as in its training."""
    vocab_path: OptionalPath = None
    """The SentencePiece model, for the release's checkpoints and for hiersumm's shards."""
