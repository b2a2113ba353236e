"""How summaries are scored."""

from pathlib import Path
from typing import Literal

from pydantic import NonNegativeInt, PositiveInt

from graphsum.settings.base import Group, OptionalPath
from graphsum.settings.reading import CandidateSettings


class ScoringSettings(Group):
    """Scoring."""

    scorer: Literal["python", "perl"] = "python"
    """'perl' runs ROUGE-1.5.5 itself."""
    evaluate_blue: bool = False
    """Report BLEU too."""
    seed: NonNegativeInt = 0
    """Seed of the resampling behind intervals and significance."""


class ReferenceSettings(ScoringSettings, CandidateSettings):
    """What to score against."""

    references: list[Path]
    """One summary a line, or a corpus. Several files give each example several references."""
    sources: OptionalPath = None
    """The corpus, for novel n-grams. Default: the references, if they have documents."""
    limit: PositiveInt | None = None
    """Score only this many examples, from the start of every file."""
