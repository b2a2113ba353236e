"""How documents become a model's input."""

from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, field_validator

from graphsum.settings.base import Binding, Group, split_commas

GraphKind = Literal["similarity", "topic", "discourse", "custom"]
ParagraphChoice = Literal["lead", "graphrank", "title", "learned", "salience"]
GraphControl = Literal["real", "identity", "ones", "shuffled"]


def _absolute(path: str | None) -> str | None:
    return path and str(Path(path).resolve())


class InputSettings(Group):
    """How much a model reads."""

    max_para_num: Annotated[PositiveInt, Binding.COMPUTATION] = 30
    """Paragraphs read from a cluster; also the range of the central position (equation 4)."""
    max_para_len: PositiveInt = 60
    """Ids read from a paragraph."""
    max_tgt_len: int = Field(300, ge=2)
    """Ids of a reference that are trained on, with <S> and </S>."""
    graph_type: str = "similarity"
    """The graph that the model reads: similarity, topic, discourse or custom. Separate several by
    commas; GraphSum adds their biases."""
    min_nsents: PositiveInt = 1
    """Training skips clusters with fewer paragraphs. Evaluation never skips one."""

    @field_validator("graph_type", mode="before")
    @classmethod
    def _check_graph_type(cls, value: Any) -> str:
        kinds, known = split_commas(value), get_args(GraphKind)
        if not (isinstance(kinds, list | tuple) and kinds and all(k in known for k in kinds)):
            raise ValueError(f"choose from {', '.join(known)}, or several with commas between")
        return ",".join(dict.fromkeys(kinds))

    @property
    def graph_kinds(self) -> list[str]:
        return self.graph_type.split(",")


class SalienceChoice(Group):
    """Salience."""

    salience: Annotated[str | None, BeforeValidator(_absolute)] = None
    """For paragraph_choice salience and salience_reward: the folder that `train --model_name
    salience` wrote."""


class GraphInputSettings(InputSettings):
    """The graph."""

    graph_control: Annotated[GraphControl, Binding.COMPUTATION] = "real"
    """To test whether the graph helps, replace it: 'identity' relates no two paragraphs, 'ones'
    relates all, and 'shuffled' moves its edges to other paragraphs."""


class ParagraphSettings(InputSettings, SalienceChoice):
    """Paragraphs and graphs."""

    paragraph_rule: Literal["sentences", "one_sentence", "release"] = "sentences"
    """'sentences' splits what is over max_para_len and loses no text; 'release' cuts it;
    'one_sentence' makes every sentence a paragraph."""
    max_nsents: PositiveInt | None = None
    """Paragraphs kept from a cluster. Default: max_para_num."""
    paragraph_choice: ParagraphChoice = "lead"
    """Which are kept: each document's first, the most central, those most like the title, or
    the best by the ranker or by the salience model."""
    ranker: Annotated[str | None, BeforeValidator(_absolute)] = None
    """For paragraph_choice learned: the file that `graphsum ranker` wrote."""
    entity_markers: bool = False
    """Tan et al.'s: mark names and hide digits, and recover both after decoding."""
    ground_references: bool = False
    """Train on references whose sentences the kept paragraphs bear out; the others give way to
    source sentences. Scoring still uses the references as written."""
    sentence_pairs: bool = False
    """For training a model that has rewrite_sentences: store each source sentence that a
    reference rewrites, with that rewriting, in place of the clusters."""
    min_src_ntokens: NonNegativeInt = 0
    """Paragraphs of this many words or fewer are dropped."""
    max_src_ntokens: PositiveInt = 100
    """Words of a paragraph that the 'release' rule tokenises."""
    num_topics: PositiveInt = 20
    """Topics of the topic graph."""


# They act in preprocessing, and no reader of the shards can change them.
FIXED_IN_SHARDS = ParagraphSettings.model_fields.keys() - InputSettings.model_fields.keys()


class ShardSettings(ParagraphSettings):
    """Shards."""

    graphs: Annotated[tuple[GraphKind, ...], BeforeValidator(split_commas)] = ()
    """Graphs to store, separated by commas. Default: graph_type."""
    shard_size: PositiveInt = 10_000
    """Clusters in one shard file."""
    n_cpus: PositiveInt | None = None
    """Processes that preprocess. Default: one a core; from Python, 1."""
