"""How a model decodes."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from graphsum.runtime.errors import UserError
from graphsum.settings.base import Flag, Fraction
from graphsum.settings.data import SalienceChoice

CPU_BATCH = 16  # clusters
RULES_VERSION = 2


class Lengths(NamedTuple):
    """Of what one search writes, in ids."""

    least: int
    most: int


class WritingRules(SalienceChoice):
    """Rules for readable, true summaries."""

    whole_words: bool = False
    """Begin at a word, and write only words of the sources or of one piece."""
    whole_sentences: bool = False
    """End only after a sentence, and drop one that max_out_len cut."""
    source_specifics: bool = False
    """Write no number, name or quotation that the sources lack."""
    drop_repeats: bool = False
    """Drop a sentence that says what an earlier one did."""
    min_support: Fraction = 0.0
    """Drop a sentence whose support, as `verify` gives it, is lower. 0 leaves that out."""
    min_out_share: PositiveFloat | None = None
    """Lower min_out_len to this share of the ids read, where that is less."""
    block_ngram_size: int = Field(3, ge=2)
    """Words in a row that block_trigram forbids to repeat."""
    salience_reward: NonNegativeFloat = 0.0
    """Weight of the reward for the ROUGE hits that the salience model expects."""

    edit_reward: NonNegativeFloat = 0.0
    """Log-probability added each time a summary leaves its source's wording."""
    rewrite_sentences: bool = False
    """Choose sentences, and have the model rewrite each alone. It must have been trained on
    sentence_pairs."""
    min_entailment: Annotated[float, Flag.HIDDEN] = Field(1.0, ge=0, le=1)
    """Under rules_version 1, a freer rewriting that is this likely to follow is kept."""

    rules_version: Annotated[int, Flag.HIDDEN] = Field(RULES_VERSION, ge=1, le=RULES_VERSION)
    """A checkpoint keeps the rules that it was stored with, and so its summaries."""

    def constrains(self) -> bool:
        return self.whole_words or self.whole_sentences or self.source_specifics

    def uses_salience(self) -> bool:
        """In the search, or to select the sentences to rewrite."""
        return bool(self.salience_reward or (self.rewrite_sentences and self.salience))

    def revises(self) -> bool:
        return self.constrains() or self.drop_repeats or self.min_support > 0


class SearchSettings(WritingRules):
    """Beam search."""

    beam_size: PositiveInt = 5
    """Hypotheses kept for each cluster."""
    len_penalty: NonNegativeFloat = 0.6
    """Exponent of the length penalty; higher favours longer summaries."""
    min_out_len: NonNegativeInt = 0
    """Ids before a summary may end."""
    max_out_len: PositiveInt = 300
    """Ids after which a summary is cut."""
    block_trigram: bool = True
    """Forbid a summary to repeat three words in a row."""
    bigram_reward: NonNegativeFloat = 0.0
    """Weight of Tan et al.'s reward for bigrams of the source."""
    sentence_beam_size: NonNegativeInt = 0
    """For tan: summaries kept by the hierarchical search. 0 leaves it out."""
    decode_batch_size: PositiveInt | None = None
    """Clusters decoded together. It changes speed and memory, not results. Default: what fits
    device_memory or the GPU; on the CPU, 16."""

    def lengths(self) -> Lengths:
        return Lengths(self.min_out_len, self.max_out_len)


def refuse_freer_search(chosen: Mapping[str, Any]) -> None:
    """Only a stored checkpoint may hold its setting."""
    if "min_entailment" in chosen:
        raise UserError(
            "min_entailment has been removed, since it let false sentences through; leave it out, "
            "and the higher edit_reward that went with it"
        )
