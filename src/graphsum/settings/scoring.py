"""How summaries are scored."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, NonNegativeInt, PositiveInt

from graphsum.settings.base import Group, OptionalPath, split_commas
from graphsum.settings.reading import CandidateSettings

LEAST_SUPPORT = 0.5  # a sentence with less is doubtful


class MetricSettings(Group):
    """Further metrics, which download a model."""

    metrics: Annotated[
        tuple[Literal["support", "bertscore"], ...], BeforeValidator(split_commas)
    ] = ()
    """Any of support and bertscore, separated by commas."""
    bertscore_model: str = "FacebookAI/roberta-large"
    """A BERT or RoBERTa: a Hugging Face name or a folder."""
    bertscore_layer: PositiveInt | None = None
    """The layer whose states are matched. Default: the one that BERTScore's authors chose."""


class ScoringSettings(Group):
    """Scoring."""

    scorer: Literal["python", "perl"] = "python"
    """'perl' runs ROUGE-1.5.5 itself."""
    evaluate_blue: bool = False
    """Report BLEU too."""
    seed: NonNegativeInt = 0
    """Seed of the resampling behind intervals and significance."""


class ReferenceSettings(ScoringSettings, MetricSettings, CandidateSettings):
    """What to score against."""

    references: list[Path]
    """One summary a line, or a corpus. Several files give each example several references."""
    sources: OptionalPath = None
    """The corpus, for novel n-grams and support. Default: the references' own documents."""
    limit: PositiveInt | None = None
    """Score only this many examples, from the start of every file."""
