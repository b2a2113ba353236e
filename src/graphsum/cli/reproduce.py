"""`graphsum reproduce`"""

from typing import Annotated, Any, Literal

from graphsum.cli.printing import print_table
from graphsum.settings.base import Flag, validated
from graphsum.settings.download import DownloadSettings
from graphsum.settings.output import TableSettings
from graphsum.settings.run import DecodingRun
from graphsum.settings.scoring import ScoringSettings
from graphsum.settings.search import SearchSettings


class Options(DownloadSettings, ScoringSettings, TableSettings, DecodingRun, SearchSettings):
    """The published experiment; its settings replace the defaults of the search."""

    dataset: Annotated[Literal["multinews", "wikisum"], Flag.POSITIONAL]
    """multinews or wikisum."""
    references: Literal["release", "untouched"] = "release"
    """Score against the references decoded from ids, as the release did, or against their text."""


def run(flags: dict[str, Any]) -> None:
    options = validated(Options, flags)
    from graphsum.experiment.reproduce import reproduce

    decoding = {*DecodingRun.model_fields, *SearchSettings.model_fields}
    chosen = {name: value for name, value in flags.items() if name in decoding}
    if result := reproduce(options.dataset, options.references, options, options, chosen):
        print_table(options, result.comparison.rows(), result.notes(), result.as_dict())
